#include <fmt/format.h>
#include <fmt/ranges.h>
#include <QComboBox>
#include <QLabel>
#include <QSettings>
#include <QTableView>
#include <QToolButton>
#include <QTreeView>

#include "core/layout/opening.h"
#include "tests/support/menus.h"
#include "tests/support/suite.h"
#include "ui/canvas/framing.h"
#include "ui/window/compare_tab.h"

namespace shapescope::test {

class NavigationTest : public QObject {
    Q_OBJECT

    static std::filesystem::path example(const std::string& name) {
        return sourcePath("resources/examples/" + name + ".onnx");
    }
    static Bytes chain(int length) {
        Bytes graph = input("t0", "batch,8");
        for (int i = 0; i < length; ++i)
            graph += node("Relu", {"t" + std::to_string(i)}, {"t" + std::to_string(i + 1)});
        return model(graph + output("t" + std::to_string(length)));
    }
    /// All that Back must bring back, as the window shows it.
    static std::string placeOf(Session& session, const Canvas& canvas) {
        const ShownModel& shown = session.shown();
        const Selection& selection = session.selector().selection();
        const Camera& camera = canvas.camera();
        return fmt::format("graph {} of {}x{} at {}, {} and {}; node {}, value {}, block {}; why {}; open {}",
                           shown.graph().index(), shown.scene().bounds().width, shown.scene().bounds().height,
                           camera.centre.x(), camera.centre.y(), camera.zoom, selection.node.index(),
                           selection.value.index(), selection.block.index(), session.selector().why().has_value(),
                           fmt::join(openPaths(shown.outline(), shown.view()->open), ", "));
    }
    static QString placeOf(const Driver& driver) { return qt(placeOf(driver.session(), driver.canvas())); }
    static void checkBackAndForward(Driver& driver, const std::function<void()>& jump) {
        const auto before = placeOf(driver);
        jump();
        QApplication::processEvents();
        driver.settle();
        const auto after = placeOf(driver);
        QVERIFY2(after != before, qPrintable(after));
        driver.press("Alt+Left");
        QCOMPARE(placeOf(driver), before);
        driver.press("Alt+Right");
        QCOMPARE(placeOf(driver), after);
        QVERIFY(!driver.tab().canRun(Command::Forward));
    }
    static void clickLink(const Driver& driver, const QString& page, const QString& target) {
        auto& browser = driver.find<QTextBrowser>(page);
        QTest::mouseClick(browser.viewport(), Qt::LeftButton, {}, linkIn(browser, target));
    }
    static void clickRow(QAbstractItemView& view, int row) {
        view.scrollTo(view.model()->index(row, 0));
        const QPoint position = view.visualRect(view.model()->index(row, 0)).center();
        QTest::mouseClick(view.viewport(), Qt::LeftButton, {}, position);
    }

private Q_SLOTS:
    void theFirstViewIsReadableAndCentred() {
        Driver driver;
        for (const int length : {2, 9, 40}) {
            driver.drop({save(chain(length), "chain" + std::to_string(length) + ".onnx")});
            const QRectF view = driver.canvas().visibleArea();
            const QRectF bounds = qt(driver.shown().scene().bounds());
            QVERIFY(driver.canvas().camera().zoom >= kReadableZoom);
            QVERIFY(std::abs(view.center().x() - bounds.center().x()) < 30);
            QVERIFY(view.top() <= bounds.top());
        }
        for (const char* name : {"decoder", "unet", "control_flow"}) {
            driver.drop({example(name)});
            const ValueId first = driver.shown().model().mainGraph().inputs[0];
            QVERIFY(driver.canvas().camera().zoom >= kReadableZoom);
            QVERIFY(QRectF(driver.canvas().viewport())
                        .contains(driver.rectOf({driver.shown().outline().folded.sourceOf[first]})));
        }
    }

