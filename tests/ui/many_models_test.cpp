#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>
#include <QPushButton>
#include <QSlider>
#include <QTabWidget>
#include <QTableView>
#include <QTextBrowser>

#include "tests/support/menus.h"
#include "tests/support/suite.h"
#include "ui/window/banner.h"
#include "ui/window/compare_tab.h"
#include "ui/window/library_tab.h"

namespace shapescope::test {

/// The comparison, the library, and what tabs have in common.
class ManyModelsTest : public QObject {
    Q_OBJECT

    static std::filesystem::path chain(const std::string& name, const Names& ops) {
        Bytes graph = input("v0", "n,4") + output("y");
        for (std::size_t i = 0; i < ops.size(); ++i)
            graph += node(ops[i], {"v" + std::to_string(i)}, {i + 1 == ops.size() ? "y" : "v" + std::to_string(i + 1)});
        return save(model(graph), name);
    }

    static Names usual() {
        return {"Relu", "Exp",  "Log",   "Sin",  "Cos", "Tan",  "Abs",  "Neg",  "Erf",
                "Sqrt", "Ceil", "Floor", "Sign", "Elu", "Selu", "Sinh", "Cosh", "Tanh"};
    }

    static CompareTab& dropBoth(Driver& driver) {
        Names edited = usual();
        edited[15] = "Sigmoid";
        edited.insert(edited.begin() + 1, {"Mish", "Round"});
        driver.drop({chain("a.onnx", usual()), chain("b.onnx", edited)});
        return driver.tab<CompareTab>();
    }

    static std::string selectedOp(Session& session) {
        return session.selector().selection().node
                   ? session.shown().model().nodes[session.selector().selection().node].op
                   : "";
    }
    static QPointF placeOf(CompareTab& tab, std::size_t side, std::string_view op) {
        const auto& nodes = tab.session(side).shown().model().nodes;
        const NodeId node(static_cast<std::size_t>(std::ranges::find(nodes, op, &Node::op) - nodes.begin()));
        const Rect box =
            tab.session(side).shown().scene().rectOf({tab.session(side).shown().outline().folded.unitOf[node]}).value();
        return tab.canvas(side).toView({box.x + box.width / 2, box.y + 8});
    }

private Q_SLOTS:
    void twoDroppedFilesAreComparedAndStepped() {
        Driver driver;
        CompareTab& tab = dropBoth(driver);
        const QString summary = driver.find<QTextBrowser>("comparison").toPlainText();
        for (const char* part :
             {"2 nodes added, 1 changed", "18 → 20", "Mish + Round was added", "Sinh became Sigmoid"})
            VERIFY_CONTAINS(summary, part);
        QCOMPARE(std::ranges::count(tab.session(1).look().appearance().differences->units, Difference::Added), 2);
        driver.press("F7");
        QCOMPARE(selectedOp(tab.session(0)) + selectedOp(tab.session(1)), "ReluMish");
        driver.press("F7");
        QCOMPARE(selectedOp(tab.session(0)) + selectedOp(tab.session(1)), "SinhSigmoid");
        QVERIFY(tab.canvas(0).rect().contains(placeOf(tab, 0, "Sinh").toPoint()));
        driver.press("Shift+F7");
        QCOMPARE(selectedOp(tab.session(1)), "Mish");
    }

    void panningAndSelectionAreLinked() {
        Driver driver;
        CompareTab& tab = dropBoth(driver);
        QTest::mouseClick(&tab.canvas(0), Qt::LeftButton, {}, QPoint(3, 3));
        tab.canvas(0).setCamera({tab.canvas(0).toScene(placeOf(tab, 0, "Erf")), 1.2});
        QCOMPARE(tab.canvas(1).camera().zoom, 1.2);
        QVERIFY(std::abs(placeOf(tab, 0, "Erf").y() - placeOf(tab, 1, "Erf").y()) < 1);
        QTest::mouseClick(&tab.canvas(1), Qt::LeftButton, {}, placeOf(tab, 1, "Neg").toPoint());
        driver.settle();
        QCOMPARE(selectedOp(tab.session(0)), "Neg");
    }

