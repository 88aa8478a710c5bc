#include <cmath>

#include "core/analysis/data_limits.h"
#include "core/analysis/type_text.h"
#include "core/base/text.h"
#include "core/document/size_guide.h"
#include "core/findings/failure.h"
#include "tests/support/onnx_file.h"
#include "tests/support/suite.h"

namespace shapescope::test {

/// Reads a size of one symbol as a person would: `/` is exact, `//` rounds down and ⌈…⌉ rounds up.
class ShownSizeReader {
public:
    ShownSizeReader(std::string_view text, Int symbol) : rest_(text), symbol_(static_cast<double>(symbol)) {}

    double sum() {
        double total = take("-") ? -product() : product();
        while (rest_.starts_with(" ")) {
            const bool adds = take(" + ");
            if (!adds && !take(" - ")) return NAN;
            total += adds ? product() : -product();
        }
        return total;
    }

private:
    bool take(std::string_view token) {
        if (!rest_.starts_with(token)) return false;
        rest_.remove_prefix(token.size());
        return true;
    }

    double product() {
        double total = factor();
        while (true) {
            if (take("*")) {
                total *= factor();
            } else if (take("//")) {
                total = std::floor(total / factor());
            } else if (take("/")) {
                total /= factor();
            } else {
                return total;
            }
        }
    }

    double enclosed(std::string_view end) {
        const double inner = sum();
        return take(end) ? inner : NAN;
    }

    double factor() {
        if (take("(")) return enclosed(")");
        if (take("⌈")) return std::ceil(enclosed("⌉"));
        if (take("n")) return symbol_;
        const std::string_view digits = rest_.substr(0, rest_.find_first_not_of("0123456789"));
        rest_.remove_prefix(digits.size());
        return digits.empty() ? NAN : std::stod(std::string(digits));
    }

    std::string_view rest_;
    double symbol_;
};

class SizeGuideTest : public QObject {
    Q_OBJECT

    static Bytes halved(const std::string& from, const std::string& to) {
        return node("Conv", {from, "kernel"}, {to},
                    attribute("strides", Ints{2, 2}) + attribute("pads", Ints{1, 1, 1, 1}));
    }
    /// Halves an image twice, enlarges it again and joins it to the input, as a U-Net does.
    static Bytes pyramid(std::string_view dims) {
        return input("x", dims) + weight("kernel", {3, 3, 3, 3}) + floats("scales", {1, 1, 4, 4}) + halved("x", "a") +
               halved("a", "b") + node("Resize", {"b", "", "scales"}, {"up"}) +
               node("Concat", {"up", "x"}, {"y"}, named("join") + attribute("axis", 1)) + output("y");
    }
    static Bytes attention(std::string_view dims) {
        return input("x", dims) + node("Transpose", {"x"}, {"t"}, attribute("perm", Ints{0, 2, 1})) +
               node("MatMul", {"x", "t"}, {"scores"}) + node("Softmax", {"scores"}, {"y"}) + output("y");
    }
    static Bytes reshaped(std::string_view dims, const Ints& target) {
        return input("x", dims) + ints("to", target) + node("Reshape", {"x", "to"}, {"y"}, named("flatten")) +
               output("y");
    }
    static Bytes positions(Int rows) {
        return input("x", "seq") + scalar("zero", 0) + scalar("one", 1) + weight("table", {rows, 2}) +
               node("Size", {"x"}, {"n"}) + node("Range", {"zero", "n", "one"}, {"at"}) +
               node("Gather", {"table", "at"}, {"y"}, named("positions")) + output("y");
    }

