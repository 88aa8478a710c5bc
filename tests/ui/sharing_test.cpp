#include <QCheckBox>
#include <QFileOpenEvent>
#include <QImageReader>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QSettings>

#include "tests/support/menus.h"
#include "tests/support/suite.h"
#include "ui/window/banner.h"
#include "ui/window/export_dialog.h"

namespace shapescope::test {

class SharingTest : public QObject {
    Q_OBJECT

    /// In a folder of the test's own.
    static std::filesystem::path copyOfDecoder(const std::string& folder, const std::string& name = "decoder.onnx") {
        const std::string place = QTest::currentTestFunction() + folder;
        std::filesystem::create_directories(scratchPath(place));
        return save(contentsOf(sourcePath("resources/examples/decoder.onnx")), place + "/" + name);
    }
    static QSettings newSettings() {
        return {qt(scratchPath(QTest::currentTestFunction() + std::string(".conf")).string()), QSettings::IniFormat};
    }
    static QString messages(const Driver& driver) {
        QStringList texts;
        for (const Banner* banner : driver.window.findChildren<Banner*>()) texts += banner->text();
        return texts.join("");
    }
    static void writeNote(Driver& driver, const Selection& selection, const QString& text) {
        driver.session().reveal(selection);
        driver.settle();
        driver.tab().run(Command::EditNote);
        auto& field = driver.find<QPlainTextEdit>("note");
        field.setPlainText(text);
        qobject_cast<QDialog*>(field.window())->accept();
        driver.window.activateWindow();
        driver.settle();
    }
    static std::filesystem::path saveView(const Driver& driver, const std::filesystem::path& path) {
        driver.tab().saveViewTo(qt(path.string()));
        driver.settle();
        return path;
    }
    static QString exported(const Driver& driver, const std::string& name, ExportArea area) {
        driver.tab().exportTo(qt(scratchPath(name).string()), area);
        driver.settle();
        return qt(contentsOf(scratchPath(name)));
    }

private Q_SLOTS:
    void notesAndBookmarksAreMadeAndVisitedByKeys() {
        Driver driver;
        driver.drop({copyOfDecoder("")});
        const NodeId softmax = driver.nodeOf("Softmax");
        const BlockId block = driver.shown().outline().placeOf(driver.boxOf(softmax)).block;
        driver.session().reveal({.block = block});
        driver.settle();
        driver.press("Ctrl+B");
        driver.session().reveal({softmax});
        driver.settle();
        driver.press("Ctrl+N");
        auto& field = driver.find<QPlainTextEdit>("note");
        QVERIFY(QTest::qWaitForWindowActive(field.window()));
        driver.type("<b>Overflows</b> in fp16");
        driver.press("Ctrl+Return");
        driver.window.activateWindow();
        QVERIFY(QTest::qWaitForWindowActive(&driver.window));
        VERIFY_CONTAINS(driver.find<QTextBrowser>("inspector").toPlainText(), "<b>Overflows</b> in fp16");
        QCOMPARE(driver.appearance().pins.size(), 2U);

        driver.press("F4");
        QVERIFY(driver.selector().selection().block == block);
        driver.press("Ctrl+B");
        driver.press("F4");
        QVERIFY(driver.selector().selection().node == softmax);
        QCOMPARE(driver.session().notes().all().size(), 1U);
        choose(driver, rightClick(driver, driver.canvas(), driver.titleOf(driver.boxOf(softmax))), "Bookmark");
        QVERIFY(driver.session().notes().all().at(0).isBookmark);
    }

    void notesOutlastAResetAndTheViewsOfOtherModels() {
        QSettings settings = newSettings();
        const std::filesystem::path path = copyOfDecoder("");
        {
            Driver driver(&settings);
            driver.drop({path});
            writeNote(driver, {driver.nodeOf("Softmax")}, "Keep me");
            driver.tab().run(Command::ResetView);
            driver.settle();
        }
        for (int other = 0; other < 201; ++other) storeView(settings, QString::number(other), {});
        Driver driver(&settings);
        driver.drop({path});
        QCOMPARE(driver.session().notes().on({driver.nodeOf("Softmax")}).text, "Keep me");
    }

