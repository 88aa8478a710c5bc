#include <QClipboard>
#include <QComboBox>
#include <QHeaderView>
#include <QLineEdit>
#include <QTableView>
#include <QTextBrowser>
#include <numeric>

#include "tests/support/driver.h"
#include "tests/support/suite.h"
#include "ui/panels/plot.h"
#include "ui/panels/tables_panel.h"
#include "ui/panels/values_panel.h"
#include "ui/render/card_painter.h"
#include "ui/window/banner.h"

namespace shapescope::test {

/// Why, findings, cost, tables and weights, in the window.
class AnalysisTest : public QObject {
    Q_OBJECT

    static QString page(const Driver& driver, const char* name) {
        return driver.find<QTextBrowser>(name).toPlainText();
    }
    static QString cellOf(const Driver& driver, int row, int column) {
        return driver.find<QTableView>("table").model()->index(row, column).data().toString();
    }

    static std::filesystem::path widening() {
        std::vector<float> ramp(600);
        std::iota(ramp.begin(), ramp.end(), 0.0F);
        return save(model(input("a", "past,1") + input("b", "seq,1") + floats("w", ramp) +
                          node("Concat", {"a", "b"}, {"c"}, attribute("axis", Int{0})) +
                          node("Mul", {"c", "w"}, {"wide"}) + node("ReduceMax", {"wide"}, {"y"}) + output("y")),
                    "widening.onnx");
    }

private Q_SLOTS:
    void clickingADimensionSaysWhyAndLightsItsPath() {
        Driver driver;
        driver.drop({widening()});
        Session& session = driver.session();
        const NodeId product = driver.nodeOf("Mul");
        const ValueId wide = session.model().nodes[product].outputs[0];
        // Along the label below the box, from its dtype to its last axis.
        std::vector<std::optional<std::size_t>> axes;
        QPoint onFirstAxis;
        const QRectF box = driver.rectOf(driver.boxOf(product));
        for (QPoint point(0, qRound(box.bottom())); axes.size() < 3 && point.y() < box.bottom() + 60; point.ry() += 4) {
            axes.clear();
            for (point.setX(0); point.x() < driver.canvas().width(); point.rx() += 3) {
                const Hit hit = session.scene().hitAt(toPoint(driver.canvas().toScene(point)), 0);
                const auto axis = axisAt(session.scene(), session.binding(), hit);
                if (hit.value == wide && (axes.empty() || axes.back() != axis)) axes.push_back(axis);
                if (hit.value == wide && axis == 0U) onFirstAxis = point;
            }
        }
        QVERIFY(axes.size() >= 3 && !axes[0] && axes[1] == 0U && axes[2] == 1U);
        driver.click(onFirstAxis);
        VERIFY_CONTAINS(page(driver, "inspector"), "WHY AXIS 0");
        VERIFY_CONTAINS(page(driver, "inspector"), "past + seq\njoined");
        QVERIFY(session.appearance().highlight->marks.nodes[driver.nodeOf("Concat")]);
        QVERIFY(!session.appearance().highlight->marks.nodes[driver.nodeOf("ReduceMax")]);
        driver.click(driver.titleOf(driver.boxOf(driver.nodeOf("ReduceMax"))));
        QVERIFY(!session.why() && !session.appearance().highlight);
    }

    void findingsHaveAPanelAndBadgesAndFollowTheSizes() {
        Driver driver;
        driver.drop({sourcePath("resources/examples/frozen_batch")});
        VERIFY_CONTAINS(driver.find<Banner>("notice").text(), "batch is declared dynamic");
        driver.press("Ctrl+1");
        VERIFY_CONTAINS(page(driver, "findings"), "features = pooled.reshape(1, -1)");
        QCOMPARE(driver.session().model().nodes[driver.session().appearance().badges.at(0).first].name, "features");
        driver.session().setValue(driver.session().inference().findSymbol("batch"), 2);
        VERIFY_CONTAINS(page(driver, "findings"), "At batch = 2 the model stops at logits");
    }

