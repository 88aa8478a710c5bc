#include <fmt/format.h>
#include <random>

#include "core/base/text.h"
#include "core/layout/navigation.h"
#include "core/layout/opening.h"
#include "tests/support/onnx_file.h"
#include "tests/support/scenes.h"
#include "tests/support/suite.h"

namespace shapescope::test {

namespace {

/// Random wiring and random modules, which need not be convex, with a few cycles among the later seeds.
Bytes randomGraph(unsigned seed) {
    std::minstd_rand random(seed);
    const auto pick = [&](std::size_t count) { return random() % count; };
    const std::size_t count = 5 + pick(150);
    Bytes graph = input("v0", "n,4") + input("v1", "n,1");
    std::string scope;
    for (std::size_t i = 2; i < count; ++i) {
        Names inputs;
        for (std::size_t n = 1 + pick(3); n > 0; --n) {
            const bool backwards = seed % 5 == 0 && pick(40) == 0;
            inputs.push_back(fmt::format("v{}", backwards      ? pick(count)
                                                : pick(5) == 0 ? pick(i)
                                                               : i - 1 - pick(std::min<std::size_t>(i, 3))));
        }
        if (seed % 4 != 0 && pick(5) == 0)
            scope = pick(3) == 0 ? ""
                                 : fmt::format("/m{}/{}", pick(4),
                                               pick(2) == 0 ? "" : fmt::format("a_long_inner_name{}/", pick(3)));
        graph += node("Sum", inputs, {fmt::format("v{}", i)}, named(fmt::format("{}n{}", scope, i)));
        if (pick(20) == 0 || i + 1 == count) graph += output(fmt::format("v{}", i));
    }
    return graph;
}

/// The first thing that is wrong with a level or those in it; empty if nothing is.
std::string faultIn(const Outline& outline, const Level& level) {
    const Arrangement& arrangement = *level.arrangement;
    const Block& block = outline.blocks[level.block];
    std::vector<Rect> solids = arrangement.boxes;
    std::ranges::copy_if(arrangement.labels, std::back_inserter(solids),
                         [](const Rect& label) { return label.width > 0; });
    for (std::size_t i = 0; i < solids.size(); ++i) {
        if (solids[i].x < 0 || solids[i].y < 0 || solids[i].right() > arrangement.size.width ||
            solids[i].bottom() > arrangement.size.height)
            return "outside its block";
        for (std::size_t j = 0; j < i; ++j) {
            if (solids[i].intersects(solids[j])) return "boxes or labels overlap";
        }
    }
    std::vector<std::vector<int>> reached(block.passages.size());
    for (const Band& band : arrangement.bands) {
        for (const Segment& segment : band.segments) {
            if (segment.to.y <= segment.from.y) return "a line runs backwards";
            for (const Rect& solid : solids) {
                const double top = std::max(solid.y, segment.from.y) + 0.1;
                const double bottom = std::min(solid.bottom(), segment.to.y) - 0.1;
                if (top >= bottom) continue;
                const auto [left, right] = std::minmax({segment.xAt(top), segment.xAt(bottom)});
                if (right > solid.x && left < solid.right()) return "a line runs through a box or a label";
            }
            if (segment.sink >= 0) {
                const Rect& sink = arrangement.boxes[static_cast<std::size_t>(segment.sink)];
                if (segment.to.y != sink.y || !sink.contains(segment.to)) return "a line misses its box";
            }
            if (segment.sink >= 0 || segment.to.y == arrangement.size.height)
                reached[static_cast<std::size_t>(segment.net)].push_back(segment.sink);
        }
    }
    for (std::size_t net = 0; net < reached.size(); ++net) {
        if (!std::ranges::is_permutation(reached[net], block.passages[net].to)) return "a consumer has no line";
    }
    for (const auto& inner : level.inner) {
        if (std::string fault = inner ? faultIn(outline, *inner) : ""; !fault.empty()) return fault;
    }
    return {};
}

/// Residual layers that all use one mask.
Bytes layers(int count, bool withNames) {
    Bytes graph = input("v0", "n,8") + input("mask", "n,1");
    for (int layer = 0; layer < count; ++layer) {
        const auto v = [&](const char* step) { return fmt::format("{}{}", step, layer); };
        const auto name = [&](const char* step) {
            return withNames ? named(fmt::format("/model/layers.{}/{}", layer, step)) : Bytes();
        };
        graph += weight(v("w"), {8, 8}) + node("MatMul", {v("v"), v("w")}, {v("a")}, name("MatMul")) +
                 node("Mul", {v("a"), "mask"}, {v("b")}, name("Mul")) + node("Relu", {v("b")}, {v("c")}, name("Relu")) +
                 node("Tanh", {v("c")}, {v("d")}, name("Tanh")) +
                 node("Add", {v("v"), v("d")}, {fmt::format("v{}", layer + 1)}, name("Add"));
    }
    return graph + output(fmt::format("v{}", count));
}

std::string topBlocks(const Outline& outline) {
    Names names;
    for (const Member member : outline.blocks[Outline::kRoot].members) {
        if (member.block)
            names.push_back(outline.blocks[member.block].name +
                            (outline.blocks[member.block].isSeries() ? ": " + *outline.blocks[member.block].like : ""));
    }
    return joined(names, ", ");
}

std::string rowsOf(const SceneBuilder& builder, NodeId node) {
    const Binding binding(builder.source()->document->inference(), {{"n", 5}});
    Names rows;
    for (const Card::Row& row :
         builder.source()->cardWriter().card({builder.source()->outline->folded.unitOf[node]}, &binding).rows)
        rows.push_back(row.name + " " + plainText(row.text));
    return joined(rows, "; ");
}

} // namespace

class LayoutTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void thousandsOfLongLinesBecomeNames() {
        constexpr int kSteps = 1000;
        const auto name = [](const char* start, int step) { return start + std::to_string(step); };
        // A backward pass, which uses each activation of the forward one again.
        Bytes graph = input("f0", "n") + node("Neg", {name("f", kSteps)}, {name("b", kSteps)}) + output("b0");
        for (int i = 0; i < kSteps; ++i) {
            graph += node("Relu", {name("f", i)}, {name("f", i + 1)});
            graph += node("Mul", {name("b", i + 1), name("f", i)}, {name("b", i)});
        }
        const Opened opened = openGraph(graph);
        const auto builder = builderFor(opened.document, {.farUses = false, .blocks = false});
        const FoldedGraph& folded = builder->source()->outline->folded;
        const auto unitOf = [&](const std::string& result) -> const Unit& {
            return folded.units[folded.sourceOf[opened.value(result)]];
        };
        QVERIFY(*unitOf("b5").links == std::vector{opened.value("f5")});
        QCOMPARE(unitOf(name("b", kSteps - 2)).wires.size(), 2);
        std::size_t segments = 0;
        const Scene scene = builder->build(openLevels(*builder->source()->outline, kAllLevels));
        for (const Band& band : scene.root->arrangement->bands) segments += band.segments.size();
        QVERIFY(segments < 12 * folded.units.size());
    }

