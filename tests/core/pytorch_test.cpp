#include "core/analysis/weight_tree.h"
#include "core/document/summary.h"
#include "core/formats/formats.h"
#include "tests/support/archives.h"
#include "tests/support/onnx_file.h"
#include "tests/support/suite.h"

namespace shapescope::test {

class PyTorchTest : public QObject {
    Q_OBJECT

    static std::filesystem::path data(const std::string& name) { return sourcePath("tests/data/" + name); }

    static std::string outputs(const Opened& opened) {
        std::string text;
        for (const ValueId id : opened.model().mainGraph().outputs)
            text += opened.type(opened.model().values[id].name) + "; ";
        return text;
    }

    static std::string safetensors(const std::string& header, std::size_t dataBytes) {
        std::string length(8, '\0');
        length[0] = static_cast<char>(header.size());
        return length + header + std::string(dataBytes, '\0');
    }

private Q_SLOTS:
    void anArchiveWithoutAProgramSaysWhy() {
        const auto problemWith = [](const std::string& entry) {
            return errorOf([&] { Opened(save(zipOf({{"m/archive_format", "pt2"}, {entry, "0"}}), "empty.pt2")); });
        };
        VERIFY_CONTAINS(problemWith("m/data/aotinductor/model/model.so"), "AOTInductor compiled");
        VERIFY_CONTAINS(problemWith("m/data/weights/weight_0"), "torch.export.save that fails");
    }

    void everyKindSurvivesJson_data() {
        QTest::addColumn<QString>("name");
        for (const char* name : {"cond_while.pt2", "layout_attention_torch_2_5.pt2", "if_for_scripted.pt",
                                 "cnn_traced.pt", "state_dict_views.pth"})
            QTest::newRow(name) << name;
    }

    void everyKindSurvivesJson() {
        const QFETCH(QString, name);
        const Opened opened(save(contentsOf(data(name.toStdString())), "no extension"));
        QCOMPARE(opened.notices(), "");
        QCOMPARE(Opened(save(opened.json(), "again.json")).json(), opened.json());
    }

    void anExportedProgramNamesItsSymbolsAfterAxes() {
        const Opened opened(data("cond_while.pt2"), {{"s17=5"}, {}});
        QCOMPARE(opened.type("getitem"), "f32 [x_dim0, y_dim0]");
        QCOMPARE(opened.sizes("getitem"), "[8, 5]");
        QCOMPARE(opened.inference().symbols[opened.inference().findSymbol("x_dim0")].range, (Interval{4, 99}));
        QCOMPARE(opened.model().graphs.size(), 5U);
        QCOMPARE(std::string(opened.model().values[opened.value("p_fc_weight")].label()), "fc.weight");
        QVERIFY(opened.model().values[opened.value("p_fc_weight")].constant->place);
    }

    void theRulesAloneGiveWhatAnExportDeclares() {
        for (const char* name : {"cond_while.pt2", "derived_dims.pt2", "layout_attention_torch_2_5.pt2"}) {
            const Opened opened(data(name));
            QCOMPARE(opened.notices(), "");
            for (const ValueId id : opened.model().values.ids())
                QVERIFY(!opened.model().values[id].producer ||
                        opened.inference().types[id].source == TypeSource::Inferred);
        }
        const Opened derived(data("derived_dims.pt2"));
        QVERIFY(derived.binding.isComplete());
    }

    void aScriptAsksForItsInputsAndKeepsItsControlFlow() {
        const Opened bare(data("if_for_scripted.pt"));
        QVERIFY(lacksInputTypes(bare.model(), bare.inference()));
        const Opened opened(data("if_for_scripted.pt"), {{}, {"x=[n,6]:float32", "y=[m,6]:float32"}});
        QCOMPARE(outputs(opened), "f32 [n, 4]; f32 [m + n, 6]; ");
        QCOMPARE(opened.model().graphs.size(), 4U);
        QCOMPARE(opened.model().scopePath(opened.model().nodes[opened.node("x1")].scope), "layers.1");
    }

    void aTraceHasTheTypesOfItsExample() {
        const Opened opened(data("cnn_traced.pt"));
        QCOMPARE(opened.document->cost().unknownCount(), 0);
        QCOMPARE(opened.type("1.num_batches_tracked"), "i64 []");
    }

    void aTracedLoopOverATensorFixesItsAxis() {
        const Opened opened(data("unbind_traced.pt"), {{}, {"x=[b,t]:float32"}});
        QCOMPARE(opened.needs(), "t = 3");
    }

