#include <QComboBox>
#include <QDirIterator>
#include <QLineEdit>
#include <QMenuBar>
#include <QScrollBar>
#include <QSettings>
#include <QTableView>
#include <QTreeWidget>

#include "tests/support/menus.h"
#include "tests/support/suite.h"
#include "ui/window/banner.h"
#include "ui/window/compare_tab.h"
#include "ui/window/help.h"

namespace shapescope::test {

class MenusTest : public QObject {
    Q_OBJECT

    static std::filesystem::path example(const std::string& name) {
        return sourcePath("resources/examples/" + name + ".onnx");
    }
    static Bytes relu(const std::string& name, const char* dims, const Bytes& more = {}) {
        return model(input(name, dims) + node("Relu", {name}, {"y"}, named("first")) + output("y") + more);
    }
    static QMenu& menuOnCanvas(const Driver& driver, QPoint position = {4, 4}) {
        return rightClick(driver, driver.canvas(), position);
    }
    static QStringList choicesInTheBar(const Driver& driver) {
        QStringList names;
        for (const QComboBox* box : driver.window.findChild<QWidget*>("tools")->findChildren<QComboBox*>()) {
            if (box->isVisible()) names += box->accessibleName();
        }
        return names;
    }

private Q_SLOTS:
    void thePaletteListsAndRunsTheCommands() {
        Driver driver;
        driver.drop({example("decoder")});
        driver.press("Ctrl+P");
        const auto& list = driver.find<QTreeWidget>("commands");
        QCOMPARE(list.topLevelItemCount(),
                 std::ranges::count_if(menuEntries(*driver.window.menuBar()), &MenuEntry::isShown));
        auto& field = driver.find<QLineEdit>("command");
        QTest::keyClicks(&field, "blocks all");
        QCOMPARE(list.topLevelItem(0)->text(2), "Ctrl+]");
        QTest::keyClick(&field, Qt::Key_Down);
        QCOMPARE(list.currentItem()->text(1), "Close all blocks");
        QTest::keyClicks(&field, " nonsense");
        QCOMPARE(list.topLevelItem(0)->text(1), "No command has these words.");
        QTest::keyClick(&field, Qt::Key_Return);
        QTest::keyClick(&field, Qt::Key_Escape);
        driver.settle();
        QVERIFY(!driver.window.findChild<Palette*>());

        runCommand(driver, "open all");
        QVERIFY(driver.shown().isOpen(driver.shown().outline().find("layers.1/mlp")));
        runCommand(driver, "shapes symbolic");
        QCOMPARE(driver.preferences.options().display.shapes, ShapeMode::Symbolic);
        QCOMPARE(driver.window.findChild<QWidget*>("tools")->findChild<QComboBox*>()->currentText(), "Symbolic");
    }

    void helpListsEveryKeyOnce() {
        Driver driver;
        driver.press("Ctrl+/");
        const QString page = driver.find<QTextBrowser>("keys").toPlainText();
        QSet<QKeySequence> taken;
        for (const MenuEntry& entry : menuEntries(*driver.window.menuBar())) {
            if (!entry.keys.isEmpty()) VERIFY_CONTAINS(page, entry.keys + "\n" + entry.title);
            for (const QKeySequence& keys : entry.action->shortcuts()) {
                QVERIFY2(!taken.contains(keys), qPrintable(entry.title));
                taken += keys;
            }
        }
        VERIFY_CONTAINS(page, "Alt+Left\nBack");
        VERIFY_CONTAINS(page, "Home\nGo to the inputs");
    }

    void theManualIsInTheProgram() {
        Driver driver;
        driver.press("F1");
        auto& manual = driver.find<Manual>("manual");
        QVERIFY(manual.toPlainText().startsWith("Recipes"));
        QTest::mouseClick(manual.viewport(), Qt::LeftButton, {}, linkIn(manual, "compare.md#a-folder"));
        QCOMPARE(manual.source().path(), "/manual/docs/compare.md");
        QVERIFY(manual.verticalScrollBar()->value() > 0);
        QVERIFY(!manual.loadResource(QTextDocument::ImageResource, QUrl("images/window.png")).value<QImage>().isNull());
        const QDir source(qt(sourcePath("").string()));
        for (QDirIterator each(source.filePath("docs"), QDir::Files, QDirIterator::Subdirectories); each.hasNext();)
            QVERIFY(QFile::exists(":/manual/" + source.relativeFilePath(each.next())));
    }