    void invariantsHoldOnRandomGraphs() {
        for (unsigned seed = 1; seed <= 60; ++seed) {
            const Opened opened = openGraph(randomGraph(seed));
            const auto builder =
                builderFor(opened.document, {}, {.direction = seed % 3 == 0 ? Direction::Right : Direction::Down});
            const Outline& outline = *builder->source()->outline;
            for (const int levels : {0, 1, kAllLevels}) {
                const Scene scene = builder->build(openLevels(outline, levels));
                const std::string fault = faultIn(outline, *scene.root);
                QVERIFY2(fault.empty(), fmt::format("seed {}, {} levels: {}", seed, levels, fault).c_str());
                for (const UnitId unit : outline.places.ids()) {
                    const Rect rect = scene.rectOf({unit}).value_or(Rect());
                    QCOMPARE(scene.hitAt({rect.x + rect.width / 2, rect.y + 5}, 1).member, scene.visible({unit}));
                }
            }
            QCOMPARE(Int{outline.blocks[Outline::kRoot].nodeCount}, std::ssize(opened.model().nodes));
        }
    }

    void invariantsHoldOnRealModels() {
        for (const char* name :
             {"resources/examples/decoder.onnx", "resources/examples/unet.onnx", "tests/data/repeat_legacy.onnx"}) {
            for (const bool folds : {true, false}) {
                const auto builder = builderFor(Opened(sourcePath(name)).document, {folds, folds, folds, folds});
                const Outline& outline = *builder->source()->outline;
                QCOMPARE(faultIn(outline, *builder->build(openLevels(outline, kAllLevels)).root), "");
            }
        }
    }

    void chainsAreStraightAndResidualsDoNotCross() {
        const Opened opened(sourcePath("tests/data/resnet18_no_weights.onnx"));
        const auto builder = builderFor(opened.document, {false, false, false, false});
        const Scene scene = builder->build(openLevels(*builder->source()->outline, 0));
        QCOMPARE(crossingsIn(*scene.root), 0);
        const auto centre = [&](Member member) {
            return scene.rectOf(member).value_or(Rect()).x + scene.rectOf(member).value_or(Rect()).width / 2;
        };
        int links = 0;
        for (const UnitId unit : scene.outline().places.ids()) {
            const std::vector<Member> next = neighbours(scene, {unit}, Flow::Downstream);
            if (next.size() != 1 || neighbours(scene, next[0], Flow::Upstream).size() != 1) continue;
            QVERIFY(std::abs(centre({unit}) - centre(next[0])) < 0.01);
            ++links;
        }
        QVERIFY(links > 20);
    }