    void aViewOpensOnAColleaguesCopy() {
        const std::filesystem::path theirs = copyOfDecoder("theirs");
        std::filesystem::path view = theirs;
        std::set<std::string> open;
        {
            Driver driver;
            driver.drop({copyOfDecoder("mine")});
            driver.setSize("seq", 7);
            writeNote(driver, {driver.nodeOf("Softmax")}, "Здесь\nтоже");
            driver.canvas().setCamera(
                {qt(*driver.shown().scene().rectOf(driver.boxOf(driver.nodeOf("Softmax")))).center(), 1.5});
            open = *driver.session().viewToShare().saved.spot.openBlocks;
            saveView(driver, view.replace_extension(".shapeview"));
        }
        Driver driver;
        ViewOptions options;
        options.display.direction = Direction::Right;
        driver.preferences.setOptions(options);
        driver.drop({view});
        const NodeId softmax = driver.nodeOf("Softmax");
        QCOMPARE(driver.session().path(), qt(theirs.string()));
        QCOMPARE(messages(driver), "");
        QCOMPARE(driver.session().sizes().values().at("seq"), 7);
        QVERIFY(driver.session().viewToShare().saved.spot.openBlocks == open);
        QCOMPARE(driver.canvas().camera().zoom, 1.5);
        QVERIFY(driver.rectOf(driver.boxOf(softmax)).contains(driver.canvas().viewport().center()));
        VERIFY_CONTAINS(driver.find<QTextBrowser>("notes").toPlainText(), "Здесь\nтоже");
    }

    void aViewAddsToTheNotesThatThereAre() {
        Driver driver;
        driver.drop({copyOfDecoder("mine")});
        writeNote(driver, {driver.nodeOf("Softmax")}, "Mine");
        driver.setSize("batch", 5);
        const std::filesystem::path view = saveView(driver, scratchPath("adds.shapeview"));
        driver.press("Ctrl+W");
        driver.drop({copyOfDecoder("theirs", "renamed.onnx")});
        writeNote(driver, {driver.nodeOf("Softmax")}, "Theirs");
        driver.drop({view});
        driver.drop({view});
        QCOMPARE(driver.window.tabCount(), 1);
        QCOMPARE(messages(driver), "");
        QCOMPARE(driver.session().sizes().values().at("batch"), 5);
        QCOMPARE(driver.session().notes().on({driver.nodeOf("Softmax")}).text, "Theirs\n\nMine");
    }

    void aViewSaysHowTheModelDiffers() {
        const auto withScale = [](float scale, const std::string& op) {
            const Bytes graph = input("x", "n,1") + floats("w", {scale}) + output("y");
            return save(model(graph + node(op, {"x", "w"}, {"y"}, named("the " + op))), "differs.onnx");
        };
        Driver driver;
        driver.drop({withScale(1, "Mul")});
        writeNote(driver, {driver.nodeOf("Mul")}, "Why?");
        const std::filesystem::path view = saveView(driver, scratchPath("differs.shapeview"));
        driver.press("Ctrl+W");
        driver.drop({view, withScale(2, "Mul")});
        VERIFY_CONTAINS(messages(driver), "The nodes are the same, so the weights");
        driver.press("Ctrl+W");
        driver.drop({withScale(1, "Add"), view});
        VERIFY_CONTAINS(messages(driver), "whose graph differs");
        VERIFY_CONTAINS(driver.find<QTextBrowser>("notes").toPlainText(), "no such place.\nWhy?");
    }

    void aViewWithoutItsModelNamesIt() {
        Driver driver;
        driver.drop({sourcePath("tests/stored/view.v1.shapeview")});
        VERIFY_CONTAINS(messages(driver), "a view of decoder.onnx, which is not beside it");
    }

    void aViewOfTheFirstVersionOpensWhole() {
        Driver driver;
        driver.drop({copyOfDecoder(""), sourcePath("tests/stored/view.v1.shapeview")});
        QCOMPARE(messages(driver), "");
        QCOMPARE(driver.session().sizes().values().at("seq"), 16);
        QCOMPARE(driver.appearance().pins.size(), 2U);
        VERIFY_CONTAINS(driver.session().notes().on({driver.nodeOf("Softmax")}).text.c_str(), "float32");
        QVERIFY(driver.rectOf(driver.boxOf(driver.nodeOf("Softmax"))).intersects(driver.canvas().viewport()));
    }

