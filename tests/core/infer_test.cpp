#include <nlohmann/json.hpp>

#include "tests/support/onnx_file.h"
#include "tests/support/suite.h"

namespace shapescope::test {

class InferTest : public QObject {
    Q_OBJECT

    /// The size of one axis of `of`, as a vector of one element.
    static Bytes sizeOf(const std::string& of, Int axis, const std::string& result) {
        return node("Shape", {of}, {result}, attribute("start", axis) + attribute("end", axis + 1));
    }
    static Bytes join(const Names& parts, const std::string& result, Int axis = 0) {
        return node("Concat", parts, {result}, attribute("axis", axis));
    }
    static Bytes branches(const Bytes& then, const Bytes& otherwise) {
        return body("then_branch", then + output("t")) + body("else_branch", otherwise + output("e"));
    }
    static Dynamism dynamismOf(const Opened& opened, std::string_view name) {
        return opened.inference().types[opened.value(name)].dynamism;
    }

    using Json = nlohmann::json;

    /// Reads the nodes as operators of another format. Where they are calls, `arguments` has those of each in turn.
    static Opened openAs(const std::string& format, const Bytes& graph,
                         const std::vector<const char*>& arguments = {}) {
        Json exported = Json::parse(openGraph(graph).json());
        exported["format"] = format;
        for (std::size_t i = 0; i < arguments.size(); ++i)
            exported["graphs"][0]["nodes"][i]["attributes"] = Json::parse(arguments[i]);
        return Opened(save(exported.dump(), "dialect.json"));
    }

private Q_SLOTS:
    void mergingAndSplittingLosesNoSymbol() {
        const Opened opened = openGraph(input("x", "a,b,2,3") + ints("flat", {-1, 6}) +
                                        node("Reshape", {"x", "flat"}, {"merged"}) + sizeOf("x", 0, "a") +
                                        join({"a", "flat"}, "target") + node("Reshape", {"merged", "target"}, {"y"}));
        QCOMPARE(opened.type("merged"), "f32 [a*b, 6]");
        QCOMPARE(opened.type("y"), "f32 [a, b, 6]");
        QCOMPARE(opened.needs(), "");
    }

    void sideOperandsMakeDemands_data() {
        QTest::addColumn<QByteArray>("graph");
        QTest::addColumn<QString>("needs");
        const auto row = [](const char* op, const char* x, const Bytes& operands, const Names& inputs,
                            const char* needs) {
            QTest::newRow(op) << QByteArray::fromStdString(input("x", x) + operands +
                                                           node(op, inputs, {"y"}, attribute("axis", 1)))
                              << needs;
        };
        const Bytes steps = input("steps", "1,n", kInt64) + scalar("zero", 0) + scalar("one", 1) + ints("front", {0}) +
                            node("Size", {"steps"}, {"count"}) + node("Range", {"zero", "count", "one"}, {"range"}) +
                            node("Unsqueeze", {"range", "front"}, {"at"});
        row("LayerNormalization", "b,n,4", weight("w", {8, 4}), {"x", "w"}, "n = 8 or 1; n = 8");
        row("PRelu", "b,n,4", weight("w", {8, 1}), {"x", "w"}, "n = 8 or 1");
        row("QuantizeLinear", "b,n", weight("w", {8}), {"x", "w"}, "n = 8");
        row("GatherElements", "b,12", steps, {"x", "at"}, "n ≤ 12");
        row("ScatterElements", "b,9", input("at", "2,3", kInt64) + weight("w", {2, 3}), {"x", "at", "w"}, "b ≥ 2");
        row("ScatterND", "9,n", input("at", "2,1", kInt64) + weight("w", {2, 5}), {"x", "at", "w"}, "n = 5");
        row("TensorScatter", "b,16,4", input("new", "2,n,4"), {"x", "new"}, "b = 2; n ≤ 16");
        row("RotaryEmbedding", "1,2,n,4", steps + weight("w", {32, 2}), {"x", "w", "w", "at"}, "n ≤ 32");
        row("Attention", "b,2,n,4", input("k", "3,2,5,4"), {"x", "k", "k"}, "b = 3");
        row("DeformConv", "1,1,n,3", weight("w", {1, 1, 2, 2}) + weight("offsets", {1, 8, 6, 2}), {"x", "w", "offsets"},
            "n ≥ 2; n - 1 = 6");
    }

