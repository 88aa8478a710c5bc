#include "core/analysis/weight_tree.h"
#include "core/base/text.h"
#include "core/document/summary.h"
#include "tests/support/onnx_file.h"
#include "tests/support/suite.h"

namespace shapescope::test {

/// How many parameters a model has, and how many of them are learned.
class CountsTest : public QObject {
    Q_OBJECT

    static Opened fixture(const std::string& name) { return Opened(sourcePath("tests/data/" + name)); }
    static std::string learned(const Opened& opened) { return learnedLine(opened.document->cost()); }
    static Int parameters(const Opened& opened) { return opened.document->cost().parameters(); }

    static std::string summary(const Opened& opened) {
        return summaryText(*opened.document, opened.binding, Model::kMainGraph);
    }

private Q_SLOTS:
    void anOptimisersStateIsNotLearned() {
        const Opened opened = fixture("with_optimiser.pt");
        QCOMPARE(learned(opened), "110");
        QCOMPARE(parameters(opened), 332);
        QVERIFY(summary(opened).find("learned parameters") < summary(opened).find("332"));
        VERIFY_CONTAINS(summaryJson(*opened.document, opened.binding, Model::kMainGraph).c_str(),
                        "\"learned_parameters\": 110");
    }

    void statisticsAndShapesAreNotLearned() {
        Bytes graph = input("x", "n,3,8") + weight("w", {4, 3, 3}) + ints("to", {0, -1});
        for (const char* name : {"a", "b", "c", "d"}) graph += weight(name, {4});
        graph += node("Conv", {"x", "w"}, {"y"}) + node("BatchNormalization", {"y", "a", "b", "c", "d"}, {"z"});
        const Opened opened = openGraph(graph + node("Reshape", {"z", "to"}, {"flat"}) + output("flat"));
        QCOMPARE(learned(opened), "44");
        QCOMPARE(parameters(opened), 54);
    }

    void oneUnclearWeightLeavesTheCountUnknown() {
        const auto added = [](const std::string& name) {
            return openGraph(input("x", "n,5,8") + weight(name, {5, 8}) + node("Add", {"x", name}, {"y"}) +
                             output("y"));
        };
        QCOMPARE(learned(added("table")), "unknown: the file does not say whether table is learned");
        QCOMPARE(learned(added("encoder.pos_embedding")), "40");
        QCOMPARE(learned(added("types.weight_quantized")), "40");
    }

    void whatTheFileSaysOfRolesSurvivesAnExport() {
        const Opened opened = fixture("blocks.pt2");
        QCOMPARE(learned(opened), "112");
        QCOMPARE(learned(Opened(save(opened.json(), "roles.json"))), "112");
    }

    void packedParametersAreLearned() {
        QCOMPARE(learned(fixture("quantised_traced.pt")), "837");
        QCOMPARE(learned(fixture("prepacked.ptl")), "837");
    }

    void aClassicalModelKeepsItsNumbersInAttributes() {
        const Opened opened = fixture("linear_regressor.onnx");
        QCOMPARE(learned(opened), "303");
        QCOMPARE(parameters(opened), 303);
        QCOMPARE(opened.document->cost().macs(opened.binding), 300);
    }

    void viewsThatOverlapInPartCountOnce() {
        QCOMPARE(parameters(fixture("overlap.pt")), 100);
        QCOMPARE(parameters(fixture("overlap_columns.pt")), 100);
    }

    void aClosedBlobDoesNotHaveZeroParameters() {
        const Opened opened = fixture("edgetpu.tflite");
        QCOMPARE(learned(opened), "unknown: a compiled blob cannot be opened");
        QCOMPARE(briefParameters(opened.document->cost()), "parameters unknown");
        VERIFY_CONTAINS(summary(opened).c_str(), "unknown: they are inside a compiled blob");
    }

    void theTreeOfAPickledModuleHasItsClassesInOrder() {
        const Opened opened = fixture("pickled_module.pt");
        const WeightTree tree(opened.model(), opened.inference());
        Names classes;
        for (const auto id : tree.entries[WeightTree::kRoot].children) classes.push_back(tree.entries[id].className);
        QCOMPARE(joined(classes, " "), "Conv2d ReLU MaxPool2d Flatten Linear");
        VERIFY_CONTAINS(summary(opened).c_str(), "Modules");
    }
};

const bool kCountsAdded = addSuite<CountsTest>("counts");

} // namespace shapescope::test

#include "counts_test.moc"
