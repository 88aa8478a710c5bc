#include <QComboBox>
#include <QHeaderView>
#include <QLineEdit>
#include <QTableView>

#include "tests/support/driver.h"
#include "tests/support/suite.h"
#include "ui/panels/cost_panel.h"
#include "ui/panels/memory_plan_panel.h"
#include "ui/panels/metadata_panel.h"
#include "ui/panels/table_shares.h"
#include "ui/panels/tables_panel.h"
#include "ui/panels/values_panel.h"

namespace shapescope::test {

/// The order, shares and totals of tables, the axes of charts, and the drawer that holds both.
class TablesTest : public QObject {
    Q_OBJECT

    /// At n = 1, `small` takes 100 multiply-adds and `large` 300.
    static std::filesystem::path twoLayers(const Bytes& more = {}) {
        return save(
            model(input("x", "n,10") + weight("a", {10, 10}) + weight("b", {10, 30}) +
                  node("MatMul", {"x", "a"}, {"h"}, named("small")) + node("Relu", {"h"}, {"r"}, named("between")) +
                  node("MatMul", {"r", "b"}, {"y"}, named("large")) + output("y") + more),
            "layers.onnx");
    }

    static QTableView& openTable(Driver& driver, const QString& kind) {
        driver.setSize("n", 1);
        driver.press("Ctrl+3");
        driver.find<QComboBox>("tableKind").setCurrentText(kind);
        driver.settle();
        return driver.find<QTableView>("table");
    }
    static int columnCalled(const QTableView& view, const QString& title) {
        for (int column = 0; column < view.model()->columnCount(); ++column) {
            if (view.model()->headerData(column, Qt::Horizontal).toString().startsWith(title)) return column;
        }
        qFatal("no column is called %s", qPrintable(title));
    }
    static QString namesIn(const QTableView& view) {
        QStringList names;
        for (int row = 0; row < view.model()->rowCount(); ++row) names += view.model()->index(row, 0).data().toString();
        return names.join(' ');
    }
    static double shareIn(const QTableView& view, int row, int column) {
        return static_cast<const ShareDelegate*>(view.itemDelegate())
            ->shareAt(view.model()->index(row, column))
            .value();
    }
    static QString totalOf(const Driver& driver, int column) {
        return driver.find<TotalsRow>("totals").texts().at(column);
    }
    static QString labelsOf(const ChartAxis& axis, int most) {
        QStringList labels;
        for (const ChartAxis::Tick& tick : axis.ticks(most)) labels += tick.label;
        return labels.join("; ");
    }

private Q_SLOTS:
    void nodesStartWithTheCostliest() {
        Driver driver;
        driver.drop({twoLayers()});
        const QTableView& view = openTable(driver, "Nodes");
        const int macs = columnCalled(view, "Multiply-adds");
        QCOMPARE(namesIn(view), "large small between");
        QCOMPARE(view.model()->headerData(macs, Qt::Horizontal), "Multiply-adds ↓");
        QCOMPARE(view.horizontalHeader()->visualIndex(macs), 1);
        QCOMPARE(shareIn(view, 0, macs), 0.75);
        QCOMPARE(totalOf(driver, macs), "400 MAC");
        driver.setSize("n", 2);
        driver.settle();
        QCOMPARE(totalOf(driver, macs), "800 MAC");
    }

    void aFilterChangesTheTotalsButNotTheShares() {
        Driver driver;
        driver.drop({twoLayers()});
        const QTableView& view = openTable(driver, "Nodes");
        QTest::keyClicks(&driver.find<QLineEdit>("filter"), "small");
        driver.settle();
        const int parameters = columnCalled(view, "Parameters");
        QCOMPARE(totalOf(driver, parameters), "100");
        QCOMPARE(shareIn(view, 0, parameters), 0.25);
    }