    void packedSequencesWorkEitherWayRound() {
        const Opened batchFirst(data("lstm_packed_batch_first.pt"), {{}, {"x=[b,t,6]:float32", "lengths=[b]:int64"}});
        QCOMPARE(outputs(batchFirst), "f32 [b, longest, 20]; f32 [b, t, 20]; i64 [b]; f32 [4, b, 10]; ");
        const Opened timeFirst(data("lstm_packed_time_first.pt"), {{}, {"x=[t,b,6]:float32", "lengths=[b]:int64"}});
        QCOMPARE(outputs(timeFirst), "f32 [longest, b, 10]; f32 [t, b, 10]; i64 [b]; f32 [1, b, 10]; ");
        const Opened tooWide(data("lstm_packed_time_first.pt"), {{}, {"x=7x3x5:float32", "lengths=3:int64"}});
        VERIFY_CONTAINS(tooWide.notices().c_str(), "cannot-run");
    }

    void aCheckpointIsATreeOfTensors() {
        const Opened training(data("training_legacy.bin"));
        QVERIFY(training.model().holdsOnlyWeights());
        QCOMPARE(training.type("optimizer.state.0.exp_avg"), "f32 [2, 3]");
        QCOMPARE(std::string(lookUp(training.model().metadata, "epoch")), "7");
        const WeightTree tree(training.model(), training.inference());
        const WeightTree::Entry& module = tree.entries[tree.entries[WeightTree::kRoot].children.at(0)];
        QCOMPARE(module.name + " " + std::to_string(module.bytes), "model 32");

        const Opened views(data("state_dict_views.pth"));
        QCOMPARE(std::string(lookUp(views.model().values[views.value("head.weight")].metadata, "tied to")),
                 "embed.weight");
    }

    void aPickleThatWouldRunSomethingIsOnlyRead() {
        const std::string marker = scratchPath("ran").string();
        const std::string command = "touch " + marker;
        std::string bytes = contentsOf(data("training_legacy.bin"));
        bytes.insert(bytes.find("X\x05\x00\x00\x00"
                                "epoch",
                                0, 10),
                     "\x8c\x01"
                     "k"
                     "cos\nsystem\n\x8c" +
                         std::string(1, static_cast<char>(command.size())) + command + "\x85R");
        const Opened opened(save(bytes, "evil.bin"));
        QCOMPARE(std::string(lookUp(opened.model().metadata, "k.0")), command);
        QVERIFY(!std::filesystem::exists(marker));
    }

    void damageIsNamed() {
        const auto problem = [](const std::string& bytes) { return errorOf([&] { Opened(save(bytes, "damaged")); }); };
        VERIFY_CONTAINS(problem(contentsOf(data("cnn_traced.pt")).substr(0, 9000)), "probably cut short");
        VERIFY_CONTAINS(problem(contentsOf(data("training_legacy.bin")).substr(0, 300)), "the pickle is cut short");
        VERIFY_CONTAINS(problem(safetensors(R"({"a":{"dtype":"F32","shape":[1000000000],"data_offsets":[0,4]}})", 4)),
                        "does not fit its shape");
        const Opened cut(save(safetensors(R"({"a":{"dtype":"BF16","shape":[2,3],"data_offsets":[0,12]}})", 5), "cut"));
        VERIFY_CONTAINS(cut.notices().c_str(), "the data of 1 tensor is missing");
    }

    void shardsAreOneModel() {
        std::filesystem::create_directories(scratchPath("shards"));
        const auto shard = save(safetensors(R"({"l.10.w":{"dtype":"F8_E4M3","shape":[4],"data_offsets":[0,4]}})", 4),
                                "shards/model-00001-of-00003.safetensors");
        save(safetensors(R"({"l.2.w":{"dtype":"I16","shape":[],"data_offsets":[0,2]}})", 2),
             "shards/model-00002-of-00003.safetensors");
        const auto index = save(
            R"({"weight_map":{"l.10.w":"model-00001-of-00003.safetensors","l.2.w":"model-00002-of-00003.safetensors",)"
            R"("lost":"model-00003-of-00003.safetensors","far":"../cut"}})",
            "shards/model.safetensors.index.json");
        QCOMPARE(modelsAt(scratchPath("shards")), std::vector{index});
        const Opened opened(shard);
        QCOMPARE(opened.type("l.10.w") + opened.type("l.2.w") + opened.type("lost"), "f8e4m3fn [4]i16 []?");
        VERIFY_CONTAINS(opened.notices().c_str(), "model-00003-of-00003.safetensors is missing");
        VERIFY_CONTAINS(opened.notices().c_str(), "outside the model's folder");
        const WeightTree tree(opened.model(), opened.inference());
        QVERIFY(tree.byValue.at(opened.value("l.2.w")) < tree.byValue.at(opened.value("l.10.w")));
    }
};

const bool kPyTorchAdded = addSuite<PyTorchTest>("pytorch");

} // namespace shapescope::test

#include "pytorch_test.moc"