    void sideOperandsMakeDemands() {
        const QFETCH(QByteArray, graph);
        QTEST(QString::fromStdString(Opened(save(model(graph.toStdString(), 24))).needs()), "needs");
    }

    void contentsFlowIntoTileExpandPadAndRange() {
        const Opened opened =
            openGraph(input("x", "1,seq") + input("other", "n") + sizeOf("other", 0, "n") + ints("three", {3}) +
                      ints("none", {0}) + ints("keep", {-1}) + join({"n", "three"}, "repeats") +
                      node("Tile", {"x", "repeats"}, {"tiled"}) + join({"n", "keep"}, "asked") +
                      node("Equal", {"asked", "keep"}, {"isKept"}) + ints("one", {1}) +
                      node("Where", {"isKept", "one", "asked"}, {"target"}) +
                      node("Expand", {"x", "target"}, {"expanded"}) + join({"none", "n", "none", "three"}, "pads") +
                      node("Pad", {"x", "pads"}, {"padded"}) + node("Size", {"other"}, {"count"}) + scalar("zero", 0) +
                      scalar("two", 2) + node("Range", {"zero", "count", "two"}, {"evens"}));
        QCOMPARE(opened.type("tiled"), "f32 [n, 3*seq]");
        QCOMPARE(opened.type("expanded"), "f32 [n, seq]");
        QCOMPARE(opened.type("padded"), "f32 [1, n + seq + 3]");
        QCOMPARE(opened.type("evens"), "i64 [(n + 1)//2]");
    }

    void aMirrorNeedsEnoughToDrawOn() {
        const Bytes operands = input("x", "n") + ints("pads", {3, 1});
        const auto onnx = [&](std::string_view mode) {
            return openGraph(operands + node("Pad", {"x", "pads"}, {"y"}, attribute("mode", mode))).needs();
        };
        QCOMPARE(onnx("reflect"), "n ≥ 2");
        QCOMPARE(onnx("constant") + onnx("edge") + onnx("wrap"), "");

        const auto lite = [&](std::string_view mode) {
            return openAs("tflite", operands + node("MIRROR_PAD", {"x", "pads"}, {"y"}, attribute("mode", mode)))
                .needs();
        };
        QCOMPARE(lite("REFLECT"), "n ≥ 4");
        QCOMPARE(lite("SYMMETRIC"), "n ≥ 3");
        QCOMPARE(openAs("tflite", operands + node("PAD", {"x", "pads"}, {"y"})).needs(), "");

        const auto paddle = [](const std::string& mode) {
            const std::string call =
                Json{{"x", {{"input", 0}}}, {"paddings", {3, 1, 0, 0, 0, 0}}, {"mode", mode}}.dump();
            const Opened opened =
                openAs("paddle", input("x", "1,1,1,m,n") + node("pd_op.pad3d", {"x"}, {"y"}), {call.c_str()});
            return opened.type("y") + " " + opened.needs();
        };
        QCOMPARE(paddle("reflect"), "f32 [1, 1, 1, m, n + 4] n ≥ 4");
        QCOMPARE(paddle("replicate"), "f32 [1, 1, 1, m, n + 4] ");
        QCOMPARE(paddle("circular"), "f32 [1, 1, 1, m, n + 4] ");
    }

    void paddedSizesAreFollowedInEveryDialect() {
        const Bytes operands = input("x", "n") + ints("sizes", {2, 3}) + ints("pads", {1, 0}) + scalar("five", 5);
        const auto filled = [&](const char* pad, const char* fill, const Names& inputs) {
            return operands + node(pad, inputs, {"longer"}) + node(fill, {"longer", "five"}, {"y"});
        };
        const Names all{"sizes", "pads", "five"};
        QCOMPARE(openGraph(filled("Pad", "ConstantOfShape", all)).sizes("y"), "[5, 2, 3]");
        QCOMPARE(openAs("tflite", filled("PADV2", "FILL", all)).sizes("y"), "[5, 2, 3]");
        QCOMPARE(openAs("paddle", filled("pd_op.pad", "pd_op.empty", {"sizes"}),
                        {R"({"x": {"input": 0}, "paddings": [1, 0], "pad_value": 5.0})", R"({"shape": {"input": 0}})"})
                     .sizes("y"),
                 "[5, 2, 3]");
        QCOMPARE(
            openAs("pt2", filled("torch.ops.aten.constant_pad_nd.default", "torch.ops.aten.zeros.default", {"sizes"}),
                   {R"({"self": {"input": 0}, "pad": [1, 0], "value": 5})", R"({"size": {"input": 0}})"})
                .sizes("y"),
            "[5, 2, 3]");
    }

