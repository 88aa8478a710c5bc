#include <fmt/format.h>
#include <random>

#include "core/base/text.h"
#include "core/compare/report.h"
#include "tests/support/onnx_file.h"
#include "tests/support/suite.h"

namespace shapescope::test {

namespace {

struct PlannedNode {
    int id;
    std::string op;
    std::vector<int> inputs; ///< by the id of the node that makes each; 0 is the model's input
    Int weightType = kFloat;
};

using Plan = std::vector<PlannedNode>;

/// With `repeats`, the same few nodes over and over, as in a transformer.
Plan randomPlan(std::minstd_rand& random, bool repeats) {
    static const Names kOps{"Relu", "Tanh", "Sigmoid", "MatMul", "Add", "Mul"};
    const auto pick = [&](int count) { return static_cast<int>(random() % static_cast<unsigned>(count)); };
    const int count = 8 + pick(60);
    const int period = repeats ? 3 + pick(4) : count;
    Plan plan;
    for (int id = 1; id <= count; ++id) {
        PlannedNode made{id, kOps[static_cast<std::size_t>(pick(6))], {id - 1}};
        if (made.op == "Add" || made.op == "Mul") made.inputs.push_back(std::max(0, id - 2 - pick(4)));
        if (id > period)
            made = {id, plan[static_cast<std::size_t>(id - 1 - period)].op,
                    plan[static_cast<std::size_t>(id - 1 - period)].inputs};
        for (int& input : made.inputs) input += id > period ? period : 0;
        plan.push_back(made);
    }
    return plan;
}

/// Each node and value is called what `names` has at its id.
Bytes graphOf(const Plan& plan, const Names& names) {
    const int last = std::ranges::max(plan, {}, [](const PlannedNode& each) { return each.id % 100; }).id;
    const auto valueOf = [&](int id) {
        return id == 0 ? "x" : id == last ? "y" : "v" + names[static_cast<std::size_t>(id)];
    };
    Bytes graph = input("x", "n,4") + output("y");
    for (const PlannedNode& each : plan) {
        Names inputs;
        std::ranges::transform(each.inputs, std::back_inserter(inputs), valueOf);
        if (each.op == "MatMul")
            graph += field(5, tensorHead(inputs.emplace_back("w" + valueOf(each.id)), {4, 4}, each.weightType));
        graph += node(each.op, inputs, {valueOf(each.id)}, named(names[static_cast<std::size_t>(each.id)]));
    }
    return graph;
}

} // namespace

class CompareTest : public QObject {
    Q_OBJECT

    static constexpr int kNewId = 100;

    struct Outcome {
        Names added;
        Names removed;
        Names changed;
        std::string groups;
        bool isSame;
        bool hasSameFingerprint;
    };

    static Outcome outcomeOf(const Opened& a, const Opened& b, bool byValue = false) {
        const Comparison comparison = compare({a.document.get(), b.document.get()}, byValue);
        Names elsewhere;
        for (const ValueChange& change : comparison.elsewhere) elsewhere.push_back(change.text);
        Outcome outcome{
            {},
            {},
            {},
            joined(elsewhere, "; "),
            comparison.isSame(),
            fingerprintOf(*a.document, Traits(*a.document)) == fingerprintOf(*b.document, Traits(*b.document))};
        for (const ChangeGroup& group : comparison.groups) {
            outcome.groups += (outcome.groups.empty() ? "" : "; ") + headlineOf(group);
            for (const Change& change : group.changes) {
                for (const NodeId id : change.nodes[0])
                    (change.kind == Change::Kind::Changed ? outcome.changed : outcome.removed)
                        .push_back(a.model().nodes[id].name);
                for (const NodeId id : change.kind == Change::Kind::Changed ? std::vector<NodeId>() : change.nodes[1])
                    outcome.added.push_back(b.model().nodes[id].name);
            }
        }
        return outcome;
    }

