#include "tests/support/onnx_file.h"
#include "tests/support/suite.h"

#include <nlohmann/json.hpp>

namespace shapescope::test {

/// Work that a limit cuts short must say so, and must not pass for a clean result.
class LimitsTest : public QObject {
    Q_OBJECT

    static QString limitsIn(const Opened& opened) {
        QString messages;
        for (const Finding& finding : opened.document->findings()) {
            if (finding.rule == RuleId::LimitReached) messages += finding.message.c_str();
        }
        return messages;
    }

    static QString obstacleTo(const Opened& opened, std::string_view symbol) {
        const auto finding = requireDynamic(opened.inference(), opened.document->findings(), symbol);
        return finding ? finding->message.c_str() : "";
    }

    /// It runs only where a*a = 2*b*b - 1, which few pairs of sizes satisfy.
    static Opened withSquaresUpTo(int most) {
        const QString text = R"({"schema": "shapescope.graph", "version": 1, "format": "onnx",
            "symbols": [{"name": "a", "min": 2, "max": %1}, {"name": "b", "min": 2, "max": %1}],
            "graphs": [{"name": "main", "inputs": ["p", "q", "x", "y"], "outputs": ["z"],
                "nodes": [{"op": "MatMul", "inputs": ["x", "y"], "outputs": ["z"]}],
                "values": [{"id": "p", "dtype": "float32", "shape": ["a"]},
                           {"id": "q", "dtype": "float32", "shape": ["b"]},
                           {"id": "x", "dtype": "float32", "shape": [1, "a*a + 1"]},
                           {"id": "y", "dtype": "float32", "shape": ["2*b*b", 1]}]}]})";
        return Opened(save(text.arg(most).toStdString(), "squares.json"));
    }

    /// Each If squeezes or not, as data decides, and nothing after it tells which.
    static Opened withOpenBranches(int count) {
        Bytes graph = input("x", "n,1") + input("flag", "", kBool) + ints("axes", {1});
        for (int i = 0; i < count; ++i) {
            const std::string name = std::to_string(i);
            const Bytes squeezed = node("Squeeze", {"x", "axes"}, {"a" + name}) + output("a" + name);
            const Bytes kept = node("Identity", {"x"}, {"b" + name}) + output("b" + name);
            graph += node("If", {"flag"}, {"y" + name}, body("then_branch", squeezed) + body("else_branch", kept));
            graph += output("y" + name);
        }
        return openGraph(graph);
    }

private Q_SLOTS:
    void aSearchForFrozenSymbolsSaysWhenItIsCut() {
        const Opened searched = withSquaresUpTo(30);
        QCOMPARE(limitsIn(searched), "");
        VERIFY_CONTAINS(obstacleTo(searched, "a"), "can only be 7");

        const Opened cut = withSquaresUpTo(5000);
        VERIFY_CONTAINS(limitsIn(cut), "too many sizes of a, b");
        VERIFY_CONTAINS(obstacleTo(cut, "a"), "not certain");
    }

    void branchTrialsSayWhenTheyAreCut() {
        const Opened tried = withOpenBranches(3);
        QCOMPARE(limitsIn(tried), "");
        QCOMPARE(obstacleTo(tried, "n"), "");

        const Opened cut = withOpenBranches(400);
        VERIFY_CONTAINS(limitsIn(cut), "too many branches");
        VERIFY_CONTAINS(obstacleTo(cut, "n"), "not certain");
        const auto reasonFor = [&](const char* value) {
            return cut.inference().gaps[cut.inference().types[cut.value(value)].gap].reason.c_str();
        };
        VERIFY_CONTAINS(reasonFor("y0"), "either can run");
        VERIFY_CONTAINS(reasonFor("y399"), "too many to try");
    }

    void oneFilesDTypeNamesDoNotCountAgainstAnother() {
        const auto withDTypes = [](const std::string& prefix, int count) {
            nlohmann::json values;
            for (int i = 0; i < count; ++i) {
                values.push_back(
                    {{"id", std::to_string(i)}, {"kind", "weight"}, {"dtype", prefix + std::to_string(i)}});
            }
            const nlohmann::json graph{{"name", "main"}, {"values", values}};
            const nlohmann::json root{
                {"schema", "shapescope.graph"}, {"version", 1}, {"graphs", nlohmann::json::array({graph})}};
            return Opened(save(root.dump(), "dtypes.json"));
        };
        DType made = DType::Unknown;
        {
            const Opened first = withDTypes("first", 900);
            made = first.model().values[first.value("7")].declared->dtype;
            const Opened second = withDTypes("second", 900);
            const Opened twin = withDTypes("first", 8);
            QVERIFY(twin.model().values[twin.value("7")].declared->dtype == made);
            QCOMPARE(std::string(infoOf(made).name), "first7");
        }
        QCOMPARE(std::string(infoOf(made).name), "");
        VERIFY_CONTAINS(errorOf([&] { withDTypes("third", 1001); }), "more than 1,000 different dtype names");
    }
};

const bool kLimitsAdded = addSuite<LimitsTest>("limits");

} // namespace shapescope::test

#include "limits_test.moc"
