#include <QFileDialog>
#include <QLineEdit>
#include <QListWidget>
#include <QMessageBox>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QToolButton>

#include "tests/support/menus.h"
#include "tests/support/suite.h"
#include "ui/window/banner.h"
#include "ui/window/compare_tab.h"

namespace shapescope::test {

class EditsTest : public QObject {
    Q_OBJECT

    static std::filesystem::path frozen(const char* dims = "batch,4,2") {
        return save(model(input("x", dims) + ints("to", {1, 8}) + node("Relu", {"x"}, {"a"}) +
                          node("Reshape", {"a", "to"}, {"b"}) + node("Exp", {"b"}, {"y"}) + output("y")));
    }
    static void press(const Driver& driver, const char* button) {
        QTest::mouseClick(&driver.find<QPushButton>(button), Qt::LeftButton);
        driver.settle();
    }
    static void fixIt(Driver& driver) {
        driver.press("Ctrl+1");
        auto& findings = driver.find<QTextBrowser>("findings");
        QTest::mouseClick(findings.viewport(), Qt::LeftButton, {}, linkIn(findings, "free:"));
        QApplication::processEvents();
        driver.settle();
    }
    static void chooseFor(const Driver& driver, const Selection& selection, const QString& entry) {
        QMenu menu;
        driver.session().fillMenu(menu, {selection});
        if (!entryOf(menu, entry)) qFatal("no entry starts with %s", qPrintable(entry));
        entryOf(menu, entry)->trigger();
        driver.settle();
    }
    static void chooseFor(const Driver& driver, const std::string& value, const QString& entry) {
        chooseFor(driver, {.value = valueCalled(driver.shown().model(), Model::kMainGraph, value)}, entry);
    }
    static QString steps(const Driver& driver) {
        const auto& list = driver.find<QListWidget>("editSteps");
        QStringList titles;
        for (int row = 0; row < list.count(); ++row) titles += list.item(row)->text();
        return titles.join("; ");
    }
    static QString changes(const Driver& driver) { return driver.find<QPlainTextEdit>("editChanges").toPlainText(); }
    static Opened answerWith(const Driver& driver, const std::string& name) {
        auto& field = driver.find<QLineEdit>("fileNameEdit");
        field.setText(qt(scratchPath(name).string()));
        QTest::keyClick(&field, Qt::Key_Return);
        driver.settle();
        return Opened(scratchPath(name));
    }
    static void answer(const Driver& driver, QMessageBox::StandardButton button) {
        driver.find<QMessageBox>("unsavedEdits").button(button)->click();
        QApplication::processEvents();
        driver.settle();
    }

private Q_SLOTS:
    void aFrozenBatchIsFixedComparedAndSaved() {
        Driver driver;
        driver.drop({frozen()});
        fixIt(driver);
        QCOMPARE(steps(driver), "Free batch");
        VERIFY_CONTAINS(changes(driver), "[1, 8] becomes [batch, 8]");
        press(driver, "compareCopy");
        QCOMPARE(driver.window.tabCount(), 2);
        QVERIFY(driver.tab<CompareTab>().session(1).findings().all().empty());
        QVERIFY(!driver.tab<CompareTab>().comparison()->groups.empty());
        press(driver, "savePreview");
        QCOMPARE(answerWith(driver, "cured.onnx").type("y"), "f32 [batch, 8]");
        QCOMPARE(driver.window.tabCount(), 1);
        QVERIFY(!driver.tab().hasUnsavedEdits());
    }

    void aFrozenAxisIsFixedFromTheMenu() {
        Driver driver;
        driver.drop({frozen()});
        driver.tab().run(Command::FreeFrozenSizes);
        driver.settle();
        QCOMPARE(steps(driver), "Free batch");
    }

    void theCopyOfAnExampleIsNotOfferedInTheCache() {
        Driver driver;
        driver.window.openExample("unet.onnx");
        driver.settle();
        driver.tab().run(Command::DeclareShapes);
        driver.settle();
        press(driver, "saveCopy");
        QCOMPARE(driver.find<QFileDialog>({}).directory(), QDir::home());
    }

