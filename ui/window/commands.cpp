#include "ui/window/commands.h"

#include <QActionGroup>
#include <QComboBox>
#include <QLabel>
#include <QMenuBar>
#include <QMessageBox>
#include <QToolBar>

#include "ui/render/appearance.h"
#include "ui/render/text.h"
#include "ui/window/examples.h"
#include "ui/window/help.h"
#include "ui/window/main_window.h"
#include "ui/window/palette.h"

namespace shapescope {

Commands::Commands(MainWindow& window) : QObject(&window), window_(window) {
    QMenuBar& bar = *window.menuBar();
    makeFileMenu(*bar.addMenu("&File"));
    makeEditMenu(*bar.addMenu("&Edit"));
    makeViewMenu(*bar.addMenu("&View"));
    makeGraphMenu(*bar.addMenu("&Graph"));
    makeHelpMenu(*bar.addMenu("&Help"));
}

QAction* Commands::add(QMenu& menu, const QString& text, const QKeySequence& keys, Command command, Needs needs) {
    QAction* action = menu.addAction(text, keys, this, [this, command] { window_.currentTab().run(command); });
    connect(&window_, &MainWindow::contextChanged, action, [this, action, command, needs] {
        const Tab& tab = window_.currentTab();
        action->setVisible(tab.offers(command) && tab.has(needs));
        action->setEnabled(tab.canRun(command));
    });
    return action;
}

void Commands::showOnlyWith(Needs needs, QAction* action) {
    connect(&window_, &MainWindow::contextChanged, action,
            [this, action, needs] { action->setVisible(window_.currentTab().has(needs)); });
}

template <typename Access>
void Commands::addToggle(QMenu& menu, const QString& text, const QKeySequence& keys, Needs needs, Access option) {
    Preferences& preferences = window_.preferences();
    QAction* action = menu.addAction(text, keys, this, [&preferences, option](bool on) {
        ViewOptions options = preferences.options();
        option(options) = static_cast<std::remove_reference_t<decltype(option(options))>>(on);
        preferences.setOptions(options);
    });
    action->setCheckable(true);
    showOnlyWith(needs, action);
    connect(&window_, &MainWindow::contextChanged, action, [&preferences, action, option] {
        ViewOptions options = preferences.options();
        action->setChecked(static_cast<bool>(option(options)));
    });
}

template <typename Access>
void Commands::addChoice(QMenu& menu, const QString& label, const QStringList& items, Needs needs, Access option) {
    Preferences& preferences = window_.preferences();
    QMenu* choice = menu.addMenu(label);
    auto* group = new QActionGroup(choice);
    for (qsizetype index = 0; index < items.size(); ++index) {
        QAction* action = choice->addAction(items[index], this, [&preferences, option, index] {
            ViewOptions options = preferences.options();
            option(options) = static_cast<std::remove_reference_t<decltype(option(options))>>(index);
            preferences.setOptions(options);
        });
        group->addAction(action)->setCheckable(true);
    }
    connect(&window_, &MainWindow::contextChanged, choice, [&preferences, group, option] {
        ViewOptions options = preferences.options();
        group->actions().at(static_cast<qsizetype>(option(options)))->setChecked(true);
    });
    showOnlyWith(needs, choice->menuAction());
    choices_ += choice;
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
    menu.addAction("Co&mpare…", QKeySequence("Ctrl+Shift+M"), &window_, &MainWindow::browseToCompare);
    menu.addAction("Browse a &folder…", QKeySequence("Ctrl+Shift+O"), &window_, &MainWindow::browseForLibrary);
    add(menu, "Is my model &new to this folder?…", {}, Command::JudgeSample);
    add(menu, "&Add measurements…", {}, Command::AddMeasurements, Needs::Graph);
    add(menu, "Re&load", Qt::Key_F5, Command::Reload);
    menu.addSeparator();
    add(menu, "&Save a copy…", QKeySequence::Save, Command::SaveCopy, Needs::Graph);
    add(menu, "Save the &view and notes…", QKeySequence("Ctrl+Shift+S"), Command::SaveView);
    add(menu, "Open a vie&w on this model…", {}, Command::OpenView);
    QAction* exportAll = add(menu, "&Export…", QKeySequence("Ctrl+Shift+E"), Command::Export);
    exportAll->setIconText("Export");
    buttons_ = {open, exportAll};
    contextActions_ += add(menu, "Export this &block…", {}, Command::ExportBlock, Needs::Blocks);
    menu.addSeparator();
    menu.addAction("&Close tab", QKeySequence("Ctrl+W"), this, [this] { window_.askToClose(window_.currentTab()); });
    menu.addAction("&Quit", QKeySequence("Ctrl+Q"), &window_, &QWidget::close);
}

void Commands::makeEditMenu(QMenu& menu) {
    add(menu, "&Undo the last edit", QKeySequence::Undo, Command::UndoEdit, Needs::Graph);
    add(menu, "&Redo the edit", QKeySequence("Ctrl+Shift+Z"), Command::RedoEdit, Needs::Graph);
    add(menu, "Fi&x the frozen axes in a copy", {}, Command::FreeFrozenSizes, Needs::Graph);
    add(menu, "Save at these &sizes", {}, Command::FixSizes, Needs::Inputs);
    add(menu, "Save with every type &declared", {}, Command::DeclareShapes, Needs::Graph);
    add(menu, "Compare the copy with the &original", {}, Command::CompareCopy, Needs::Graph);
    menu.addSeparator();
    menu.addAction("Paste a printed &graph", QKeySequence::Paste, &window_, &MainWindow::openPasted);
    add(menu, "&Copy name", QKeySequence::Copy, Command::CopyName);
    contextActions_ +=
        add(menu, "Copy &picture of the view", QKeySequence("Ctrl+Shift+C"), Command::CopyPicture, Needs::Graph);
    add(menu, "Copy the inputs as P&ython", {}, Command::CopyInputsAsPython, Needs::Inputs);
    add(menu, "Copy the inputs as &trtexec shapes", {}, Command::CopyInputsAsTrtexec, Needs::DynamicInputs);
    menu.addSeparator();
    add(menu, "&Find", QKeySequence::Find, Command::Find);
    add(menu, "Find &next", Qt::Key_F3, Command::FindNext);
    add(menu, "Find pre&vious", QKeySequence("Shift+F3"), Command::FindPrevious);
    add(menu, "C&lear search, selection and highlight", Qt::Key_Escape, Command::Clear);
}

void Commands::makeViewMenu(QMenu& menu) {
    menu.addAction("Command &palette…", QKeySequence("Ctrl+P"), this,
                   [this] { (new Palette(menuEntries(*window_.menuBar()), window_))->show(); });
    menu.addSeparator();
    fit_ = add(menu, "&Fit", Qt::Key_Space, Command::Fit, Needs::Graph);
    fit_->setShortcutContext(Qt::WidgetShortcut); // elsewhere, Space presses buttons
    contextActions_ += fit_;
    add(menu, "Zoom &in", {}, Command::ZoomIn, Needs::Graph)
        ->setShortcuts({QKeySequence("Ctrl++"), QKeySequence("Ctrl+=")});
    add(menu, "Zoom &out", QKeySequence::ZoomOut, Command::ZoomOut, Needs::Graph);
    add(menu, "Actual si&ze", QKeySequence("Ctrl+0"), Command::ActualSize, Needs::Graph);
    menu.addSeparator();
    addDisplayOptions(menu);
    menu.addSeparator();
    addParts(menu);
    menu.addSeparator();
    menu.addAction("Next tab", QKeySequence::NextChild, this, [this] { window_.stepTab(1); });
    menu.addAction("Previous tab", QKeySequence::PreviousChild, this, [this] { window_.stepTab(-1); });
    add(menu, "&Reset this model's view", {}, Command::ResetView);
}

void Commands::addDisplayOptions(QMenu& menu) {
    addChoice(
        menu, "Shapes", {"Symbolic", "Sizes", "Both"}, Needs::Symbols,
        [](ViewOptions & o) -> auto& { return o.display.shapes; });
    QStringList colours{"Operator", "Dtype", "Dynamism"}; // as in ColorMode
    for (const ColorMode mode : {ColorMode::Memory, ColorMode::Flops}) colours += qt(metricFor(mode)->name);
    addChoice(
        menu, "Colour by", colours, Needs::Graph, [](ViewOptions & o) -> auto& { return o.colorMode; });
    addToggle(
        menu, "&Attributes", QKeySequence("Ctrl+D"), Needs::Graph,
        [](ViewOptions & o) -> auto& { return o.display.attributes; });
    addToggle(
        menu, "&Weights and constants", QKeySequence("Ctrl+I"), Needs::Graph,
        [](ViewOptions & o) -> auto& { return o.display.weights; });
    addToggle(
        menu, "&Names of nodes", QKeySequence("Ctrl+U"), Needs::Graph,
        [](ViewOptions & o) -> auto& { return o.display.names; });
    addToggle(
        menu, "Names of ten&sors", QKeySequence("Ctrl+T"), Needs::Graph,
        [](ViewOptions & o) -> auto& { return o.display.tensorNames; });
    addToggle(
        menu, "&Left to right", QKeySequence("Ctrl+K"), Needs::Graph,
        [](ViewOptions & o) -> auto& { return o.display.direction; });
    addToggle(
        menu, "&Dark theme", QKeySequence("Ctrl+Shift+D"), Needs::Nothing,
        [](ViewOptions & o) -> auto& { return o.dark; });
}

void Commands::addParts(QMenu& menu) {
    addToggle(
        menu, "L&eft panel", QKeySequence("F9"), Needs::SidePanels,
        [](ViewOptions & o) -> auto& { return o.leftPanel; });
    addToggle(
        menu, "Rig&ht panel", QKeySequence("Shift+F9"), Needs::SidePanels,
        [](ViewOptions & o) -> auto& { return o.rightPanel; });
    addToggle(
        menu, "&Minimap", {}, Needs::Graph, [](ViewOptions & o) -> auto& { return o.minimap; });
    addToggle(
        menu, "Legend", {}, Needs::Graph, [](ViewOptions & o) -> auto& { return o.legend; });
    add(menu, "Findin&gs", QKeySequence("Ctrl+1"), Command::ShowFindings);
    add(menu, "&Cost", QKeySequence("Ctrl+2"), Command::ShowCost, Needs::Graph);
    add(menu, "&Tables", QKeySequence("Ctrl+3"), Command::ShowTables);
    add(menu, "&Values", QKeySequence("Ctrl+4"), Command::ShowValues);
    add(menu, "Will it fit", QKeySequence("Ctrl+5"), Command::ShowBudget);
    add(menu, "Will it run there", QKeySequence("Ctrl+6"), Command::ShowTarget, Needs::Graph);
    add(menu, "What stayed float", {}, Command::ShowPrecision, Needs::Graph);
    add(menu, "Check the weights' values", {}, Command::CheckWeights);
    add(menu, "Weights' error against…", {}, Command::CompareWeights);
    add(menu, "Memor&y plan", {}, Command::ShowMemoryPlan, Needs::MemoryPlan);
}

void Commands::makeGraphMenu(QMenu& menu) {
    showOnlyWith(Needs::Model, menu.menuAction());
    arrows_ += add(menu, "&Back", QKeySequence("Alt+Left"), Command::Back);
    arrows_ += add(menu, "&Forward", QKeySequence("Alt+Right"), Command::Forward);
    arrows_[0]->setIconText("‹");
    arrows_[1]->setIconText("›");
    add(menu, "&Leave this graph, or close this block", Qt::Key_Backspace, Command::Leave, Needs::Graph);
    menu.addSeparator();
    add(menu, "Highlight &upstream", QKeySequence("Ctrl+Up"), Command::HighlightUpstream, Needs::Graph);
    add(menu, "Highlight &downstream", QKeySequence("Ctrl+Down"), Command::HighlightDownstream, Needs::Graph);
    add(menu, "&What if…", {}, Command::WhatIf, Needs::Inputs);
    menu.addSeparator();
    add(menu, "Writ&e a note…", QKeySequence("Ctrl+N"), Command::EditNote);
    add(menu, "Set or remove a book&mark", QKeySequence("Ctrl+B"), Command::ToggleBookmark);
    add(menu, "Nex&t note or bookmark", Qt::Key_F4, Command::NextNote);
    add(menu, "P&revious note or bookmark", QKeySequence("Shift+F4"), Command::PreviousNote);
    menu.addSeparator();
    add(menu, "&Open all blocks", QKeySequence("Ctrl+]"), Command::OpenAllBlocks, Needs::Blocks);
    add(menu, "&Close all blocks", QKeySequence("Ctrl+["), Command::CloseAllBlocks, Needs::Blocks);
    add(menu, "Ne&xt change", Qt::Key_F7, Command::NextChange);
    add(menu, "&Previous change", QKeySequence("Shift+F7"), Command::PreviousChange);
    menu.addSeparator();
    addToggle(
        menu, "&Group into blocks", {}, Needs::Graph, [](ViewOptions & o) -> auto& { return o.folding.blocks; });
    addToggle(
        menu, "Fold &shape arithmetic", QKeySequence("Ctrl+L"), Needs::Graph,
        [](ViewOptions & o) -> auto& { return o.folding.shapeArithmetic; });
    addToggle(
        menu, "Fold &quantise and dequantise", {}, Needs::Quantisation,
        [](ViewOptions & o) -> auto& { return o.folding.quantisation; });
    addToggle(
        menu, "&Name far uses instead of drawing them", {}, Needs::Graph,
        [](ViewOptions & o) -> auto& { return o.folding.farUses; });
}

void Commands::makeHelpMenu(QMenu& menu) {
    menu.addAction("&Manual", Qt::Key_F1, this, [this] { showManual(window_); });
    menu.addAction("&Keys", QKeySequence("Ctrl+/"), this,
                   [this] { showKeys(menuEntries(*window_.menuBar()), window_); });
    menu.addAction("&About Shapescope", this, [this] {
        QMessageBox::about(&window_, "About Shapescope",
                           "<b>Shapescope " SHAPESCOPE_VERSION
                           "</b><p>Shows a model's graph, with the dtype and the shape of every tensor.</p>");
    });
}

void Commands::addButtons(QToolBar& bar) {
    for (QAction* action : arrows_ + buttons_) {
        const QString name = action->text().remove('&');
        action->setToolTip(name + " (" + action->shortcut().toString(QKeySequence::NativeText) + ")");
        bar.addAction(action);
        QWidget* button = bar.widgetForAction(action);
        button->setObjectName("action");
        button->setAccessibleName(name);
        button->setProperty("arrow", arrows_.contains(action));
    }
}

void Commands::addChoices(QToolBar& bar) {
    for (const QMenu* choice : choices_) {
        const QList<QAction*> items = choice->actions();
        auto* caption = new QLabel(choice->title());
        caption->setObjectName("muted");
        auto* box = new QComboBox;
        box->setAccessibleName(choice->title());
        for (const QAction* item : items) box->addItem(item->text());
        const std::array parts{bar.addWidget(caption), bar.addWidget(box)};
        connect(box, &QComboBox::activated, this, [items](int index) { items[index]->trigger(); });
        connect(&window_, &MainWindow::contextChanged, box, [choice, items, parts, box] {
            box->setCurrentIndex(static_cast<int>(std::ranges::find_if(items, &QAction::isChecked) - items.begin()));
            for (QAction* part : parts) part->setVisible(choice->menuAction()->isVisible());
        });
    }
}

} // namespace shapescope
