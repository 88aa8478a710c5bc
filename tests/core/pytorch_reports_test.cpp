#include "core/base/text.h"
#include "core/io/archive.h"
#include "tests/support/archives.h"
#include "tests/support/onnx_file.h"
#include "tests/support/suite.h"

namespace shapescope::test {

/// Files that once got a wrong answer or none. The expected types and counts are from runs in PyTorch 2.10.
class PyTorchReportsTest : public QObject {
    Q_OBJECT

    static std::filesystem::path data(const std::string& name) { return sourcePath("tests/data/" + name); }

    static Opened withInput(const std::string& name, const std::string& input) {
        return Opened(data(name), {{}, {input}});
    }

    static std::string outputs(const Opened& opened) {
        std::vector<std::string> types;
        for (const ValueId id : opened.model().mainGraph().outputs)
            types.push_back(opened.type(opened.model().values[id].name));
        return joined(types, "; ");
    }

    static Int parameters(const Opened& opened) { return opened.document->cost().parameters(); }

    static Findings findingsIn(const std::filesystem::path& path, const SizeFlags& flags = {}) {
        const auto [document, values] = openDocument(path, flags);
        return document->findingsAt(Binding(document->inference(), values), values);
    }

    /// Those that are more than a note.
    static std::string alarms(const std::filesystem::path& path, const SizeFlags& flags = {}) {
        std::vector<std::string> messages;
        for (const Finding& each : findingsIn(path, flags)) {
            if (each.severity != Severity::Note) messages.push_back(each.message);
        }
        return joined(messages, " ");
    }

    /// A copy of an archive in which one entry has another text in one place.
    static std::filesystem::path edited(const std::string& name, const std::string& entry, const std::string& from,
                                        const std::string& to) {
        const Archive archive(data(name));
        NamedFiles files;
        for (const std::string& each : archive.names()) {
            std::string& bytes = files.emplace_back(each, archive.read(each)).second;
            if (each.ends_with(entry)) bytes.replace(bytes.find(from), from.size(), to);
        }
        return save(zipOf(files), "edited_" + name);
    }

    static std::string weightMeta(const std::string& name, const std::string& shape, const std::string& mean) {
        return "class M:\n    name = '" + name + "'\n    shape = " + shape +
               "\n    dtype = 'torch.float32'\n    mean = " + mean + "\n";
    }

    static std::filesystem::path sample(const std::string& folder, const std::string& parameterList,
                                        const std::string& body, const std::string& weights = "") {
        std::filesystem::create_directories(scratchPath(folder));
        save(weightMeta("x", "[1, 6]", "0.5") + weights, folder + "/weight_meta.py");
        save("class GraphModule(torch.nn.Module):\n  def forward(self, " + parameterList + "):\n" + body,
             folder + "/model.py");
        return scratchPath(folder);
    }

private Q_SLOTS:
    void anAttributeHasWhatWasWrittenToIt() {
        QCOMPARE(outputs(withInput("attribute_stream.pt", "x=1x6:float32")), "f32 [1, 10]");
        QCOMPARE(outputs(withInput("attribute_gate.pt", "x=1x6:float32")), "f32 [1, 2]");
        QCOMPARE(alarms(data("attribute_gate.pt"), {{}, {"x=1x6:float32"}}), "");
    }

    void attributesAreFollowedThroughLoopsBranchesAndLists() {
        // The fourth size is a buffer, and the fifth a buffer that the loop changes in place.
        QCOMPARE(outputs(withInput("attribute_writes.pt", "x=1x2:float32")),
                 "f32 [1, 8]; f32 [3]; f32 [2, 2]; f32 [2]; f32 [?]");
        QCOMPARE(outputs(withInput("attribute_writes.pt", "x=1x6:float32")),
                 "f32 [1, 40]; f32 [7]; f32 [2, 6]; f32 [2]; f32 [?]");
    }

    void anAttributeIsUnknownAfterAWriteThatIsLeftOut() {
        const Opened opened(edited("attribute_stream.pt", "__torch__.py", "torch.cat(", "absent("),
                            {{}, {"x=1x6:float32"}});
        QCOMPARE(outputs(opened), "?");
    }

    void aListKeepsWhatACallAddsToIt() {
        // The second list is added to in a loop that is not unrolled.
        QCOMPARE(outputs(withInput("lists_in_calls.pt", "x=2x3:float32")), "f32 [4, 3]; ?; f32 [2, 3]");
    }

    void aPythonFloatIsNoTensor() {
        const Opened opened = withInput("python_float.pt", "x=5:float32");
        QVERIFY(opened.inference().types[opened.model().mainGraph().outputs[0]].isNumber);
        QCOMPARE(alarms(data("python_float.pt"), {{}, {"x=5:float32"}}), "");
    }

    void underAutocastTheFileGivesTheDTypes() {
        const Opened opened(data("autocast.pt2"));
        for (const ValueId id : opened.model().values.ids()) {
            const Value& value = opened.model().values[id];
            QCOMPARE(opened.inference().types[id].dtype, value.declared->dtype);
        }
        QCOMPARE(opened.document->cost().unknownCount(), 0);
        QCOMPARE(alarms(data("autocast.pt2")), "");
    }