    void theFirstViewCutsNoBoxThatWouldFit() {
        Driver driver;
        driver.window.resize(1280, 720);
        driver.drop({example("decoder")});
        const QRectF viewport = driver.canvas().viewport();
        for (const Member member : driver.shown().outline().blocks[Outline::kRoot].members) {
            const QRectF box = driver.rectOf(member);
            QVERIFY(box.top() > viewport.bottom() || (box.left() >= 0 && box.right() <= viewport.right()));
        }
    }

    void theFirstViewIsLaidOutOnce() {
        // Where the room makes no difference, the job that reads the file does it all.
        for (const std::filesystem::path& path : {save(chain(9), "short.onnx"), example("control_flow")})
            QVERIFY(!prepareView({path, true}, nullptr, {}).awaitsRoom);

        ViewPlan plan{example("decoder"), true};
        const View first = prepareView(plan, nullptr, {});
        QVERIFY(first.awaitsRoom);
        plan.room = {200, 200};
        QCOMPARE(fitted(first, plan, {}).scene.root, first.scene.root);

        Driver driver;
        driver.startDrop({example("decoder")});
        int scenes = 0;
        const QObject listener;
        connect(&driver.shown(), &ShownModel::sceneChanged, &listener, [&] { ++scenes; });
        driver.settle();
        QCOMPARE(scenes, 1);
    }

    void aLargerWindowOpensFurther() {
        const auto openIn = [](QSize size) {
            Driver driver;
            driver.window.resize(size);
            driver.settle();
            driver.drop({example("decoder")});
            return std::ranges::count(driver.shown().view()->open, true);
        };
        QVERIFY(openIn({3600, 3600}) > openIn({1280, 720}));
    }

    void openingABlockFramesIt() {
        Driver driver;
        driver.drop({example("decoder")});
        driver.press("Ctrl+[");
        const BlockId layer = driver.shown().outline().find("layers.1");
        driver.session().reveal({.block = layer});
        driver.doubleClick(driver.titleOf({.block = layer}));
        QVERIFY(driver.shown().isOpen(layer));
        QVERIFY(QRectF(driver.canvas().viewport()).contains(driver.rectOf({.block = layer})));

        const BlockId large = driver.shown().outline().find("layers.1/self_attn");
        driver.doubleClick(driver.titleOf({.block = large}));
        QVERIFY(std::abs(driver.rectOf({.block = large}).top() - kCanvasMargin) < 1);
        QVERIFY(driver.canvas().camera().zoom >= kReadableZoom && driver.showsABox());
    }

    void openingAllKeepsANodeInView() {
        Driver driver;
        driver.drop({example("decoder")});
        for (const double share : {0.0, 0.3, 0.5, 0.7, 1.0}) {
            driver.press("Ctrl+[");
            const QRectF bounds = qt(driver.shown().scene().bounds());
            driver.canvas().setCamera({{bounds.center().x(), bounds.height() * share}, 3});
            driver.press("Ctrl+]");
            QVERIFY(driver.showsABox());
        }
    }

    void openingAllCentresTheRowsInView() {
        Driver driver;
        driver.drop({example("unet")});
        driver.press("Ctrl+[");
        const Camera first = driver.canvas().camera();
        driver.canvas().setCamera({first.centre + QPointF(300, 0), first.zoom});
        driver.press("Ctrl+]");
        const QRectF viewport = driver.canvas().viewport();
        QVERIFY(std::abs(driver.rectOf(driver.boxOf(driver.nodeOf("Conv"))).center().x() - viewport.center().x()) <
                200);
    }