    void theRestOfTheGraphSettlesASqueeze() {
        const auto outcome = [](const Opened& opened) { return opened.type("y") + ", " + opened.needs(); };
        const Bytes x = input("x", "4,t");
        const Bytes onnx = x + node("Squeeze", {"x"}, {"y"});
        QCOMPARE(outcome(openGraph(onnx)), "f32 […?], ");
        QCOMPARE(outcome(openGraph(onnx + node("Transpose", {"y"}, {"z"}, attribute("perm", Ints{0})))),
                 "f32 [4], t = 1");
        QCOMPARE(outcome(openGraph(onnx + node("Transpose", {"y"}, {"z"}, attribute("perm", Ints{1, 0})))),
                 "f32 [4, t], t ≥ 2");

        const auto lite = [&](const Ints& order) {
            return outcome(openAs("tflite", x + ints("order", order) + node("SQUEEZE", {"x"}, {"y"}) +
                                                node("TRANSPOSE", {"y", "order"}, {"z"})));
        };
        QCOMPARE(lite({0}), "f32 [4], t = 1");
        QCOMPARE(lite({1, 0}), "f32 [4, t], t ≥ 2");

        const Bytes paddle = x + node("pd_op.squeeze", {"x"}, {"y"});
        const char* const squeeze = R"({"x": {"input": 0}})";
        QCOMPARE(outcome(openAs("paddle", paddle, {squeeze})), "f32 [4, t], ");
        QCOMPARE(outcome(openAs("paddle", paddle + node("pd_op.transpose", {"y"}, {"z"}),
                                {squeeze, R"({"x": {"input": 0}, "perm": [0]})"})),
                 "f32 [4], t = 1");
    }

    void positionsMustFitInEveryDialect() {
        const Bytes operands =
            input("x", "n") + weight("table", {32, 4}) + scalar("zero", 0) + scalar("one", 1) + scalar("two", 2);
        const Bytes lite = operands + node("SHAPE", {"x"}, {"sizes"}) + valueInfo("sizes", "1", kInt64) +
                           node("RANGE", {"zero", "sizes", "one"}, {"steps"}) +
                           node("MUL", {"steps", "two"}, {"evens"}) + valueInfo("evens", "*", kInt64) +
                           node("EXPAND_DIMS", {"evens", "one"}, {"tuples"}) +
                           node("GATHER_ND", {"table", "tuples"}, {"y"});
        QCOMPARE(openAs("tflite", lite).needs(), "n ≤ 16");
        const Bytes onnx = operands + node("Size", {"x"}, {"count"}) +
                           node("Range", {"zero", "count", "one"}, {"steps"}) +
                           node("Sub", {"steps", "two"}, {"earlier"}) + node("Gather", {"table", "earlier"}, {"y"});
        QCOMPARE(openGraph(onnx).needs(), "n ≤ 34");
    }

    void anArgumentThatIsTooShortIsNamed() {
        const auto reason = [](const Opened& opened) {
            return opened.inference().gaps[opened.inference().types[opened.value("y")].gap].reason;
        };
        const Bytes operands = input("x", "1,4,4,3") + ints("none", {}) + ints("one", {8});
        QCOMPARE(reason(openAs("tflite", operands + node("EXPAND_DIMS", {"x", "none"}, {"y"}))),
                 "its argument axis is empty");
        QCOMPARE(reason(openAs("tflite", operands + node("RESIZE_BILINEAR", {"x", "one"}, {"y"}))),
                 "its argument size needs 2 items, but has 1");
        QCOMPARE(reason(openAs("paddle", operands + node("pd_op.concat", {}, {"y"}), {R"({"x": []})"})),
                 "its argument x is empty");
        QCOMPARE(reason(openAs("pt2", operands + node("torch.ops.aten.topk.default", {"x"}, {"y", "at"}),
                               {R"({"self": {"input": 0}, "k": []})"})),
                 "its argument k is empty");
    }

