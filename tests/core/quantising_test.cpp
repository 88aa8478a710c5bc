#include "core/analysis/quantised_parts.h"
#include "core/compare/weight_errors.h"
#include "core/findings/weight_findings.h"
#include "core/weights/quantisation.h"
#include "tests/support/recordings.h"
#include "tests/support/suite.h"

namespace shapescope::test {

class QuantisingTest : public QObject {
    Q_OBJECT

    static Bytes int8s(std::string_view name, const Ints& dims, std::string_view bytes) {
        constexpr Int kInt8 = 3;
        return field(5, tensorHead(name, dims, kInt8) + field(9, bytes));
    }
    static Bytes throughInt8(const std::string& from, const std::string& to) {
        return node("QuantizeLinear", {from, "step"}, {to + "8"}, named("to " + to)) +
               node("DequantizeLinear", {to + "8", "step"}, {to}, named("from " + to));
    }
    /// A quantised product of a weight that stands for [[0.5, 4], [1.5, 8]], a round trip, and a float product.
    static Bytes halfQuantised() {
        return input("x", "1,2") + floats("step", {0.1F}) + floats("scales", {0.5F, 2}) + weight("last", {2, 6}) +
               int8s("w_quantized", {2, 2}, "\1\2\3\4") + throughInt8("x", "a") +
               node("DequantizeLinear", {"w_quantized", "scales"}, {"w"}, attribute("axis", 1)) +
               node("MatMul", {"a", "w"}, {"b"}, named("narrow")) + throughInt8("b", "c") + throughInt8("c", "d") +
               node("MatMul", {"d", "last"}, {"y"}, named("wide")) + output("y");
    }

private Q_SLOTS:
    void whatStayedFloatAndRoundTripsAreFound() {
        const Opened opened = openGraph(halfQuantised());
        const PrecisionGroups groups = precisionGroupsOf(opened.model(), opened.inference(), Model::kMainGraph);
        const QuantisedParts parts = quantisedPartsOf(opened.model(), opened.inference(), Model::kMainGraph, groups);
        QVERIFY(parts.floatLayers == std::vector{opened.node("wide")});
        QCOMPARE(parts.roundTrips.size(), 1U);
        QVERIFY(parts.roundTrips[0].narrowing == opened.node("to d"));
        const std::vector<PrecisionShare> shares = sharesOf(groups, opened.model(), opened.binding);
        QCOMPARE(shares.at(0).macs, 12);
        QCOMPARE(shares.at(1).macs, 4);
    }

    void eachChannelIsDequantisedByItsOwnScale() {
        const Opened opened = openGraph(halfQuantised());
        const ValueId id = opened.value("w_quantized");
        RealReader reader(opened.model().values[id].constant, scalingOf(opened.model(), opened.inference(), id));
        QCOMPARE(reader.numbers(1, 3), (std::vector{4.0, 1.5, 8.0}));
    }

    void everyFormatGivesItsScales() {
        for (const char* name :
             {"cnn_qdq.onnx", "vision_int8.tflite", "xnnpack_scales_named.pte", "quantised_traced.pt"}) {
            const Opened opened(sourcePath("tests/data") / name);
            const auto isScaledWeight = [&](ValueId id) {
                return opened.model().values[id].constant && scalingOf(opened.model(), opened.inference(), id);
            };
            QVERIFY2(std::ranges::any_of(opened.model().values.ids(), isScaledWeight), name);
        }
    }

    void aWeightIsHeldAgainstItsFloatForm() {
        const Opened narrow = openGraph(halfQuantised());
        const Opened wide(saveRecording("float.safetensors", {{"w", {0.5F, 4, 1, 8}}}));
        const WeightError error = weightErrors(*narrow.document, *wide.document).at(narrow.value("w_quantized"));
        QVERIFY(error.isByName);
        QCOMPARE(std::pair(error.largest, error.largestAt), std::pair(0.5, Int{2}));
        QCOMPARE(error.decibels(), 10 * std::log10(81.25 / 0.25));

        const Opened other(saveRecording("other.safetensors", {{"v", {1, 2, 3, 4, 5, 6}}}));
        VERIFY_CONTAINS(errorOf([&] { weightErrors(*narrow.document, *other.document); }),
                        "no weight has a counterpart");
    }

    void sickWeightsAreNamedWithTheirWorstElement() {
        std::vector<float> spiked(300'002, 0.01F);
        spiked[299'999] = -9;
        const Opened opened(saveRecording("sick.safetensors", {{"broken", {1, 2, NAN, INFINITY}},
                                                               {"dead", {0, 0, 0, 0}},
                                                               {"fine", {1, -2, 3, 65504}},
                                                               {"huge", {1, 70000}},
                                                               {"mask", {0, -INFINITY}},
                                                               {"pruned", {1, 2, 0, 0}},
                                                               {"spiked", spiked}}));
        const WeightHealth health = checkWeights(opened.model());
        QCOMPARE(health.at(opened.value("broken")).worstAt(), 2);
        QCOMPARE(health.at(opened.value("spiked")).worstAt(), 299'999);
        QString all;
        for (const Finding& finding : weightFindings(opened.model(), health))
            all += QString::fromStdString(finding.message);
        for (const char* part : {"1 tensor has NaN or infinity: broken (1 NaN, 1 infinite)", "overflow float16: huge",
                                 "only zeros: dead", "pruned (1 of 2)", "an outlier: spiked"})
            VERIFY_CONTAINS(all, part);
        QVERIFY(!all.contains("fine") && !all.contains("mask"));
    }
};

const bool kQuantising = addSuite<QuantisingTest>("quantising");

} // namespace shapescope::test

#include "quantising_test.moc"
