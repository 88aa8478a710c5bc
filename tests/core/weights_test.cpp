#include <cmath>
#include <numeric>

#include "core/base/text.h"
#include "core/layout/cost_tables.h"
#include "core/weights/quantisation.h"
#include "core/weights/statistics.h"
#include "tests/support/onnx_file.h"
#include "tests/support/scenes.h"
#include "tests/support/suite.h"

namespace shapescope::test {

/// The numbers in weights, and the tables of what a model costs.
class WeightsTest : public QObject {
    Q_OBJECT

    static TensorPtr tensorOf(const Opened& opened, std::string_view name) {
        return opened.model().values[opened.value(name)].constant;
    }
    static std::string textsOf(const TensorPtr& tensor, Int first, Int count) {
        return joined(ElementReader(tensor).texts(first, count), " ");
    }
    static std::string csvOf(const Table& table, std::string_view filter = {}, std::size_t column = SIZE_MAX) {
        std::string text;
        table.writeCsv(table.arrange(filter, column, true), [&](std::string_view part) { text += part; });
        return text;
    }

private Q_SLOTS:
    void narrowFloatsAreDecoded() {
        const Opened opened(sourcePath("tests/data/small.safetensors"));
        QCOMPARE(textsOf(tensorOf(opened, "l.0.w"), 0, 6), "1 -2 0 nan inf 4");
        QCOMPARE(textsOf(tensorOf(opened, "l.0.b"), 0, 4), "1 -2 448 nan");
        RealReader reader(tensorOf(opened, "l.0.w"));
        const Statistics found = statisticsOf(reader);
        QCOMPARE((std::vector{found.finite, found.zeros, found.nans, found.infinities}), (Ints{4, 1, 1, 1}));
        QCOMPARE((std::vector{found.min, found.max, found.mean}), (std::vector{-2.0, 4.0, 0.75}));
        QCOMPARE(found.deviation, std::sqrt(4.6875));
        QCOMPARE(std::accumulate(found.histogram.begin(), found.histogram.end(), Int{0}), 4);
    }

    void onnxWeightsAreFoundWhereverTheyAre() {
        constexpr Int kInt4 = 22;
        std::vector<float> ramp(40);
        std::iota(ramp.begin(), ramp.end(), 0.5F);
        Ints longs(300, -7);
        longs.back() = 9007199254740993;
        save(std::string(8, 'x') + std::string(20, '\x05'), "outside/w.data");
        const Opened opened(save(model(floats("packed", ramp) + ints("varints", longs) +
                                       field(5, tensorHead("nibbles", {40}, kInt4) + field(9, Bytes(20, '\xf7'))) +
                                       field(5, tensorHead("external", {20}, 2) + field(14, 1) +
                                                    entry(13, "location", "w.data") + entry(13, "offset", "8"))),
                                 "outside/model.onnx"));
        QCOMPARE(textsOf(tensorOf(opened, "packed"), 38, 2), "38.5 39.5");
        QCOMPARE(textsOf(tensorOf(opened, "varints"), 298, 2), "-7 9007199254740993");
        QCOMPARE(textsOf(tensorOf(opened, "nibbles"), 3, 3), "-1 7 -1");
        QCOMPARE(textsOf(tensorOf(opened, "external"), 0, 2), "5 5");
        save("", "outside/w.data");
        VERIFY_CONTAINS(errorOf([&] { textsOf(tensorOf(opened, "external"), 0, 1); }), "cut short");
    }

    void aHugeTensorBackedByFourBytesIsRefused() {
        const Opened opened =
            openGraph(field(5, tensorHead("w", {1 << 30, 1 << 20}, kFloat) + field(9, Bytes(4, '\0'))));
        VERIFY_CONTAINS(errorOf([&] { ElementReader(tensorOf(opened, "w")); }), "fewer bytes than its shape needs");
    }

    void npyHasWhatNumPyLacksWidened() {
        ElementReader reader(tensorOf(Opened(sourcePath("tests/data/small.safetensors")), "l.0.w"));
        std::string file;
        writeNpy(reader, [&](std::string_view part) { file += part; });
        QVERIFY(file.starts_with("\x93NUMPY\x01"));
        VERIFY_CONTAINS(file.substr(10, 70).c_str(), "{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3");
        QCOMPARE((file.size() - 24) % 64, 0U);
        QCOMPARE(file.substr(file.size() - 4), std::string("\0\0\x80\x40", 4));
    }

    void scalesComeFromTheNodeThatDequantises() {
        const Opened opened =
            openGraph(field(5, tensorHead("q", {32}, 3) + field(9, Bytes(32, '\1'))) + floats("s", {0.25}) +
                      node("DequantizeLinear", {"q", "s"}, {"w"}) + output("w"));
        QCOMPARE(quantisationOf(opened.model(), opened.inference(), opened.value("q")).value().scales,
                 std::vector{0.25});
        QVERIFY(!quantisationOf(opened.model(), opened.inference(), opened.value("s")));
    }

    void thePartsAddUpToTheWhole() {
        const Opened opened(sourcePath("resources/examples/decoder.onnx"),
                            {{"batch=2", "seq=3", "past=4", "total=7"}, {}});
        const CostModel& cost = opened.document->cost();
        const Tally whole = tallyBlocks(*builderFor(opened.document)->source(), opened.binding)[Outline::kRoot];
        QCOMPARE(whole.macs, cost.macs(opened.binding));
        QCOMPARE(whole.parameters, cost.parameters());
        const std::vector<Int> profile = cost.memoryProfile(opened.binding);
        QCOMPARE(profile.size(), opened.model().mainGraph().order.size());
        QCOMPARE(std::ranges::max(profile), cost.peakActivationBytes(opened.binding));
    }

    void attentionCountsBothOfItsProducts() {
        const Opened opened =
            openGraph(input("q", "batch,2,seq,8") + node("Attention", {"q", "q", "q"}, {"y"}) + output("y"), 23,
                      {{"batch=3", "seq=5"}, {}});
        QCOMPARE(opened.document->cost().macs(opened.binding), 2 * 3 * 2 * 5 * 5 * 8);
        const Formulas formulas =
            formulasOf(opened.model(), opened.inference(), opened.inference().names, opened.model().mainGraph().nodes);
        QCOMPARE(plainText(styled(formulas.macs)), "32*batch*seq**2");
    }

    void tablesSortFilterAndKeepNamesAsText() {
        const Opened opened = openGraph(input("=cmd(),x", "2,4") + weight("w", {4, 9}) +
                                        node("MatMul", {"=cmd(),x", "w"}, {"y"}) + output("y"));
        const Table table = makeTable(TableKind::Tensors, builderFor(opened.document)->source(), opened.binding).table;
        const QStringList lines = QString::fromStdString(csvOf(table, {}, table.columns.size() - 1)).split('\n');
        QVERIFY2(lines[1].startsWith("w,weight,") && lines[1].trimmed().endsWith(",144"), qPrintable(lines[1]));
        QVERIFY2(lines[3].startsWith("\"'=cmd(),x\","), qPrintable(lines[3]));
        QCOMPARE(table.arrange("OUTPUT float", SIZE_MAX, false).size(), 1U);
    }
};

const bool kWeightsAdded = addSuite<WeightsTest>("weights");

} // namespace shapescope::test

#include "weights_test.moc"
