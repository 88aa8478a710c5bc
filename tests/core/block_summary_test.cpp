#include "core/layout/block_summary.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/layout/opening.h"
#include "tests/support/onnx_file.h"
#include "tests/support/scenes.h"
#include "tests/support/suite.h"

namespace shapescope::test {

/// What closed blocks say that they hold.
class BlockSummaryTest : public QObject {
    Q_OBJECT

    struct Shown {
        explicit Shown(Opened model) : opened(std::move(model)), builder(builderFor(opened.document)) {}

        const Outline& outline() const { return *builder->source()->outline; }
        CardWriter writer() const { return builder->source()->cardWriter(); }
        Card card(std::string_view path) const { return writer().card({.block = outline().find(path)}, nullptr); }
        const BlockSummary& summary(std::string_view path) const { return writer().summary(outline().find(path)); }
        std::string share(std::string_view path) const {
            return writer().shares(opened.binding).text({.block = outline().find(path)});
        }

        Opened opened;
        std::unique_ptr<SceneBuilder> builder;
    };

    /// A 3×3 convolution and a SiLU, as an exporter spells them, from `v{step}` to the next.
    static Bytes convolution(int step, Int taken, Int given, Int stride) {
        const auto value = [&](const char* start) { return fmt::format("{}{}", start, step); };
        const auto name = [&](const char* op) { return named(fmt::format("/model.{}/{}", step, op)); };
        const Bytes geometry = attribute("strides", Ints{stride, stride}) + attribute("pads", Ints{1, 1, 1, 1});
        return weight(value("w"), {given, taken, 3, 3}) +
               node("Conv", {value("v"), value("w")}, {value("c")}, geometry + name("Conv")) +
               node("Sigmoid", {value("c")}, {value("s")}, name("Sigmoid")) +
               node("Mul", {value("c"), value("s")}, {fmt::format("v{}", step + 1)}, name("Mul"));
    }

    static Bytes twoConvolutions(std::string_view dims) {
        return input("v0", dims) + convolution(0, 3, 8, 2) + convolution(1, 8, 9, 1) + output("v2");
    }

private Q_SLOTS:
    void aBlockWithoutAClassIsNamedAfterItsLayers() {
        const Shown shown(openGraph(twoConvolutions("1,3,32,32")));
        const Card card = shown.card("model.0");
        QCOMPARE(card.title, "Conv 3×3 /2 · SiLU");
        QCOMPARE(card.caption, "model.0");
        QCOMPARE(card.detail, "3 → 8 channels");
        QCOMPARE(card.facts, "216 weights");
        QCOMPARE(shown.card("model.1").title, "Conv 3×3 · SiLU");
        QCOMPARE(shown.summary("model.0").family, Family::Convolution);
    }

    void sharesFollowTheMultiplyAdds() {
        // Both work on 16×16 results, with 3·8 and 8·9 pairs of channels.
        const Shown shown(openGraph(twoConvolutions("1,3,32,32")));
        QCOMPARE(shown.share("model.0"), "25%");
        QCOMPARE(shown.share("model.1"), "75%");
    }

    void aShareIsOnlyABoundWhileAnotherCostIsUnknown() {
        const Bytes other =
            input("x", "rows,4") + weight("m", {4, 4}) + node("MatMul", {"x", "m"}, {"y"}) + output("y");
        const Shown shown(openGraph(twoConvolutions("1,3,32,32") + other));
        QCOMPARE(shown.share("model.0"), "≤25%");
    }

    void aSoftmaxIsAttentionOnlyIfItWeighsValues() {
        const auto titleWith = [](const Bytes& operand) {
            const auto in = [](const char* op) { return named(fmt::format("/mix/{}", op)); };
            const Bytes graph = input("q", "1,12,8,8") + input("k", "1,12,8,8") + operand +
                                node("MatMul", {"q", "k"}, {"scores"}, in("a")) +
                                node("Softmax", {"scores"}, {"p"}, in("b")) +
                                node("MatMul", {"p", "v"}, {"mixed"}, in("c")) + node("Relu", {"mixed"}, {"r"}) +
                                node("Neg", {"r"}, {"y"}) + output("y");
            return Shown(openGraph(graph)).card("mix").title;
        };
        VERIFY_CONTAINS(titleWith(input("v", "1,12,8,8")).c_str(), "Attention, 12 heads");
        QVERIFY(titleWith(weight("v", {8, 8})).find("Attention") == std::string::npos);
    }

    void anAttentionThatIsSpreadOverDelegatesStartsAsOneBox() {
        const Shown shown(Opened(sourcePath("tests/data/xnnpack_transformer.pte")));
        const BlockId attention = shown.outline().find("(attention 0)");
        QVERIFY(attention);
        QCOMPARE(shown.card("(attention 0)").title, "Attention, 2 heads");
        QCOMPARE(shown.share("(attention 0)"), "25%");
        QVERIFY(!openToFit(*shown.builder, {4000, 9000})[attention]);
        QVERIFY(openByPaths(shown.outline(), {})[attention]); // a view that was stored without this box

        const Model& model = shown.opened.model();
        const GraphId delegated = std::ranges::find(model.nodes, "XNNSoftmax", &Node::op)->graph;
        QCOMPARE(summaryOf(model, shown.opened.inference(), shown.outline(), delegated).title, "XNNSoftmax");
    }