    void shapeArithmeticBecomesARow() {
        const Opened opened =
            openGraph(input("x", "batch,seq,768") + node("Shape", {"x"}, {"front"}, attribute("end", 2)) +
                      ints("heads", {12, 64}) + node("Concat", {"front", "heads"}, {"target"}, attribute("axis", 0)) +
                      node("Reshape", {"x", "target"}, {"y"}, named("split")) + output("y"));
        const auto folded = builderFor(opened.document);
        QCOMPARE(rowsOf(*folded, opened.node("split")), "shape [batch, seq, 12, 64]");
        QCOMPARE(folded->source()->outline->folded.units.size(), 3);
        QCOMPARE(builderFor(opened.document, {.shapeArithmetic = false})->source()->outline->folded.units.size(), 5);
    }

    void quantisePairsFold() {
        const Opened opened(sourcePath("tests/data/cnn_qdq.onnx"));
        const auto shown = [&](bool folds) {
            const auto builder = builderFor(opened.document, {.quantisation = folds});
            return std::ranges::count_if(builder->source()->outline->folded.units, [&](const Unit& unit) {
                return unit.node && opened.model().nodes[unit.node].op == "QuantizeLinear";
            });
        };
        QVERIFY(shown(false) > 5);
        QVERIFY(shown(true) <= 2); // those before the graph's outputs stay
    }

    void repeatsAreShownOnceAndAMaskIsNamed() {
        const Opened opened = openGraph(layers(32, true));
        const auto builder = builderFor(opened.document);
        const Outline& outline = *builder->source()->outline;
        QCOMPARE(topBlocks(outline), "layers.0, layers.1 … 31: 31 blocks like layers.0");
        QCOMPARE(outline.blocks[outline.find("layers.7")].parameters, 64);
        QCOMPARE(rowsOf(*builder, opened.node("/model/layers.0/Mul")), "");
        QCOMPARE(rowsOf(*builder, opened.node("/model/layers.9/Mul")), "mask f32 [5, 1]");
        const OpenBlocks open = openToFit(*builder, {1400, 1280});
        QVERIFY(open[outline.find("model/layers.0")] && !open[outline.find("model/layers.1")]);
    }

    void aGraphWithoutNamesGetsBlocksFromItsStructure() {
        const auto builder = builderFor(openGraph(layers(32, false)).document);
        QCOMPARE(topBlocks(*builder->source()->outline), "block.0, block.1 … 31: 31 blocks like block.0");
    }

    void namesThatTearAModuleApartAreIgnored() {
        // Twenty branches, each of which leaves the named module and comes back.
        Bytes graph = input("x", "n");
        Names ends;
        for (int i = 0; i < 20; ++i) {
            const auto v = [&](int step) { return step < 0 ? "x" : fmt::format("v{}_{}", i, step); };
            for (int step = 0; step < 6; ++step)
                graph += node("Relu", {v(step - 1)}, {v(step)},
                              named(fmt::format("/{}/{}", step / 2 == 1 ? "other" : "net", v(step))));
            ends.push_back(v(5));
        }
        const std::string blocks =
            topBlocks(*builderFor(openGraph(graph + node("Sum", ends, {"y"})).document)->source()->outline);
        QVERIFY2(!blocks.empty() && blocks.find("net") == std::string::npos, blocks.c_str());
    }

    void aModuleThatRunsTwiceIsTwoBlocks() {
        Bytes graph = input("v0", "n");
        for (int i = 0; i < 12; ++i)
            graph += node("Relu", {fmt::format("v{}", i)}, {fmt::format("v{}", i + 1)},
                          named(fmt::format("/{}/n{}", i / 4 == 1 ? "between" : "shared", i)));
        QCOMPARE(topBlocks(*builderFor(openGraph(graph).document)->source()->outline), "shared, between, shared (2)");
    }

    void openingABlockLeavesTheOthersAsTheyAre() {
        const auto builder = builderFor(openGraph(layers(4, true)).document);
        const Outline& outline = *builder->source()->outline;
        OpenBlocks open = openLevels(outline, 0);
        open[outline.find("layers.0")] = true;
        const auto at = static_cast<std::size_t>(outline.blocks[outline.find("layers.0")].place.index);
        const auto before = builder->build(open).root;
        openAround(outline, {.block = outline.find("layers.2")}, open);
        const auto after = builder->build(open).root;
        QVERIFY(before != after && before->inner[at] && before->inner[at] == after->inner[at]);
    }
};

const bool kLayoutTestAdded = addSuite<LayoutTest>("layout");

} // namespace shapescope::test

#include "layout_test.moc"