    void aComparisonExportsAndFollowsItsFiles() {
        Driver driver;
        CompareTab& tab = dropBoth(driver);
        for (const char* name : {"both.svg", "both.json"}) {
            tab.exportTo(qt(scratchPath(name).string()));
            driver.settle();
            for (const char* op : {"Sinh", "Sigmoid"}) VERIFY_CONTAINS(qt(contentsOf(scratchPath(name))), op);
        }
        chain("b.onnx", usual());
        driver.press("F5");
        QTRY_VERIFY_WITH_TIMEOUT(tab.comparison() && tab.comparison()->isSame(), 60000);
        driver.press("Ctrl+W");
        QCOMPARE(driver.window.tabCount(), 0);
    }

    void twoViewsShareTheirSizes() {
        Preferences preferences(nullptr);
        const auto sizes = std::make_shared<ChosenSizes>();
        // Here n is the second symbol, and in the other model the first.
        const auto wide = save(model(input("x", "rows,n") + node("Relu", {"x"}, {"y"}) + output("y")), "wide.onnx");
        const QString narrow = qt(chain("narrow.onnx", {"Relu"}).string());
        auto first = std::make_unique<ModelTab>(qt(wide.string()), OpenRequest{{{"rows=3"}, {}}}, preferences, sizes);
        ModelTab second(narrow, {}, preferences, sizes);
        ModelTab apart(narrow, {}, preferences);
        const auto idle = [&] { return !(first && first->isBusy()) && !second.isBusy() && !apart.isBusy(); };
        const auto field = [](const ModelTab& tab) { return tab.findChild<QLineEdit*>("size:n"); };
        const auto inspected = [](const ModelTab& tab) {
            return tab.findChild<QTextBrowser*>("inspector")->toPlainText();
        };
        QVERIFY(QTest::qWaitFor(idle, 60000));

        QTest::keyClicks(field(*first), "6");
        QCOMPARE(field(second)->text(), "6");
        QTRY_VERIFY(inspected(second).contains("f32 [6, 4]"));
        QTest::keyClick(second.findChild<QSlider*>("slider:n"), Qt::Key_Right);
        QTRY_VERIFY(inspected(*first).contains("f32 [3, 7]"));
        QCOMPARE(field(apart)->text(), "");

        sizes->set("n", 0);
        QVERIFY(QTest::qWaitFor(idle, 60000));
        for (ModelTab* tab : {first.get(), &second})
            QVERIFY(tab->session().shown().inference().assumptions.mayBeZero.contains("n"));

        first.reset();
        QTest::keyClicks(field(second), "9");
        QTRY_VERIFY(inspected(second).contains("f32 [9, 4]"));
    }

    void theMenusOfferWhatTheCurrentTabCanDo() {
        Driver driver;
        const auto enabled = [&] {
            QStringList names;
            for (const char* text : {"Re&load", "&Export…", "&Find", "Ne&xt change"}) {
                const QList<QAction*> actions = driver.window.findChildren<QAction*>();
                if ((*std::ranges::find(actions, QString(text), &QAction::text))->isEnabled()) names += text;
            }
            return names.join(", ").remove('&');
        };
        QCOMPARE(enabled(), "");
        driver.press("Ctrl+W");
        driver.drop({chain("one/a.onnx", usual())});
        QCOMPARE(enabled(), "Reload, Export…, Find");
        dropBoth(driver);
        QCOMPARE(enabled(), "Reload, Export…, Find, Next change");
        driver.window.openLibrary(qt(scratchPath("one").string()));
        driver.settle();
        QCOMPARE(enabled(), "Reload");
        for (int left = 3; left > 0; --left) driver.press("Ctrl+W");
        QCOMPARE(enabled(), "");
        QCOMPARE(driver.window.windowTitle(), "Shapescope");
    }

