#include <QAbstractItemModelTester>
#include <QClipboard>
#include <QComboBox>
#include <QDialog>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QSettings>
#include <QSlider>
#include <QTableWidget>
#include <QTextDocumentFragment>
#include <QToolButton>
#include <QTreeView>
#include <QXmlStreamReader>

#include "tests/support/driver.h"
#include "tests/support/suite.h"
#include "ui/canvas/tooltip.h"
#include "ui/window/banner.h"

namespace shapescope::test {

class WindowTest : public QObject {
    Q_OBJECT

    static std::filesystem::path example(const std::string& name) {
        return sourcePath("resources/examples/" + name + ".onnx");
    }
    static QString inspected(const Driver& driver) {
        return driver.find<QTextBrowser>("inspector").toPlainText().simplified();
    }
    static std::string selectedName(const Driver& driver) {
        return driver.shown().nameOf(driver.selector().selection());
    }
    static Bytes fork(const Bytes& more = {}) {
        return model(input("x", "batch,8") + node("Relu", {"x"}, {"a"}, named("first")) +
                     node("Tanh", {"a"}, {"b"}, named("left")) + node("Sigmoid", {"a"}, {"c"}, named("right")) +
                     node("Add", {"b", "c"}, {"y"}, named("last")) + output("y") + more);
    }
    static void exportThroughDialog(Driver& driver, const std::string& name, ExportArea area = ExportArea::Graph) {
        driver.press("Ctrl+Shift+E");
        driver.find<QComboBox>("area").setCurrentIndex(static_cast<int>(area));
        driver.find<QLineEdit>("path").setText(qt(scratchPath(name).string()));
        QTest::keyClick(&driver.find<QLineEdit>("path"), Qt::Key_Return);
        driver.settle();
        driver.window.activateWindow();
        QVERIFY(QTest::qWaitForWindowActive(&driver.window));
    }
    static QString svgText(const std::string& name) {
        QXmlStreamReader reader(QByteArray::fromStdString(contentsOf(scratchPath(name))));
        reader.readNextStartElement();
        const QString text = reader.readElementText(QXmlStreamReader::IncludeChildElements);
        return reader.hasError() ? reader.errorString() : text.simplified();
    }

private Q_SLOTS:
    void anEmptyWindowOffersTheExamples() {
        Driver driver;
        QTest::mouseClick(&driver.find<QToolButton>("link"), Qt::LeftButton);
        driver.settle();
        VERIFY_CONTAINS(inspected(driver), "decoder.onnx");
        driver.press("Ctrl+W");
        QCOMPARE(driver.find<QLabel>("invitation").text(), "Drop a model here");
    }

    void filesAndFoldersDropIntoTabs() {
        Driver driver;
        save(fork(), "folder/a.onnx");
        save(fork(), "folder/b.onnx");
        save("notes", "folder/readme.txt");
        driver.drop({example("unet"), scratchPath("folder")});
        QCOMPARE(driver.window.tabCount(), 3);
        driver.drop({example("unet")});
        QCOMPARE(driver.window.tabCount(), 3);
        VERIFY_CONTAINS(inspected(driver), "f32 [1, 3, 224, 224] [batch, 3, height, width]");
        QCOMPARE(driver.preferences.recentFiles().size(), 3);
    }

    void aBadFileLosesNoTab() {
        Driver driver;
        driver.drop({example("unet"), save("<b>no model</b>", "broken.onnx")});
        QCOMPARE(driver.window.tabCount(), 1);
        VERIFY_CONTAINS(driver.find<Banner>("failure").text(), "broken.onnx: not a model in any format");
        VERIFY_CONTAINS(inspected(driver), "unet.onnx");
    }

    void closingATabFreesItsModel() {
        Driver driver;
        driver.drop({example("decoder")});
        for (const char* keys : {"Ctrl+]", "Ctrl+2", "Ctrl+3", "Ctrl+5"}) driver.press(keys);
        const std::weak_ptr<const Document> document = driver.shown().sharedDocument();
        driver.press("Ctrl+W");
        QTRY_VERIFY(document.expired());
    }