    static Outcome outcomeOf(const Bytes& a, const Bytes& b, bool byValue = false) {
        return outcomeOf(Opened(save(model(a), "a.onnx")), Opened(save(model(b), "b.onnx")), byValue);
    }

private Q_SLOTS:
    void anEditIsFoundExactly_data() {
        QTest::addColumn<QString>("edit");
        QTest::addColumn<bool>("renames");
        for (const char* edit : {"none", "insert", "remove", "retype", "swap"}) {
            for (const bool renames : {false, true})
                QTest::addRow("%s%s", edit, renames ? ", renamed" : "") << edit << renames;
        }
    }

    void anEditIsFoundExactly() {
        QFETCH(QString, edit);
        QFETCH(bool, renames);
        const unsigned seeds = qEnvironmentVariable("SHAPESCOPE_SEEDS", "120").toUInt();
        for (unsigned seed = 1; seed <= seeds; ++seed) {
            std::minstd_rand random(seed * 7919UL);
            const Plan before = randomPlan(random, seed % 2 == 0);
            Plan after = before;
            const auto fits = [&](const PlannedNode& each) {
                return edit == "retype"
                           ? each.op == "MatMul"
                           : edit == "insert" || edit == "none" || (each.inputs.size() == 1 && each.op != "MatMul");
            };
            const auto at = std::find_if(after.begin() + static_cast<std::ptrdiff_t>(random() % after.size()),
                                         after.end() - 1, fits);
            if (at == after.end() - 1) continue;
            const PlannedNode target = *at;
            if (edit == "retype") at->weightType = 10;
            if (edit == "swap") at->op = at->op == "Relu" ? "Tanh" : "Relu";
            if (edit == "insert") at->inputs[0] = kNewId;
            if (edit == "insert") after.push_back({kNewId, seed % 3 == 0 ? "Relu" : "Exp", {target.inputs[0]}});
            if (edit == "remove") after.erase(at);
            for (PlannedNode& each : edit == "remove" ? std::span(after) : std::span<PlannedNode>())
                std::ranges::replace(each.inputs, target.id, target.inputs[0]);
            std::ranges::shuffle(after, random);
            Names names;
            for (int id = 0; id <= kNewId; ++id) names.push_back(fmt::format("n{}", id));
            Names others = names;
            if (renames)
                std::shuffle(others.begin(), others.begin() + std::ssize(before) + 1,
                             random); // the same names, on other nodes

            const Outcome found = outcomeOf(graphOf(before, names), graphOf(after, others));
            const std::string context = fmt::format("seed {}, at n{}: {}", seed, target.id, found.groups);
            const auto holds = [&](const Names& nodes, bool isExpected, int id) {
                // Of two like nodes in a row, only a name can tell which came or went.
                return isExpected ? nodes.size() == 1 && ((renames && (edit == "insert" || edit == "remove")) ||
                                                          nodes[0] == names[static_cast<std::size_t>(id)])
                                  : nodes.empty();
            };
            QVERIFY2(holds(found.added, edit == "insert", kNewId) &&
                         holds(found.removed, edit == "remove", target.id) &&
                         holds(found.changed, edit == "retype" || edit == "swap", target.id),
                     context.c_str());
            QVERIFY2(found.isSame == (edit == "none") && found.hasSameFingerprint == found.isSame, context.c_str());
        }
    }

    void repeatedChangesAreOneGroup() {
        Bytes before = input("v0", "n,4") + output("v3");
        Bytes after = before;
        for (int i = 0; i < 3; ++i) {
            const auto name = [&](const char* start) { return start + std::to_string(i); };
            const Bytes rest = weight(name("w"), {4, 4}) + node("Relu", {name("p")}, {"v" + std::to_string(i + 1)});
            before += node("MatMul", {name("v"), name("w")}, {name("p")}) + rest;
            after += node("DynamicQuantizeLinear", {name("v")}, {name("q"), name("s"), name("z")}) +
                     node("MatMulInteger", {name("q"), name("w")}, {name("i")}) +
                     node("Cast", {name("i")}, {name("p")}, attribute("to", kFloat)) + rest;
        }
        QCOMPARE(outcomeOf(before, after).groups, "3 × MatMul became DynamicQuantizeLinear + MatMulInteger + Cast");
    }