    void aWhatIfOfAStaticModelBecomesReal() {
        Driver driver;
        driver.drop({frozen("1,4,2")});
        driver.session().whatIf({readInputRequest("x", "[n,4,2]")});
        driver.settle();
        fixIt(driver);
        press(driver, "saveCopy");
        QCOMPARE(answerWith(driver, "dynamic.onnx").type("y"), "f32 [n, 8]");
    }

    void theSizesOfTheSlidersAreSaved() {
        Driver driver;
        driver.drop({save(model(input("x", "batch,seq") + node("Relu", {"x"}, {"y"}) + output("y")))});
        driver.setSize("batch", 3);
        driver.setSize("seq", 9);
        for (QToolButton* link : driver.tab().findChildren<QToolButton*>()) {
            if (link->text() == "Save at these sizes") QTest::mouseClick(link, Qt::LeftButton);
        }
        driver.settle();
        QCOMPARE(steps(driver), "Fix batch = 3, seq = 9");
        press(driver, "saveCopy");
        QCOMPARE(answerWith(driver, "fixed.onnx").type("y"), "f32 [3, 9]");
    }

    void cutsCollectAndAreUndone() {
        Driver driver;
        driver.drop({frozen("1,4,2")});
        chooseFor(driver, "a", "Cut before");
        chooseFor(driver, "b", "Cut after");
        QCOMPARE(steps(driver), "Start at a; End at b");
        driver.press("Ctrl+Z");
        QCOMPARE(steps(driver), "Start at a");
        driver.press("Ctrl+Shift+Z");
        press(driver, "saveCopy");
        QCOMPARE(answerWith(driver, "part.onnx").model().nodes.size(), 1U);
    }

    void aBlockIsSavedAsAModel() {
        Driver driver;
        driver.drop({sourcePath("resources/examples/decoder.onnx")});
        const Outline& outline = driver.shown().outline();
        const auto block =
            std::ranges::find_if(outline.blocks, [](const Block& each) { return each.path.ends_with("mlp"); });
        chooseFor(driver, Selection{.block = BlockId(static_cast<std::size_t>(block - outline.blocks.begin()))},
                  "Save as a model");
        press(driver, "saveCopy");
        const Opened part = answerWith(driver, "mlp.onnx");
        QCOMPARE(std::ranges::count(part.model().nodes, "MatMul", &Node::op), 3);
        QCOMPARE(part.model().mainGraph().inputs.size(), 1U);
    }

    void aRefusalShowsBeforeAnythingIsSaved() {
        Driver driver;
        driver.drop({frozen()});
        driver.setSize("batch", 2);
        runCommand(driver, "save at these sizes");
        VERIFY_CONTAINS(changes(driver), "an error that the original does not");
        QVERIFY(!driver.find<QPushButton>("saveCopy").isEnabled());
    }

    void closingWithUnsavedEditsAsks() {
        Driver driver;
        driver.drop({frozen()});
        fixIt(driver);
        QVERIFY(!driver.window.close());
        answer(driver, QMessageBox::Cancel);
        QCOMPARE(driver.window.tabCount(), 1);
        driver.window.askToClose(driver.tab());
        answer(driver, QMessageBox::Save);
        QCOMPARE(answerWith(driver, "kept.onnx").type("y"), "f32 [batch, 8]");
        QCOMPARE(driver.window.tabCount(), 0);

        driver.drop({frozen()});
        chooseFor(driver, "a", "Cut after");
        press(driver, "compareCopy");
        QVERIFY(!driver.window.close());
        answer(driver, QMessageBox::Discard);
        QCOMPARE(driver.window.tabCount(), 0);
        QVERIFY(!driver.window.isVisible());
    }

    void otherFormatsSayThatSavingIsForOnnx() {
        Driver driver;
        driver.drop({sourcePath("tests/data/lstm.tflite")});
        chooseFor(driver, {.value = driver.shown().model().mainGraph().outputs.front()}, "Cut after");
        VERIFY_CONTAINS(driver.find<Banner>("notice").text(), "saving is for ONNX models");
        QVERIFY(!driver.tab().hasUnsavedEdits());
    }
};

const bool kEdits = addSuite<EditsTest>("edits");

} // namespace shapescope::test

#include "edits_test.moc"
