#include "ui/window/commands.h"

#include <QComboBox>
#include <QLabel>
#include <QMenuBar>
#include <QMessageBox>
#include <QToolBar>

#include "ui/render/appearance.h"
#include "ui/render/text.h"
#include "ui/window/examples.h"
#include "ui/window/main_window.h"

namespace shapescope {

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

QAction* Commands::add(QMenu& menu, const QString& text, const QKeySequence& keys, Command command) {
    QAction* action = menu.addAction(text, keys, this, [this, command] { window_.currentTab().run(command); });
    connect(&window_, &MainWindow::contextChanged, action,
            [this, action, command] { action->setEnabled(window_.currentTab().canRun(command)); });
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
    add(menu, "Re&load", Qt::Key_F5, Command::Reload);
    menu.addSeparator();
    QAction* exportAll = add(menu, "&Export…", QKeySequence("Ctrl+Shift+E"), Command::Export);
    exportAll->setIconText("Export");
    buttons_ = {open, exportAll};
    contextActions_ += add(menu, "Export this &block…", {}, Command::ExportBlock);
    menu.addSeparator();
    menu.addAction("&Close tab", QKeySequence("Ctrl+W"), this, [this] { window_.closeTab(window_.currentTab()); });
    menu.addAction("&Quit", QKeySequence("Ctrl+Q"), &window_, &QWidget::close);
}

void Commands::makeEditMenu(QMenu& menu) {
    contextActions_ += add(menu, "&Copy name", QKeySequence::Copy, Command::CopyName);
    contextActions_ += add(menu, "Copy &picture of the view", QKeySequence("Ctrl+Shift+C"), Command::CopyPicture);
    menu.addSeparator();
    add(menu, "&Find", QKeySequence::Find, Command::Find);
    add(menu, "Find &next", Qt::Key_F3, Command::FindNext);
    add(menu, "Find pre&vious", QKeySequence("Shift+F3"), Command::FindPrevious);
    add(menu, "C&lear search, selection and highlight", Qt::Key_Escape, Command::Clear);
}

void Commands::makeViewMenu(QMenu& menu) {
    fit_ = add(menu, "&Fit", Qt::Key_Space, Command::Fit);
    fit_->setShortcutContext(Qt::WidgetShortcut); // elsewhere, Space presses buttons
    contextActions_ += fit_;
    add(menu, "Zoom &in", {}, Command::ZoomIn)->setShortcuts({QKeySequence("Ctrl++"), QKeySequence("Ctrl+=")});
    add(menu, "Zoom &out", QKeySequence::ZoomOut, Command::ZoomOut);
    add(menu, "Actual si&ze", QKeySequence("Ctrl+0"), Command::ActualSize);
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
    add(menu, "Findin&gs", QKeySequence("Ctrl+1"), Command::ShowFindings);
    add(menu, "&Cost", QKeySequence("Ctrl+2"), Command::ShowCost);
    add(menu, "&Tables", QKeySequence("Ctrl+3"), Command::ShowTables);
    add(menu, "&Values", QKeySequence("Ctrl+4"), Command::ShowValues);
    menu.addSeparator();
    menu.addAction("Next tab", QKeySequence("Ctrl+Tab"), this, [this] { window_.stepTab(1); });
    menu.addAction("Previous tab", QKeySequence("Ctrl+Shift+Tab"), this, [this] { window_.stepTab(-1); });
    add(menu, "&Reset this model's view", {}, Command::ResetView);
}

void Commands::makeGraphMenu(QMenu& menu) {
    add(menu, "&Back", Qt::Key_Backspace, Command::Back);
    contextActions_ += add(menu, "Highlight &upstream", QKeySequence("Ctrl+Up"), Command::HighlightUpstream);
    contextActions_ += add(menu, "Highlight &downstream", QKeySequence("Ctrl+Down"), Command::HighlightDownstream);
    add(menu, "&What if…", {}, Command::WhatIf);
    menu.addSeparator();
    add(menu, "&Open all blocks", QKeySequence("Ctrl+]"), Command::OpenAllBlocks);
    add(menu, "&Close all blocks", QKeySequence("Ctrl+["), Command::CloseAllBlocks);
    add(menu, "Ne&xt change", Qt::Key_F7, Command::NextChange);
    add(menu, "&Previous change", QKeySequence("Shift+F7"), Command::PreviousChange);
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
    QStringList colours{"Operator", "Dtype", "Dynamism"}; // as in ColorMode
    for (const ColorMode mode : {ColorMode::Memory, ColorMode::Flops}) colours += qt(metricFor(mode)->name);
    addChoice(
        bar, "Colour by", colours, [](ViewOptions & o) -> auto& { return o.colorMode; });
}

} // namespace shapescope