    void attributesWiringAndEndsCount() {
        const Bytes ends = input("a", "n,4") + input("b", "n,4") + output("y");
        QCOMPARE(outcomeOf(ends + node("Softmax", {"a"}, {"y"}, attribute("axis", 1)),
                           ends + node("Softmax", {"a"}, {"y"}, attribute("axis", Int{0})))
                     .groups,
                 "Softmax: axis 1 became 0");
        QCOMPARE(outcomeOf(ends + node("Sub", {"a", "b"}, {"y"}), ends + node("Sub", {"a", "a"}, {"y"})).groups,
                 "Sub: input B comes from elsewhere");
        const Bytes rest = node("Relu", {"a"}, {"y"}) + output("y");
        VERIFY_CONTAINS(outcomeOf(input("a", "n,4") + rest, input("a", "1,4") + rest).groups.c_str(),
                        "input a: f32 [n, 4] became f32 [1, 4]");
    }

    void aDefaultThatIsWrittenOutIsNoChange() {
        const auto graph = [](const Bytes& more) {
            return input("x", "n,3,8") + weight("w", {4, 3, 3}) + node("Conv", {"x", "w"}, {"y"}, more) + output("y");
        };
        QVERIFY(outcomeOf(graph({}), graph(attribute("strides", Ints{1}) + attribute("group", 1))).isSame);
        VERIFY_CONTAINS(outcomeOf(graph({}), graph(attribute("strides", Ints{2}))).groups.c_str(),
                        "strides none became [2]");
    }

    void aDefaultIsThatOfTheOperatorsVersion() {
        const auto isSame = [](const char* op, const Bytes& written, Int opset) {
            const auto file = [&](const Bytes& more) {
                return model(input("x", "n,3,8") + node(op, {"x"}, {"y"}, more) + output("y"), opset);
            };
            return outcomeOf(Opened(save(file({}), "a.onnx")), Opened(save(file(written), "b.onnx"))).isSame;
        };
        QVERIFY(isSame("Softmax", attribute("axis", -1), 13));
        QVERIFY(!isSame("Softmax", attribute("axis", 1), 13));
        QVERIFY(isSame("Softmax", attribute("axis", 1), 11));
        QVERIFY(isSame("ReduceMean", attribute("keepdims", 1), 13));
        const Bytes hundredth("\x15\x0a\xd7\x23\x3c"); // field 2, the float 0.01
        QVERIFY(isSame("LeakyRelu", field(5, field(1, "alpha") + hundredth + field(20, 1)), 13));
    }

    void aDecomposedProgramKeepsItsModules() {
        const Opened whole(sourcePath("tests/data/blocks.pt2"));
        const Opened decomposed(sourcePath("tests/data/blocks_decomposed.pt2"));
        const Comparison comparison = compare({whole.document.get(), decomposed.document.get()});
        int pairs = 0;
        for (const NodeId id : whole.model().nodes.ids()) {
            const NodeId partner = comparison.matching.partners[0][id];
            if (!partner) continue;
            QCOMPARE(decomposed.model().scopePath(decomposed.model().nodes[partner].scope),
                     whole.model().scopePath(whole.model().nodes[id].scope));
            pairs += 1;
        }
        QVERIFY(pairs >= 4);
        for (const ChangeGroup& group : comparison.groups) {
            for (const Change& change : group.changes) QVERIFY(change.kind != Change::Kind::Removed);
        }
    }

    void aChangeInsideABodyIsFound() {
        const auto graph = [](const char* op) {
            const Bytes other = body("else_branch", node("Neg", {"x"}, {"e"}) + output("e"));
            return input("x", "n") + input("c", "", kBool) +
                   node("If", {"c"}, {"y"},
                        body("then_branch", node(op, {"x"}, {"t"}) + node("Abs", {"t"}, {"u"}) + output("u")) + other) +
                   output("y");
        };
        QCOMPARE(outcomeOf(graph("Relu"), graph("Tanh")).groups, "Relu became Tanh");
    }