    void theMinimapAndTheLegendCoverNothing() {
        Driver driver;
        driver.drop({example("decoder")});
        driver.press("Ctrl+]");
        runCommand(driver, "colour dtype");
        for (int turn = 0; turn < 2; ++turn) {
            const QRect minimap = driver.find<QWidget>("minimap").geometry();
            const QRect legend = driver.find<QWidget>("legend").geometry();
            QVERIFY(!minimap.intersects(driver.canvas().viewport()) && !legend.intersects(driver.canvas().viewport()));
            QVERIFY(!minimap.intersects(legend) && driver.canvas().rect().contains(minimap | legend));
            driver.press("Ctrl+K");
        }
        runCommand(driver, "minimap");
        runCommand(driver, "legend");
        QCOMPARE(driver.canvas().viewport(), driver.canvas().rect());
        QVERIFY(std::ranges::none_of(driver.canvas().findChildren<QWidget*>(), &QWidget::isVisible));
    }

    void theSidePanelsCanBeHidden() {
        QSettings settings(qt(scratchPath("panels.ini").string()), QSettings::IniFormat);
        {
            Driver driver(&settings);
            driver.drop({example("unet")});
            driver.press("F9");
            driver.press("Shift+F9");
            QCOMPARE(driver.canvas().width(), driver.window.width());
        }
        Driver driver(&settings);
        driver.drop({example("unet")});
        QCOMPARE(driver.canvas().width(), driver.window.width());
        driver.press("Ctrl+F");
        driver.type("op:Conv");
        QVERIFY(driver.find<QTableView>("results").width() > 200);
        driver.press("Esc");
        QCOMPARE(driver.canvas().width(), driver.window.width());
        driver.press("Shift+F9");
        QVERIFY(driver.find<QTextBrowser>("inspector").width() > 200);
    }

    void theMemoryPlanWaitsToBeAsked() {
        Driver driver;
        driver.drop({sourcePath("tests/data/transformer_bounded.pte")});
        QVERIFY(!driver.tab().drawer().openPage());
        runCommand(driver, "memory plan");
        QCOMPARE(driver.tab().drawer().openPage(), driver.tab().drawer().page("Memory plan"));
    }

    void everyJumpCanBeUndoneAndRedone() {
        Driver driver;
        driver.drop({example("decoder")});
        QVERIFY(!driver.tab().canRun(Command::Back));
        checkBackAndForward(driver, [&] {
            driver.press("Ctrl+F");
            driver.type("op:Softmax layers.1");
            driver.press("Return");
        });
        driver.press("Esc");
        checkBackAndForward(driver, [&] { clickLink(driver, "inspector", "value:"); });
        checkBackAndForward(driver, [&] { clickLink(driver, "inspector", "axis:"); });
        checkBackAndForward(driver, [&] { clickRow(driver.find<QTreeView>("outline"), 0); });
        driver.press("Ctrl+3");
        checkBackAndForward(driver, [&] { clickRow(driver.find<QTableView>("table"), 2); });
        checkBackAndForward(driver, [&] { driver.press("Ctrl+]"); });
        checkBackAndForward(driver, [&] { driver.press("Ctrl+["); });
    }

    void backFindsANodeThatHasNoName() {
        Driver driver;
        driver.drop({save(chain(40))});
        for (const std::size_t index : {20U, 35U})
            checkBackAndForward(driver, [&] { driver.session().reveal({NodeId(index)}); });
    }

    void aFindingIsAJump() {
        Driver driver;
        driver.drop({sourcePath("resources/examples/frozen_batch")});
        driver.press("Ctrl+1");
        checkBackAndForward(driver, [&] { clickLink(driver, "findings", "node:"); });
    }

    void graphsAndBreadcrumbsAreJumps() {
        Driver driver;
        driver.drop({example("control_flow")});
        const NodeId loop = driver.nodeOf("Loop");
        driver.session().reveal({loop});
        const auto outside = placeOf(driver);
        checkBackAndForward(driver, [&] { driver.doubleClick(driver.titleOf(driver.boxOf(loop))); });
        checkBackAndForward(driver, [&] { Q_EMIT driver.find<QLabel>("breadcrumbs").linkActivated("graph:0"); });
        // Backspace leaves the body for where it was entered, whichever way the user came back into it.
        driver.press("Alt+Left");
        driver.session().reveal({driver.nodeOf("SequenceInsert")});
        checkBackAndForward(driver, [&] { driver.press("Backspace"); });
        QCOMPARE(placeOf(driver), outside);
    }

