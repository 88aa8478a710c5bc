#include "core/document/sarif.h"

#include <nlohmann/json.hpp>

#include "tests/support/outputs.h"
#include "tests/support/suite.h"

namespace shapescope::test {

class SarifTest : public QObject {
    Q_OBJECT

    static nlohmann::json runOf(const std::filesystem::path& path, const std::filesystem::path& root) {
        const Opened opened(path);
        const Findings findings = opened.document->findingsAt(opened.binding, {});
        return nlohmann::json::parse(findingsSarif(*opened.document, findings, root))["runs"][0];
    }

private Q_SLOTS:
    void aFindingStandsAtItsLineOfSource() {
        const nlohmann::json run = runOf(sourcePath("resources/examples/frozen_batch"), sourcePath("."));
        const nlohmann::json& result = run["results"][0];
        QCOMPARE(result["ruleId"].get<std::string>(), "frozen-dim");
        QCOMPARE(result["level"].get<std::string>(), "warning");
        QVERIFY(run["tool"]["driver"]["rules"][0]["id"] == result["ruleId"]);
        QVERIFY(!result["relatedLocations"].empty());
        const nlohmann::json& place = result["locations"][0]["physicalLocation"];
        const std::string file = place["artifactLocation"]["uri"];
        QCOMPARE(file, "resources/examples/frozen_batch/model.py");
        const QStringList lines = QString::fromStdString(contentsOf(sourcePath(file))).split('\n');
        VERIFY_CONTAINS(lines.at(place["region"]["startLine"].get<int>() - 1), "pooled.reshape(1, -1)");
    }

    void aPathOfAnotherCheckoutIsFoundByItsEndAndItsCode() {
        const std::string trace = "  File \"/ci/job/my src/net.py\", line 2, in forward\n    y = x @ w\n";
        const Bytes graph =
            input("x", "2,3") + weight("w", {4, 5}) + output("y") +
            node("MatMul", {"x", "w"}, {"y"}, named("[a](b) {0}") + entry(9, "pkg.torch.onnx.stack_trace", trace));
        std::filesystem::create_directories(scratchPath("repo/my src"));
        const std::filesystem::path path = save(model(graph), "repo/net.onnx");
        const auto firstResult = [&] { return runOf(path, scratchPath("repo"))["results"][0]; };
        const auto placeOf = [](const nlohmann::json& result) {
            return result["locations"][0]["physicalLocation"].dump();
        };

        save("def forward(x):\r\n    y = x @ w\r\n", "repo/my src/net.py");
        QCOMPARE(placeOf(firstResult()), R"({"artifactLocation":{"uri":"my%20src/net.py"},"region":{"startLine":2}})");
        save("something\nelse\n", "repo/my src/net.py");
        QCOMPARE(placeOf(firstResult()), R"({"artifactLocation":{"uri":"net.onnx"},"region":{"startLine":1}})");
        const std::string message = firstResult()["message"]["text"];
        VERIFY_CONTAINS(message.c_str(), "net.py:2: y = x @ w");
        VERIFY_CONTAINS(message.c_str(), "[a] (b) {{0}}");
    }

    void aSoundModelHasNoResults() {
        const Bytes graph = input("x", "n") + node("Relu", {"x"}, {"y"}) + output("y");
        QCOMPARE(runOf(save(model(graph)), sourcePath("."))["results"].dump(), "[]");
    }
};

const bool kSarifTestAdded = addSuite<SarifTest>("sarif");

} // namespace shapescope::test

#include "sarif_test.moc"