    void weightsCountByValueOnlyOnRequest() {
        const auto graph = [](float last) {
            std::vector<float> numbers(40, 1);
            numbers.back() = last;
            return input("x", "40") + floats("w", numbers) + node("Add", {"x", "w"}, {"y"}) + output("y");
        };
        QVERIFY(outcomeOf(graph(1), graph(3)).isSame);
        QVERIFY(outcomeOf(graph(3), graph(3), true).isSame);
        QCOMPARE(outcomeOf(graph(1), graph(3), true).groups, "Add: input B: has other values");
    }

    void onlyAComparisonByValueCallsTwoModelsTheSame() {
        const auto verdict = [](float second, bool byValue) {
            const auto opened = [](float number) {
                return openGraph(input("x", "2") + floats("w", {1, number}) + node("Add", {"x", "w"}, {"y"}) +
                                 output("y"));
            };
            const Opened a = opened(2);
            const Opened b = opened(second);
            return verdictOf(compare({a.document.get(), b.document.get()}, byValue));
        };
        VERIFY_CONTAINS(verdict(3, false).c_str(), "the same structure");
        QCOMPARE(verdict(2, true), "They are the same model.");
    }

    void valuesCompareAcrossDTypesAndNameWhatIsNotFinite() {
        const auto graph = [](const Bytes& table) {
            return input("x", "n") + table + node("Neg", {"w"}, {"y"}) + output("y");
        };
        const auto halves = [&](const Bytes& raw) { return graph(field(5, tensorHead("w", {2}, 10) + field(9, raw))); };
        const Bytes one("\x00\x3c", 2);
        const Bytes original = graph(floats("w", {1, 1e5}));
        QCOMPARE(outcomeOf(graph(floats("w", {1, 1})), halves(one + one), true).groups.find("values"),
                 std::string::npos);
        VERIFY_CONTAINS(outcomeOf(original, halves(one + Bytes("\x00\x7c", 2)), true).groups.c_str(),
                        "has other values, with infinity");
        VERIFY_CONTAINS(outcomeOf(original, graph(floats("w", {NAN, 1e5})), true).groups.c_str(),
                        "has other values, with NaN");
    }

    void equalLayersPairByTheirModules() {
        // Each model has the layers that the other's structure would suggest in the other place.
        const auto graph = [](const std::string& first, const std::string& second) {
            const auto layer = [](const std::string& module, const char* from, const char* to) {
                return weight(module + ".weight", {4, 4}) +
                       node("MatMul", {from, module + ".weight"}, {to}, named("/" + module + "/MatMul"));
            };
            return openGraph(input("x", "n,4") + layer(first, "x", "h") + layer(second, "h", "y") + output("y"));
        };
        const Opened a = graph("up", "down");
        const Opened b = graph("down", "up");
        const Comparison found = compare({a.document.get(), b.document.get()});
        QVERIFY(found.matching.partners[0][a.node("/up/MatMul")] == b.node("/up/MatMul"));
        QVERIFY(!found.isSame());
    }

    void acrossFormatsOnlyTheSummaryIsGiven() {
        const Opened a(sourcePath("tests/data/cnn_qdq.onnx"));
        const Opened b(sourcePath("tests/data/vision_int8.tflite"));
        const Both<const Document*> documents{a.document.get(), b.document.get()};
        const QString text = comparisonText(documents, {a.binding, b.binding}, compare(documents)).c_str();
        VERIFY_CONTAINS(text, "→  TFLite");
        VERIFY_CONTAINS(text, "nodes are not matched");
    }

    void everyFixtureIsTheSameAsItsJson() {
        for (const auto& entry : std::filesystem::directory_iterator(sourcePath("tests/data"))) {
            const Opened opened(entry.path());
            const Outcome found = outcomeOf(opened, Opened(save(opened.json(), "again.json")));
            QVERIFY2(found.isSame && found.hasSameFingerprint,
                     (entry.path().filename().string() + ": " + found.groups).c_str());
        }
    }
};

const bool kCompareAdded = addSuite<CompareTest>("compare");

} // namespace shapescope::test

#include "compare_test.moc"
