#include "ui/window/commands.h"

#include <QClipboard>
#include <QComboBox>
#include <QGuiApplication>
#include <QLabel>
#include <QMenuBar>
#include <QMessageBox>
#include <QToolBar>

#include "core/layout/opening.h"
#include "ui/panels/what_if_dialog.h"
#include "ui/window/compare_tab.h"
#include "ui/window/examples.h"
#include "ui/window/export_dialog.h"
#include "ui/window/library_tab.h"
#include "ui/window/main_window.h"

namespace shapescope {
namespace {

constexpr double kZoomStep = 1.25;

bool hasNodeOrValue(const Session& session) {
    return session.selection().node || session.selection().value;
}

} // namespace

Commands::Commands(MainWindow& window) : QObject(&window), window_(window) {
    QMenuBar& bar = *window.menuBar();
    makeFileMenu(*bar.addMenu("&File"));
    makeEditMenu(*bar.addMenu("&Edit"));
    makeViewMenu(*bar.addMenu("&View"));
    makeGraphMenu(*bar.addMenu("&Graph"));
    bar.addMenu("&Help")->addAction("&About Shapescope", this, [this] {
        QMessageBox::about(&window_, "About Shapescope",
                           "<b>Shapescope " SHAPESCOPE_VERSION
                           "</b><p>Shows a model's graph, with the dtype and the shape of every tensor.</p>");
    });
}

QAction* Commands::add(QMenu& menu, const QString& text, const QKeySequence& keys, const TabCommand& run,
                       const std::function<bool(const Session&)>& applies) {
    QAction* action = menu.addAction(text, keys, this, [this, run] {
        if (ModelTab* tab = window_.currentTab()) run(*tab);
    });
    connect(&window_, &MainWindow::contextChanged, action, [this, action, applies] {
        ModelTab* tab = window_.currentTab();
        action->setEnabled(tab && tab->session().isLoaded() && (!applies || applies(tab->session())));
    });
    return action;
}

template <typename Tab, typename Run>
void Commands::extend(QAction* action, Run run) {
    connect(action, &QAction::triggered, this, [this, run] {
        if (auto* tab = qobject_cast<Tab*>(window_.currentPage())) std::invoke(run, *tab);
    });
    connect(&window_, &MainWindow::contextChanged, action, [this, action] {
        if (qobject_cast<Tab*>(window_.currentPage())) action->setEnabled(true);
    });
}

void Commands::extendToBoth(QAction* action, const std::function<void(CompareTab&, std::size_t)>& run) {
    extend<CompareTab>(action, [run](CompareTab& tab) {
        for (const std::size_t side : {0U, 1U}) {
            if (tab.session(side).isLoaded()) run(tab, side);
        }
    });
}

QAction* Commands::addForCanvas(QMenu& menu, const QString& text, const QKeySequence& keys,
                                const std::function<void(Canvas&)>& run) {
    QAction* action = add(menu, text, keys, [run](ModelTab& tab) { run(tab.canvas()); });
    extend<CompareTab>(action, [run](CompareTab& tab) { run(tab.leadingCanvas()); });
    return action;
}

template <typename Access>
void Commands::addToggle(QMenu& menu, const QString& text, const QKeySequence& keys, Access option) {
    Preferences& preferences = window_.preferences();
    QAction* action = menu.addAction(text, keys, this, [&preferences, option](bool on) {
        ViewOptions options = preferences.options();
        option(options) = static_cast<std::remove_reference_t<decltype(option(options))>>(on);
        preferences.setOptions(options);
    });
    action->setCheckable(true);
    connect(&window_, &MainWindow::contextChanged, action, [&preferences, action, option] {
        ViewOptions options = preferences.options();
        action->setChecked(static_cast<bool>(option(options)));
    });
}

template <typename Access>
void Commands::addChoice(QToolBar& bar, const QString& label, const QStringList& items, Access option) {
    Preferences& preferences = window_.preferences();
    auto* caption = new QLabel(label);
    caption->setObjectName("muted");
    auto* box = new QComboBox;
    box->setAccessibleName(label);
    box->addItems(items);
    bar.addWidget(caption);
    bar.addWidget(box);
    connect(box, &QComboBox::activated, this, [&preferences, option](int index) {
        ViewOptions options = preferences.options();
        option(options) = static_cast<std::remove_reference_t<decltype(option(options))>>(index);
        preferences.setOptions(options);
    });
    connect(&window_, &MainWindow::contextChanged, box, [&preferences, box, option] {
        ViewOptions options = preferences.options();
        box->setCurrentIndex(static_cast<int>(option(options)));
    });
}

void Commands::makeFileMenu(QMenu& menu) {
    QAction* open = menu.addAction("&Open…", QKeySequence::Open, &window_, &MainWindow::browse);
    open->setIconText("Open");
    QMenu* recent = menu.addMenu("Open &recent");
    connect(recent, &QMenu::aboutToShow, this, [this, recent] {
        Preferences& preferences = window_.preferences();
        recent->clear();
        for (const QString& path : preferences.recentFiles())
            recent->addAction(QString(path).replace("&", "&&"), this, [this, path] { window_.open({path}); });
        recent->addSeparator();
        recent->addAction("Clear the list", this, [&preferences] { preferences.setRecentFiles({}); })
            ->setEnabled(!preferences.recentFiles().empty());
    });
    QMenu* bundled = menu.addMenu("Open e&xample");
    for (const Example& example : examples())
        bundled->addAction(example.title, this, [this, &example] { window_.openExample(example.name); });
    menu.addAction("Co&mpare…", QKeySequence("Ctrl+M"), &window_, &MainWindow::browseToCompare);
    menu.addAction("Browse a &folder…", QKeySequence("Ctrl+Shift+O"), &window_, &MainWindow::browseForLibrary);
    QAction* reload = add(menu, "Re&load", Qt::Key_F5, [](ModelTab& tab) { tab.session().reload(); });
    extend<LibraryTab>(reload, &LibraryTab::rescan);
    extendToBoth(reload, [](CompareTab& tab, std::size_t side) { tab.session(side).reload(); });
    menu.addSeparator();
    QAction* exportAll = add(menu, "&Export…", QKeySequence("Ctrl+Shift+E"),
                             [](ModelTab& tab) { (new ExportDialog(tab, ExportArea::Graph))->open(); });
    extend<CompareTab>(exportAll, &CompareTab::askToExport);
    exportAll->setIconText("Export");
    buttons_ = {open, exportAll};
    contextActions_ += add(
        menu, "Export this &block…", {}, [](ModelTab& tab) { (new ExportDialog(tab, ExportArea::Selection))->open(); },
        [](const Session& session) { return static_cast<bool>(session.selection().block); });
    menu.addSeparator();
    menu.addAction("&Close tab", QKeySequence("Ctrl+W"), this, [this] {
        if (QWidget* tab = window_.currentPage()) window_.closeTab(tab);
    });
    menu.addAction("&Quit", QKeySequence("Ctrl+Q"), &window_, &QWidget::close);
}

void Commands::makeEditMenu(QMenu& menu) {
    contextActions_ += add(
        menu, "&Copy name", QKeySequence::Copy,
        [](ModelTab& tab) {
            QGuiApplication::clipboard()->setText(qt(tab.session().nameOf(tab.session().selection())));
        },
        [](const Session& session) { return !session.selection().empty(); });
    contextActions_ += add(menu, "Copy &picture of the view", QKeySequence("Ctrl+Shift+C"),
                           [](ModelTab& tab) { tab.copyPicture(ExportArea::View); });
    menu.addSeparator();
    add(menu, "&Find", QKeySequence::Find, [this](ModelTab&) { window_.focusSearch(); });
    add(menu, "Find &next", Qt::Key_F3, [](ModelTab& tab) { tab.navigator().search().step(1); });
    add(menu, "Find pre&vious", QKeySequence("Shift+F3"), [](ModelTab& tab) { tab.navigator().search().step(-1); });
    add(menu, "C&lear search, selection and highlight", Qt::Key_Escape, [this](ModelTab& tab) {
        // From the search field, the first Esc leaves the result selected.
        const bool searching = !tab.navigator().search().query().isEmpty();
        window_.clearSearch();
        if (!searching) tab.session().clearMarks();
    });
}

void Commands::makeViewMenu(QMenu& menu) {
    fit_ = addForCanvas(menu, "&Fit", Qt::Key_Space, &Canvas::fit);
    fit_->setShortcutContext(Qt::WidgetShortcut); // elsewhere, Space presses buttons
    contextActions_ += fit_;
    addForCanvas(menu, "Zoom &in", {}, [](Canvas& canvas) {
        canvas.zoomBy(kZoomStep);
    })->setShortcuts({QKeySequence("Ctrl++"), QKeySequence("Ctrl+=")});
    addForCanvas(menu, "Zoom &out", QKeySequence::ZoomOut, [](Canvas& canvas) { canvas.zoomBy(1 / kZoomStep); });
    addForCanvas(menu, "Actual si&ze", QKeySequence("Ctrl+0"),
                 [](Canvas& canvas) { canvas.zoomBy(1 / canvas.camera().zoom); });
    menu.addSeparator();
    addToggle(
        menu, "&Attributes", QKeySequence("Ctrl+D"), [](ViewOptions & o) -> auto& { return o.display.attributes; });
    addToggle(
        menu, "&Weights and constants", QKeySequence("Ctrl+I"),
        [](ViewOptions & o) -> auto& { return o.display.weights; });
    addToggle(
        menu, "&Names", QKeySequence("Ctrl+U"), [](ViewOptions & o) -> auto& { return o.display.names; });
    addToggle(
        menu, "&Left to right", QKeySequence("Ctrl+K"), [](ViewOptions & o) -> auto& { return o.display.direction; });
    addToggle(
        menu, "&Dark theme", QKeySequence("Ctrl+Shift+D"), [](ViewOptions & o) -> auto& { return o.dark; });
    menu.addSeparator();
    add(
        menu, "Findin&gs", QKeySequence("Ctrl+1"), [](ModelTab& tab) { tab.navigator().showFindings(); },
        [](const Session& session) { return !session.findings().empty(); });
    int digit = 1;
    for (const QString title : {"&Cost", "&Tables", "&Values"}) {
        add(menu, title, QKeySequence("Ctrl+" + QString::number(++digit)),
            [title](ModelTab& tab) { tab.drawer().toggle(tab.drawer().page(title.mid(1))); });
    }
    menu.addSeparator();
    menu.addAction("Next tab", QKeySequence("Ctrl+Tab"), this, [this] { window_.stepTab(1); });
    menu.addAction("Previous tab", QKeySequence("Ctrl+Shift+Tab"), this, [this] { window_.stepTab(-1); });
    add(menu, "&Reset this model's view", {}, [](ModelTab& tab) { tab.session().reset(); });
}

void Commands::makeGraphMenu(QMenu& menu) {
    add(menu, "&Back", Qt::Key_Backspace, [](ModelTab& tab) {
        // With no graph to go back to, it closes the block around the selection.
        Session& session = tab.session();
        const Member member = session.appearance().selected.member;
        if (session.goBack() || member == Member()) return;
        const BlockId around =
            member.block && session.isOpen(member.block) ? member.block : session.outline().placeOf(member).block;
        if (!around || around == Outline::kRoot) return;
        session.select({.block = around});
        session.setOpen(around, false);
    });
    contextActions_ += add(
        menu, "Highlight &upstream", QKeySequence("Ctrl+Up"),
        [](ModelTab& tab) { tab.session().highlight(Flow::Upstream); }, hasNodeOrValue);
    contextActions_ += add(
        menu, "Highlight &downstream", QKeySequence("Ctrl+Down"),
        [](ModelTab& tab) { tab.session().highlight(Flow::Downstream); }, hasNodeOrValue);
    add(menu, "&What if…", {}, [](ModelTab& tab) { (new WhatIfDialog(tab.session(), &tab))->open(); });
    menu.addSeparator();
    for (const int levels : {kAllLevels, 0}) {
        QAction* action = add(menu, levels == 0 ? "&Close all blocks" : "&Open all blocks",
                              QKeySequence(levels == 0 ? "Ctrl+[" : "Ctrl+]"),
                              [levels](ModelTab& tab) { tab.session().expandTo(levels); });
        extendToBoth(action, [levels](CompareTab& tab, std::size_t side) { tab.session(side).expandTo(levels); });
    }
    for (const int direction : {1, -1}) {
        QAction* action =
            add(menu, direction > 0 ? "Ne&xt change" : "&Previous change",
                QKeySequence(direction > 0 ? "F7" : "Shift+F7"), {}, [](const Session&) { return false; });
        extend<CompareTab>(action, [direction](CompareTab& tab) { tab.step(direction); });
    }
    menu.addSeparator();
    addToggle(
        menu, "&Group into blocks", {}, [](ViewOptions & o) -> auto& { return o.folding.blocks; });
    addToggle(
        menu, "Fold &shape arithmetic", QKeySequence("Ctrl+L"),
        [](ViewOptions & o) -> auto& { return o.folding.shapeArithmetic; });
    addToggle(
        menu, "Fold &quantise and dequantise", {}, [](ViewOptions & o) -> auto& { return o.folding.quantisation; });
    addToggle(
        menu, "&Name far uses instead of drawing them", {}, [](ViewOptions & o) -> auto& { return o.folding.farUses; });
}

void Commands::addButtons(QToolBar& bar) {
    for (QAction* action : buttons_) {
        bar.addAction(action);
        bar.widgetForAction(action)->setObjectName("action");
    }
}

void Commands::addChoices(QToolBar& bar) {
    addChoice(
        bar, "Shapes", {"Symbolic", "Sizes", "Both"}, [](ViewOptions & o) -> auto& { return o.display.shapes; });
    addChoice(
        bar, "Colour by", {"Operator", "Dtype", "Dynamism", "Memory", "Multiply-adds"},
        [](ViewOptions & o) -> auto& { return o.colorMode; });
}

void Commands::addContextMenu(QWidget& canvas) {
    canvas.addActions(contextActions_);
    canvas.setContextMenuPolicy(Qt::ActionsContextMenu);
}

} // namespace shapescope