    void loadingCanBeCancelled() {
        Driver driver;
        driver.startDrop({example("decoder")});
        QVERIFY(!driver.shown().isLoaded());
        driver.tab().findChild<QPushButton*>("cancel")->click();
        driver.settle();
        QCOMPARE(driver.window.tabCount(), 0);
    }

    void clicksAndArrowsSelect() {
        Driver driver;
        driver.drop({save(fork())});
        const Member first = driver.boxOf(driver.nodeOf("Relu"));
        driver.click(driver.titleOf(first));
        VERIFY_CONTAINS(inspected(driver), "max(x, 0)");
        VERIFY_CONTAINS(driver.find<QTextBrowser>("inspector").toHtml(), "onnx__Relu.html");
        driver.press("Ctrl+C");
        QCOMPARE(QGuiApplication::clipboard()->text(), "first");
        driver.find<QTextBrowser>("inspector").setFocus();
        driver.press("Ctrl+A");
        driver.press("Ctrl+C");
        VERIFY_CONTAINS(QGuiApplication::clipboard()->text().simplified(), "f32 [1, 8] [batch, 8]");
        driver.canvas().setFocus();
        driver.press("Down");
        const std::string branch = selectedName(driver);
        driver.press("Right");
        QCOMPARE((std::set{branch, selectedName(driver)}), (std::set<std::string>{"left", "right"}));
        driver.press("Ctrl+Up");
        QVERIFY(driver.appearance().highlight->has(first));
        QVERIFY(!driver.appearance().highlight->has(driver.boxOf(driver.nodeOf("Add"))));
        driver.press("Down");
        QCOMPARE(selectedName(driver), "last");
        driver.click(QPointF(driver.rectOf(first).center().x(), driver.rectOf(first).bottom() + 10).toPoint());
        QCOMPARE(selectedName(driver), "a");
        VERIFY_CONTAINS(inspected(driver), "USED BY");
        driver.press("Esc");
        QVERIFY(driver.selector().selection().empty() && !driver.appearance().highlight);
    }

    void theWheelZoomsAtThePointerAndSpaceFits() {
        Driver driver;
        driver.drop({example("unet")});
        const QPointF pointer = driver.titleOf(driver.boxOf(driver.nodeOf("MaxPool")));
        const QPointF under = driver.canvas().toScene(pointer);
        const double zoom = driver.canvas().camera().zoom;
        QWheelEvent wheel(pointer, pointer, {}, {0, 240}, Qt::NoButton, Qt::ControlModifier, Qt::NoScrollPhase, false);
        QApplication::sendEvent(&driver.canvas(), &wheel);
        QVERIFY(driver.canvas().camera().zoom > zoom);
        QVERIFY((driver.canvas().toScene(pointer) - under).manhattanLength() < 0.01);
        QVERIFY(driver.canvas().findChild<QWidget*>("minimap")->isVisible());
        driver.press("Space");
        QVERIFY(driver.canvas().visibleArea().contains(qt(driver.shown().scene().bounds())));
    }

    void searchOpensTheBlocksAndGraphsItNeeds() {
        Driver driver;
        driver.drop({example("decoder")});
        driver.press("Ctrl+[");
        driver.press("Ctrl+F");
        driver.type("op:Softmax layers.1 dim:seq");
        driver.press("Return");
        QTRY_VERIFY(driver.selector().selection().node);
        driver.settle();
        const Member found = driver.boxOf(driver.selector().selection().node);
        QCOMPARE(driver.find<QTableView>("results").model()->rowCount(), 1);
        QCOMPARE(driver.shown().scene().visible(found), found);
        QVERIFY(QRectF(driver.canvas().rect()).contains(driver.rectOf(found)));

        driver.drop({example("control_flow")});
        driver.press("Ctrl+F");
        driver.type("op:SequenceInsert");
        driver.press("Return");
        QTRY_VERIFY(driver.shown().graph() != Model::kMainGraph);
        VERIFY_CONTAINS(inspected(driver), "SequenceInsert");
    }