    void scalesAreFollowedOnlyWhereFloatsAreExact() {
        const Opened opened = openGraph(input("x", "h,w,d") + floats("scales", {0.25F, 1.5F, 0.123457F}) +
                                        node("Resize", {"x", "", "scales"}, {"y"}));
        QCOMPARE(opened.type("y"), "f32 [h//4, 3*w//2, ?]");
    }

    void anUndecidedSliceStaysAMinimum() {
        const auto sliced = [](Int start, Int end, Int step) {
            return openGraph(input("x", "n") + ints("a", {start}) + ints("b", {end}) + ints("c", {step}) +
                             node("Slice", {"x", "a", "b", "", "c"}, {"y"}))
                .type("y");
        };
        QCOMPARE(sliced(0, 8, 1), "f32 [min(n, 8)]");
        QCOMPARE(sliced(-3, kMaxInt, 1), "f32 [min(n, 3)]");
        QCOMPARE(sliced(1, kMaxInt, 2), "f32 [n//2]");
        QCOMPARE(sliced(-1, -kMaxInt - 1, -1), "f32 [n]");
    }

    void olderOpsetsUseAttributes() {
        const Opened opened = openGraph(
            input("x", "n,8") +
                node("Slice", {"x"}, {"a"},
                     attribute("starts", Ints{2}) + attribute("ends", Ints{5}) + attribute("axes", Ints{1})) +
                node("Pad", {"a"}, {"b"}, attribute("pads", Ints{1, 0, 1, 0})) + node("Dropout", {"b"}, {"c", "mask"}),
            9);
        QCOMPARE(opened.type("mask"), "f32 [n + 2, 3]");
    }

    void broadcastingNeverAssumesThatSymbolsAreEqual() {
        const Opened opened = openGraph(input("a", "n") + input("b", "m") + node("Add", {"a", "b"}, {"y"}));
        QCOMPARE(opened.type("y"), "f32 [max(m, n)]");
        QCOMPARE(opened.needs(), "n = m, or one is 1");
    }

    void demandsAreKeptWithTheirNode() {
        const Bytes graph = input("x", "seq,h") + weight("table", {16, 1}) + sizeOf("x", 0, "seq") + ints("zero", {0}) +
                            node("Slice", {"table", "zero", "seq"}, {"rows"}) +
                            node("Add", {"x", "rows"}, {"sum"}, named("add")) + ints("target", {0, -1, 4}) +
                            node("Reshape", {"sum", "target"}, {"y"}, named("split"));
        const Opened opened = openGraph(graph);
        QCOMPARE(opened.needs(), "seq ≤ 16; h is a multiple of 4");
        QCOMPARE(opened.type("rows"), "f32 [seq, 1]");
        QCOMPARE(dynamismOf(opened, "table"), Dynamism::Static);
        QCOMPARE(dynamismOf(opened, "rows"), Dynamism::Bounded);
        QCOMPARE(dynamismOf(opened, "y"), Dynamism::Unbounded);
        const auto stopsAt = [&](const char* sizes) {
            const Opened sized = openGraph(graph, 20, {{}, {sizes}});
            return sized.binding.firstBroken() ? sized.model().nodes[sized.binding.firstBroken()->node].name : "";
        };
        QCOMPARE(stopsAt("x=16x8"), "");
        QCOMPARE(stopsAt("x=17x8"), "add");
        QCOMPARE(openGraph(graph, 20, {{"seq=17"}, {}}).sizes("rows"), "[16, 1]");
        QCOMPARE(stopsAt("x=16x9"), "split");
    }

    void aRangeOfPositionsMustFitItsTable() {
        const Opened opened =
            openGraph(input("x", "seq") + weight("table", {32, 4}) + node("Size", {"x"}, {"n"}) + scalar("zero", 0) +
                      scalar("one", 1) + node("Range", {"zero", "n", "one"}, {"steps"}) +
                      node("Add", {"steps", "one"}, {"positions"}) + node("Gather", {"table", "positions"}, {"y"}));
        QCOMPARE(opened.needs(), "seq ≤ 31");
    }

    void anUnstatedRelationIsFound() {
        const Opened opened = openGraph(input("mask", "1,total") + input("cache", "past,4") + input("x", "seq,4") +
                                            join({"cache", "x"}, "keys") + node("Relu", {"mask"}, {"weights"}) +
                                            node("MatMul", {"weights", "keys"}, {"y"}),
                                        20, {{"past=3", "seq=2"}, {}});
        QCOMPARE(opened.type("weights"), "f32 [1, past + seq]");
        QCOMPARE(opened.type("mask"), "f32 [1, total]");
        QCOMPARE(opened.sizes("mask"), "[1, 5]");
    }

