#include <fmt/format.h>

#include "core/analysis/deployment.h"
#include "core/base/error.h"
#include "core/document/summary.h"
#include "core/formats/formats.h"
#include "core/formats/wrapped.h"
#include "core/layout/folding.h"
#include "tests/support/archives.h"
#include "tests/support/onnx_file.h"
#include "tests/support/suite.h"

namespace shapescope::test {

/// Files as converters and compilers leave them: with views that have no node, blobs, scales and shards.
class DeployedTest : public QObject {
    Q_OBJECT

    static std::filesystem::path fixture(const std::string& name) { return sourcePath("tests/data/" + name); }

    static std::string findings(const Opened& opened) {
        std::string all;
        for (const Finding& finding : opened.document->findings()) all += finding.message;
        return all;
    }

    static std::string producer(const Opened& opened, std::string_view value) {
        const NodeId id = opened.model().values[opened.value(value)].producer;
        return id ? opened.model().nodes[id].name : "";
    }

    static bool planOverlaps(const Arena& arena) {
        for (const PlannedTensor& a : arena.tensors) {
            for (const PlannedTensor& b : arena.tensors) {
                const bool together = a.value != b.value && a.first <= b.last && b.first <= a.last;
                if (together && a.offset < b.offset + b.bytes && b.offset < a.offset + a.bytes) return true;
            }
        }
        return false;
    }

    static Bytes oneTensorFile(const std::string& name, const std::string& dtype, Int count, Int bytes,
                               const std::string& lead = "") {
        const std::string header = fmt::format(R"({}{{"{}":{{"dtype":"{}","shape":[{}],"data_offsets":[0,{}]}}}})",
                                               lead, name, dtype, count, bytes);
        return static_cast<char>(header.size()) + Bytes(7, '\0') + header +
               Bytes(static_cast<std::size_t>(bytes), '\0');
    }

private Q_SLOTS:
    void aViewWithoutAnInstructionIsAResultOfItsSource() {
        const Opened opened(fixture("mutable_buffers.pte"));
        QCOMPARE(producer(opened, "166") + " " + producer(opened, "128"), "expand_copy_35 expand_copy_23");
        QCOMPARE(opened.type("166"), "f32 [2, 19, 8]");
        QCOMPARE(findings(opened), "");
        const Arena arena = arenasOf(opened.model(), opened.inference(), Model::kMainGraph).at(0);
        QVERIFY(!planOverlaps(arena) && arena.mostInUse <= arena.bytes);
        QCOMPARE(Opened(save(opened.json(), "views.json")).json(), opened.json());
    }

    void viewsOfInputsAndWeightsKeepTheGraphWhole() {
        const Opened opened(fixture("static_views.pte"));
        const auto inputs = [&](std::string_view name) { return opened.model().nodes[opened.node(name)].inputs; };
        QCOMPARE(inputs("relu_0"), (std::vector{opened.value("2"), opened.value("1")}));
        QCOMPARE(opened.model().values[opened.value("2")].kind, ValueKind::Intermediate);
        QCOMPARE(Opened(save(opened.json(), "lone_view.json")).json(), opened.json());
        QCOMPARE(producer(opened, "4") + " " + producer(opened, "7"), "relu_0 mm_1");
        // The delegate's result only has the bytes of a tensor that is done with.
        QCOMPARE(inputs("Opaque_2"), std::vector{opened.value("7")});
        QCOMPARE(producer(opened, "8"), "Opaque_2");
        QCOMPARE(opened.document->cost().parameters(), 24);
        QCOMPARE(opened.document->cost().peakActivationBytes(opened.binding), 96);
        QCOMPARE(findings(opened), "No .ptd beside the program holds the data of w.");
        const Arena arena = arenasOf(opened.model(), opened.inference(), Model::kMainGraph).at(0);
        QVERIFY(!planOverlaps(arena) && arena.mostInUse == 96);
    }