    void aBodyIsEnteredAndLeftAtTheSameSpot() {
        Driver driver;
        driver.drop({example("control_flow")});
        const NodeId loop = driver.nodeOf("Loop");
        driver.session().reveal({loop});
        driver.canvas().zoomBy(1.1);
        const Camera before = driver.canvas().camera();
        driver.doubleClick(driver.titleOf(driver.boxOf(loop)));
        QCOMPARE(driver.shown().model().graphs[driver.shown().graph()].owner, loop);
        VERIFY_CONTAINS(driver.find<QLabel>("breadcrumbs").text(), "Loop body");
        driver.press("Backspace");
        QCOMPARE(driver.shown().graph(), Model::kMainGraph);
        QCOMPARE(driver.canvas().camera(), before);
        QCOMPARE(driver.selector().selection().node, loop);
    }

    void aBlockClosesUnderThePointer() {
        Driver driver;
        driver.drop({example("decoder")});
        const QAbstractItemModelTester tester(driver.find<QTreeView>("outline").model(),
                                              QAbstractItemModelTester::FailureReportingMode::QtTest);
        driver.press("Ctrl+[");
        const BlockId layer = driver.shown().outline().find("layers.0");
        const BlockId inner = driver.shown().outline().find("layers.0/self_attn");
        const QPoint pointer = driver.titleOf({.block = layer}) + QPoint(60, 14);
        driver.doubleClick(pointer, Qt::AltModifier);
        QVERIFY(driver.shown().isOpen(layer) && driver.shown().isOpen(inner));
        const QPoint header(driver.canvas().viewport().center().x(), driver.titleOf({.block = layer}).y());
        driver.doubleClick(header);
        QVERIFY(!driver.shown().isOpen(layer));
        QVERIFY(driver.rectOf({.block = layer}).contains(header));
    }

    void slidersChangeSizesWithoutANewLayout() {
        Driver driver;
        const Bytes join =
            weight("w", {4, 1}) + node("Concat", {"x", "w"}, {"z"}, named("join") + attribute("axis", 1));
        driver.drop({save(fork(join + input("free", "n") + node("Neg", {"free"}, {"negated"}) + output("negated")))});
        const auto layout = driver.shown().scene().root;
        driver.find<QLineEdit>("size:batch").setFocus();
        driver.type("4");
        VERIFY_CONTAINS(inspected(driver), "f32 [4, 8] [batch, 8]");
        driver.selector().select({.value = driver.shown().model().mainGraph().inputs[0]});
        driver.settle();
        VERIFY_CONTAINS(inspected(driver), "128 bytes");
        driver.setSize("n", 4);
        const QImage before = driver.canvas().grab().toImage();
        QTest::keyClick(&driver.find<QSlider>("slider:n"), Qt::Key_Right);
        QVERIFY(driver.canvas().grab().toImage() != before);
        QCOMPARE(driver.find<QLineEdit>("size:n").text(), "5");
        // A slider stops only at sizes that work, so one that fails has to be typed.
        QVERIFY(!driver.find<QSlider>("slider:batch").isEnabled());
        driver.find<QLineEdit>("size:batch").selectAll();
        driver.type("5");
        VERIFY_CONTAINS(QTextDocumentFragment::fromHtml(driver.find<QLabel>("consequences").text()).toPlainText(),
                        "It stops at join, which cannot join [5, 8] and [4, 1].\nTry batch = 4.");
        QCOMPARE(driver.shown().scene().root, layout);
        QTest::mouseClick(&driver.find<QToolButton>("symbol"), Qt::LeftButton);
        QVERIFY(driver.appearance().highlight->has(driver.boxOf(driver.nodeOf("Relu"))));
    }