    void thePlotsFollowTheSizesAndLeadToThePeak() {
        Driver driver;
        driver.drop({widening()});
        driver.press("Ctrl+2");
        Session& session = driver.session();
        for (const char* name : {"past", "seq"}) session.setValue(session.inference().findSymbol(name), 5);
        auto& memory = driver.find<Plot>("memoryPlot");
        const std::size_t peak = memory.series().marked.value();
        QCOMPARE(memory.series().amounts[peak], 10 * 600 * 4 + 10 * 4);
        QTest::mouseClick(&memory, Qt::LeftButton, {}, memory.placeOf(peak).toPoint());
        QCOMPARE(session.selection().node, driver.nodeOf("Mul"));
        auto& growth = driver.find<Plot>("growthPlot");
        QTest::mouseClick(&growth, Qt::LeftButton, {}, growth.placeOf(19).toPoint());
        QCOMPARE(session.binding().value(session.inference().findSymbol("past")), 20);
        const int beside = driver.canvas().height() + memory.height();
        driver.press("Ctrl+2");
        QVERIFY(!memory.isVisible() && driver.canvas().height() >= beside);
    }

    void aTableSortsFiltersSelectsAndSaves() {
        Driver driver;
        const std::filesystem::path path = widening();
        driver.drop({path});
        driver.press("Ctrl+3");
        auto& view = driver.find<QTableView>("table");
        view.horizontalHeader()->setSortIndicator(0, Qt::DescendingOrder);
        driver.settle();
        QCOMPARE(cellOf(driver, 0, 0), "y");
        QTest::keyClicks(&driver.find<QLineEdit>("filter"), "weight");
        driver.settle();
        QCOMPARE(view.model()->rowCount(), 1);
        QTest::mouseClick(view.viewport(), Qt::LeftButton, {}, view.visualRect(view.model()->index(0, 0)).center());
        QCOMPARE(driver.session().nameOf(driver.session().selection()), "w");
        auto& tables = driver.find<TablesPanel>("tables");
        tables.copyCsv();
        tables.saveCsv(qt(scratchPath("table.csv").string()));
        QCOMPARE(qt(contentsOf(scratchPath("table.csv"))), QGuiApplication::clipboard()->text());
        VERIFY_CONTAINS(QGuiApplication::clipboard()->text(), "static,2400");
        const std::string before = contentsOf(path);
        tables.saveCsv(qt(path.string()));
        QVERIFY(contentsOf(path) == before);
    }

    void aWeightShowsItsNumbers() {
        Driver driver;
        driver.drop({widening()});
        driver.session().reveal({.value = driver.session().model().nodes[driver.nodeOf("Mul")].inputs[1]});
        driver.press("Ctrl+4");
        VERIFY_CONTAINS(page(driver, "statistics"), "299.5");
        auto& values = driver.find<ValuesPanel>("values");
        values.goTo(590, 590);
        driver.settle();
        QCOMPARE(cellOf(driver, 0, 0), "590");
        values.saveNpy(qt(scratchPath("w.npy").string()));
        driver.settle();
        QCOMPARE(contentsOf(scratchPath("w.npy")).size(), 128U + 2400U);
    }

    void aVocabularyCanBePagedAndFiltered() {
        Driver driver;
        driver.drop({sourcePath("tests/data/blocks.gguf")});
        VERIFY_CONTAINS(driver.find<Banner>("caveat").text(), "holds no graph");
        VERIFY_CONTAINS(page(driver, "inspector"), "6.562 bits each");
        driver.tab().drawer().open(driver.tab().drawer().page("Metadata"));
        QTest::keyClick(&driver.find<QComboBox>("list"), Qt::Key_Down);
        driver.settle();
        QCOMPARE(cellOf(driver, 39, 1), "<b>é");
    }
};

const bool kAnalysisAdded = addSuite<AnalysisTest>("analysis");

} // namespace shapescope::test

#include "analysis_test.moc"