    void aFailedWriteLeavesTheEarlierView() {
        const std::string earlier = contentsOf(sourcePath("tests/stored/view.v1.shapeview"));
        const std::filesystem::path path = save(earlier, "earlier.shapeview");
        ViewFile view = readViewFile(path);
        view.notes.at(0).text.assign(std::size_t{17} << 20U, 'x');
        VERIFY_CONTAINS(errorOf([&] { writeViewFile(view, path); }), "too large");
        QCOMPARE(contentsOf(path), earlier);

        Driver driver;
        driver.drop({copyOfDecoder("")});
        writeNote(driver, {driver.nodeOf("Softmax")}, "Still here");
        saveView(driver, scratchPath("no such folder") / "a.shapeview");
        VERIFY_CONTAINS(messages(driver), "cannot write");
        saveView(driver, driver.shown().document().file());
        VERIFY_CONTAINS(messages(driver), "would overwrite the model");
        QCOMPARE(driver.session().notes().all().size(), 1U);
    }

    void aBadViewIsRefusedWithItsCause() {
        const auto causeOf = [](const std::string& text) {
            return errorOf([&] { readViewFile(save(text, "bad.shapeview")); });
        };
        const std::string whole = contentsOf(sourcePath("tests/stored/view.v1.shapeview"));
        VERIFY_CONTAINS(causeOf(whole.substr(0, 200)), "damaged");
        VERIFY_CONTAINS(causeOf("[1]"), "not a view");
        VERIFY_CONTAINS(causeOf(R"({"format": "shapescope-view", "version": 2})"), "needs a newer Shapescope");
        QCOMPARE(causeOf("\xef\xbb\xbf" + qt(whole).replace("\n", "\r\n").toStdString()), "no error");
    }

    void aViewWithWildValuesStillShowsTheModel() {
        const std::string text = R"({"format": "shapescope-view", "version": 1, "landmark": {"node": 3, "x": 1e300},
            "view": {"graph": "none", "open": ["none", 1], "zoom": 1e300, "x": -1e300, "names": {"seq": "<b>"},
                     "values": {"seq": 9e18, "none": -1}, "inputs": {"none": {"shape": [1]}}},
            "notes": [1, {"text": "nowhere"}, {"graph": "none", "block": "b", "bookmark": true}]})";
        Driver driver;
        driver.drop({copyOfDecoder(""), save(text, "wild.shapeview")});
        driver.press("F4");
        QVERIFY(driver.showsABox());
        QCOMPARE(driver.shown().names()[driver.symbol("seq")], "seq");
    }

    void thePictureOfABlockNamesItsEndsAndItsUnits() {
        Driver driver;
        ViewOptions options;
        options.colorMode = ColorMode::Flops;
        driver.preferences.setOptions(options);
        driver.drop({save(
            model(input("pixels", "batch,8") + weight("w", {8, 8}) +
                  node("Relu", {"pixels"}, {"features"}, named("/Relu")) +
                  node("MatMul", {"features", "w"}, {"a"}, named("/head/MatMul")) +
                  node("Relu", {"a"}, {"b"}, named("/head/Relu")) + node("Tanh", {"b"}, {"c"}, named("/head/Tanh")) +
                  node("Neg", {"c"}, {"scores"}, named("/head/Neg")) + node("Abs", {"scores"}, {"y"}, named("/Abs")) +
                  output("y")),
            "ends.onnx")});
        driver.selector().select({.block = driver.shown().outline().find("head")});
        const QString svg = exported(driver, "block.svg", ExportArea::Selection);
        for (const char* text : {">features<", ">scores<", ">head<", "in ends.onnx", "at batch = 1", "from 1.0 GMAC"})
            VERIFY_CONTAINS(svg, text);
    }

    void theDialogExportsASlideAndAPage() {
        Driver driver;
        driver.drop({copyOfDecoder("")});
        writeNote(driver, {driver.nodeOf("Softmax")}, "For the page");
        for (const char* name : {"slide.png", "page.html"}) {
            driver.tab().run(Command::Export);
            driver.find<QCheckBox>("slide").setChecked(true);
            driver.find<QLineEdit>("path").setText(qt(scratchPath(name).string()));
            driver.find<ExportDialog>("").accept();
            driver.settle();
        }
        const QSize slide = QImageReader(qt(scratchPath("slide.png").string())).size();
        QCOMPARE(slide.width() * 9, slide.height() * 16);
        QVERIFY(!slide.isEmpty());
        QVERIFY(qt(contentsOf(scratchPath("page.html"))).contains("For the page"));
    }

    void aFileOpenEventOpensTheModel() {
        const Driver driver;
        QFileOpenEvent event(qt(copyOfDecoder("").string()));
        QApplication::sendEvent(QApplication::instance(), &event);
        driver.settle();
        QVERIFY(driver.shown().isLoaded());
    }
};

const bool kSharingTestAdded = addSuite<SharingTest>("sharing");

} // namespace shapescope::test

#include "sharing_test.moc"
