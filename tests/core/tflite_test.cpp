#include "core/weights/element_reader.h"
#include "tests/support/onnx_file.h"
#include "tests/support/suite.h"

namespace shapescope::test {

class TfliteTest : public QObject {
    Q_OBJECT

    static std::filesystem::path fixture(const std::string& name) {
        return sourcePath("tests/data/" + name + ".tflite");
    }
    static const Node& first(const Opened& opened, std::string_view op) {
        return *std::ranges::find(opened.model().nodes, op, &Node::op);
    }

private Q_SLOTS:
    void outputsHaveTheSizesThatTheInterpreterGave_data() {
        QTest::addColumn<QString>("input");
        QTest::addColumn<QString>("outputs");
        QTest::newRow("slices") << "serving_default_x:0=3x10x4"
                                << "[4, 3, 10][3, 5, 4][3, 4, 1, 4][3, 4][1, 10, 1][3, 13, 5][3, 10, 4][3, 10, 4][3, "
                                   "2, 3][3, 4][3, 12, 4][6, 20][3, 5, 4][2, 4][3, 10, 4, 4][3, 10, 4][3, 10][3, 10, "
                                   "4][3, 30, 8][10, 4][3, 9, 4][3, 10, 4][3, 2, 4]";
        QTest::newRow("text") << "serving_default_x:0=3x11"
                              << "[3, 11][3, 8][3, 11, 3]";
        QTest::newRow("space")
            << "serving_default_x:0=2x12x10x4"
            << "[2, 1, 6, 5, 2][2, 13, 11, 4][2, 5, 5][2, 12, 4, 5][2, 5, 8, 6][2, 12, 10, 4][2, 5, 3, 4][2, 5, 7, 4]";
        QTest::newRow("lstm") << "x=2x7x3"
                              << "[2, 7, 5]";
        QTest::newRow("sparse") << "serving_default_x:0=3x32"
                                << "[3, 32]";
        QTest::newRow("vision_int8") << "serving_default_x:0=2x33x27x3"
                                     << "[2, 5][2, 33, 27, 7]";
    }

    void outputsHaveTheSizesThatTheInterpreterGave() {
        QFETCH(QString, input);
        QFETCH(QString, outputs);
        const Opened opened(fixture(QTest::currentDataTag()), {{}, {input.toStdString()}});
        std::string sizes;
        for (const ValueId output : opened.model().mainGraph().outputs)
            sizes += opened.sizes(opened.model().values[output].name);
        QCOMPARE(sizes, outputs.toStdString());
        QCOMPARE(opened.notices(), "");
        QVERIFY(opened.document->cost().unknownCount() == 0 && !opened.binding.firstBroken());
        QCOMPARE(Opened(save(opened.json(), "lite.json")).json(), opened.json());
    }

    void aMinusOneIsASymbolWithoutAValue() {
        const Opened opened(fixture("text"));
        QCOMPARE(opened.sizes("0"), "[x_dim0, x_dim1]");
        VERIFY_CONTAINS(opened.needs().c_str(), "x_dim1 ≤ 16");
        QCOMPARE(opened.document->cost().macs(Binding(opened.inference(), {{"x_dim0", 1}, {"x_dim1", 5}})),
                 5 * 8 * 24 + 2 * 2 * 5 * 5 * 4);
    }

    void optionsHaveNamesAndDefaults() {
        const Opened opened(fixture("vision_int8"));
        const Node& convolution = first(opened, "CONV_2D");
        const auto option = [&](std::string_view name) { return asArgument(convolution.attribute(name)->data); };
        QCOMPARE(option("padding").text + option("fused_activation_function").text, "SAMERELU6");
        QCOMPARE((Ints{option("stride_h").integer, option("dilation_w_factor").integer}), (Ints{2, 1}));
        QCOMPARE(opened.model().scopePath(convolution.scope), "stem");
        const Value& filter = opened.model().values[convolution.inputs[1]];
        QCOMPARE(opened.type(filter.name), "i8 [4, 3, 3, 3]");
        QCOMPARE(filter.quantisation->scales.size(), 4U);
        const auto [least, most] = std::ranges::minmax(ElementReader(filter.constant).numbers(0, 108));
        QCOMPARE(std::max(-least, most), 127.0);
    }

    void aSparseWeightCountsWhatIsStored() {
        const Opened opened(fixture("sparse"));
        QCOMPARE(opened.type("1"), "f32 [32, 32]");
        QCOMPARE(opened.document->cost().weightBytes(), 8 * 4);
    }

    void aBufferMayLieBehindTheFlatBuffer() {
        const Opened opened(fixture("offsets"));
        const Value& weight = opened.model().values[first(opened, "FULLY_CONNECTED").inputs[1]];
        QCOMPARE(ElementReader(weight.constant).numbers(0, 5), (std::vector<double>{0, 3, 6, 9, 1}));
        const Bytes cut =
            contentsOf(fixture("offsets")).substr(0, static_cast<std::size_t>(weight.constant->place->offset) + 4);
        VERIFY_CONTAINS(Opened(save(cut, "cut.tflite")).notices().c_str(), "cut short");
    }

    void aFlexOperatorHasTheRuleOfTensorFlow() {
        const Opened opened(fixture("flex"));
        QVERIFY(first(opened, "FlexMatrixInverse").attribute("adjoint"));
        QCOMPARE(opened.type(opened.model().values[first(opened, "RELU").outputs[0]].name), "f32 [x_dim0, 2, 2]");
    }

    void branchesAndLoopsAreGraphs() {
        const Opened opened(fixture("control"));
        QCOMPARE(first(opened, "IF").bodies().size(), 2U);
        const Node& loop = first(opened, "WHILE");
        QCOMPARE(loop.bodies().size(), 2U);
        QCOMPARE(opened.document->cost().unknownCount(), 0);
        QCOMPARE(std::string(lookUp(opened.model().mainGraph().metadata, "signature")), "serving_default");
    }
};

const bool kTfliteAdded = addSuite<TfliteTest>("tflite");

} // namespace shapescope::test

#include "tflite_test.moc"
