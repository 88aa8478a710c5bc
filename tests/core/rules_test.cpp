#include <set>

#include "core/infer/dialect.h"
#include "tests/rules/case_graph.h"
#include "tests/rules/case_judge.h"
#include "tests/support/onnx_file.h"
#include "tests/support/suite.h"

namespace shapescope::test {

/// Holds the rules to the cases in tests/rules.
class RulesTest : public QObject {
    Q_OBJECT

    using Problems = std::vector<std::string>;

    struct Outcome {
        const Operator* row = nullptr;
        Problems wrong = {};
        Problems unknown = {};
    };

    static std::set<const Operator*> allRows() {
        std::set<const Operator*> rows;
        for (const Dialect* dialect : allDialects()) {
            for (const OperatorTable& table : dialect->tables) {
                for (const Operator& row : table.rows()) rows.insert(&row);
            }
        }
        return rows;
    }

    static Problems errorsOf(const Opened& opened) {
        Problems errors;
        for (const Finding& finding : opened.document->findings()) {
            if (finding.severity == Severity::Error) errors.push_back(finding.message);
        }
        if (opened.binding.firstBroken() != nullptr)
            errors.push_back("it breaks one of its demands: " + opened.needs());
        return errors;
    }

    static Outcome outcomeOf(const cases::Case& tried, const cases::GraphWriter& graph) {
        // Some file systems wait for the disk whenever a file is written over.
        std::filesystem::remove(scratchPath("case.json"));
        const Opened opened(save(graph.text(), "case.json"));
        const NodeId id = opened.node(cases::kCheckedNode);
        const NodeFacts& facts = opened.inference().nodes[id];
        const Problems errors = errorsOf(opened);
        if (facts.op == nullptr) return {nullptr, {"its operator has no row"}};
        if (tried.fails && errors.empty()) return {facts.op, {}, {"it is not known to fail"}};
        if (tried.fails) return {facts.op};
        if (!errors.empty()) return {facts.op, errors};

        const std::vector<ValueId>& outputs = opened.model().nodes[id].outputs;
        if (outputs.size() != tried.expected.size()) return {facts.op, {"the case has not one type for each result"}};
        cases::Judge judge(opened.inference(), opened.binding);
        for (std::size_t i = 0; i < outputs.size(); ++i)
            judge.compare(fmt::format("result {}", i), opened.inference().types[outputs[i]], tried.expected[i]);
        if (tried.macs) judge.compareNumber("the number of multiply-adds", opened.binding(facts.macs), *tried.macs);
        return {facts.op, judge.wrong(), judge.unknown()};
    }

    static Outcome outcomeOf(const cases::Case& tried, cases::Sizes sizes) {
        try {
            const cases::GraphWriter graph(tried, sizes);
            if (sizes == cases::Sizes::Symbols && !graph.hasSymbols()) return {};
            return outcomeOf(tried, graph);
        } catch (const std::exception& error) {
            return {nullptr, {error.what()}};
        }
    }

    /// Returns whether there was anything to print.
    static bool report(const std::string& subject, const Problems& problems) {
        if (!problems.empty()) qWarning("%s: %s", subject.c_str(), joined(problems, "; ").c_str());
        return !problems.empty();
    }

    std::vector<cases::Case> cases_;
    std::vector<Outcome> outcomes_;

private Q_SLOTS:
    void initTestCase() {
        QCOMPARE(errorOf([&] { cases_ = cases::readCases(sourcePath("tests/rules")); }), "no error");
        for (const cases::Case& each : cases_) outcomes_.push_back(outcomeOf(each, cases::Sizes::Numbers));
    }

    void everyCaseGivesWhatItExpects() {
        int failures = 0;
        for (std::size_t i = 0; i < cases_.size(); ++i) {
            const Outcome& outcome = outcomes_[i];
            Problems problems = outcome.wrong;
            if (!cases_[i].isKnownGap) {
                problems.insert(problems.end(), outcome.unknown.begin(), outcome.unknown.end());
            } else if (outcome.unknown.empty()) {
                problems.emplace_back("it is marked as a known gap, but nothing is unknown");
            }
            if (report(cases_[i].place, problems)) ++failures;
        }
        QCOMPARE(failures, 0);
    }

    void symbolsNeverChangeAnAnswer() {
        int failures = 0;
        for (const cases::Case& each : cases_) {
            if (!each.takesSymbols) continue;
            if (report(each.place, outcomeOf(each, cases::Sizes::Symbols).wrong)) ++failures;
        }
        QCOMPARE(failures, 0);
    }

    void everyRowHasACase() {
        std::set<const Operator*> reached;
        for (const Outcome& outcome : outcomes_) reached.insert(outcome.row);
        Problems missing;
        for (const Operator* row : allRows()) {
            if (!reached.contains(row)) missing.push_back(fmt::format("{} (since {})", row->name, row->since));
        }
        QVERIFY(!report("rows without a case in tests/rules", missing));
    }
};

const bool kRulesTestAdded = addSuite<RulesTest>("rules");

} // namespace shapescope::test

#include "rules_test.moc"
