#include <QAbstractItemModelTester>
#include <QDialog>
#include <QTableWidget>
#include <QTextBrowser>
#include <QTreeView>

#include "tests/support/driver.h"
#include "tests/support/suite.h"
#include "ui/panels/memory_plan_panel.h"
#include "ui/window/banner.h"

namespace shapescope::test {

/// What the window does that is particular to a format.
class FormatsTest : public QObject {
    Q_OBJECT

    static QString inspector(const Driver& driver) { return driver.find<QTextBrowser>("inspector").toPlainText(); }

private Q_SLOTS:
    void aGraphNetNodeShowsItsLineAndItsArguments() {
        Driver driver;
        driver.drop({sourcePath("resources/examples/frozen_batch/weight_meta.py")});
        QCOMPARE(driver.window.windowTitle(), "frozen_batch/model.py – Shapescope");
        driver.click(driver.titleOf(driver.boxOf(driver.nodeOf("torch.conv2d"))));
        VERIFY_CONTAINS(inspector(driver), "patches = torch.conv2d(L_image_,");
        VERIFY_CONTAINS(inspector(driver), "stride\n[16, 16]");
        VERIFY_CONTAINS(inspector(driver), "weight\nstem.weight");
    }

    void aScriptedModuleAsksForItsInputs() {
        Driver driver;
        driver.drop({sourcePath("tests/data/if_for_scripted.pt")});
        auto* dialog = driver.window.findChild<QDialog*>();
        QVERIFY(dialog && dialog->isVisible());
        for (const int row : {0, 1}) dialog->findChild<QTableWidget*>()->item(row, 1)->setText("[rows, 6]");
        dialog->accept();
        driver.settle();
        VERIFY_CONTAINS(inspector(driver), "f32 [2*rows, 6]");
        QVERIFY(!driver.window.findChild<Banner*>("caveat")->isVisible());
    }

    void theMemoryPlanLeadsToTheGraph() {
        Driver driver;
        driver.drop({sourcePath("tests/data/transformer_bounded.pte")});
        VERIFY_CONTAINS(driver.find<Banner>("caveat").text(), "no sliders");
        auto& plan = driver.find<MemoryPlanPanel>("memoryPlan");
        const ValueId result = driver.shown().model().nodes[driver.nodeOf("aten::gelu.out")].outputs[0];
        QTest::mouseClick(&plan, Qt::LeftButton, {}, plan.rectOf(result).center().toPoint());
        driver.settle();
        QCOMPARE(driver.selector().selection().value, result);
        VERIFY_CONTAINS(inspector(driver), "bounded · DYNAMIC_BOUND");
        VERIFY_CONTAINS(inspector(driver), "float32 · FLOAT");
        VERIFY_CONTAINS(inspector(driver), "dim_order");
    }

    void aCheckpointShowsItsTensors() {
        Driver driver;
        driver.drop({sourcePath("tests/data/training_legacy.bin")});
        VERIFY_CONTAINS(driver.find<Banner>("caveat").text(), "holds no graph");
        auto& tree = driver.find<QTreeView>("weights");
        const QAbstractItemModelTester tester(tree.model());
        QVERIFY(!driver.canvas().isVisible());
        const QModelIndex bias = tree.model()->index(0, 0, tree.model()->index(0, 0, tree.model()->index(0, 0)));
        QTest::mouseClick(tree.viewport(), Qt::LeftButton, {}, tree.visualRect(bias).center());
        driver.settle();
        VERIFY_CONTAINS(inspector(driver), "model.0.bias");
    }
};

const bool kFormatsAdded = addSuite<FormatsTest>("formats");

} // namespace shapescope::test

#include "formats_test.moc"