    void aStaticViewKeepsItsShapeUnderAWhatIf() {
        const Opened opened(fixture("static_views.pte"), {{}, {"1=[b,2,3]"}});
        QCOMPARE(opened.type("1"), "f32 [b, 2, 3]");
        QCOMPARE(opened.type("4") + " " + opened.type("7"), "f32 [2, 6] f32 [8]");
        // What is declared for the delegate's result, which is no view, is outdated.
        QCOMPARE(opened.type("8"), "f32 […?]");
    }

    void aComputedSizeIsCalledAfterItsInstruction() {
        const Opened opened(fixture("transformer_bounded.pte"));
        QCOMPARE(std::string(opened.model().values[opened.value("17")].label()), "sym_size_1");
    }

    void xnnpackScalesMayBeNamedData() {
        const Opened named(fixture("xnnpack_scales_named.pte"));
        const auto& scaling = named.model().values[named.value("x1")].quantisation;
        QVERIFY(scaling);
        QCOMPARE(scaling->scales, (std::vector{0.5, 0.25, 0.125, 2.0}));
        const Opened grouped(fixture("xnnpack_scales_by_group.pte"));
        const Value& filter = grouped.model().values[grouped.value("x1")];
        QVERIFY(filter.quantisation);
        QCOMPARE(filter.quantisation->scales.size(), 8U);
        VERIFY_CONTAINS(std::string(lookUp(filter.metadata, "quantised")).c_str(), "each group of 32");
    }

    void aProgramReadsOnlyTheFileThatHoldsItsConstants() {
        const Bytes tensors = contentsOf(fixture("external_constants/weights.ptd"));
        for (const std::string name : {"a", "b", "c"}) save(tensors, "many/" + name + ".ptd");
        const Bytes program = contentsOf(fixture("external_constants/model.pte"));
        const Opened paired(save(program, "many/b.pte"));
        QCOMPARE(paired.model().companions, std::vector{scratchPath("many/b.ptd")});
        const Opened unpaired(save(program, "many/other.pte"));
        QCOMPARE(unpaired.model().companions, std::vector{scratchPath("many/a.ptd")});
        QCOMPARE(paired.notices() + unpaired.notices(), "");
    }

    void theIndexThatNamesAShardIsItsIndex() {
        const auto first = save(oneTensorFile("a", "F32", 3, 12), "variant/model.fp16-00001-of-00002.safetensors");
        save(oneTensorFile("b", "F32", 5, 20), "variant/rest.safetensors");
        const auto stale =
            save(R"({"weight_map":{"a":"gone.safetensors"}})", "variant/model.fp16.safetensors.index.json");
        VERIFY_CONTAINS(Opened(first).notices().c_str(), "is only one of 2 shards");
        std::filesystem::remove(stale);
        const auto index =
            save(R"({"weight_map":{"a":"model.fp16-00001-of-00002.safetensors","b":"rest.safetensors"}})",
                 "variant/model.safetensors.index.fp16.json");
        QCOMPARE(modelsAt(scratchPath("variant")), std::vector{index});
        QCOMPARE(Opened(first).document->cost().parameters(), 8);
        QCOMPARE(Opened(first).notices(), "");
    }

    void narrowDTypesHaveTheirSizes() {
        const Opened opened(save(oneTensorFile("w", "F6_E2M3", 12, 9), "narrow.safetensors"));
        QCOMPARE(opened.document->cost().weightBytes(), 9);
        QCOMPARE(bytesOf(dtypeNamed("float4_e2m1fn_x2"), 4096), 4096);
        QCOMPARE(bytesOf(DType::Int4, 9), 5);
    }

    void aHeaderMayStartWithSpace() {
        QCOMPARE(Opened(save(oneTensorFile("w", "F32", 4, 16, " \n"), "spaced.safetensors")).type("w"), "f32 [4]");
    }

    void aZipMayLieBehindZeros() {
        QCOMPARE(Opened(sourcePath("tests/archives/one_model.task")).model().format, "tflite");
        VERIFY_CONTAINS(errorOf([&] { Opened(sourcePath("tests/archives/two_models.task")); }),
                        "one.tflite, two.tflite");
    }