    void aNodeThatCannotRunIsOneError() {
        const Opened opened = openGraph(input("x", "n,3") + weight("w", {4, 5}) +
                                        node("MatMul", {"x", "w"}, {"y"}, named("dense")) + node("Relu", {"y"}, {"z"}));
        QCOMPARE(opened.notices(),
                 "cannot-run: dense cannot run: the inner sizes of the product must be equal, but are 3 and 4.");
        QCOMPARE(opened.inference().gaps[opened.inference().types[opened.value("z")].gap].node, opened.node("dense"));
    }

    void dataDecidesSizesWithinBounds() {
        const Opened opened = openGraph(input("x", "4,5") + input("k", "1", kInt64) +
                                        node("NonZero", {"x"}, {"where"}) + node("TopK", {"x", "k"}, {"best", "at"}));
        QCOMPARE(opened.type("where"), "i64 [2, nonzero]");
        QCOMPARE(opened.type("at"), "i64 [4, k]");
        QCOMPARE(opened.inference().symbols[opened.inference().findSymbol("nonzero")].range, (Interval{0, 20}));
        QCOMPARE(dynamismOf(opened, "best"), Dynamism::Bounded);
    }

    void nonZeroOfOnesIsAnOldArange() {
        const Bytes one = field(5, field(1, "value") + field(5, tensorHead("", {1}, kInt64) + field(7, 1)));
        QCOMPARE(openGraph(input("x", "n") + node("Shape", {"x"}, {"s"}) +
                               node("ConstantOfShape", {"s"}, {"ones"}, one) + node("NonZero", {"ones"}, {"y"}),
                           9)
                     .type("y"),
                 "i64 [1, n]");
    }

    void symbolsGetUsableNames() {
        const Opened opened = openGraph(input("x", "batch size,?,批量,lambda,batch-size,2*d + 1") +
                                        node("Relu", {"x"}, {"y"}) + output("y", "Reluy_dim_0,a,b,c,e,f", kFloat));
        QCOMPARE(opened.type("y"), "f32 [batch_size, x_dim1, x_dim2, lambda_, batch_size_2, 2*d + 1]");
        QCOMPARE(opened.inference().displayNames()[SymbolId(2)], "批量");
        QCOMPARE(opened.notices(), "");
    }

    void declaredTypesFillInAndAreChecked() {
        const Bytes unknown = input("x", "n,4") + node("acme:Op", {"x"}, {"a"}) + valueInfo("a", "n,unk__1,8") +
                              node("Relu", {"a"}, {"b"});
        const Opened filled = openGraph(unknown);
        QCOMPARE(filled.type("b"), "f32 [n, ?, 8]");
        QCOMPARE(filled.inference().types[filled.value("a")].source, TypeSource::Declared);
        QCOMPARE(filled.inference().types[filled.value("b")].source, TypeSource::Inferred);
        QCOMPARE(filled.inference().gaps[filled.inference().types[filled.value("b")].gap].reason,
                 "Shapescope does not know the operator acme.Op");

        const Opened stale = openGraph(unknown + node("Relu", {"x"}, {"c"}) + valueInfo("c", "1,4"));
        QCOMPARE(stale.type("c"), "f32 [n, 4]");
        VERIFY_CONTAINS(stale.notices().c_str(), "c is declared as [1, 4], but Relu gives [n, 4]");
        QCOMPARE(stale.type("a"), "f32 […?]");
    }

    void aBranchThatDoomsTheRestIsRuledOut() {
        const Bytes choice = input("x", "n,t") + sizeOf("x", 1, "t") + ints("one", {1}) +
                             node("Equal", {"t", "one"}, {"isOne"}) +
                             node("If", {"isOne"}, {"y"},
                                  branches(node("Squeeze", {"x", "one"}, {"t"}), node("Identity", {"x"}, {"e"})));
        QCOMPARE(openGraph(choice).type("y"), "f32 […?]");
        const Opened vector = openGraph(choice + node("Transpose", {"y"}, {"z"}, attribute("perm", Ints{0})));
        QCOMPARE(vector.type("y") + ", " + vector.needs(), "f32 [n], t = 1");
        const Opened matrix = openGraph(choice + node("Transpose", {"y"}, {"z"}, attribute("perm", Ints{1, 0})));
        QCOMPARE(matrix.type("z") + ", " + matrix.needs(), "f32 [t, n], t ≥ 2");
    }