    void theButtonsOfTheBarAndTheMouseStep() {
        Driver driver;
        driver.drop({example("unet")});
        const Selection first{driver.nodeOf("Conv")};
        const Selection second{driver.nodeOf("MaxPool")};
        for (const Selection& selection : {first, second}) {
            driver.session().reveal(selection);
            driver.settle();
        }
        auto& back = driver.find<QToolButton>("action");
        QCOMPARE(back.accessibleName(), "Back");
        QTest::mouseClick(&back, Qt::LeftButton);
        driver.settle();
        QCOMPARE(driver.selector().selection(), first);

        const auto clickOver = [&](const QWidget& widget, Qt::MouseButton button) {
            QTest::mouseClick(driver.window.windowHandle(), button, {}, widget.mapTo(&driver.window, QPoint(60, 40)));
            driver.settle();
        };
        clickOver(driver.find<QTreeView>("outline"), Qt::ForwardButton);
        QCOMPARE(driver.selector().selection(), second);
        clickOver(driver.canvas(), Qt::BackButton);
        QCOMPARE(driver.selector().selection(), first);
        driver.session().reveal({driver.nodeOf("Concat")});
        QVERIFY(!driver.tab().canRun(Command::Forward));
    }

    void bothSidesOfAComparisonGoBackTogether() {
        Driver driver;
        driver.drop({example("decoder"), save(contentsOf(example("decoder")), "twin.onnx")});
        auto& tab = driver.tab<CompareTab>();
        const auto place = [&] {
            return qt(placeOf(tab.session(0), tab.canvas(0))) + " | " + qt(placeOf(tab.session(1), tab.canvas(1)));
        };
        QVERIFY(!tab.canRun(Command::Back));
        std::vector places{place()};
        driver.press("Ctrl+F");
        driver.type("op:Softmax");
        for (const char* keys : {"Return", "Return", "Ctrl+]"}) {
            driver.press(keys);
            QVERIFY(place() != places.back());
            places.push_back(place());
        }
        for (const auto& earlier : places | std::views::reverse | std::views::drop(1)) {
            driver.press("Alt+Left");
            QCOMPARE(place(), earlier);
        }
        QVERIFY(!tab.canRun(Command::Back));
        for (const auto& later : places | std::views::drop(1)) {
            driver.press("Alt+Right");
            QCOMPARE(place(), later);
        }
    }

    void quickStepsLoseNoPlace() {
        Driver driver;
        driver.drop({example("decoder")});
        std::vector places{placeOf(driver)};
        for (const char* op : {"Softmax", "Sigmoid", "Gather"}) {
            driver.session().reveal({driver.nodeOf(op)});
            driver.settle();
            places.push_back(placeOf(driver));
        }
        for (int step = 0; step < 3; ++step) driver.tab().run(Command::Back);
        driver.settle();
        for (const auto& place : places) {
            QCOMPARE(placeOf(driver), place);
            driver.press("Alt+Right");
        }
    }

    void backFindsTheSelectionAfterAReloadAndATurn() {
        Driver driver;
        driver.drop({example("decoder")});
        for (const char* op : {"Softmax", "Gather"}) {
            driver.session().reveal({driver.nodeOf(op)});
            driver.settle();
        }
        driver.press("F5");
        driver.press("Ctrl+K");
        driver.press("Alt+Left");
        QCOMPARE(driver.selector().selection().node, driver.nodeOf("Softmax"));
        QVERIFY(QRectF(driver.canvas().viewport()).contains(driver.rectOf(driver.boxOf(driver.nodeOf("Softmax")))));
    }
};

const bool kNavigationTestAdded = addSuite<NavigationTest>("navigation");

} // namespace shapescope::test

#include "navigation_test.moc"
