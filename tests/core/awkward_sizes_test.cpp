#include <nlohmann/json.hpp>

#include "core/base/text.h"
#include "tests/support/onnx_file.h"
#include "tests/support/suite.h"

namespace shapescope::test {

/// ONNX models at sizes where the usual expressions do not hold. The sizes and failures are ONNX Runtime's.
class AwkwardSizesTest : public QObject {
    Q_OBJECT

    using Json = nlohmann::json;

    static Json exportOf(const Bytes& graph, const Names& inputs) {
        return Json::parse(openGraph(graph, 18, {{}, inputs}).json());
    }

    /// The sizes of `y` as graph JSON has them.
    static std::string sizesAt(const Bytes& graph, const Names& inputs) {
        const Json exported = exportOf(graph, inputs);
        for (const Json& value : exported["graphs"][0]["values"]) {
            if (value["id"] == "y") return value["sizes"].dump();
        }
        return "missing";
    }

    static Findings findingsAt(const Bytes& graph, const Names& inputs, Int opset = 18) {
        const auto [document, values] = openDocument(save(model(graph + output("y"), opset)), {{}, inputs});
        return document->findingsAt(Binding(document->inference(), values), values);
    }

    static QString messagesAt(Severity severity, const Bytes& graph, const Names& inputs = {}, Int opset = 18) {
        Names messages;
        for (const Finding& finding : findingsAt(graph, inputs, opset)) {
            if (finding.severity == severity) messages.push_back(finding.message);
        }
        return QString::fromStdString(joined(messages, " "));
    }

    static QString errorsAt(const Bytes& graph, const Names& inputs = {}, Int opset = 18) {
        return messagesAt(Severity::Error, graph, inputs, opset);
    }

    static Bytes pooled(std::string_view dims, Int kernel, const Bytes& more) {
        return input("x", dims) +
               node("MaxPool", {"x"}, {"y"}, named("pool") + attribute("kernel_shape", Ints{kernel}) + more);
    }

    /// An input of `n` elements, and that number as a scalar.
    static Bytes counted() {
        return input("x", "n") + node("Size", {"x"}, {"count"}) + scalar("zero", 0) + scalar("one", 1) +
               scalar("minus", -1);
    }

    /// `y` has as many elements as the float `real` says.
    static Bytes filledTo(const std::string& real) {
        return node("Cast", {real}, {"length"}, attribute("to", kInt64)) + node("ConstantOfShape", {"length"}, {"y"});
    }

    static Bytes loopWhile(const Bytes& condition, std::string_view each = "?") {
        return body("body", input("i", "", kInt64) + input("go", "", kBool) + input("t", "", kInt64) +
                                node("Add", {"t", "one"}, {"next"}) + condition + node("Relu", {"x"}, {"each"}) +
                                output("more") + output("next") + output("each", each, kFloat));
    }

private Q_SLOTS:
    void anAxisPastTheRankIsAnErrorUnlessTheTensorMayBeEmpty() {
        const auto summed = [](const char* dims) {
            return input("x", dims) + ints("axes", {2}) + node("ReduceSum", {"x", "axes"}, {"y"});
        };
        VERIFY_CONTAINS(messagesAt(Severity::Error, summed("n,4")), "there is no axis 2");
        QCOMPARE(messagesAt(Severity::Error, summed("n,0")), "");
    }

    void aPoolingWindowMayOverhang() {
        const Bytes halves = attribute("strides", Ints{2});
        QCOMPARE(openGraph(pooled("1,4,1", 2, halves)).type("y"), "f32 [1, 4, 1]");
        const Bytes graph = pooled("1,4,n", 5, halves);
        QCOMPARE(openGraph(graph).type("y"), "f32 [1, 4, (n - 3)//2]");
        QCOMPARE(exportOf(graph, {})["conditions"][0]["text"].get<std::string>(), "n ≥ 5");
        QCOMPARE(sizesAt(graph, {"x=1x4x4"}), "[1,4,1]");
        QCOMPARE(sizesAt(graph, {"x=1x4x2"}), "[1,4,0]");
        QCOMPARE(errorsAt(graph, {"x=1x4x2"}), "");
        VERIFY_CONTAINS(errorsAt(graph, {"x=1x4x1"}), "pool cannot run");
    }

