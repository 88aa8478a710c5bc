#include "tests/support/outputs.h"
#include "tests/support/suite.h"

namespace shapescope::test {

class StablehloTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void symbolsKeepTheirNamesAndAssertions() {
        const Opened opened(dataPath("control_flow.mlir"));
        QCOMPARE(sizesOfOutputs(opened), "[n - 1, n - 1][4*b, n - 1, 2]");
        VERIFY_CONTAINS(opened.needs().c_str(), "n ≥ 3");
    }

    void aScanCostsItsBodyEachStep() {
        const Opened opened(dataPath("lstm_scan.mlir"), {{}, {"%arg0=1x13x6"}});
        QCOMPARE(sizesOfOutputs(opened), "[1, 13, 3][1, 4]");
        QCOMPARE(opened.document->cost().macs(opened.binding), 13 * (2 * (6 + 4) * 16 + 8 * 3)); // two directions
    }

    void bothFormsGiveTheSameTypes() {
        const std::string head = "func.func @main(%x: tensor<?x3xf32>) -> tensor<3x?xf32> {\n  %0 = ";
        const std::string tail = " : (tensor<?x3xf32>) -> tensor<3x?xf32>\n  return %0 : tensor<3x?xf32>\n}\n";
        for (const char* call : {"stablehlo.transpose %x, dims = [1, 0]",
                                 R"("stablehlo.transpose"(%x) <{permutation = array<i64: 1, 0>}>)"})
            QCOMPARE(Opened(save(std::string(head).append(call).append(tail), "forms.mlir")).type("%0"),
                     "f32 [3, x_dim0]");
    }

    void otherDialectsHaveTheirDeclaredTypes() {
        const Opened opened(
            save("func.func @main(%x: tensor<2x3xf32>) -> tensor<2x3xf16> {\n"
                 "  %0 = tosa.cast %x : (tensor<2x3xf32>) -> tensor<2x3xf16>\n"
                 "  return %0 : tensor<2x3xf16>\n}\n",
                 "other.mlir"));
        QCOMPARE(opened.type("%0"), "f16 [2, 3]");
    }

    void bytecodeIsNamed() {
        VERIFY_CONTAINS(errorOf([] { Opened(save("ML\xefR\x0dStableHLO_v1.0.0", "m.mlirbc")); }), "bytecode");
    }

    void graphJsonKeepsIt() {
        for (const char* name : {"control_flow.mlir", "lstm_scan.mlir"}) {
            const Opened opened(dataPath(name));
            QCOMPARE(jsonAfterReopening(opened), opened.json());
        }
    }
};

const bool kStablehloTestAdded = addSuite<StablehloTest>("stablehlo");

} // namespace shapescope::test

#include "stablehlo_test.moc"
