#include <QDialog>
#include <QLabel>
#include <QLineEdit>
#include <QSettings>
#include <QSlider>
#include <QTableWidget>
#include <QTextBrowser>
#include <QTextDocumentFragment>
#include <QToolButton>

#include "tests/support/driver.h"
#include "tests/support/suite.h"

namespace shapescope::test {

class SizesTest : public QObject {
    Q_OBJECT

    /// Its height and width have to be even, and its exporter has made up all the names.
    static std::filesystem::path pyramid() {
        return save(model(input("x", "unk__1,3,unk__2,unk__3") + weight("kernel", {3, 3, 3, 3}) +
                          floats("scales", {1, 1, 2, 2}) +
                          node("Conv", {"x", "kernel"}, {"a"},
                               attribute("strides", Ints{2, 2}) + attribute("pads", Ints{1, 1, 1, 1})) +
                          node("Resize", {"a", "", "scales"}, {"up"}) +
                          node("Concat", {"up", "x"}, {"y"}, named("join") + attribute("axis", 1)) + output("y")));
    }
    static QString status(const Driver& driver) { return driver.find<QLabel>("sizesStatus").text(); }
    static QString failure(const Driver& driver) {
        return QTextDocumentFragment::fromHtml(driver.tab().findChild<QLabel*>("consequences")->text()).toPlainText();
    }
    static QLineEdit& field(const Driver& driver, const QString& name) {
        return driver.find<QLineEdit>("size:" + name);
    }
    static void enter(const Driver& driver, const QString& name, const QString& size) {
        field(driver, name).setFocus();
        driver.type(size);
    }

private Q_SLOTS:
    void aModelOpensAtExamplesThatAreMarked() {
        Driver driver;
        driver.drop({pyramid()});
        QCOMPARE(status(driver), "examples, until you set them");
        QCOMPARE(field(driver, "height").text(), "");
        QCOMPARE(field(driver, "height").placeholderText(), "224");
        QCOMPARE(driver.find<QSlider>("slider:height").accessibleDescription(), "a multiple of 2");
        QCOMPARE(driver.shown().document().cost().macs(driver.session().sizes().binding()), 112 * 112 * 81);
        QVERIFY(driver.session().sizes().values().empty());
        QCOMPARE(failure(driver), "");
    }

    void aChosenSizeReplacesItsExampleUntilTheFieldIsEmptied() {
        Driver driver;
        driver.drop({pyramid()});
        enter(driver, "height", "8");
        QCOMPARE(driver.session().sizes().values(), (SymbolValues{{"unk__2", 8}}));
        QCOMPARE(status(driver), "grey ones are examples");
        driver.press("Backspace");
        QCOMPARE(driver.session().sizes().binding().value(driver.symbol("unk__2")), 224);
        for (const char* name : {"batch", "height", "width"}) enter(driver, name, "2");
        QCOMPARE(status(driver), "as you set them");
    }

    void onlyChosenSizesAreRemembered() {
        QSettings settings(qt(scratchPath("sizes.conf").string()), QSettings::IniFormat);
        const std::filesystem::path path = pyramid();
        {
            Driver driver(&settings);
            driver.drop({path});
            enter(driver, "width", "6");
            driver.window.close();
        }
        Driver driver(&settings);
        driver.drop({path});
        QCOMPARE(driver.session().sizes().values(), (SymbolValues{{"unk__3", 6}}));
        QVERIFY(driver.session().sizes().isExample(driver.symbol("unk__2")));
    }

    void aFailureOffersSizesThatAClickTakes() {
        Driver driver;
        driver.drop({pyramid()});
        enter(driver, "height", "31");
        QCOMPARE(failure(driver),
                 "It stops at join, which cannot join [1, 3, 32, 224] and [1, 3, 31, 224].\nTry height = 30 or 32.");
        VERIFY_CONTAINS(qt(driver.session().findings().all().front().message), "At height = 31 the model stops");
        auto& message = driver.find<QLabel>("consequences");
        message.setFocus();
        for (int link = 0; link < 3; ++link) QTest::keyClick(&message, Qt::Key_Tab);
        QTest::keyClick(&message, Qt::Key_Return);
        driver.settle();
        QCOMPARE(field(driver, "height").text(), "32");
        QCOMPARE(failure(driver), "");
    }

    void aSliderSkipsSizesThatCannotRun() {
        Driver driver;
        driver.drop({pyramid()});
        enter(driver, "height", "4");
        QTest::keyClick(&driver.find<QSlider>("slider:height"), Qt::Key_Right);
        QCOMPARE(field(driver, "height").text(), "6");
    }

    void aWhatIfIsWrittenInTheShownNames() {
        Driver driver;
        driver.drop({pyramid()});
        enter(driver, "height", "8");
        QTest::mouseClick(&driver.find<QToolButton>("link"), Qt::LeftButton);
        auto& dialog = driver.find<QDialog>({});
        auto& table = *dialog.findChild<QTableWidget*>();
        table.setCurrentItem(nullptr);
        QCOMPARE(table.item(0, 1)->text(), "[batch, 3, height, width]");
        table.item(0, 1)->setText("[batch, 3, height, 6]");
        dialog.accept();
        driver.settle();
        QCOMPARE(driver.session().sizes().binding().value(driver.symbol("unk__2")), 8);
        QCOMPARE(field(driver, "height").text(), "8");
        QVERIFY(!driver.tab().findChild<QLineEdit*>("size:width"));
    }

    void typingInAWhatIfReplacesOnlyTheFirstAxis() {
        Driver driver;
        driver.drop({save(model(input("x", "1,3,8") + node("Relu", {"x"}, {"y"}) + output("y")))});
        QTest::mouseClick(&driver.find<QToolButton>("link"), Qt::LeftButton);
        auto& dialog = driver.find<QDialog>({});
        QTRY_VERIFY(dialog.findChild<QLineEdit*>());
        QTest::keyClicks(dialog.findChild<QLineEdit*>(), "batch");
        dialog.accept();
        driver.settle();
        VERIFY_CONTAINS(driver.find<QTextBrowser>("inspector").toPlainText(), "[batch, 3, 8]");
    }

    void aCostThatDataDecidesIsGivenAtItsLimit() {
        Driver driver;
        driver.drop({save(model(input("x", "4") + node("NonZero", {"x"}, {"y"}) + output("y")))});
        // The input's four floats, and at most four indices.
        QTRY_VERIFY(driver.find<QTextBrowser>("inspector").toPlainText().contains("48 bytes"));
    }

    void sizesThatDataDecidesAreFolded() {
        Driver driver;
        driver.drop({save(model(input("x", "4") + node("NonZero", {"x"}, {"y"}) + output("y")))});
        QVERIFY(!driver.tab().findChild<QSlider*>("slider:nonzero"));
        QTest::mouseClick(&driver.find<QToolButton>("byData"), Qt::LeftButton);
        driver.settle();
        QCOMPARE(driver.find<QLabel>("demand").text(), "decided by data, at most 4");
    }
};

const bool kSizesTestAdded = addSuite<SizesTest>("sizes");

} // namespace shapescope::test

#include "sizes_test.moc"