    void anOverhangAtOrdinarySizesIsInTheExpression() {
        QCOMPARE(openGraph(pooled("1,4,n", 32, attribute("strides", Ints{32}))).type("y"), "f32 [1, 4, n//32]");
        QCOMPARE(openGraph(pooled("1,4,n", 64, attribute("strides", Ints{64}))).type("y"), "f32 [1, 4, max(n//64, 1)]");
    }

    void aBodySpellsOutWhatWouldBeACondition() {
        const auto inBothBranches = [](const Bytes& nodes) {
            return input("x", "1,4,n") + input("c", "", kBool) +
                   node("If", {"c"}, {"y"},
                        body("then_branch", nodes + output("t")) + body("else_branch", nodes + output("t")));
        };
        const Bytes pool = inBothBranches(
            node("MaxPool", {"x"}, {"t"}, attribute("kernel_shape", Ints{2}) + attribute("strides", Ints{2})));
        QCOMPARE(openGraph(pool).type("y"), "f32 [1, 4, max(n//2, 1)]");

        const Bytes reshape = inBothBranches(node("Shape", {"x"}, {"s"}, attribute("start", 2)) + ints("four", {4}) +
                                             ints("rest", {-1}) + node("Div", {"s", "four"}, {"rows"}) +
                                             node("Concat", {"rows", "rest"}, {"to"}, attribute("axis", 0)) +
                                             node("Reshape", {"x", "to"}, {"t"}));
        QVERIFY(openGraph(reshape).inference().conditions.empty());
        QCOMPARE(sizesAt(reshape, {"x=1x4x3"}), "[1,12]");
        QCOMPARE(sizesAt(reshape, {"x=1x4x8"}), "[2,16]");
    }

    void aCacheMayBeEmpty() {
        const Bytes last = input("x", "cache_len") + ints("from", {-1}) + ints("to", {kMaxInt}) +
                           node("Slice", {"x", "from", "to"}, {"y"});
        QCOMPARE(openGraph(last).type("y"), "f32 [min(cache_len, 1)]");
    }

    void whatIsPresumedIsNeverAFailure() {
        const Bytes graph = pooled("1,4,n", 2, attribute("strides", Ints{2})) + ints("last", {2}) +
                            node("Squeeze", {"x", "last"}, {"z"});
        QCOMPARE(errorsAt(graph), "");
        QCOMPARE(sizesAt(graph, {"x=1x4x1"}), "[1,4,1]");
    }

    void otherSizesThanThePinnedOnesAreNeverStale() {
        const Opened opened = openGraph(pooled("1,4,n", 5, attribute("strides", Ints{2})), 18, {{"n=4"}, {}});
        const Dim& length = opened.inference().types[opened.value("y")].shape->back();
        QCOMPARE(opened.binding.sizeOf(length), 1);
        QCOMPARE(Binding(opened.inference(), {{"n", 2}}).sizeOf(length), std::nullopt);
        QCOMPARE(Binding(opened.inference(), {{"n", 9}}).sizeOf(length), 3);
        QCOMPARE(Opened(save(opened.json(), "pinned.json")).json(), opened.json());
    }

    void aDisputedSizeIsUnknown() {
        const Opened opened =
            openGraph(pooled("1,1,9", 3, attribute("dilations", Ints{2}) + attribute("auto_pad", "SAME_UPPER")));
        QCOMPARE(opened.type("y"), "f32 [1, 1, ?]");
        VERIFY_CONTAINS(opened.json().c_str(), "the specification and ONNX Runtime disagree");

        const Bytes reduced = input("x", "2,past,6") + ints("last", {-1}) + node("ReduceMean", {"x", "last"}, {"y"});
        QCOMPARE(openGraph(reduced).type("y"), "f32 [2, past, ?]");
        QCOMPARE(sizesAt(reduced, {"x=2x5x6"}), "[2,5,1]");
        QCOMPARE(sizesAt(reduced, {"x=2x0x6"}), "[2,0,null]");
    }

    void anEmptyPartOfAJoinNeedNotFit() {
        const Bytes join = input("x", "b,3") + node("Concat", {"cache", "x"}, {"y"}, attribute("axis", 1));
        QCOMPARE(openGraph(input("cache", "1,0") + join).type("y"), "f32 [b, 3]");
        const Bytes growing = input("cache", "1,past") + join;
        QCOMPARE(sizesAt(growing, {"cache=1x0", "x=2x3"}), "[2,3]");
        QCOMPARE(errorsAt(growing, {"cache=1x0", "x=2x3"}), "");
        VERIFY_CONTAINS(errorsAt(growing, {"cache=1x1", "x=2x3"}), "b = 1");
    }