    static std::string shownType(const Opened& opened, std::string_view name) {
        const TypeWriter writer(opened.document->guide().names(), &opened.document->shortForms());
        return plainText(writer.shape(opened.inference().types[opened.value(name)]));
    }
    static std::string examplesOf(const Opened& opened, const SymbolValues& chosen = {}) {
        std::vector<std::string> parts;
        for (const auto& [name, size] : opened.document->guide().examples(chosen))
            parts.push_back(name + "=" + std::to_string(size));
        return joined(parts, " ");
    }
    static std::string demandOn(const Opened& opened, std::string_view name) {
        const SizeGuide& guide = opened.document->guide();
        return guide.demandText(opened.inference().findSymbol(name), guide.names());
    }
    static std::string failureAt(const Bytes& graph, const SymbolValues& sizes) {
        const Opened opened = openGraph(graph);
        const Findings found = opened.document->findingsAt(Binding(opened.inference(), sizes), sizes);
        return found.empty() || found.front().severity != Severity::Error ? "it runs" : found.front().message;
    }

private Q_SLOTS:
    void madeUpNamesGiveWayToRoles() {
        QCOMPARE(shownType(openGraph(pyramid("unk__1,3,unk__2,unk__3")), "x"), "[batch, 3, height, width]");
        QCOMPARE(shownType(openGraph(pyramid("?,3,?,?")), "x"), "[batch, 3, height, width]");
        QCOMPARE(shownType(openGraph(attention("s77,s3,8")), "y"), "[batch, seq, seq]");
        const Bytes tokens = input("input_ids", "?,?", kInt64) + weight("table", {9, 4}) +
                             node("Gather", {"table", "input_ids"}, {"y"}) + output("y");
        QCOMPARE(shownType(openGraph(tokens), "y"), "[batch, seq, 4]");
    }

    void aNameStaysIfAPersonGaveItOrTheRoleIsUnclear() {
        QCOMPARE(shownType(openGraph(pyramid("N,3,rows,cols")), "x"), "[N, 3, rows, cols]");
        QCOMPARE(shownType(openGraph(pyramid("1,3,s0,s0")), "x"), "[1, 3, s0, s0]");
        QCOMPARE(shownType(openGraph(input("x", "2,?") + node("Relu", {"x"}, {"y"}) + output("y")), "y"),
                 "[2, x_dim1]");
    }

    void twoSymbolsNeverShareAName() {
        const Opened opened = openGraph(pyramid("s0,3,s1,s2") + input("other", "height"));
        QCOMPARE(shownType(opened, "x"), "[batch, 3, x_height, width]");
    }

    void flagsTakeEitherNameAndJsonKeepsTheReleasedOne() {
        const Bytes graph = pyramid("unk__1,3,unk__2,unk__3");
        const Opened released = openGraph(graph, 20, {{"unk__1=2", "unk__2=8", "unk__3=12"}, {}});
        const Opened shown = openGraph(graph, 20, {{"batch=2", "height=8", "width=12"}, {}});
        QCOMPARE(released.sizes("y"), "[2, 6, 8, 12]");
        QCOMPARE(shown.json(), released.json());
        VERIFY_CONTAINS(shown.json().c_str(), "unk__2");
        QVERIFY(!QString(shown.json().c_str()).contains("height"));
    }

    void examplesAreNotGivenToTheCommandLine() {
        const Opened opened = openGraph(pyramid("batch,3,height,width"));
        const std::string before = opened.json();
        QCOMPARE(examplesOf(opened), "batch=1 height=224 width=224");
        QCOMPARE(opened.json(), before);
        QCOMPARE(opened.document->cost().macs(opened.binding), std::nullopt);
    }

    void examplesFitTheConstraints() {
        QCOMPARE(examplesOf(openGraph(attention("batch,seq,8"))), "batch=1 seq=128");
        QCOMPARE(examplesOf(openGraph(positions(20))), "seq=20");
        QCOMPARE(examplesOf(openGraph(reshaped("batch,6", {5, 6}))), "batch=5");
        QCOMPARE(examplesOf(openGraph(reshaped("1,3,height,width", {3, 49}))), "height=7 width=7");
        const Bytes flattened = input("x", "1,3,height,width") + weight("kernel", {3, 3, 3, 3}) + halved("x", "a") +
                                ints("to", {3, 384}) + node("Reshape", {"a", "to"}, {"y"}) + output("y");
        QCOMPARE(examplesOf(openGraph(flattened)), "height=32 width=48");
    }

    void examplesFitWhatTheUserChose() {
        const Opened opened = openGraph(reshaped("a,b", {24}));
        QCOMPARE(examplesOf(opened, {{"a", 3}}), "b=8");
        QCOMPARE(examplesOf(opened, {{"b", 2}}), "a=12");
        QCOMPARE(examplesOf(opened, {{"a", 5}}), "");
    }