    void aBlockHasItsClassWhereTheFileGivesOne() {
        const Shown shown(Opened(sourcePath("resources/examples/decoder.onnx")));
        QCOMPARE(shown.card("layers.0").title, "LlamaDecoderLayer");
    }

    void aBlockOfViewsIsQuiet() {
        Bytes graph = twoConvolutions("1,3,32,32");
        for (int step = 2; step < 6; ++step) {
            const Bytes name = named(fmt::format("/views/n{}", step));
            graph += node("Transpose", {fmt::format("v{}", step)}, {fmt::format("v{}", step + 1)}, name);
        }
        const Shown shown(openGraph(graph + output("v6")));
        QVERIFY(shown.card("views").isQuiet);
        QVERIFY(!shown.card("model.0").isQuiet);
    }

    void twoOrThreeNodesWithoutALayerGetNoBox() {
        const Bytes pair = node("Relu", {"v2"}, {"r"}, named("/act/a")) + node("Neg", {"r"}, {"y"}, named("/act/b"));
        const Shown shown(openGraph(twoConvolutions("1,3,32,32") + pair + output("y")));
        const auto isAct = [](const Block& block) { return block.name == "act"; };
        QVERIFY(std::ranges::none_of(shown.outline().blocks, isAct));
        QVERIFY2(shown.outline().find("act"), "its path still leads to where its nodes are");
    }

    void manyModulesSideBySideAreGatheredIntoStages() {
        constexpr int kModules = 24;
        Bytes graph = input("v0", "1,1,8,8") + output(fmt::format("v{}", kModules));
        for (int step = 0; step < kModules; ++step) graph += convolution(step, step + 1, step + 2, 1);
        const Shown shown(openGraph(graph));
        const Outline& outline = shown.outline();
        const std::vector<Member>& members = outline.blocks[Outline::kRoot].members;
        QCOMPARE(std::ranges::count_if(members, [](Member member) { return !!member.block; }), 7);
        QCOMPARE(outline.blocks[members[1].block].name, "model.0");
        QVERIFY(outline.blocks[members[2].block].name.starts_with("model.1 … "));

        // A view that names no stage shows the modules, as it did without stages.
        const OpenBlocks open = openByPaths(outline, {"model.5"});
        const Scene scene = shown.builder->build(open);
        QCOMPARE(scene.visible({.block = outline.find("model.9")}).block, outline.find("model.9"));
        QCOMPARE(openPaths(outline, open), std::set<std::string>{"model.5"});
    }

    void linesHaveTheDTypeThatIsComputed() {
        const std::array files{std::pair("cnn_qdq.onnx", "Conv"), std::pair("vision_int8.tflite", "CONV_2D")};
        for (const auto& [file, op] : files) {
            const Shown shown(Opened(sourcePath("tests/data") / file));
            const auto& nodes = shown.opened.model().nodes;
            const auto layer = std::ranges::find(nodes, op, &Node::op);
            QVERIFY2(layer != nodes.end(), file);
            const std::string label = plainText(shown.writer().label(layer->outputs[0], nullptr, 80).front());
            QVERIFY2(label.starts_with("i8 ") || label.starts_with("u8 "), label.c_str());
        }
    }

    void openingABlockKeepsTheOrderOfItsInputs() {
        // Inside, the second input is used on the left, which invites a layout to swap the two.
        const auto in = [](const char* op) { return named(fmt::format("/join/{}", op)); };
        const Bytes graph = input("a", "n") + input("b", "n") + node("Relu", {"b"}, {"b1"}, in("1")) +
                            node("Neg", {"b1"}, {"b2"}, in("2")) + node("Abs", {"a"}, {"a1"}, in("3")) +
                            node("Sub", {"b2", "a1"}, {"d"}, in("4")) + node("Relu", {"d"}, {"e"}) +
                            node("Neg", {"e"}, {"y"}) + output("y");
        const Shown shown(openGraph(graph));
        const auto isFirstOnTheLeft = [&](int levels) {
            const Scene scene = shown.builder->build(openLevels(shown.outline(), levels));
            const auto leftOf = [&](const char* name) {
                return scene.rectOf({shown.outline().folded.sourceOf[shown.opened.value(name)]}).value_or(Rect()).x;
            };
            return leftOf("a") < leftOf("b");
        };
        QVERIFY(shown.outline().find("join") != Outline::kRoot);
        QCOMPARE(isFirstOnTheLeft(1), isFirstOnTheLeft(0));
    }
};

const bool kBlockSummaryAdded = addSuite<BlockSummaryTest>("block_summary");

} // namespace shapescope::test

#include "block_summary_test.moc"