    void aPartThatMayBeEmptySaysNothingOfTheOthers() {
        const Bytes join = node("Concat", {"cache", "x"}, {"y"}, attribute("axis", 1));
        const Opened square = openGraph(input("cache", "past,past") + input("x", "n,w") + join);
        QCOMPARE(square.type("y"), "f32 [n, past + w]");
        VERIFY_CONTAINS(square.needs().c_str(), "past = n");

        const Bytes either = input("cache", "a,past") + input("x", "b,past_2") + join;
        QCOMPARE(openGraph(either).type("y"), "f32 [?, past + past_2]");
        QCOMPARE(sizesAt(either, {"cache=2x0", "x=3x4"}), "[3,4]");
        QCOMPARE(sizesAt(either, {"cache=2x4", "x=3x0"}), "[2,4]");
        VERIFY_CONTAINS(errorsAt(either, {"cache=2x1", "x=3x4"}), "cannot join [2, 1] and [3, 4]. Try b = 2.");
    }

    void anEmptyPartOfAnotherRankIsNoFailure() {
        const Bytes join = input("x", "3") + node("Concat", {"x", "other"}, {"y"}, attribute("axis", 0));
        QCOMPARE(errorsAt(input("other", "1,0") + join), "");
        VERIFY_CONTAINS(errorsAt(input("other", "1,2") + join), "the ranks must be equal");
    }

    void aJoinSaysNothingOfACountThatMayBeZero() {
        const Opened opened = openGraph(input("x", "n,3") + input("keep", "n", kBool) +
                                        node("Compress", {"x", "keep"}, {"some"}, attribute("axis", 0)) +
                                        node("Concat", {"x", "some"}, {"y"}, attribute("axis", 1)));
        QCOMPARE(opened.type("y"), "f32 [n, 6]");
        QVERIFY(opened.type("some") != "f32 [n, 3]");
    }

    void ordinaryShapesStayPlain() {
        const Bytes cached = input("cache", "batch,past,768") + input("x", "batch,seq,768") + ints("last", {-1}) +
                             node("Concat", {"cache", "x"}, {"keys"}, attribute("axis", 1)) +
                             node("ReduceMean", {"keys", "last"}, {"y"});
        const Opened opened = openGraph(cached);
        QCOMPARE(opened.type("keys"), "f32 [batch, past + seq, 768]");
        QCOMPARE(opened.type("y"), "f32 [batch, past + seq, 1]");
    }

    void positionsStayKnownThroughAJoinThatContinuesThem() {
        const auto lastOfJoin = [](Int head) {
            return counted() + ints("head", {head}) + node("Range", {"zero", "count", "one"}, {"r"}) +
                   node("Concat", {"head", "r"}, {"all"}, attribute("axis", 0)) + ints("end", {-1}) +
                   node("Gather", {"all", "end"}, {"last"}) + node("ConstantOfShape", {"last"}, {"y"});
        };
        QCOMPARE(openGraph(lastOfJoin(-1)).type("y"), "f32 [n - 1]");
        QCOMPARE(openGraph(lastOfJoin(5)).type("y"), "f32 [?]");
        QCOMPARE(sizesAt(lastOfJoin(-1), {"x=40"}), "[39]");
    }

    void aComputedZeroCopiesAnAxis() {
        const Bytes graph = input("x", "n") + node("Shape", {"x"}, {"s"}) + ints("four", {4}) + ints("rest", {-1}) +
                            node("Div", {"s", "four"}, {"rows"}) +
                            node("Concat", {"rows", "rest"}, {"to"}, attribute("axis", 0)) +
                            node("Reshape", {"x", "to"}, {"y"});
        QCOMPARE(sizesAt(graph, {"x=8"}), "[2,4]");
        QCOMPARE(sizesAt(graph, {"x=3"}), "[3,1]");
        QCOMPARE(errorsAt(graph, {"x=3"}), "");
    }