    void anotherTableStartsInItsOwnOrder() {
        Driver driver;
        driver.drop({twoLayers()});
        const QTableView& view = openTable(driver, "Nodes");
        QTest::mouseClick(view.horizontalHeader()->viewport(), Qt::LeftButton, {}, {20, 10});
        driver.settle();
        QCOMPARE(namesIn(view), "between large small");
        driver.find<QComboBox>("tableKind").setCurrentText("Tensors");
        driver.settle();
        QCOMPARE(namesIn(view).left(5), "b a y");
    }

    void aTotalWithUnknownPartsIsALowerBound() {
        Driver driver;
        driver.drop({twoLayers(node("vendor:Mystery", {"x"}, {"z"}) + output("z"))});
        const QTableView& view = openTable(driver, "Tensors");
        QVERIFY(namesIn(view).endsWith(" z"));
        QVERIFY(totalOf(driver, columnCalled(view, "Bytes")).startsWith("≥ "));
    }

    void blocksAreSharesOfTheWholeGraph() {
        Driver driver;
        driver.drop({sourcePath("resources/examples/decoder.onnx")});
        driver.press("Ctrl+3");
        driver.find<QComboBox>("tableKind").setCurrentText("Blocks");
        driver.settle();
        const auto& view = driver.find<QTableView>("table");
        QVERIFY(namesIn(view).startsWith("(the whole graph)"));
        QCOMPARE(shareIn(view, 0, columnCalled(view, "Multiply-adds")), 1.0);
        QVERIFY(!driver.tab().findChild<TotalsRow*>()->isVisible());
    }

    void aShareIsNeverRoundedToAllOrNothing() {
        QStringList texts;
        for (const double share : {0.0, 0.00001, 0.004, 0.12, 0.999, 1.0}) texts += percentText(share);
        QCOMPARE(texts.join(' '), "0% <0.1% 0.4% 12% >99% 100%");
    }

    void ticksAreRoundInTheirUnit() {
        using enum ChartAxis::Unit;
        QCOMPARE(labelsOf({0, 7.3 * 1024 * 1024, Bytes}, 4), "0; 2 MiB; 4 MiB; 6 MiB");
        QCOMPARE(labelsOf({0, 1.2e9, Macs}, 3), "0; 0.5 GMAC; 1 GMAC");
        QCOMPARE(labelsOf({0.5, 3.5, Whole}, 10), "1; 2; 3");
        QCOMPARE(labelsOf({-0.25, 0.31, Real}, 3), "-0.2; 0; 0.2");
        QCOMPARE(labelsOf({7, 7, Real}, 5), "7");
        QCOMPARE(labelsOf({-1.7e308, 1.7e308, Real}, 4), "-1e+308; 0; 1e+308");
    }

    void theCostChartsHaveAxes() {
        Driver driver;
        driver.drop({twoLayers()});
        driver.setSize("n", 8);
        driver.press("Ctrl+2");
        const Plot::Series& growth = driver.find<Plot>("growthPlot").series();
        QCOMPARE(growth.across.title, "n");
        QCOMPARE(labelsOf(growth.across, 4), "10; 20; 30");
        QCOMPARE(growth.amounts.at(growth.marked.value()), 8 * 400);
        QCOMPARE(labelsOf(driver.find<Plot>("memoryPlot").series().across, 4), "1; 2; 3");
    }

    void aPageOfTheDrawerIsMadeWhenItIsFirstOpened() {
        Driver driver;
        driver.drop({twoLayers()});
        const ModelTab& tab = driver.tab();
        QVERIFY(!tab.findChild<CostPanel*>() && !tab.findChild<TablesPanel*>() && !tab.findChild<ValuesPanel*>());
        QVERIFY(!tab.findChild<MetadataPanel*>() && !tab.findChild<MemoryPlanPanel*>());
        for (int press = 0; press < 3; ++press) driver.press("Ctrl+3");
        QCOMPARE(tab.findChildren<TablesPanel*>().size(), 1);
        QVERIFY(driver.find<QTableView>("table").hasFocus());
        QVERIFY(!tab.findChild<CostPanel*>());
    }
};

const bool kTablesAdded = addSuite<TablesTest>("tables");

} // namespace shapescope::test

#include "tables_test.moc"