    void aFolderOfManyIsALibrary() {
        for (int i = 0; i < 5; ++i)
            chain("many/m" + std::to_string(i) + ".onnx",
                  i == 0 ? Names{"Mish"} : Names(static_cast<std::size_t>(std::min(i, 3)), "Relu"));
        Driver driver;
        driver.drop({save("?", "many/z.onnx").parent_path()});
        auto& tab = driver.tab<LibraryTab>();
        QCOMPARE(tab.status(), "6 models · 1 unreadable");
        VERIFY_CONTAINS(driver.find<QTextBrowser>("operators").toPlainText(), "Relu");
        VERIFY_CONTAINS(tab.findChild<QTextBrowser*>("redundancy")->toPlainText(), "m3.onnx\nm4.onnx");

        QTest::keyClick(&driver.find<QComboBox>("operator"), Qt::Key_End);
        driver.settle();
        auto& view = driver.find<QTableView>("table");
        QCOMPARE(view.model()->rowCount(), 4);
        tab.saveJsonLines(qt(scratchPath("rows.jsonl").string()));
        QCOMPARE(qt(contentsOf(scratchPath("rows.jsonl"))).count('\n'), 4);

        const auto rowAt = [&](int row) { return view.visualRect(view.model()->index(row, 0)).center(); };
        QTest::mouseClick(view.viewport(), Qt::LeftButton, {}, rowAt(2));
        QTest::mouseClick(view.viewport(), Qt::LeftButton, Qt::ControlModifier, rowAt(3));
        QTest::mouseClick(&driver.find<QPushButton>("compare"), Qt::LeftButton);
        driver.settle();
        QVERIFY(driver.tab<CompareTab>().comparison()->isSame());
        driver.press("Ctrl+W");
        QTest::mouseClick(view.viewport(), Qt::LeftButton, {}, rowAt(0));
        QTest::mouseDClick(view.viewport(), Qt::LeftButton, {}, rowAt(0));
        driver.settle();
        QCOMPARE(driver.window.windowTitle(), "m1.onnx – Shapescope");
    }

    void aSampleIsHeldAgainstTheFolder() {
        const auto single = [](const char* op, const char* name) {
            return save(model(input("x", "4") + node(op, {"x"}, {"y"}) + output("y")), name);
        };
        single("Exp", "known/exp.onnx");
        Driver driver;
        driver.window.openLibrary(qt(single("Relu", "known/relu.onnx").parent_path().string()));
        auto& tab = driver.tab<LibraryTab>();
        const auto verdictOn = [&](const std::filesystem::path& sample) {
            tab.judge(qt(sample.string()));
            driver.settle();
            return tab.findChild<QTextBrowser*>("novelty")->toPlainText();
        };
        VERIFY_CONTAINS(verdictOn(single("Tanh", "other.onnx")), "other.onnx is new.");
        VERIFY_CONTAINS(verdictOn(scratchPath("known/exp.onnx")), "exp.onnx is new.");
        verdictOn(save("?", "broken.onnx"));
        VERIFY_CONTAINS(driver.find<Banner>("failure").text(), "cannot read");
        VERIFY_CONTAINS(verdictOn(single("Relu", "mine.onnx")), "is not new: it has the structure of relu.onnx");

        auto& page = driver.find<QTextBrowser>("novelty");
        QTest::mouseClick(page.viewport(), Qt::LeftButton, {}, linkIn(page, "like:"));
        QApplication::processEvents();
        driver.settle();
        QVERIFY(driver.tab<CompareTab>().comparison()->isSame());
    }

    void aScanCanBeCancelledOrClosed() {
        Driver driver;
        driver.startDrop({sourcePath("tests/data")});
        auto& tab = driver.tab<LibraryTab>();
        tab.findChild<QPushButton*>("cancel")->click();
        driver.settle();
        VERIFY_CONTAINS(tab.status(), "when the scan was stopped");
        tab.rescan();
        driver.window.closeTab(tab);
        driver.settle();
        QCOMPARE(driver.window.tabCount(), 0);
    }
};

const bool kManyModelsAdded = addSuite<ManyModelsTest>("many_models");

} // namespace shapescope::test

#include "many_models_test.moc"
