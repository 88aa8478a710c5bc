#include "core/analysis/why.h"
#include "core/base/text.h"
#include "core/document/reports.h"
#include "core/io/archive.h"
#include "tests/support/archives.h"
#include "tests/support/onnx_file.h"
#include "tests/support/suite.h"

namespace shapescope::test {

class FindingsTest : public QObject {
    Q_OBJECT

    static constexpr Int kHalf = 10;
    static constexpr Int kDouble = 11;

    static Findings findingsIn(const std::filesystem::path& path, const SizeFlags& flags = {}) {
        const auto [document, values] = openDocument(path, flags);
        return document->findingsAt(Binding(document->inference(), values), values);
    }
    static Findings findingsOfGraph(const Bytes& graph, const SizeFlags& flags = {}) {
        return findingsIn(save(model(graph)), flags);
    }

    static QString textOf(const Findings& findings, std::string_view rule) {
        QStringList lines;
        for (const Finding& finding : findings) {
            if (finding.rule.name() == rule)
                lines += QString::fromStdString(std::string(severityName(finding.severity)) + ": " + finding.message);
        }
        return lines.join('\n');
    }

    static Bytes reshapedTo(const Ints& target, std::string_view dims = "batch,6") {
        return input("x", dims) + ints("to", target) + node("Reshape", {"x", "to"}, {"y"}, named("flatten")) +
               output("y");
    }
    static Bytes cast(const char* from, const char* to, Int dtype) {
        return node("Cast", {from}, {to}, attribute("to", dtype));
    }
    static Bytes halfWeight(const char* name) {
        return field(5, tensorHead(name, {8, 8}, kHalf) + field(9, Bytes(128, '\0')));
    }
    static Bytes lstmOver(std::string_view dims) {
        return input("x", dims) + weight("w", {1, 8, 3}) + weight("r", {1, 8, 2}) +
               node("LSTM", {"x", "w", "r"}, {"y"}, attribute("hidden_size", 2)) + output("y");
    }
    static Bytes positionsInto(Int rows) {
        return input("x", "seq") + scalar("zero", 0) + scalar("one", 1) + weight("table", {rows, 2}) +
               node("Size", {"x"}, {"n"}) + node("Range", {"zero", "n", "one"}, {"at"}) +
               node("Gather", {"table", "at"}, {"y"}, named("positions")) + output("y");
    }

private Q_SLOTS:
    void aRuleFiresAndStaysQuiet_data() {
        QTest::addColumn<QString>("rule");
        QTest::addColumn<QByteArray>("faulty");
        QTest::addColumn<QString>("says");
        QTest::addColumn<QByteArray>("healthy");
        const auto row = [](const char* rule, const Bytes& faulty, const char* says, const Bytes& healthy) {
            QTest::addRow("%s: %s", rule, says) << rule << QByteArray::fromStdString(model(faulty)) << says
                                                << QByteArray::fromStdString(model(healthy));
        };
        const Bytes x = input("x", "n,8");
        const Bytes relu = x + node("Relu", {"x"}, {"y"}) + output("y");
        const Bytes halfStart = input("x", "n,8", kHalf) + halfWeight("w") + node("MatMul", {"x", "w"}, {"a"});
        row("frozen-dim", reshapedTo({2, 3, 2}),
            "warning: batch is declared dynamic, but can only be 2: that number is written into the Reshape node "
            "flatten",
            reshapedTo({-1, 3, 2}));
        row("frozen-dim",
            input("x", "batch,6") + weight("h", {3, 6}) + node("Concat", {"x", "h"}, {"y"}, attribute("axis", 1)) +
                output("y"),
            "can only be 3: that is the size of h",
            input("x", "batch,6") + weight("h", {3, 6}) + node("Concat", {"x", "h"}, {"y"}, attribute("axis", Int{0})) +
                output("y"));
        row("few-sizes",
            input("x", "1,1,w") + ints("to", {14}) +
                node("MaxPool", {"x"}, {"p"}, attribute("kernel_shape", Ints{16}) + attribute("strides", Ints{16})) +
                node("Reshape", {"p", "to"}, {"y"}) + output("y"),
            "w must be 224 to 239", positionsInto(16));
        row("requirement", positionsInto(16), "note: seq must be at most 16", relu);
        row("requirement", reshapedTo({-1, 4}, "height"), "height must be a multiple of 4",
            reshapedTo({-1, 4}, "height,8"));
        row("requirement", input("x", "n") + ints("k", {5}) + node("TopK", {"x", "k"}, {"y", "i"}) + output("y"),
            "n must be at least 5", relu);
        row("cannot-run", x + weight("w", {7, 2}) + node("MatMul", {"x", "w"}, {"y"}, named("fc")) + output("y"),
            "error: fc cannot run", x + weight("w", {8, 2}) + node("MatMul", {"x", "w"}, {"y"}) + output("y"));
        row("declared-dtype", x + cast("x", "y", kFloat) + output("y", "n,8", kHalf), "declared as float16",
            x + cast("x", "y", kHalf) + output("y", "n,8", kHalf));
        row("declared-shape", x + node("Relu", {"x"}, {"y"}) + output("y", "n,9", kFloat), "declared as [n, 9]",
            x + node("Relu", {"x"}, {"y"}) + output("y", "n,8", kFloat));
        row("mixed-dtypes", x + input("h", "n,8", kHalf) + node("Add", {"x", "h"}, {"y"}) + output("y"),
            "mix float32 and float16", x + input("h", "n,8") + node("Add", {"x", "h"}, {"y"}) + output("y"));
        row("float32-island",
            halfStart + cast("a", "b", kFloat) + weight("v", {8, 1}) + node("MatMul", {"b", "v"}, {"y"}) + output("y"),
            "computes in float32", halfStart + output("a"));
        row("float64", x + cast("x", "y", kDouble) + output("y"), "gives float64",
            input("x", "n", kDouble) + node("Relu", {"x"}, {"y"}) + output("y"));
        row("cast-round-trip", x + cast("x", "h", kHalf) + cast("h", "y", kFloat) + output("y"), "straight back",
            x + cast("x", "h", kHalf) + node("Relu", {"h"}, {"r"}) + cast("r", "y", kFloat) + output("y"));
        row("batch-first", lstmOver("batch,seq,3"), "batch is used as the time axis", lstmOver("seq,batch,3"));
        row("unbounded-tensor", input("s", "1", kInt64) + node("ConstantOfShape", {"s"}, {"y"}) + output("y"),
            "no upper bound", input("x", "8") + node("NonZero", {"x"}, {"y"}) + output("y"));
        row("dead-nodes", relu + node("Tanh", {"x"}, {"t"}, named("spare")) + node("Exp", {"t"}, {"e"}),
            "No output depends on spare, or on 1 other node", relu);
        row("unused-weights", relu + weight("w", {4, 4}), "No node uses w (64 bytes)", relu);
        row("missing-weights",
            x + field(5, tensorHead("w", {8, 64}, kFloat) + field(14, 1) + entry(13, "location", "gone.data")) +
                node("MatMul", {"x", "w"}, {"y"}) + output("y"),
            "warning: External data is missing", relu);
        row("cycle", x + node("Add", {"x", "b"}, {"a"}) + node("Relu", {"a"}, {"b"}) + output("b"),
            "error: The graph has a cycle", relu);
        row("undefined-value", x + node("Add", {"x", "ghost"}, {"y"}) + output("y"), "Nothing produces ghost", relu);
        row("duplicate-value", x + node("Tanh", {"x"}, {"y"}) + node("Relu", {"y"}, {"y"}) + output("y"), "y", relu);
        row("unknown-operator", x + node("acme:Fuse", {"x"}, {"y"}) + output("y"), "Fuse", relu);
        row("unknown-dtype", input("x", "n", 99) + output("x"), "99", relu);
    }