    void anEmptyCacheMayStopAReshape() {
        const Bytes reshape = input("x", "1,4,past,6") + node("Reshape", {"x", "to"}, {"y"}, named("heads"));
        const Bytes copies = node("Shape", {"x"}, {"to"}, attribute("start", 1)) + reshape;
        QCOMPARE(errorsAt(copies, {"x=1x4x1x6"}), "");
        VERIFY_CONTAINS(errorsAt(copies, {"x=1x4x0x6"}), "heads cannot run");
        VERIFY_CONTAINS(errorsAt(ints("to", {0, 0, 0, -1}) + reshape, {"x=1x4x0x6"}), "needs past to be at least 1");
    }

    void floatsRoundAtGivenSizes() {
        const Bytes sizes = input("x", "n") + node("Shape", {"x"}, {"s"});
        const Bytes resampled = sizes + ints("up", {441}) + floats("down", {160}) + node("Mul", {"s", "up"}, {"m"}) +
                                node("Cast", {"m"}, {"f"}, attribute("to", kFloat)) +
                                node("Div", {"f", "down"}, {"q"}) + node("Ceil", {"q"}, {"r"}) + filledTo("r");
        QCOMPARE(sizesAt(resampled, {"x=48041"}), "[132413]");

        const Bytes aspect =
            input("x", "h,w") + ints("to", {224, 224}) +
            node("Resize", {"x", "", "", "to"}, {"y"}, attribute("keep_aspect_ratio_policy", "not_smaller"));
        QCOMPARE(sizesAt(aspect, {"x=192x387"}), "[224,451]");
    }

    void aLowerLimitOfAResizeMayBeNegative() {
        const Bytes graph = input("x", "2,n") + node("Shape", {"x"}, {"s"}, attribute("start", 1)) + ints("four", {4}) +
                            node("Sub", {"s", "four"}, {"to"}) +
                            node("Resize", {"x", "", "", "to"}, {"y"},
                                 attribute("axes", Ints{1}) + attribute("keep_aspect_ratio_policy", "not_smaller"));
        QCOMPARE(openGraph(graph).type("y"), "f32 [2, max(n - 4, 0)]");
        QCOMPARE(errorsAt(graph, {"x=2x1"}), "");
    }

    void givenSizesSettleWhatHasNoExpression() {
        const Bytes root = input("x", "n") + node("Shape", {"x"}, {"s"}) +
                           node("Cast", {"s"}, {"f"}, attribute("to", kFloat)) + node("Sqrt", {"f"}, {"r"});
        QCOMPARE(sizesAt(root + filledTo("r"), {}), "[null]");
        QCOMPARE(sizesAt(root + filledTo("r"), {"x=50"}), "[7]");
        QCOMPARE(sizesAt(input("x", "3,n") + node("Squeeze", {"x"}, {"y"}), {"x=3x1"}), "[3]");

        const Bytes lastPiece = root + node("Cast", {"r"}, {"k"}, attribute("to", kInt64)) +
                                node("ConstantOfShape", {"k"}, {"grid"}) + scalar("two", 2) + scalar("last", -1) +
                                node("SplitToSequence", {"grid", "two"}, {"pieces"}) +
                                node("SequenceAt", {"pieces", "last"}, {"y"});
        QCOMPARE(openGraph(lastPiece).type("y"), "f32 [?]");
        QCOMPARE(sizesAt(lastPiece, {"x=9"}), "[1]");
    }

    void givenSizesSettleTheCost() {
        const Bytes graph = input("x", "n") + node("Shape", {"x"}, {"s"}) +
                            node("Cast", {"s"}, {"f"}, attribute("to", kFloat)) + node("Sqrt", {"f"}, {"r"}) +
                            filledTo("r") + node("MatMul", {"y", "y"}, {"z"});
        const Opened opened = openGraph(graph, 18, {{"n=50"}, {}});
        QCOMPARE(opened.sizes("y"), "[7]");
        QCOMPARE(opened.document->cost().macs(opened.binding), 7);
        QCOMPARE(opened.document->cost().peakActivationBytes(opened.binding), 50 * 4 + 8);
    }