    void theBundledModelsRunAtTheirExamples() {
        for (const char* name : {"decoder.onnx", "unet.onnx", "control_flow.onnx", "frozen_batch"}) {
            const Opened opened(sourcePath("resources/examples") / name);
            const Binding binding(opened.inference(), opened.document->guide().examples({}));
            QVERIFY2(!binding.firstBroken(), name);
            for (const ValueId each : opened.model().entryInputs())
                QVERIFY2(binding.elementCount(opened.inference().types[each]), name);
        }
    }

    void demandsAreInWords() {
        const Opened image = openGraph(pyramid("batch,3,height,width"));
        QCOMPARE(demandOn(image, "batch"), "any");
        QCOMPARE(demandOn(image, "height"), "a multiple of 4");
        QCOMPARE(demandOn(openGraph(positions(512)), "seq"), "at most 512");
        QCOMPARE(demandOn(openGraph(reshaped("batch,6", {5, 6})), "batch"), "only 5");
        QCOMPARE(demandOn(openGraph(reshaped("a,b", {24})), "a"), "at most 24; a*b = 24");
    }

    void aSliderOffersOnlySizesThatWork() {
        const Opened opened = openGraph(pyramid("1,3,height,8"));
        const std::vector<Int> steps = opened.document->guide().steps(opened.inference().findSymbol("height"));
        QCOMPARE(std::ranges::count(steps, 640), 1);
        for (const Int size : steps) QVERIFY(!Binding(opened.inference(), {{"height", size}}).firstBroken());
    }

    void aFailureGivesItsShapesAndSizesThatWork() {
        QCOMPARE(failureAt(pyramid("1,3,height,8"), {{"height", 30}}),
                 "At height = 30 the model stops at join, which cannot join [1, 3, 32, 8] and [1, 3, 30, 8]. "
                 "Try height = 28 or 32.");
        QCOMPARE(failureAt(reshaped("batch,64,40,40", {1, 2, 32, 40, 40}), {{"batch", 4}}),
                 "At batch = 4 the model stops at flatten, which cannot reshape [4, 64, 40, 40] to [1, 2, 32, 40, 40]. "
                 "Try batch = 1.");
        QCOMPARE(failureAt(reshaped("n,7", {-1, 4}), {{"n", 6}}),
                 "At n = 6 the model stops at flatten, which cannot reshape [6, 7] to [-1, 4]. Try n = 4 or 8.");
        QCOMPARE(failureAt(positions(16), {{"seq", 20}}),
                 "At seq = 20 the model stops at positions, which needs seq to be at most 16 (it checks the size of an "
                 "axis and the indices into it). Try seq = 16.");
        const Bytes three = input("x", "n,2") + weight("w", {3, 2}) +
                            node("Concat", {"x", "x", "w"}, {"y"}, named("join") + attribute("axis", 1)) + output("y");
        VERIFY_CONTAINS(failureAt(three, {{"n", 4}}).c_str(), "cannot join [4, 2], [4, 2] and [3, 2]. Try n = 3.");
    }

    void aFailureNeedsNoOtherSizesAndNoLongFormula() {
        VERIFY_CONTAINS(failureAt(pyramid("batch,3,height,width"), {{"height", 30}}).c_str(),
                        "cannot join [_, 3, 32, _] and [_, 3, 30, _]. Try height = 28 or 32.");
        const Bytes cut = input("x", "1,3,height,width") + weight("kernel", {3, 3, 3, 3}) + halved("x", "a") +
                          node("Flatten", {"a"}, {"f"}) + ints("at", {11}) +
                          node("Gather", {"f", "at"}, {"y"}, attribute("axis", 1)) + output("y");
        VERIFY_CONTAINS(failureAt(cut, {{"height", 2}, {"width", 4}}).c_str(),
                        "which gets 6 where it needs at least 12");
    }

    void dataIsPutAtItsLimitOnlyIfThatCostsMost() {
        const Bytes counts = input("x", "n") + node("NonZero", {"x"}, {"y"}) + output("y");
        const Opened opened = openGraph(counts, 20, {{"n=10"}, {}});
        QCOMPARE(opened.document->cost().peakActivationBytes(opened.binding), std::nullopt);
        QCOMPARE(opened.document->cost().peakActivationBytes(atCostliestData(opened.binding).value()), 10 * 4 + 10 * 8);
        const Bytes rest = counts + node("Shape", {"y"}, {"from"}, attribute("start", 1)) + ints("end", {10}) +
                           node("Slice", {"x", "from", "end"}, {"z"}) + output("z");
        QVERIFY(!atCostliestData(openGraph(rest, 20, {{"n=10"}, {}}).binding));
    }