    void aRuleFiresAndStaysQuiet() {
        QFETCH(QString, rule);
        QFETCH(QByteArray, faulty);
        QFETCH(QString, says);
        QFETCH(QByteArray, healthy);
        const Findings found = findingsIn(save(faulty.toStdString()));
        VERIFY_CONTAINS(textOf(found, rule.toStdString()), says);
        QCOMPARE(std::ranges::count(found, RuleName(rule.toStdString()), &Finding::rule), 1);
        QVERIFY(std::ranges::none_of(found, &std::string::empty, &Finding::advice));
        QCOMPARE(textOf(findingsIn(save(healthy.toStdString())), rule.toStdString()), "");
    }

    void whatAReaderNoticesIsAFindingToo() {
        const auto said = [](const std::filesystem::path& path, std::string_view rule) {
            return textOf(findingsIn(path), rule);
        };
        const auto copyOf = [](const char* fixture, const std::string& name) {
            std::filesystem::copy(sourcePath("tests/data") / fixture, scratchPath(name));
            return scratchPath(name);
        };
        const Bytes graph = input("x", "n") + node("Relu", {"x"}, {"y"}) + output("y");
        QCOMPARE(said(save(model(graph)), "no-opset"), "");
        VERIFY_CONTAINS(said(save(field(1, 10) + field(7, graph)), "no-opset"), "imports no operator set");

        const std::filesystem::path program = copyOf("paddle_pir", "program");
        QCOMPARE(said(program, "weights-mismatch"), "");
        save(contentsOf(sourcePath("tests/data/paddle_legacy/model.pdiparams")), "program/inference.pdiparams");
        VERIFY_CONTAINS(said(program, "weights-mismatch"), "conv.w_0");

        const std::filesystem::path parts = copyOf("paddle_sample", "parts/subgraph_0").parent_path();
        const std::string code = contentsOf(copyOf("paddle_sample", "parts/subgraph_1") / "model.py");
        QCOMPARE(said(parts, "unreadable-graph") + said(parts, "unknown-syntax") + said(parts, "truncated-file"), "");
        save(code.substr(0, code.find("        return")) + "        x = = 1\n", "parts/subgraph_0/model.py");
        save("class Other:\n    pass\n", "parts/subgraph_1/model.py");
        VERIFY_CONTAINS(said(parts, "unknown-syntax"), "subgraph_0/model.py:15");
        VERIFY_CONTAINS(said(parts, "truncated-file"), "without a return");
        VERIFY_CONTAINS(said(parts, "unreadable-graph"), "subgraph_1 is left out");

        const Archive script(sourcePath("tests/data/if_for_scripted.pt"));
        NamedFiles entries;
        for (const std::string& name : script.names()) {
            QByteArray bytes = QByteArray::fromStdString(script.read(name));
            if (name.ends_with(".py")) bytes.replace("y: Tensor) ->", "y: Tensor, scale: int=2) ->");
            entries.emplace_back(name, bytes.toStdString());
        }
        QCOMPARE(said(script.file(), "default-arguments"), "");
        VERIFY_CONTAINS(said(save(zipOf(entries), "defaults.pt"), "default-arguments"), "scale");
    }