    void anyModelOfAnArchiveOpensByItsPath() {
        const auto sized = [](const char* dims) { return model(input("x", dims) + output("x")); };
        const auto zip = save(zipOf({{"a/m.onnx", sized("2")}, {"b/m.onnx", sized("3")}}), "nested.zip");
        QCOMPARE(modelsInArchive(zip, {}), (std::vector{zip / "a/m.onnx", zip / "b/m.onnx"}));
        const Opened second(zip / "b/m.onnx");
        QCOMPARE(second.type("x"), "f32 [3]");
        QVERIFY_THROWS_EXCEPTION(Error, second.document->refuseToOverwrite(zip));
        VERIFY_CONTAINS(errorOf([&] { Opened(zip / "c.onnx"); }), "its models are: a/m.onnx, b/m.onnx");
        QCOMPARE(Opened(sourcePath("tests/archives/two_models.task/two.tflite")).model().format, "tflite");
    }

    void halfWeightsFoldIntoTheirUsers() {
        const Opened opened(fixture("float16_weights.tflite"));
        const FoldedGraph folded = fold(opened.model(), opened.inference(), Model::kMainGraph, {});
        QCOMPARE(std::ranges::count(folded.units, Unit::Kind::Node, &Unit::kind), 2);
        QCOMPARE(findings(opened), "");
    }

    void blockScalesBelongToTheirWeight() {
        const Opened opened(fixture("blockwise.tflite"));
        QCOMPARE(findings(opened), "");
        QCOMPARE(opened.document->cost().parameters(), 4 * 64);
    }

    void aDiagonalLstmRuns() {
        const Opened opened(fixture("lstm_diagonal.tflite"));
        QCOMPARE(findings(opened), "");
        QCOMPARE(opened.document->cost().macs(opened.binding), 5 * 4 * 4 * 3);
    }

    void compiledCodeHasItsBytes() {
        const Opened opened(fixture("edgetpu.tflite"));
        QCOMPARE(opened.document->cost().weightBytes(), 20000);
        QVERIFY(!opened.document->cost().macs(opened.binding));
        VERIFY_CONTAINS(summaryText(*opened.document, opened.binding, Model::kMainGraph).c_str(),
                        "unknown, and not counted");
        QCOMPARE(findings(Opened(fixture("ethos.tflite"))), "");
    }

    void aListOfTensorsKeepsTheBatch() {
        const Opened opened(fixture("rnn_lists.tflite"));
        QCOMPARE(opened.type("21"), "f32 [x_dim0, 5, 6]");
        QCOMPARE(opened.document->cost().macs(Binding(opened.inference(), {{"x_dim0", 2}})), 5 * 2 * (6 * 6 + 6 * 3));
    }

    void aLoopThatCountsMakesItsDemands() {
        const Opened opened(fixture("rnn_frozen.tflite"));
        QCOMPARE(opened.type("5"), "f32 [5, 1, 3]");
        QVERIFY(!Binding(opened.inference(), {{"x_dim0", 1}}).firstBroken());
        QVERIFY(Binding(opened.inference(), {{"x_dim0", 3}}).firstBroken());
    }

    void theHandleOfAVariableTakesNoMemory() {
        const Opened opened(save(R"({"schema":"shapescope.graph","version":1,"format":"tflite","graphs":[{"name":"main",
            "inputs":[],"outputs":["x"],"nodes":[{"op":"VAR_HANDLE","inputs":[],"outputs":["v"]},
            {"op":"READ_VARIABLE","inputs":["v"],"outputs":["x"]}],
            "values":[{"id":"v","dtype":"resource","shape":[]},{"id":"x","dtype":"float32","shape":[2,3]}]}]})",
                                 "variable.json"));
        QCOMPARE(opened.document->cost().peakActivationBytes(opened.binding), 24);
    }
};

const bool kDeployedAdded = addSuite<DeployedTest>("deployed");

} // namespace shapescope::test

#include "deployed_test.moc"