    void aModelIsInferredAgainOnlyWhereNumbersCanTellMore() {
        // Nothing if it is not inferred again, and -1 if that leaves the last axis of `y` unknown.
        const auto sizeAt = [](const Bytes& graph, Int n) -> MaybeInt {
            const Opened opened = openGraph(input("x", "n") + graph + output("y"));
            const std::optional<Binding> closer = opened.document->inferredAt(Binding(opened.inference(), {{"n", n}}));
            return closer ? closer->sizesOf(opened.value("y")).value().back().value_or(-1) : MaybeInt();
        };
        const Bytes count = node("NonZero", {"x"}, {"y"});
        QCOMPARE(sizeAt(count, 10), std::nullopt);
        const Bytes ofPositions = node("Size", {"x"}, {"size"}) + scalar("zero", 0) + scalar("one", 1) +
                                  node("Range", {"zero", "size", "one"}, {"positions"}) +
                                  node("NonZero", {"positions"}, {"y"});
        QCOMPARE(sizeAt(ofPositions, 10), 9);
        const Bytes pastTheEnd = node("NonZero", {"x"}, {"found"}) + ints("from", {20}) + ints("end", {kMaxInt}) +
                                 ints("axes", {1}) + node("Slice", {"found", "from", "end", "axes"}, {"y"});
        QCOMPARE(sizeAt(pastTheEnd, 10), 0);
        QCOMPARE(sizeAt(node("Unique", {"x"}, {"y"}), 1), 1);
    }

    void aDivisionIsShownAsExactOnlyWhereThatIsProved() {
        QCOMPARE(shownType(openGraph(pyramid("1,3,height,width")), "b"), "[1, 3, height/4, width/4]");
        const Bytes free = input("x", "1,3,height,8") + weight("kernel", {3, 3, 3, 3}) + halved("x", "a") +
                           halved("a", "b") + output("b");
        QCOMPARE(shownType(openGraph(free), "b"), "[1, 3, ⌈height/4⌉, 2]");
    }

    void aShortFormIsTrueAtEverySizeThatRuns() {
        int shortened = 0;
        for (int variant = 0; variant < 3 * 3 * 3 * 3; ++variant) {
            const Int stride = 2 + variant % 3;
            const Int width = 1 + variant / 3 % 3;
            const Int pad = variant / 9 % 3;
            const Int ending = variant / 27;
            const Bytes window = attribute("strides", Ints{stride}) + attribute("pads", Ints{pad, pad});
            Bytes graph = input("x", "1,1,n") + weight("k", {1, 1, width}) + node("Conv", {"x", "k"}, {"a"}, window) +
                          node("Conv", {"a", "k"}, {"b"}, window) +
                          node("Concat", {"a", "b", "b"}, {"c"}, attribute("axis", 2)) + output("c");
            if (ending == 1) graph += ints("to", {-1, 3}) + node("Reshape", {"a", "to"}, {"d"}) + output("d");
            if (ending == 2) {
                graph += node("ConvTranspose", {"a", "k"}, {"u"}, window) +
                         node("Concat", {"u", "x"}, {"d"}, attribute("axis", 1)) + output("d");
            }
            const Opened opened = openGraph(graph);
            const TypeWriter writer(opened.inference().names, &opened.document->shortForms());
            for (const auto& [expr, pieces] : opened.document->shortForms()) {
                ++shortened;
                const std::string text = plainText(writer.size(expr, std::nullopt));
                for (Int size = 1; size < 200; ++size) {
                    const Binding binding(opened.inference(), {{"n", size}});
                    if (binding.firstBroken() || binding.firstUnmet()) continue;
                    const double error = ShownSizeReader(text, size).sum() - static_cast<double>(*binding(expr));
                    QVERIFY2(std::abs(error) < 1e-6, (text + " at " + std::to_string(size)).c_str());
                }
            }
        }
        QVERIFY(shortened > 50);
    }
};

const bool kSizeGuideTestAdded = addSuite<SizeGuideTest>("size_guide");

} // namespace shapescope::test

#include "size_guide_test.moc"
