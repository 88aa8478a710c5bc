#include <QRegularExpression>
#include <nlohmann/json.hpp>

#include "tests/support/onnx_file.h"
#include "tests/support/suite.h"

namespace shapescope::test {

class JsonTest : public QObject {
    Q_OBJECT

    static constexpr std::string_view kHandWritten = R"({"schema": "shapescope.graph", "version": 1, "format": "onnx",
        "symbols": [{"name": "seq", "label": "sequence length", "min": 1, "max": 64, "value": 7}],
        "graphs": [{"name": "main", "inputs": ["x"], "outputs": ["y"],
          "nodes": [{"name": "/up/Grow", "op": "Grow", "scope": "up", "inputs": ["x", "r"], "outputs": ["y"],
                     "attributes": {"fast": true}}],
          "values": [{"id": "x", "kind": "input", "dtype": "float6_e3m2", "shape": [4, "seq"]},
                     {"id": "r", "kind": "weight", "dtype": "int64", "shape": [2]},
                     {"id": "y", "kind": "output", "dtype": "float16", "shape": [4, "2*seq"]}]}]})";

    static QString problemWith(const QString& before, const QString& after) {
        return errorOf([&] {
            openDocument(save(QString::fromUtf8(kHandWritten).replace(before, after).toStdString(), "bad.json"));
        });
    }

private Q_SLOTS:
    void exportingAgainGivesTheSameBytes() {
        for (const char* folder : {"tests/data", "resources/examples"}) {
            for (const auto& file : std::filesystem::directory_iterator(sourcePath(folder))) {
                if (file.path().extension() != ".onnx") continue;
                const std::string first = Opened(file.path()).json();
                QVERIFY2(Opened(save(first, "again.json")).json() == first, file.path().c_str());
            }
        }
    }

    void sizesAndWhatIfsSurviveToo() {
        for (const char* flag : {"image=2x3x67x89", "image=[n,3,side,side]", "image=0x5x64x64"}) {
            const std::string first = Opened(sourcePath("tests/data/resnet18_no_weights.onnx"), {{}, {flag}}).json();
            QVERIFY2(Opened(save(first, "again.json")).json() == first, flag);
        }
    }

    void aVersionOneExportOpensWhole() {
        const Opened stored(sourcePath("tests/data/control_flow.v1.json"));
        const Opened fresh(sourcePath("resources/examples/control_flow.onnx"), {{"batch=2"}, {}});
        QCOMPARE(stored.json(), fresh.json());
    }

    void anotherToolsGraphOpens() {
        const Opened opened(save(kHandWritten, "theirs.json"));
        const auto written = nlohmann::json::parse(opened.json());
        const auto& graph = written["graphs"][0];
        QCOMPARE(graph["values"][0]["dtype"].dump(), "\"float6_e3m2\"");
        QCOMPARE(graph["values"][2]["shape"].dump() + graph["values"][2]["sizes"].dump(), "[4,\"2*seq\"][4,14]");
        QCOMPARE(graph["values"][2]["dynamism"].dump(), "\"bounded\"");
        QCOMPARE(graph["nodes"][0]["attributes"].dump() + graph["nodes"][0]["scope"].dump(), "{\"fast\":true}\"up\"");
        QCOMPARE(written["symbols"][0]["label"].dump(), "\"sequence length\"");
        QCOMPARE(opened.document->cost().parameters(), 2);
    }

    void anEditorsHabitsChangeNothing() {
        const QString edited = "\n// saved by hand\n" + QString::fromUtf8(kHandWritten).replace("    ", "\t");
        const std::string saved = "\xef\xbb\xbf" + QString(edited).replace("\n", "\r\n").toStdString();
        QCOMPARE(Opened(save(saved, "edited.txt")).json(), Opened(save(kHandWritten, "clean.json")).json());
    }

    void wholeNumbersMayHaveAPoint() {
        const Opened clean(sourcePath("resources/examples/unet.onnx"));
        const QString pointed =
            QString::fromStdString(clean.json()).replace(QRegularExpression(R"(([:,\[]-?\d{1,9})(?=[,\]}]))"), "\\1.0");
        VERIFY_CONTAINS(pointed, R"("strides":[2.0,2.0])");
        const Opened opened(save(pointed.toStdString(), "pointed.json"));
        QCOMPARE(opened.notices(), "");
        QCOMPARE(opened.type("173"), clean.type("173"));
    }

    void aLoopThatIsItsOwnBodyIsEnteredOnce() {
        const Opened opened(save(R"({"schema": "shapescope.graph", "version": 1, "format": "onnx", "graphs": [
            {"name": "main", "inputs": ["x"], "outputs": ["y"],
             "values": [{"id": "x", "dtype": "float32", "shape": [2]}],
             "nodes": [{"op": "Loop", "inputs": ["", "", "x"], "outputs": ["y"],
                        "attributes": {"body": {"graph": "b"}}}]},
            {"name": "b", "kind": "body", "parent": "main", "inputs": ["i", "go", "v"], "outputs": ["go", "w"],
             "nodes": [{"op": "Loop", "inputs": ["", "", "v"], "outputs": ["w"],
                        "attributes": {"body": {"graph": "b"}}}]}]})",
                                 "endless.json"));
        const auto& gaps = opened.inference().gaps;
        QVERIFY(std::ranges::any_of(gaps, [](const Gap& gap) { return gap.reason.ends_with("without end"); }));
        QVERIFY(gaps.size() < 20);
    }

    void aFunctionThatCallsItselfIsNamedAsTheCause() {
        const Opened opened(save(R"({"schema": "shapescope.graph", "version": 1, "format": "onnx", "graphs": [
            {"name": "main", "inputs": ["x"], "outputs": ["y"],
             "values": [{"id": "x", "dtype": "float32", "shape": [2]}],
             "nodes": [{"op": "F", "function": "f", "inputs": ["x"], "outputs": ["y"]}]},
            {"name": "f", "kind": "function", "inputs": ["v"], "outputs": ["w"],
             "nodes": [{"op": "F", "function": "f", "inputs": ["v"], "outputs": ["w"]}]}]})",
                                 "recursive.json"));
        const auto& gaps = opened.inference().gaps;
        QVERIFY(std::ranges::any_of(gaps, [](const Gap& gap) { return gap.reason == "the function calls itself"; }));
    }

    void mistakesAreNamed() {
        VERIFY_CONTAINS(problemWith("\"version\": 1", "\"version\": 2"), "reads version 1");
        VERIFY_CONTAINS(problemWith("shapescope.graph", "other"), "not a Shapescope graph");
        VERIFY_CONTAINS(problemWith("\"graphs\":", "graphs:"), "line 3");
        VERIFY_CONTAINS(problemWith("[4, \"seq\"]", "[4.5]"), "in value \"x\": a dimension must be a 64-bit integer");
        VERIFY_CONTAINS(problemWith("\"op\": \"Grow\"", "\"op\": 3"), "\"op\" must be a string");
        VERIFY_CONTAINS(problemWith("true", QString(500, '[') + QString(500, ']')), "nested more than 100 deep");
    }
};

const bool kJsonTestAdded = addSuite<JsonTest>("json");

} // namespace shapescope::test

#include "json_test.moc"