    void aBranchThatIsNotTakenDividesNothing() {
        const Bytes then = ints("two", {2}) + ints("rest", {-1}) + node("Shape", {"x"}, {"s"}) +
                           node("Div", {"s", "two"}, {"h"}) +
                           node("Concat", {"h", "rest"}, {"to"}, attribute("axis", 0)) +
                           node("Reshape", {"x", "to"}, {"t"}) + output("t");
        const Bytes otherwise = ints("front", {0}) + node("Unsqueeze", {"x", "front"}, {"e"}) + output("e");
        const Bytes graph = counted() + node("Greater", {"count", "one"}, {"c"}) +
                            node("If", {"c"}, {"y"}, body("then_branch", then) + body("else_branch", otherwise));
        QCOMPARE(sizesAt(graph, {"x=1"}), "[1,1]");
        QCOMPARE(errorsAt(graph, {"x=8"}), "");
        VERIFY_CONTAINS(errorsAt(graph, {"x=5"}), "5 is not a multiple of 2");
    }

    void aLoopThatCountsNeedsNoData() {
        const auto until = [](const std::string& limit) {
            return counted() + scalar("thirty", 30) + scalar("many", kMaxInt) +
                   node("Loop", {"many", "", "zero"}, {"end", "y"}, loopWhile(node("Less", {"next", limit}, {"more"})));
        };
        QCOMPARE(openGraph(until("thirty")).type("y"), "f32 [30, n]");
        QCOMPARE(sizesAt(until("count"), {"x=7"}), "[7,7]");
    }

    void aLoopMayEndBeforeItsLaterDemands() {
        const Bytes condition = node("Gather", {"x", "i"}, {"item"}) + node("Less", {"next", "five"}, {"more"});
        const Bytes graph =
            counted() + scalar("five", 5) + node("Loop", {"count", "", "zero"}, {"end", "y"}, loopWhile(condition));
        QCOMPARE(openGraph(graph).type("y"), "f32 [min(n, 5), n]");
    }

    void aLoopWithoutIterationsStacksNothingKnown() {
        const auto declaring = [](std::string_view each) {
            return counted() + node("Sub", {"count", "one"}, {"trips"}) +
                   node("Loop", {"trips", "", "zero"}, {"end", "y"},
                        loopWhile(node("Identity", {"go"}, {"more"}), each));
        };
        QCOMPARE(openGraph(declaring("*")).type("y"), "f32 […?]");
        QCOMPARE(sizesAt(declaring("*"), {"x=4"}), "[3,4]");
        const Bytes graph = declaring("?");
        QCOMPARE(openGraph(graph).type("y"), "f32 [n - 1, n]");
        QCOMPARE(sizesAt(graph, {"x=1"}), "null");
    }

    void theNameOfAnAxisIsAHint() {
        const Bytes graph = input("ids", "seq") + input("cache", "past") + input("mask", "past + 1") +
                            node("Concat", {"cache", "ids"}, {"keys"}, attribute("axis", 0)) +
                            node("Add", {"keys", "mask"}, {"y"});
        QCOMPARE(sizesAt(graph, {"ids=7", "cache=0", "mask=7"}), "[7]");
        QCOMPARE(errorsAt(graph, {"ids=7", "cache=0", "mask=7"}), "");
        VERIFY_CONTAINS(errorsAt(graph, {"ids=7", "cache=0", "mask=6"}), "broadcast");
    }

    void aConstantShapeTiesSeveralSymbols() {
        const Bytes graph = input("x", "batch,height,width") + ints("to", {1, 40, 40}) +
                            node("Reshape", {"x", "to"}, {"y"}, named("shuffle"));
        VERIFY_CONTAINS(messagesAt(Severity::Warning, graph), "not free: a fixed shape in the Reshape node shuffle");
        QVERIFY(!messagesAt(Severity::Note, graph).contains("at most"));
    }

    void positionsMustFitTheirTable() {
        const auto needs = [](const Names& range) {
            return openGraph(counted() + scalar("four", 4) + node("Neg", {"count"}, {"low"}) + weight("table", {16}) +
                             node("Range", range, {"at"}) + node("Gather", {"table", "at"}, {"y"}))
                .needs();
        };
        QCOMPARE(needs({"count", "zero", "minus"}), "n ≤ 15");
        QCOMPARE(needs({"four", "count", "one"}), "n ≤ 16");
        QCOMPARE(needs({"zero", "low", "minus"}), "n ≤ 17");
    }

