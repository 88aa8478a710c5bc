#include "core/analysis/deployment.h"
#include "core/document/summary.h"
#include "tests/support/onnx_file.h"
#include "tests/support/suite.h"

namespace shapescope::test {

class ExecuTorchTest : public QObject {
    Q_OBJECT

    static std::filesystem::path program(const std::string& name) { return sourcePath("tests/data/" + name + ".pte"); }
    static QString summary(const Opened& opened) {
        return QString::fromStdString(summaryText(*opened.document, opened.binding, Model::kMainGraph));
    }
    static std::string outputType(const Opened& opened) {
        return opened.type(opened.model().values[opened.model().mainGraph().outputs[0]].name);
    }

private Q_SLOTS:
    void aBoundNeverLooksLikeASize() {
        const Opened opened(program("transformer_bounded"));
        QVERIFY(opened.inference().symbols.empty());
        VERIFY_CONTAINS(outputType(opened).c_str(), "[≤");
        VERIFY_CONTAINS(summary(opened), "Cost, at the upper bounds");
        QVERIFY(opened.document->cost().macs(opened.binding) > 0);
        for (const TensorType& type : opened.inference().types) QVERIFY(!type.isNumber || !type.contents);
        QCOMPARE(Opened(save(opened.json(), "bounded.json")).json(), opened.json());
    }

    void anAxisThatTheRulesFixHasNoBound() {
        const Opened opened(program("transformer_bounded"));
        const auto isGelu = [](const Node& each) { return each.op == "aten::gelu.out"; };
        const ValueId result = std::ranges::find_if(opened.model().nodes, isGelu)->outputs[0];
        QCOMPARE(opened.type(opened.model().values[result].name), "f32 [≤3, ≤37, 40]");
    }

    void anUnboundedTensorHasNoSizes() {
        const Opened opened(program("nonzero_unbounded"));
        const auto unbounded = std::ranges::find(opened.model().values, "DYNAMIC_UNBOUND", [](const Value& value) {
            return lookUp(value.metadata, "shape_dynamism");
        });
        QVERIFY(unbounded != opened.model().values.end());
        QCOMPARE(opened.type(unbounded->name), "i64 [?, ?]");
    }

    void tensorsThatLiveTogetherNeverOverlapInThePlan() {
        const Opened opened(program("transformer_bounded"));
        const std::vector<Arena> arenas = arenasOf(opened.model(), opened.inference(), Model::kMainGraph);
        QCOMPARE(arenas.size(), 1U);
        QCOMPARE(arenas[0].bytes, 113024);
        VERIFY_CONTAINS(summary(opened), "113,024 bytes");
        for (const PlannedTensor& a : arenas[0].tensors) {
            QVERIFY(a.offset + a.bytes <= arenas[0].bytes);
            for (const PlannedTensor& b : arenas[0].tensors)
                QVERIFY(a.value == b.value || a.last < b.first || b.last < a.first || a.offset + a.bytes <= b.offset ||
                        b.offset + b.bytes <= a.offset);
        }
        Int total = 0;
        for (const FilePart& part : opened.model().fileParts) total += part.bytes;
        QCOMPARE(total, static_cast<Int>(std::filesystem::file_size(program("transformer_bounded"))));
    }

    void anXnnpackBlobOpens() {
        const Opened opened(program("xnnpack_cnn"));
        QCOMPARE(opened.notices(), "");
        QVERIFY(
            delegationOf(opened.model(), Model::kMainGraph).backends.at("XnnpackBackend").operators.at("XNNConv2d") >
            0);
        QVERIFY(opened.document->cost().macs(opened.binding) > 0);
        for (const Value& value : opened.model().values) QVERIFY(!value.constant || value.constant->place);
        QCOMPARE(Opened(save(opened.json(), "xnnpack.json")).json(), opened.json());
    }

    void branchesAndLoopsAreBlocks() {
        const Opened opened(program("control_flow"));
        const auto scope = [&](const char* name) {
            return opened.model().scopePath(opened.model().nodes[opened.node(name)].scope);
        };
        QCOMPARE(scope("sin_3") + ", " + scope("mul_8") + ", " + scope("relu_13"), "then at 3, else at 8, loop at 11");
        QCOMPARE(opened.model().nodes[opened.node("MoveCall_9")].inputs,
                 (std::vector{opened.value("16"), opened.value("8")}));
        QCOMPARE(Opened(program("methods_forward")).model().mainGraph().name, "forward");
    }

    void constantsInAFileBesideItAreChecked() {
        const std::filesystem::path folder = sourcePath("tests/data/external_constants");
        QCOMPARE(Opened(folder / "weights.ptd").notices(), "");
        const std::filesystem::path alone = save(contentsOf(folder / "model.pte"), "alone/model.pte");
        VERIFY_CONTAINS(Opened(alone).notices().c_str(), "No .ptd beside the program");
        const Opened tensors(save(contentsOf(folder / "weights.ptd"), "tensors/weights.ptd"));
        QVERIFY(tensors.model().holdsOnlyWeights());
        // The sizes of a matrix, as the file stores them, the other way round.
        const auto matrix = std::ranges::find(tensors.model().values, 2U,
                                              [](const Value& value) { return value.constant->dims.size(); });
        const auto stored = [](Int a, Int b) {
            return std::string{2, 0, 0, 0, static_cast<char>(a), 0, 0, 0, static_cast<char>(b), 0, 0, 0};
        };
        std::string bytes = contentsOf(folder / "weights.ptd");
        const Ints& dims = matrix->constant->dims;
        save(bytes.replace(bytes.find(stored(dims[0], dims[1])), 12, stored(dims[1], dims[0])), "alone/weights.ptd");
        VERIFY_CONTAINS(Opened(alone).notices().c_str(), "The weights do not match the program");
    }

    void aBundleOpensAsItsProgram() {
        const std::string inner = contentsOf(program("xnnpack_cnn"));
        // The root's offset and mark, a table of three fields with only the last, and that field's vector at byte 32.
        std::string bundle{20, 0, 0, 0, 'B', 'P', '0', '8', 10, 0, 8, 0, 0, 0,
                           0,  0, 4, 0, 0,   0,   12,  0,   0,  0, 4, 0, 0, 0};
        for (const unsigned shift : {0U, 8U, 16U, 24U}) bundle += static_cast<char>(inner.size() >> shift);
        QCOMPARE(Opened(save(bundle + inner, "model.bpte")).model().nodes.size(),
                 Opened(program("xnnpack_cnn")).model().nodes.size());
    }

    void damageIsNamed() {
        const std::string bytes = contentsOf(program("transformer_bounded"));
        VERIFY_CONTAINS(errorOf([&] { Opened(save(bytes.substr(0, 4000), "cut.pte")); }),
                        "the program fails FlatBuffers verification");
        VERIFY_CONTAINS(Opened(save(bytes.substr(0, bytes.size() - 100), "short.pte")).notices().c_str(),
                        "truncated-file");
    }
};

const bool kExecuTorchAdded = addSuite<ExecuTorchTest>("executorch");

} // namespace shapescope::test

#include "executorch_test.moc"
