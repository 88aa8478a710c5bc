#include <QAbstractButton>
#include <QAbstractItemModelTester>
#include <QDialog>
#include <QInputDialog>
#include <QTableWidget>
#include <QTextBrowser>
#include <QTreeView>

#include "tests/support/archives.h"
#include "tests/support/menus.h"
#include "tests/support/onnx_file.h"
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
        VERIFY_CONTAINS(inspector(driver), "weight  stem.weight");
    }

    void aScriptedModuleAsksForItsInputs() {
        Driver driver;
        driver.drop({sourcePath("tests/data/if_for_scripted.pt")});
        auto* dialog = driver.window.findChild<QDialog*>();
        QVERIFY(dialog && dialog->isVisible());
        for (const int row : {0, 1}) dialog->findChild<QTableWidget*>()->item(row, 1)->setText("[rows, 6]");
        dialog->accept();
        driver.settle();
        VERIFY_CONTAINS(inspector(driver), "f32 [2, 6]\n\n[2*rows, 6]");
        QVERIFY(!driver.window.findChild<Banner*>("caveat")->isVisible());
    }

    void aGuessedInputIsFilledIn() {
        Driver driver;
        driver.drop({sourcePath("tests/data/small_ncnn/small.param")});
        auto* dialog = driver.window.findChild<QDialog*>();
        QVERIFY(dialog && dialog->isVisible());
        QTableWidgetItem* shape = dialog->findChild<QTableWidget*>()->item(0, 1);
        QCOMPARE(shape->text(), "[3, height, width]");
        shape->setText("[3, 48, 64]");
        dialog->accept();
        driver.settle();
        VERIFY_CONTAINS(inspector(driver), "f32 [3, 48, 64]");
        QVERIFY(!driver.window.findChild<Banner*>("caveat")->isVisible());
    }

    void theMemoryPlanLeadsToTheGraph() {
        Driver driver;
        driver.drop({sourcePath("tests/data/transformer_bounded.pte")});
        VERIFY_CONTAINS(driver.find<Banner>("caveat").text(), "only the largest value of each dynamic size");
        driver.tab().run(Command::ShowMemoryPlan);
        driver.settle();
        auto& plan = driver.find<MemoryPlanPanel>("memoryPlan");
        const ValueId result = driver.shown().model().nodes[driver.nodeOf("aten::gelu.out")].outputs[0];
        QTest::mouseClick(&plan, Qt::LeftButton, {}, plan.rectOf(result).center().toPoint());
        driver.settle();
        QCOMPARE(driver.selector().selection().value, result);
        VERIFY_CONTAINS(inspector(driver), "bounded · DYNAMIC_BOUND");
        VERIFY_CONTAINS(inspector(driver), "float32 · FLOAT");
        auto& page = driver.find<QTextBrowser>("inspector");
        QTest::mouseClick(page.viewport(), Qt::LeftButton, {}, linkIn(page, "fold:"));
        QTRY_VERIFY(inspector(driver).contains("dim_order"));
    }

    void eachModelOfASmallArchiveGetsATab() {
        Driver driver;
        driver.drop({sourcePath("tests/archives/two_models.task")});
        QCOMPARE(driver.window.tabCount(), 2);
        QCOMPARE(driver.window.windowTitle(), "two.tflite – Shapescope");
        QCOMPARE(driver.shown().model().format, "tflite");
    }

    void aLargeArchiveAsksWhichModelToOpen() {
        NamedFiles files;
        for (const std::string name : {"a", "b", "c", "d", "e"})
            files.emplace_back(name + ".onnx", model(input(name, "2") + output(name)));
        Driver driver;
        driver.drop({save(zipOf(files), "five.zip")});
        auto* dialog = driver.window.findChild<QInputDialog*>();
        QVERIFY(dialog && dialog->isVisible());
        dialog->setTextValue("d.onnx");
        dialog->accept();
        driver.settle();
        QCOMPARE(driver.window.windowTitle(), "d.onnx – Shapescope");
    }

    void learnedParametersComeFirst() {
        Driver driver;
        driver.drop({sourcePath("tests/data/with_optimiser.pt")});
        VERIFY_CONTAINS(inspector(driver), "learned parameters\n110\nparameters\n332");
        VERIFY_CONTAINS(driver.find<QAbstractButton>("figure").toolTip(), "110 learned parameters");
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