    void positionsOfOlderExportersMustFitToo() {
        const Bytes one = field(5, field(1, "value") + field(5, tensorHead("", {1}, kInt64) + field(7, 1)));
        const Bytes positions = input("x", "n") + node("Shape", {"x"}, {"s"}) +
                                node("ConstantOfShape", {"s"}, {"ones"}, one) + node("NonZero", {"ones"}, {"at"}) +
                                weight("table", {32});
        QCOMPARE(openGraph(positions + node("Gather", {"table", "at"}, {"y"})).needs(), "n ≤ 32");

        const Bytes grid = scalar("zero", 0) + scalar("one", 1) + scalar("side", 20) + ints("last", {1}) +
                           node("Range", {"zero", "side", "one"}, {"steps"}) +
                           node("Unsqueeze", {"steps", "last"}, {"rows"}) + node("Mul", {"rows", "one"}, {"starts"}) +
                           node("Mul", {"steps", "one"}, {"offsets"}) + node("Add", {"starts", "offsets"}, {"at"});
        QCOMPARE(openGraph(grid + input("x", "n") + node("Gather", {"x", "at"}, {"y"})).needs(), "n ≥ 39");
    }

    void everyPartOfASplitNeedsAnElement() {
        const Bytes graph = input("x", "n") + node("Split", {"x"}, {"a", "b", "c", "y"}, attribute("num_outputs", 4));
        QCOMPARE(errorsAt(graph, {"x=4"}) + errorsAt(graph, {"x=7"}), "");
        for (const char* sizes : {"x=3", "x=6", "x=9"}) VERIFY_CONTAINS(errorsAt(graph, {sizes}), "the last part");
    }

    void paddingDrawsOnWhatIsLeft() {
        const auto needs = [](std::string_view mode) {
            return openGraph(input("x", "n") + ints("pads", {-2, 3}) +
                             node("Pad", {"x", "pads"}, {"y"}, attribute("mode", mode)))
                .needs();
        };
        QCOMPARE(needs("reflect"), "n ≥ 4");
        QCOMPARE(needs("edge"), "n ≥ 3");
        const auto reflected = [](const Ints& pads) {
            return input("x", "n,5") + ints("pads", pads) +
                   node("Pad", {"x", "pads"}, {"y"}, attribute("mode", "reflect"));
        };
        QCOMPARE(errorsAt(reflected({1, 0, 1, 0}), {"x=1x5"}), "");
        VERIFY_CONTAINS(errorsAt(reflected({1, 1, 1, 1}), {"x=1x5"}), "needs n to be at least 2");
    }

    void paddingDemandsNothingOfAnEmptyTensor() {
        const Bytes graph = input("x", "n,past") + ints("pads", {1, 0, 2, 0}) +
                            node("Pad", {"x", "pads"}, {"y"}, attribute("mode", "reflect"));
        const Opened opened = openGraph(graph);
        QVERIFY(opened.inference().conditions.empty());
        QCOMPARE(errorsAt(graph, {"x=1x0"}), "");
        VERIFY_CONTAINS(errorsAt(graph, {"x=1x1"}), "padding is drawn from");
    }

    void paddingThatLeavesAnAxisEmptyDrawsOnNothing() {
        const Bytes graph = input("x", "n,past") + ints("pads", {0, -1, 0, 1}) +
                            node("Pad", {"x", "pads"}, {"y"}, attribute("mode", "edge"));
        QCOMPARE(errorsAt(graph, {"x=1x0"}), "");
        VERIFY_CONTAINS(errorsAt(graph, {"x=1x1"}), "padding is drawn from");
    }

    void onlyAnEmptyAxisMayBeRepeatedFewerThanNoTimes() {
        const Bytes graph = input("x", "past") + input("other", "n") + node("Shape", {"other"}, {"length"}) +
                            ints("two", {2}) + node("Sub", {"length", "two"}, {"times"}) +
                            node("Tile", {"x", "times"}, {"y"});
        QCOMPARE(errorsAt(graph, {"x=0", "other=1"}), "");
        QCOMPARE(sizesAt(graph + output("y"), {"x=0", "other=1"}), "[0]");
        QVERIFY(!errorsAt(graph, {"x=3", "other=1"}).isEmpty());
    }