    void theInspectorCatchesUpWithAQuickDrag() {
        Driver driver;
        driver.drop({save(fork())});
        driver.find<QLineEdit>("size:batch").setFocus();
        driver.type("4");
        for (int step = 0; step < 3; ++step) QTest::keyClick(&driver.find<QSlider>("slider:batch"), Qt::Key_Right);
        QTRY_VERIFY(inspected(driver).contains("f32 [7, 8] [batch, 8]"));
    }

    void whatIfInfersAgain() {
        Driver driver;
        driver.drop({save(fork())});
        QTest::mouseClick(&driver.find<QToolButton>("link"), Qt::LeftButton);
        auto& dialog = driver.find<QDialog>({});
        auto& table = *dialog.findChild<QTableWidget*>();
        table.setCurrentItem(nullptr);
        table.item(0, 1)->setText("[batch]");
        dialog.accept();
        VERIFY_CONTAINS(dialog.findChild<QLabel*>("error")->text(), "has rank 2");
        table.item(0, 1)->setText("[batch, features]");
        dialog.accept();
        driver.settle();
        VERIFY_CONTAINS(inspected(driver), "f32 [1, 128] [batch, features]");
        QVERIFY(driver.find<QSlider>("slider:features").isEnabled());
    }

    void whatIfSaysWhatTheFlagWouldSay() {
        Driver driver;
        const std::filesystem::path path = save(fork());
        driver.drop({path});
        driver.tab().run(Command::WhatIf);
        auto& dialog = driver.find<QDialog>({});
        auto& table = *dialog.findChild<QTableWidget*>();
        table.setCurrentItem(nullptr);
        const auto enter = [&](const char* shape, const char* dtype) {
            table.item(0, 1)->setText(shape);
            table.item(0, 2)->setText(dtype);
            dialog.accept();
        };
        for (const auto& row : std::vector<std::array<const char*, 3>>{{"[batch]", "float32", "x=[batch]"},
                                                                       {"[batch, 8", "float32", "x=[batch, 8"},
                                                                       {"[batch, -1]", "i64", "x=[batch, -1]:i64"},
                                                                       {"2x8", "real", "x=2x8:real"},
                                                                       {"", "float32", "x="}}) {
            enter(row[0], row[1]);
            QCOMPARE(dialog.findChild<QLabel*>("error")->text(), errorOf([&] { openDocument(path, {{}, {row[2]}}); }));
        }
        enter("2x8", "float16");
        driver.settle();
        VERIFY_CONTAINS(inspected(driver), "f16 [2, 8]");
    }

    void aSizeOfZeroInfersAgain() {
        Driver driver;
        driver.drop({save(fork())});
        driver.setSize("batch", 0);
        driver.settle();
        QCOMPARE(driver.shown().inference().symbols[driver.symbol("batch")].declaredRange.min, 0);
        VERIFY_CONTAINS(inspected(driver), "f32 [0, 8] [batch, 8]");
    }

    void aSizeOutsideAConditionInfersAgain() {
        Driver driver;
        driver.drop({save(model(input("x", "n") + node("Shape", {"x"}, {"s"}) + ints("four", {4}) + ints("rest", {-1}) +
                                node("Div", {"s", "four"}, {"rows"}) +
                                node("Concat", {"rows", "rest"}, {"to"}, attribute("axis", 0)) +
                                node("Reshape", {"x", "to"}, {"y"}) + output("y")))});
        driver.setSize("n", 3);
        driver.settle();
        const ValueId result = driver.shown().model().mainGraph().outputs[0];
        QVERIFY(driver.session().sizes().binding().sizesOf(result) == (std::vector<MaybeInt>{3, 1}));
    }

