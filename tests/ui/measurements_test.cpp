#include <QComboBox>
#include <QLabel>
#include <QStandardPaths>
#include <QTableView>

#include "tests/support/menus.h"
#include "tests/support/recordings.h"
#include "tests/support/suite.h"
#include "ui/window/banner.h"
#include "ui/window/compare_tab.h"

namespace shapescope::test {

class MeasurementsTest : public QObject {
    Q_OBJECT

    static std::filesystem::path quantised() { return sourcePath("tests/data/cnn_qdq.onnx"); }
    static std::filesystem::path profile() { return sourcePath("tests/measurements/cnn_qdq.json"); }
    static std::filesystem::path rightRun() {
        return saveRecording("right.safetensors", {{"a", {1, 2}}, {"b", {3, 4}}, {"y", {5, 6}}});
    }
    static std::filesystem::path overflowingRun() {
        constexpr float kInfinite = std::numeric_limits<float>::infinity();
        return saveRecording("wrong.safetensors", {{"a", {1, 2}}, {"b", {3, kInfinite}}, {"y", {5, kInfinite}}});
    }

private Q_SLOTS:
    void aDroppedProfileColoursTheNodesAndSetsTheSizes() {
        Driver driver;
        driver.drop({quantised()});
        driver.drop({profile()});
        QCOMPARE(driver.window.tabCount(), 1);
        QCOMPARE(driver.appearance().metric->name, "Time");
        QVERIFY((*driver.appearance().blockAmounts)[Outline::kRoot] > 0);
        QCOMPARE(driver.session().sizes().values().at("width"), 56);
        VERIFY_CONTAINS(driver.find<QLabel>("measuredSummary").text(), "the mean of 2");

        driver.press("Ctrl+3");
        const QAbstractItemModel& table = *driver.find<QWidget>("tables").findChild<QTableView*>()->model();
        QStringList titles;
        for (int column = 0; column < table.columnCount(); ++column)
            titles += table.headerData(column, Qt::Horizontal).toString();
        VERIFY_CONTAINS(titles.join('|'), "Time ↓");
        driver.session().reveal({nodeCalled(driver.shown().model(), Model::kMainGraph, "/body/body.0/Conv")});
        driver.settle();
        VERIFY_CONTAINS(driver.find<QTextBrowser>("inspector").toPlainText(), "CPUExecutionProvider");

        runCommand(driver, "colour by dtype");
        QVERIFY(!driver.appearance().metric);
        QCOMPARE(driver.find<QComboBox>("measuredColours").currentText(), "Usual colours");
    }

    void aRefusedFileLeavesTheModelAsItWas() {
        Driver driver;
        driver.drop({save(threeSteps())});
        driver.drop({save("node,score\nfirst,1\n", "scores.csv")});
        driver.drop({profile()});
        VERIFY_CONTAINS(driver.find<Banner>("failure").text(), "a profile of another model");
        QCOMPARE(driver.shown().measurements()->files.size(), 1U);
        driver.session().removeMeasurements();
        driver.settle();
        QVERIFY(!driver.shown().measurements() && !driver.appearance().metric);
    }

    void aRecordingOpensAtWhatIsNotFinite() {
        Driver driver;
        driver.drop({save(threeSteps())});
        driver.drop({overflowingRun()});
        QCOMPARE(driver.shown().nameOf(driver.selector().selection()), "b");
        VERIFY_CONTAINS(driver.find<QTextBrowser>("inspector").toPlainText(), "infinite\n1");
        driver.press("Ctrl+4");
        VERIFY_CONTAINS(driver.find<QTextBrowser>("statistics").toPlainText(), "maximum\n3");
        driver.drop({sourcePath("tests/data/small.safetensors")});
        QCOMPARE(driver.window.tabCount(), 2);
    }

    void twoModelsOpenAtTheirFirstDivergence() {
        Driver driver;
        const OpenRequest request{.data = {rightRun(), overflowingRun()}};
        driver.window.compare(qt(save(threeSteps(), "a.onnx").string()), qt(save(threeSteps(), "b.onnx").string()),
                              request);
        driver.settle();
        for (const std::size_t side : {0U, 1U}) {
            Session& session = driver.tab<CompareTab>().session(side);
            QCOMPARE(session.shown().nameOf(session.selector().selection()), "b");
            QCOMPARE(session.look().appearance().metric->name, "Relative error");
        }
        VERIFY_CONTAINS(driver.find<Banner>("notice").text(), "at b, from second: it has 1 infinite");
    }

    void aDivergenceInsideClosedBlocksIsShownOnBothSides() {
        Bytes graph = input("v0", "batch,2");
        for (int i = 0; i < 240; ++i) {
            const std::string name = fmt::format("/layers.{}/part{}/step{}", i / 20, i / 5 % 4, i % 5);
            graph +=
                node(i % 5 == 0 ? "Exp" : "Relu", {fmt::format("v{}", i)}, {fmt::format("v{}", i + 1)}, named(name));
        }
        const QString deep = qt(save(model(graph + output("v240"))).string());
        const float infinite = std::numeric_limits<float>::infinity();
        const OpenRequest request{.data = {saveRecording("right.safetensors", {{"v153", {1, 2}}}),
                                           saveRecording("wrong.safetensors", {{"v153", {1, infinite}}})}};
        Driver driver;
        driver.window.compare(deep, deep, request);
        driver.settle();
        auto& tab = driver.tab<CompareTab>();
        for (const std::size_t side : {0U, 1U}) {
            const ShownModel& shown = tab.session(side).shown();
            const NodeId maker = shown.model().values[valueCalled(shown.model(), Model::kMainGraph, "v153")].producer;
            const auto box = shown.scene().rectOf(Member{shown.outline().folded.unitOf[maker]});
            QVERIFY(box && tab.canvas(side).visibleArea().intersects(qt(*box)));
        }
    }

    void aPrintedGraphIsPasted() {
        QStandardPaths::setTestModeEnabled(true);
        Driver driver;
        QGuiApplication::clipboard()->setText("a password");
        driver.press("Ctrl+V");
        VERIFY_CONTAINS(driver.find<Banner>("failure").text(), "holds no printed graph");
        QGuiApplication::clipboard()->setText(qt(contentsOf(sourcePath("tests/data/printed_program.txt"))));
        driver.press("Ctrl+V");
        QCOMPARE(driver.shown().model().format, "fx-text");
    }
};

const bool kMeasurements = addSuite<MeasurementsTest>("measurements");

} // namespace shapescope::test

#include "measurements_test.moc"