    void aCropToANegativeSizeIsEmpty() {
        const Bytes graph = input("x", "n") + node("Shape", {"x"}, {"length"}) + ints("seven", {7}) +
                            node("Sub", {"length", "seven"}, {"kept"}) + node("CenterCropPad", {"x", "kept"}, {"y"});
        QCOMPARE(errorsAt(graph, {"x=2"}), "");
        QCOMPARE(sizesAt(graph + output("y"), {"x=2"}), "[0]");
        QCOMPARE(sizesAt(graph + output("y"), {"x=9"}), "[2]");
    }

    void anAspectRatioHoldsOnlyForAxesThatAreNotEmpty() {
        const Bytes graph =
            input("x", "5,past") + ints("asked", {4, 6}) +
            node("Resize", {"x", "", "", "asked"}, {"y"}, attribute("keep_aspect_ratio_policy", "not_smaller")) +
            output("y");
        const Opened opened = openGraph(graph, 18);
        QVERIFY(Binding(opened.inference(), {{"past", 0}}).firstUnmet());
        QCOMPARE(sizesAt(graph, {"x=5x3"}), "[10,6]");
    }

    void anOperatorTakesOnlyItsDTypes() {
        constexpr Int kInt8 = 3;
        VERIFY_CONTAINS(errorsAt(input("x", "2,2", kInt8) + node("MatMul", {"x", "x"}, {"y"}), {}, 11),
                        "MatMul does not take int8 as its input A in opset 11");
        const Bytes equal = input("x", "2") + node("Equal", {"x", "x"}, {"y"});
        VERIFY_CONTAINS(errorsAt(equal, {}, 10), "Equal does not take float32");
        QCOMPARE(errorsAt(equal, {}, 11), "");
        VERIFY_CONTAINS(errorsAt(input("x", "2") + node("Gather", {"x", "x"}, {"y"})), "its input indices");
    }

    void sizesComeThroughOneHotAndRange() {
        const Bytes repeats = input("x", "b,n") + ints("unit", {1}) + scalar("zero", 0) + scalar("rank", 2) +
                              node("Shape", {"x"}, {"last"}, attribute("start", 1)) +
                              node("Concat", {"unit", "last"}, {"values"}, attribute("axis", 0)) +
                              node("OneHot", {"zero", "rank", "values"}, {"r"}) + node("Tile", {"x", "r"}, {"y"});
        QCOMPARE(openGraph(repeats).type("y"), "f32 [b*n, n]");
        const Bytes last = counted() + node("Range", {"zero", "count", "one"}, {"steps"}) + ints("end", {-1}) +
                           node("Gather", {"steps", "end"}, {"top"}) + node("ConstantOfShape", {"top"}, {"y"});
        QCOMPARE(openGraph(last).type("y"), "f32 [n - 1]");
        const Bytes real = counted() + node("Range", {"one", "count", "one"}, {"steps"}) + ints("end", {-1}) +
                           node("Cast", {"steps"}, {"reals"}, attribute("to", kFloat)) +
                           node("Gather", {"reals", "end"}, {"top"}) + filledTo("top");
        QCOMPARE(openGraph(real).type("y"), "f32 [n - 1]");
    }

    void smallFloatsInAttributesAreRead() {
        const auto valuesOf = [](Int dtype, std::string_view bytes) {
            const Bytes scales = field(5, field(1, "scales") + field(5, tensorHead("", {3}, dtype) + field(9, bytes)));
            const Json exported = exportOf(input("x", "3") + node("my:Scaled", {"x"}, {"y"}, scales), {});
            return exported["graphs"][0]["nodes"][0]["attributes"]["scales"]["tensor"]["data"].dump();
        };
        QCOMPARE(valuesOf(24, "\x7d\x81\x83"), "[0.25,4.0,16.0]");
        QCOMPARE(valuesOf(17, "\x38\xc4\x7e"), "[1.0,-3.0,448.0]");
        QCOMPARE(valuesOf(18, "\x40\xcc\x7f"), "[1.0,-3.0,240.0]");
        QCOMPARE(valuesOf(19, "\x3c\xc2\x7b"), "[1.0,-3.0,57344.0]");
        QCOMPARE(valuesOf(20, "\x40\xc6\x7f"), "[1.0,-3.0,57344.0]");
    }
};

const bool kAwkwardSizesTestAdded = addSuite<AwkwardSizesTest>("awkward_sizes");

} // namespace shapescope::test

#include "awkward_sizes_test.moc"