    void aNameOfAMillionCharactersIsShortened() {
        const std::string name(1'000'000, 'a');
        Driver driver;
        driver.drop({save(model(input("x" + name, "n" + name) +
                                node("Relu", {"x" + name}, {"y"}, named("/m" + name + "/r")) + output("y")))});
        QVERIFY(inspected(driver).size() < 50'000);
        driver.selector().select({driver.nodeOf("Relu")});
        driver.settle();
        VERIFY_CONTAINS(inspected(driver), "aaa…aaa");
        QVERIFY(inspected(driver).size() < 50'000);
    }

    void aNumberInAWhatIfFixesTheSymbolEverywhere() {
        Driver driver;
        driver.drop({example("decoder")});
        driver.session().whatIf({readInputRequest("input_ids", "[3,seq]")});
        driver.settle();
        VERIFY_CONTAINS(inspected(driver), "i64 [3, 128] [3, seq]");
        QVERIFY(!driver.symbol("batch"));
    }

    void aFixedSymbolLosesItsSlider() {
        Driver driver;
        driver.drop({sourcePath("tests/data/aten_rules")});
        QVERIFY(driver.window.findChild<QSlider*>("slider:B"));
        driver.session().whatIf({readInputRequest("x", "[3,T,8]")});
        driver.settle();
        QVERIFY(!driver.window.findChild<QSlider*>("slider:B"));
        QVERIFY(driver.window.findChild<QSlider*>("slider:T"));
    }

    void reloadingSurvivesAFolderThatIsMadeAgain() {
        Driver driver;
        const std::filesystem::path path = save(fork(), "out/deep/live.onnx");
        driver.drop({path});
        for (const Int size : {3, 5}) {
            std::filesystem::remove_all(scratchPath("out"));
            if (size == 5) QTest::qWait(500); // so that the watcher sees it gone
            save(fork(weight("unused", {size})), "out/deep/live.onnx");
            QTRY_COMPARE_WITH_TIMEOUT(driver.shown().document().cost().parameters(), size, 30000);
        }
    }

    void aChangedCompanionReloadsTheModel() {
        const Bytes external = entry(13, "location", "w.bin") + field(14, 1);
        const Bytes graph = input("x", "4") + field(5, tensorHead("w", {4}, kFloat) + external) +
                            node("Add", {"x", "w"}, {"y"}) + output("y");
        save(Bytes(8, 'a'), "parts/w.bin");
        Driver driver;
        driver.drop({save(model(graph), "parts/model.onnx")});
        QCOMPARE(driver.shown().model().readerNotices.size(), 1);
        save(Bytes(16, 'a'), "parts/w.bin");
        QTRY_VERIFY_WITH_TIMEOUT(driver.shown().model().readerNotices.empty(), 30000);
    }

    void twoInstancesKeepEachOthersRecentFiles() {
        const QString file = qt(scratchPath("both.ini").string());
        QSettings ours(file, QSettings::IniFormat);
        QSettings theirs(file, QSettings::IniFormat);
        Preferences first(&ours);
        Preferences second(&theirs);
        first.addRecentFile("a.onnx");
        second.addRecentFile("b.onnx");
        first.addRecentFile("c.onnx");
        QCOMPARE(first.recentFiles(), (QStringList{"c.onnx", "b.onnx", "a.onnx"}));
    }

    void aChangedFileReloadsAndKeepsTheView() {
        Driver driver;
        driver.drop({save(fork(), "live.onnx")});
        driver.selector().select({driver.nodeOf("Tanh")});
        driver.canvas().zoomBy(1.5);
        const Camera before = driver.canvas().camera();
        save(fork(weight("unused", {3})), "live.onnx");
        QTRY_COMPARE_WITH_TIMEOUT(driver.shown().document().cost().parameters(), 3, 30000);
        QCOMPARE(selectedName(driver), "left");
        QCOMPARE(driver.canvas().camera(), before);
        save("half writ", "live.onnx");
        QTRY_VERIFY_WITH_TIMEOUT(driver.window.findChild<Banner*>("failure")->isVisible(), 30000);
        QCOMPARE(selectedName(driver), "left");
    }

    void reopeningRestoresTheView() {
        QSettings settings(qt(scratchPath("settings.ini").string()), QSettings::IniFormat);
        Camera camera;
        {
            Driver driver(&settings);
            driver.drop({example("decoder")});
            driver.press("Ctrl+]");
            driver.press("Ctrl+Shift+D");
            driver.session().whatIf({readInputRequest("input_ids", "[rows,seq]")});
            driver.settle();
            driver.setSize("seq", 12);
            driver.session().rename(driver.symbol("seq"), "tokens");
            driver.settle();
            const Rect box = driver.shown().scene().rectOf(driver.boxOf(driver.nodeOf("Softmax"))).value();
            driver.canvas().setCamera({qt(box).center(), 0.8});
            camera = driver.canvas().camera();
        }
        Driver driver(&settings);
        driver.drop({example("decoder")});
        QVERIFY(driver.preferences.options().dark);
        QCOMPARE(driver.canvas().camera(), camera);
        QVERIFY(driver.shown().isOpen(driver.shown().outline().find("layers.1/mlp")));
        VERIFY_CONTAINS(inspected(driver), "i64 [1, 12] [rows, tokens]");
        QCOMPARE(driver.find<QLineEdit>("size:tokens").text(), "12");
        driver.session().reset();
        driver.settle();
        VERIFY_CONTAINS(inspected(driver), "i64 [1, 128] [batch, seq]");
        QCOMPARE(driver.find<QLineEdit>("size:seq").text(), "");
    }

    void exportsEveryFormatAndArea() {
        Driver driver;
        driver.drop({save(fork())});
        for (const char* name : {"out.png", "out.svg", "out.pdf", "out.json"}) exportThroughDialog(driver, name);
        QVERIFY(QImage(qt(scratchPath("out.png").string())).height() > driver.shown().scene().bounds().height);
        VERIFY_CONTAINS(svgText("out.svg"), "Sigmoid");
        QVERIFY(contentsOf(scratchPath("out.pdf")).starts_with("%PDF"));
        QCOMPARE(Opened(scratchPath("out.json")).type("y"), "f32 [batch, 8]");

        driver.selector().select({driver.nodeOf("Add")});
        exportThroughDialog(driver, "part.svg", ExportArea::Selection);
        QVERIFY(svgText("part.svg").contains("Tanh") && !svgText("part.svg").contains("Relu"));
        driver.press("Ctrl+Shift+C");
        QCOMPARE(QGuiApplication::clipboard()->image().width(), 2 * driver.canvas().width());

        driver.drop({example("decoder")});
        driver.selector().select({.block = driver.shown().outline().find("layers.1/mlp")});
        exportThroughDialog(driver, "block.svg", ExportArea::Selection);
        QVERIFY(svgText("block.svg").contains("gate_proj") && !svgText("block.svg").contains("Softmax"));
    }

    void aModelsTextStaysText() {
        const std::string markup = "<img src=x>&amp;<b>";
        Driver driver;
        driver.drop(
            {save(model(input(markup, "n") + node("Relu", {markup}, {"y"}, named(markup + "\x1b")) + output("y")))});
        driver.selector().select({driver.nodeOf("Relu")});
        VERIFY_CONTAINS(inspected(driver), qt(markup + "\\x1b"));
        VERIFY_CONTAINS(QTextDocumentFragment::fromHtml(
                            tooltipFor(driver.shown(), driver.appearance(), driver.selector().selection()))
                            .toPlainText(),
                        qt(markup));
        driver.press("Ctrl+U");
        exportThroughDialog(driver, "markup.svg");
        VERIFY_CONTAINS(svgText("markup.svg"), qt(markup + "\\x1b"));
    }
};

const bool kWindowTestAdded = addSuite<WindowTest>("window");

} // namespace shapescope::test

#include "window_test.moc"