    void underAutocastAnUndeclaredDTypeIsUnknown() {
        QCOMPARE(outputs(withInput("autocast_scripted.pt", "x=2x4:float32")), "? [2, 6]");
        const Opened opened(sample("autocast", "x",
                                   "    on = torch.amp.autocast_mode._enter_autocast('cpu', None, True, None)\n"
                                   "    y = x @ x.t()\n"
                                   "    off = torch.amp.autocast_mode._exit_autocast(on)\n"
                                   "    z = x @ x.t()\n"
                                   "    return (y, z)\n"));
        QCOMPARE(outputs(opened), "? [1, 1]; f32 [1, 1]");
    }

    void guardsAreReadAlongEveryPath() {
        QCOMPARE(alarms(data("guard_dict.pt2"), {{}, {"batch_x=8"}}), "");
        VERIFY_CONTAINS(alarms(data("guard_dict.pt2"), {{}, {"batch_x=7"}}).c_str(), "(batch_x_dim0 % 2) == 0");
        QCOMPARE(Opened(data("guard_paths.pt2")).model().guards.size(), 3U);
        QCOMPARE(alarms(data("guard_paths.pt2")), "");
        VERIFY_CONTAINS(alarms(data("guard_paths.pt2"), {{}, {"rest_0=7"}}).c_str(), "(rest_0_dim0 % 3) == 0");
        VERIFY_CONTAINS(alarms(data("guard_paths.pt2"), {{}, {"mask=7"}}).c_str(), "(mask_dim0 % 5) == 0");
    }

    void aGuardMayHaveAlternatives() {
        const auto file =
            edited("guard_dict.pt2", "model.json", "% 2) == 0", "% 2) == 0 or not (L['batch']['x'].size()[0] < 9)");
        QCOMPARE(alarms(file, {{}, {"batch_x=9"}}), "");
        VERIFY_CONTAINS(alarms(file, {{}, {"batch_x=7"}}).c_str(), "or batch_x_dim0 >= 9");
    }

    void aGuardThatCannotBeReadIsANotice() {
        const Opened opened(edited("guard_dict.pt2", "model.json", "size()[0] > 4", "stride()[0] > 4"));
        VERIFY_CONTAINS(opened.notices().c_str(), "1 guard of the exporter cannot be read");
        QCOMPARE(opened.model().guards.size(), 1U);
    }

    void anIntegerInputHasItsRange() {
        const Opened opened(data("int_range.pt2"));
        QCOMPARE(opened.inference().symbols[opened.inference().findSymbol("n")].range, (Interval{3, 10}));
        QCOMPARE(opened.notices(), "");
    }

    void anAxisThatExportFixedIsAWarning() {
        const Findings found = findingsIn(data("specialised.pt2"));
        QCOMPARE(found.size(), 1U);
        QCOMPARE(found[0].severity, Severity::Warning);
        VERIFY_CONTAINS(found[0].message.c_str(), "Export fixed axis 0 of x at 4");
        QVERIFY(found[0].nodes.empty()); // only its Python code needed the size

        const Opened reshaped(data("specialised_by_view.pt2"));
        QCOMPARE(reshaped.model().nodes[reshaped.document->findings().at(0).nodes.at(0)].name, "view");
    }

    void packedParametersHaveShapesAndAreCounted() {
        const Opened mobile = withInput("prepacked.ptl", "input=1x3x8x8:float32");
        QCOMPARE(outputs(mobile), "f32 [1, 5]");
        QCOMPARE(parameters(mobile), 837);
        const Opened traced(data("quantised_traced.pt"));
        QCOMPARE(outputs(traced), "f32 [1, 5]");
        QCOMPARE(parameters(traced), 837);
        QCOMPARE(traced.type("1.weight") + traced.type("3.weight"), "qi8 [4, 3, 3, 3]qi8 [5, 144]");
        const Opened dynamic(data("quantised_dynamic.pt"));
        QCOMPARE(outputs(dynamic), "f32 [3, 2]");
        QCOMPARE(parameters(dynamic), 68);
        const Opened recurrent(data("quantised_lstm.pt"));
        QCOMPARE(outputs(recurrent), "f32 [2, 5, 3]");
        QCOMPARE(parameters(recurrent), 40 + 48 + 36 + 24);
    }

    void packedConvolutionsKeepTheirSettings() {
        for (const char* name : {"quantised_scripted.pt", "quantised_frozen.pt"}) {
            const Opened opened = withInput(name, "x=2x3x9x8:float32");
            QCOMPARE(opened.notices(), "");
            QCOMPARE(outputs(opened), "f32 [2, 2, 10, 20]; f32 [2, 6, 66]");
            QCOMPARE(parameters(opened), 76 + 74 + 33);
        }
    }

    void aStorageCountsOnce() { QCOMPARE(parameters(Opened(data("views.pt"))), 30000); }

