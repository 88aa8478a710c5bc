#include <QAbstractButton>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QTableView>

#include "tests/support/language_files.h"
#include "tests/support/menus.h"
#include "tests/support/recordings.h"
#include "tests/support/suite.h"

namespace shapescope::test {

class ShippingTest : public QObject {
    Q_OBJECT

    static void pasteTarget(const Driver& driver, const QString& text) {
        QGuiApplication::clipboard()->setText(text);
        for (QAbstractButton* button : driver.find<QWidget>("target").findChildren<QAbstractButton*>()) {
            if (button->text() == "Paste") QTest::mouseClick(button, Qt::LeftButton);
        }
        driver.settle();
    }

private Q_SLOTS:
    void whatStayedFloatIsACommand() {
        Driver driver;
        driver.drop({sourcePath("tests/data/cnn_qdq.onnx")});
        driver.tab().run(Command::ShowPrecision);
        driver.settle();
        VERIFY_CONTAINS(driver.find<QTextBrowser>("inspector").toPlainText(), "STAYED FLOAT");
    }

    void theSlidersAndTheDTypeDriveALanguageModelsBudget() {
        Driver driver;
        driver.drop({saveLlamaFolder("llama", llamaSettings())});
        QVERIFY(driver.find<QWidget>("architecture").width() > 300);
        driver.setSize("context", 4096);
        driver.press("Ctrl+5");
        const auto facts = [&] { return driver.find<QTextBrowser>("fitFacts").toPlainText(); };
        VERIFY_CONTAINS(facts(), "512 KiB");

        QCOMPARE(driver.find<QLineEdit>("budget").selectedText(), "8 GiB");

        auto& dtype = driver.find<QComboBox>("cacheDType");
        QTest::keyClicks(&dtype, "int8");
        driver.settle();
        VERIFY_CONTAINS(facts(), "128 KiB");

        auto& budget = driver.find<QLineEdit>("budget");
        budget.setText("100 KiB");
        driver.settle();
        VERIFY_CONTAINS(facts(), "It does not fit");
        auto& page = driver.find<QTextBrowser>("fitFacts");
        QTest::mouseClick(page.viewport(), Qt::LeftButton, {}, linkIn(page, "largest"));
        driver.settle();
        QCOMPARE(driver.session().sizes().values().at("context"), (100 * 1024 - 4864 * 4) / 32);

        budget.setText("plenty");
        driver.settle();
        VERIFY_CONTAINS(facts(), "is no budget");
    }

    void aPastedListColoursWhatFallsBackWhileItsPageIsOpen() {
        Driver driver;
        driver.drop({save(threeSteps())});
        driver.press("Ctrl+6");
        VERIFY_CONTAINS(driver.find<QLabel>("targetVerdict").text(), "none of 3 nodes falls back");
        pasteTarget(driver, "Relu, Neg");
        VERIFY_CONTAINS(driver.find<QLabel>("targetVerdict").text(), "1 of 3 nodes falls back. That makes 3 pieces");
        QCOMPARE(driver.appearance().metric->name, "The pasted list");
        pasteTarget(driver, "");
        VERIFY_CONTAINS(driver.find<QLabel>("targetVerdict").text(), "it names no operator");
        driver.press("Ctrl+6");
        QVERIFY(!driver.appearance().metric);
    }

    void aClickOnASickWeightGoesToItsElement() {
        Driver driver;
        driver.drop({saveRecording("sick.safetensors", {{"fine", {1, 2, 3, 4, 5, 6}}, {"sick", {1, 2, 3, NAN}}})});
        runCommand(driver, "check the weights");
        auto& table = *driver.find<QWidget>("tables").findChild<QTableView*>();
        QCOMPARE(table.model()->index(0, 0).data().toString(), "sick");
        int column = 0;
        while (column < 20 && !table.model()->headerData(column, Qt::Horizontal).toString().startsWith("NaN")) ++column;
        QTest::mouseClick(table.viewport(), Qt::LeftButton, {},
                          table.visualRect(table.model()->index(0, column)).center());
        driver.settle();
        QCOMPARE(driver.shown().nameOf(driver.selector().selection()), "sick");
        QCOMPARE(
            driver.find<QWidget>("values").findChild<QTableView*>()->model()->index(0, 0).data().toString().toLower(),
            "nan");
    }
};

const bool kShipping = addSuite<ShippingTest>("shipping");

} // namespace shapescope::test

#include "shipping_test.moc"