    void theCanvasMenuFitsWhatIsUnderThePointer() {
        Driver driver;
        driver.drop({save(relu("x", "batch,8"))});
        driver.setSize("batch", 3);
        const QPoint node = driver.titleOf(driver.boxOf(driver.nodeOf("Relu")));
        QVERIFY(!entryOf(menuOnCanvas(driver), "Copy name") && entryOf(menuOnCanvas(driver), "Fit"));
        QVERIFY(!entryOf(menuOnCanvas(driver, node), "Go to source"));
        QCOMPARE(copied(driver, menuOnCanvas(driver, node), "Copy name"), "first");
        QCOMPARE(copied(driver, menuOnCanvas(driver, node), "Copy shape"), "[3, 8]");
        QCOMPARE(copied(driver, menuOnCanvas(driver, node), "Copy symbolic shape"), "[batch, 8]");
        entryOf(*QMenu::menuInAction(entryOf(menuOnCanvas(driver, node), "Why")), "Axis 0: batch")->trigger();
        QVERIFY(driver.selector().why());
        QCOMPARE(driver.shown().nameOf(driver.selector().selection()), "y");
    }

    void aBlockOpensFromItsMenu() {
        Driver driver;
        driver.drop({example("decoder")});
        driver.press("Ctrl+[");
        const BlockId layer = driver.shown().outline().find("layers.0");
        choose(driver, menuOnCanvas(driver, driver.titleOf({.block = layer})), "Open all");
        QVERIFY(driver.shown().isOpen(driver.shown().outline().find("layers.0/mlp")));
    }

    void tablesTreesAndLinksHaveTheMenuToo() {
        Driver driver;
        driver.drop({save(relu("x", "batch,8"))});
        auto& outline = driver.find<QTreeView>("outline");
        QCOMPARE(copied(driver, rightClick(driver, outline, outline.model()->index(1, 0)), "Copy name"), "first");

        auto& inspector = driver.find<QTextBrowser>("inspector");
        QCOMPARE(copied(driver, rightClick(driver, *inspector.viewport(), linkIn(inspector, "value:")), "Copy name"),
                 "x");
        choose(driver, rightClick(driver, *inspector.viewport(), linkIn(inspector, "axis:")), "Why axis 0 is batch");
        QVERIFY(driver.selector().why());

        driver.tab().run(Command::ShowTables);
        driver.settle();
        auto& table = driver.find<QTableView>("table");
        const QModelIndex cell = table.model()->index(1, 0);
        QCOMPARE(copied(driver, rightClick(driver, table, cell), "Copy name"), cell.data().toString());
        QCOMPARE(copied(driver, rightClick(driver, table, cell), "Copy this cell"), cell.data().toString());

        driver.find<QLineEdit>("search").setText("op:Relu");
        driver.settle();
        auto& results = driver.find<QTableView>("results");
        QCOMPARE(copied(driver, rightClick(driver, results, results.model()->index(0, 0)), "Copy name"), "first");

        driver.drop({sourcePath("tests/data/small.safetensors")});
        auto& weights = driver.find<QTreeView>("weights");
        QModelIndex leaf = weights.model()->index(0, 0);
        while (weights.model()->hasChildren(leaf)) leaf = weights.model()->index(0, 0, leaf);
        QVERIFY(!entryOf(rightClick(driver, weights, leaf), "Highlight"));
        QVERIFY(copied(driver, rightClick(driver, weights, leaf), "Copy shape").startsWith('['));
    }

    void aComparisonHasMenusForEitherModel() {
        Driver driver;
        const auto around = [](const char* op, const char* name) {
            const Bytes graph = input("x", "batch,8") + node("Exp", {"x"}, {"a"}) +
                                node(op, {"a"}, {"b"}, named(name)) + node("Neg", {"b"}, {"y"}) + output("y");
            return save(model(graph), std::string(name) + ".onnx");
        };
        driver.drop({around("Relu", "first"), around("Tanh", "other")});
        auto& changes = driver.find<QTextBrowser>("comparison");
        for (const auto& [side, name] : {std::pair("In A", "first"), std::pair("In B", "other")}) {
            const QMenu& menu = rightClick(driver, *changes.viewport(), linkIn(changes, "change:"));
            QVERIFY(entryOf(menu, side));
            entryOf(*QMenu::menuInAction(entryOf(menu, side)), "Copy name")->trigger();
            QCOMPARE(QGuiApplication::clipboard()->text(), name);
        }
        QMenu& menu = rightClick(driver, driver.tab<CompareTab>().canvas(1), {4, 4});
        QCOMPARE(copied(driver, menu, "Copy the inputs as trtexec"), "--shapes=x:1x8");
    }

    void tensorNamesAreAnOptionThatIsKept() {
        QSettings settings(qt(scratchPath("names.ini").string()), QSettings::IniFormat);
        Driver driver(&settings);
        driver.drop({save(relu("pixels", "2,8"))});
        const auto label = [&] {
            const ValueId value = driver.shown().model().mainGraph().inputs[0];
            return plainText(driver.shown().scene().source->cardWriter().label(value, nullptr, 80).front());
        };
        QCOMPARE(label(), "f32 [2, 8]");
        runCommand(driver, "names of tensors");
        QCOMPARE(label(), "pixels");
        QVERIFY(Preferences(&settings).options().display.tensorNames);
    }