    void oddCheckpointsOpen() {
        QVERIFY(parameters(Opened(data("no_checksums.pt"))) > 0);
        const Opened old(data("python2.pth"));
        QCOMPARE(old.type("model.w"), "f32 [2, 3]");
        QCOMPARE(lookUp(old.model().metadata, "optimizer.param_groups.0.params.0"), "139989391923088");
        const Opened package(data("package.pt"));
        QCOMPARE(package.type("weight") + package.type("bias") + package.notices(), "f32 [6, 8]f32 [6]");
    }

    void aScriptNeedsNoForward() {
        const Opened holder(data("no_methods.pt"));
        QVERIFY(holder.model().holdsOnlyWeights());
        QCOMPARE(holder.type("weight") + holder.type("bias"), "f32 [4, 3]f32 [4]");
        const Opened coder = withInput("no_forward.pt", "x=2x3:float32");
        QCOMPARE(coder.model().mainGraph().name + " " + outputs(coder), "encode f32 [2, 4]");
    }

    void numpyArraysAreTensors() {
        const Opened mixed(data("numpy.pt"));
        QCOMPARE(mixed.type("mean"), "f32 [2, 3]");
        QCOMPARE(lookUp(mixed.model().metadata, "best"), "0.75");
        const Opened bare(data("numpy.pdparams"));
        QCOMPARE(bare.type("fc.weight") + bare.type("fc.bias"), "f32 [3, 4]f32 [4]");

        const Opened newest(data("numpy_protocol5.pkl"));
        QCOMPARE(newest.type("f") + newest.type("big"), "i16 [2, 3]f32 [40, 30]");
        const DataPlace& place = *newest.model().values[newest.value("f")].constant->place;
        QCOMPARE(place.strides, (std::vector<Int>{1, 2}));
        QCOMPARE(contentsOf(place.file).substr(static_cast<std::size_t>(place.offset), 5),
                 std::string("\0\0\3\0\1", 5));
    }

    void aPickledModuleListsItsClassesInOrder() {
        const Opened opened(data("pickled_module.pt"));
        std::vector<std::string> classes;
        for (const auto& [key, value] : opened.model().metadata) {
            if (key.starts_with("module ")) classes.push_back(value);
        }
        QCOMPARE(joined(classes, " "), "Conv2d ReLU MaxPool2d Flatten Linear");
    }

    void aPickleOfNothingButEmptyObjectsIsRefused() {
        const std::string pickle = "\x80\x02](" + std::string(2'000'000, '}') + "e.";
        VERIFY_CONTAINS(errorOf([&] { Opened(save(pickle, "empty.pth")); }), "next to nothing in them");
    }

    void aMeanOverTheBatchOfPackedSequencesIsAWarning() {
        VERIFY_CONTAINS(alarms(data("packed_mix_up.pt")).c_str(), "reduces the batch axis and keeps the time axis");
        QCOMPARE(alarms(edited("packed_mix_up.pt", "mymodel.py", "mean(o, [1])", "mean(o, [0])")), "");
    }

    void aSampleWithPassesIsFixedAsWritten() {
        const auto folder = sample("passes", "x", "    y = x.view(1, 6)\n    return (y,)\n");
        save("dynamic_dim_constraint_input_shapes = [([S0, 6], 'x')]", "passes/input_tensor_constraints.py");
        save(R"({"dimension_generalization_passes": []})", "passes/graph_net.json");
        VERIFY_CONTAINS(findingsIn(folder).at(0).advice.c_str(), "export again");
        save(R"({"dimension_generalization_passes": ["batch_call_method_view_pass"]})", "passes/graph_net.json");
        VERIFY_CONTAINS(findingsIn(folder).at(0).advice.c_str(),
                        "written for fixed sizes. GraphNet's own passes rewrite this");
    }

    void aGuessedSymIntIsMarked() {
        const Opened opened(sample("guess", "s3: torch.SymInt, x", "    y = torch.zeros(s3)\n    return (y,)\n"));
        QCOMPARE(opened.type("y"), "f32 [6]");
        QVERIFY(!lookUp(opened.model().values[opened.value("s3")].metadata, "guess").empty());
    }

    void subgraphsShareTheirWeights() {
        const std::string body = "    y = x + L_self_a\n    return (y,)\n";
        sample("parts/subgraph_0", "x, L_self_a", body, weightMeta("L_self_a", "[6]", "0.1"));
        sample("parts/subgraph_1", "x, L_self_a", body, weightMeta("L_self_a", "[6]", "0.2"));
        sample("parts/subgraph_2", "x, L_self_a, L_self_b", body,
               weightMeta("L_self_a", "[6]", "0.1") + weightMeta("L_self_b", "[6]", "0.7"));
        QCOMPARE(parameters(Opened(scratchPath("parts"))), 12);
    }
};

const bool kPyTorchReportsAdded = addSuite<PyTorchReportsTest>("pytorch_reports");

} // namespace shapescope::test

#include "pytorch_reports_test.moc"