    void anOpenBranchDemandsNothingAndBoundsItsResult() {
        const Opened opened = openGraph(
            input("x", "n") + input("c", "", kBool) + ints("four", {4}) + weight("w", {9}) +
            node("If", {"c"}, {"y"}, branches(node("Reshape", {"x", "four"}, {"t"}), node("Identity", {"w"}, {"e"}))));
        QCOMPARE(opened.needs(), "");
        QCOMPARE(opened.type("y"), "f32 [branch]");
        QCOMPARE(opened.inference().symbols[opened.inference().findSymbol("branch")].range, (Interval{4, 9}));
    }

    void loopsGrowByTheirCount() {
        const auto looped = [](const Bytes& condition) {
            const Bytes step = input("i", "", kInt64) + input("go", "", kBool) + input("acc", "*") + condition +
                               join({"acc", "x"}, "next") + node("Relu", {"x"}, {"each"}) + output("more") +
                               output("next") + output("each");
            return openGraph(input("x", "2,d") + input("steps", "n") + input("stop", "", kBool) +
                             node("Size", {"steps"}, {"count"}) +
                             node("Loop", {"count", "", "x"}, {"all", "stack"}, body("body", step)));
        };
        const Opened counted = looped(node("Identity", {"go"}, {"more"}));
        QCOMPARE(counted.type("all"), "f32 [2*n + 2, d]");
        QCOMPARE(counted.type("stack"), "f32 [n, 2, d]");
        QCOMPARE(looped(node("Not", {"stop"}, {"more"})).type("stack"), "f32 [iterations, 2, d]");
    }

    void functionsAreInferredForEachCall() {
        // A function has its nodes in field 7, so the first two bytes, the number and length for a graph, go.
        const Bytes concat = node("Concat", {"p", "p"}, {"q"}, field(5, field(1, "axis") + field(21, "along")));
        const Bytes function = field(1, "Double") + field(10, "my") + field(4, "p") + field(5, "q") +
                               field(7, concat.substr(2)) + field(11, field(1, "along") + field(3, Int{0}));
        const Opened opened(save(model(input("x", "n,3") + node("my:Double", {"x"}, {"a"}) +
                                           node("my:Double", {"x"}, {"b"}, attribute("along", 1)),
                                       20, field(25, function))));
        QCOMPARE(opened.type("a"), "f32 [2*n, 3]");
        QCOMPARE(opened.type("b"), "f32 [n, 6]");
        QCOMPARE(opened.type("p"), "f32 [n, 3]");
        QCOMPARE(opened.type("q"), "f32 [?, ?]");
        QCOMPARE(Opened(save(opened.json(), "functions.json")).json(), opened.json());
    }

    void recurrencesTellBatchFromTime() {
        const Opened opened(sourcePath("tests/data/gru_packed_batch_first.onnx"));
        for (const char* name : {"x", "logits"}) {
            const Shape shape = opened.inference().types[opened.value(name)].shape.value_or(Shape(2));
            QCOMPARE(opened.inference().causes[shape[1].from[0]].role, AxisRole::Time);
        }
        const Shape input = opened.inference().types[opened.value("x")].shape.value_or(Shape(1));
        QCOMPARE(opened.inference().causes[input[0].from[0]].role, AxisRole::Batch);
    }

    void everySizeKeepsItsCause() {
        const Opened opened = openGraph(input("a", "past") + input("b", "seq") + join({"a", "b"}, "both") +
                                        node("Relu", {"both"}, {"y"}));
        const auto& causes = opened.inference().causes;
        const Cause& last = causes[opened.inference().types[opened.value("y")].shape.value_or(Shape(1))[0].from[0]];
        QCOMPARE(last.reason, Reason::Carried);
        const Cause& joint = causes[last.from[0]];
        QCOMPARE(joint.reason, Reason::Joined);
        QCOMPARE(causes[joint.from[0]].value, opened.value("a"));
        QCOMPARE(causes[joint.from[1]].value, opened.value("b"));
        QCOMPARE(causes[joint.from[1]].reason, Reason::Input);
    }
};

const bool kInferTestAdded = addSuite<InferTest>("infer");

} // namespace shapescope::test

#include "infer_test.moc"