    void aMenuClosesWhenItsModelIsReadAgain() {
        Driver driver;
        driver.drop({save(relu("x", "batch,8"))});
        const QPointer<QMenu> menu = &menuOnCanvas(driver, driver.titleOf(driver.boxOf(driver.nodeOf("Relu"))));
        driver.session().reload();
        driver.settle();
        QVERIFY(!menu || !menu->isVisible());
    }

    void theInputsAreCopiedAsCode() {
        Driver driver;
        driver.drop({save(relu("x:0", "batch,8", input("n", "", kInt64) + input("m", "4", kBool)))});
        driver.setSize("batch", 3);
        QCOMPARE(copied(driver, menuOnCanvas(driver), "Copy the inputs as trtexec"), "--shapes=x:0:3x8,n:scalar,m:4");
        QCOMPARE(copied(driver, menuOnCanvas(driver), "Copy the inputs as Python"), R"(import numpy as np

inputs = {
    "x:0": np.zeros((3, 8), dtype="float32"),
    "n": np.zeros((), dtype="int64"),
    "m": np.zeros((4,), dtype="bool"),
}
)");
    }

    void aModelsNameStaysQuotedText() {
        Driver driver;
        driver.drop({save(relu("a\"$(b) \\;", "batch"), "quoted.onnx")});
        driver.setSize("batch", 2);
        QCOMPARE(copied(driver, menuOnCanvas(driver), "Copy the inputs as trtexec"), "'--shapes=a\"$(b) \\;:2'");
        VERIFY_CONTAINS(copied(driver, menuOnCanvas(driver), "Copy the inputs as Python"), "\"a\\\"$(b) \\\\;\": np");
        for (int file = 0; const char* name : {"it's", "a,b", "two\nlines"}) {
            driver.drop({save(relu(name, "batch"), "name" + std::to_string(++file) + ".onnx")});
            driver.setSize("batch", 2);
            QCOMPARE(copied(driver, menuOnCanvas(driver), "Copy the inputs as trtexec"), "");
            VERIFY_CONTAINS(driver.find<Banner>("notice").text(), "trtexec cannot take the name");
        }
        VERIFY_CONTAINS(copied(driver, menuOnCanvas(driver), "Copy the inputs as Python"), "\"two\\U0000000alines\"");
    }

    void anInputOfUnknownRankGetsNoMadeUpShape() {
        Driver driver;
        driver.drop({save(relu("x", "batch", input("other", "*")))});
        driver.setSize("batch", 2);
        driver.tab().run(Command::CopyInputsAsPython);
        VERIFY_CONTAINS(QGuiApplication::clipboard()->text(), "\"other\": None,  # its dtype or a size is not known");
        QGuiApplication::clipboard()->clear();
        driver.tab().run(Command::CopyInputsAsTrtexec);
        QCOMPARE(QGuiApplication::clipboard()->text(), "");
    }

    void controlsThatMeanNothingAreHidden() {
        Driver driver;
        QCOMPARE(choicesInTheBar(driver), QStringList());
        driver.drop({example("decoder")});
        QCOMPARE(choicesInTheBar(driver), (QStringList{"Shapes", "Colour by"}));
        QVERIFY(menuEntry(driver, "Open all blocks").isShown && !menuEntry(driver, "Next change").isShown);
        QVERIFY(!menuEntry(driver, "Fold quantise and dequantise").isShown &&
                !menuEntry(driver, "Memory plan").isShown);

        driver.drop({sourcePath("tests/data/cnn_qdq.onnx")});
        QVERIFY(menuEntry(driver, "Fold quantise and dequantise").isShown);

        driver.drop({save(relu("x", "2,8"))});
        QCOMPARE(choicesInTheBar(driver), QStringList{"Colour by"});
        for (const char* title : {"Open all blocks", "Copy the inputs as trtexec shapes", "Shapes: Both"})
            QVERIFY2(!menuEntry(driver, title).isShown, title);

        driver.drop({sourcePath("tests/data/small.safetensors")});
        QCOMPARE(choicesInTheBar(driver), QStringList());
        for (const char* title : {"Fit", "Minimap", "Attributes", "What if…", "Highlight upstream", "Cost"})
            QVERIFY2(!menuEntry(driver, title).isShown, title);
        QVERIFY(menuEntry(driver, "Values").isShown && menuEntry(driver, "Dark theme").isShown);
    }
};

const bool kMenusTestAdded = addSuite<MenusTest>("menus");

} // namespace shapescope::test

#include "menus_test.moc"