    void sizesThatCannotRunNameTheNodeWhereItStops() {
        const Findings found = findingsOfGraph(positionsInto(16), {{"seq=17"}, {}});
        VERIFY_CONTAINS(textOf(found, "broken-constraint"), "error: At seq = 17 the model stops at positions");
        QCOMPARE(textOf(findingsOfGraph(positionsInto(16), {{"seq=16"}, {}}), "broken-constraint"), "");
    }

    void anExportersGuardIsAWarning() {
        const std::filesystem::path path = save(
            R"({"schema": "shapescope.graph", "version": 1, "format": "pt2", "guards": ["n != 3"],
            "symbols": [{"name": "n"}],
            "graphs": [{"name": "main", "inputs": ["x"], "outputs": ["x"], "nodes": [],
                        "values": [{"id": "x", "kind": "input", "dtype": "float32", "shape": ["n"]}]}]})",
            "guarded.json");
        VERIFY_CONTAINS(textOf(findingsIn(path, {{"n=3"}, {}}), "broken-guard"), "warning");
        QCOMPARE(textOf(findingsIn(path, {{"n=4"}, {}}), "broken-guard"), "");
    }

    void aSymbolThatMustBeDynamicHasToBeReallyFree() {
        const auto verdict = [](const Bytes& graph, std::string_view name) {
            const Opened opened = openGraph(graph);
            return QString::fromStdString(
                requireDynamic(opened.inference(), opened.document->findings(), name).value_or(Finding()).message);
        };
        QCOMPARE(verdict(reshapedTo({-1, 3, 2}), "batch"), "");
        QCOMPARE(verdict(positionsInto(16), "seq"), "");
        VERIFY_CONTAINS(verdict(reshapedTo({2, 3, 2}), "batch"), "must be dynamic, but it is not");
        VERIFY_CONTAINS(verdict(reshapedTo({24}, "batch,seq"), "batch"), "the model needs batch*seq to be 24");
        VERIFY_CONTAINS(verdict(reshapedTo({-1}, "2,6"), "batch"), "no input has such a dimension");
    }

    void oneCauseGivesOneFinding() {
        Bytes graph = reshapedTo({2, 6}) + input("z", "batch,6");
        for (int i = 0; i < 50; ++i)
            graph += node("Concat", {i == 0 ? "y" : "v" + std::to_string(i - 1), "z"}, {"v" + std::to_string(i)},
                          attribute("axis", 1));
        const Findings found = findingsOfGraph(graph + output("v49"));
        QCOMPARE(found.size(), 1U);
        QVERIFY(found[0].nodes.size() <= Finding::kMostNodes);
    }

    void aFrozenDimensionComesWithItsLineOfPython() {
        const Opened opened(sourcePath("resources/examples/frozen_batch"));
        VERIFY_CONTAINS(findingsText(*opened.document, opened.document->findings()).c_str(),
                        "model.py:115: features = pooled.reshape(1, -1)");
    }

    void healthyModelsAreQuiet() {
        for (const char* name :
             {"resources/examples/decoder.onnx", "resources/examples/unet.onnx", "tests/data/cnn_qdq.onnx",
              "tests/data/derived_dims.pt2", "tests/data/vision_int8.tflite"}) {
            for (const Finding& finding : findingsIn(sourcePath(name)))
                QVERIFY2(finding.severity == Severity::Note, finding.message.c_str());
        }
    }

    void whyLeadsBackToTheInputsAndMergesCarriers() {
        const Opened opened = openGraph(input("a", "past,4") + input("b", "seq,4") + node("Relu", {"b"}, {"r"}) +
                                        node("Tanh", {"r"}, {"t"}) + node("Exp", {"t"}, {"e"}) +
                                        node("Concat", {"a", "e"}, {"y"}, attribute("axis", Int{0})) + output("y"));
        const Why why = traceAxis(opened.model(), opened.inference(), opened.value("y"), -2);
        std::vector<std::string> steps;
        for (const WhyStep& step : why.steps)
            steps.push_back(opened.model().values[step.value].name + " " +
                            reasonText(opened.model(), opened.inference(), step));
        QCOMPARE(joined(steps, "; "),
                 "y axis 0 is the sum of the joined parts; a axis 0 of the input; e unchanged through 3 nodes; "
                 "b axis 0 of the input");
        QVERIFY(marksOf(opened.model(), why).values[opened.value("r")]);
        VERIFY_CONTAINS(errorOf([&] { traceAxis(opened.model(), opened.inference(), opened.value("y"), 2); }),
                        "no axis 2");
    }
};

const bool kFindingsAdded = addSuite<FindingsTest>("findings");

} // namespace shapescope::test

#include "findings_test.moc"
