#include "ui/window/compare_tab.h"

#include <QBoxLayout>
#include <QFileDialog>
#include <QLabel>
#include <QPushButton>
#include <QScrollArea>
#include <QStackedWidget>
#include <QTabBar>
#include <QTabWidget>

#include "core/base/text.h"
#include "core/formats/formats.h"
#include "core/layout/opening.h"
#include "ui/panels/changes_panel.h"
#include "ui/panels/dimensions_panel.h"
#include "ui/panels/inspector.h"
#include "ui/panels/paired_search.h"
#include "ui/panels/weight_differences.h"
#include "ui/panels/weights_panel.h"
#include "ui/panels/what_if_dialog.h"
#include "ui/render/picture.h"
#include "ui/state/paths.h"
#include "ui/window/banner.h"
#include "ui/window/canvas_commands.h"
#include "ui/window/job_progress.h"
#include "ui/window/measured_bar.h"
#include "ui/window/paired_history.h"
#include "ui/window/selection_menu.h"

namespace shapescope {
namespace {

IdVector<NodeId, Difference> differencesOn(std::size_t side, const Comparison& comparison) {
    IdVector<NodeId, Difference> marks(comparison.matching.partners.at(side).size(), Difference::None);
    for (const ChangeGroup& group : comparison.groups) {
        for (const Change& change : group.changes) {
            for (const NodeId node : change.nodes.at(side))
                marks[node] = change.kind == Change::Kind::Changed ? Difference::Changed
                              : side == 0                          ? Difference::Removed
                                                                   : Difference::Added;
        }
    }
    return marks;
}

QLabel* captionFor(std::size_t side, const QString& path) {
    auto* caption = new QLabel(qt((side == 0 ? "A  " : "B  ") + printable(shortened(modelTitle(toPath(path)), 60))));
    caption->setTextFormat(Qt::PlainText);
    caption->setContentsMargins(12, 9, 12, 7);
    caption->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    return caption;
}

QVBoxLayout* tightColumn(QWidget* holder) {
    auto* layout = new QVBoxLayout(holder);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    return layout;
}

} // namespace

CompareTab::CompareTab(const Both<QString>& files, const OpenRequest& request, Preferences& preferences) {
    const auto sizes = std::make_shared<ChosenSizes>();
    for (const std::size_t side : {0U, 1U}) {
        OpenRequest own = request;
        own.data = filesOfEachSide(request.data).at(side);
        sessions_.at(side) = std::make_unique<Session>(files.at(side), own, preferences, sizes, this);
    }
    sides_ = {makeSide(0), makeSide(1)};
    link_ = new ViewLink({&session(0), &session(1)}, canvases_, this);
    for (const std::size_t side : {0U, 1U}) link_->leadFrom(side, *sides_.at(side));
    weightsPane_ = makeWeightsPane();
    for (QWidget* pane : {makeSidebar(), sides_[0], sides_[1], weightsPane_}) addWidget(pane);
    weightsPane_->hide();
    setHandleWidth(1);
    setChildrenCollapsible(false);
    for (const int pane : {1, 2, 3}) setStretchFactor(pane, 1);
    setSizes({350, 450, 450, 900});
    setFocusProxy(canvases_[0]);
    new JobProgress(job_, sidebar_);
    new JobProgress(exportJob_, sidebar_);
    for (Job* job : {&job_, &contrastJob_, &exportJob_})
        connect(job, &Job::failed, this, [this](const QString& cause) { Q_EMIT failed(session(0).path(), cause); });
    for (const std::size_t side : {0U, 1U}) relaySession(side, request);
    offerCommands();
    offerHistory();
    offerMenus();
}

CompareTab::~CompareTab() {
    // They refer to the sessions, which would otherwise be gone before them.
    delete link_;
    while (count() > 0) delete widget(0);
}

bool CompareTab::holdOnlyWeights() const {
    return areLoaded() && shown(0).model().holdsOnlyWeights() && shown(1).model().holdsOnlyWeights();
}

QWidget* CompareTab::makeSidebar() {
    changes_ = new ChangesPanel(shown(0), session(0).preferences(), nullptr);
    sizes_ = makeSizes();
    search_ = new PairedSearch(
        {new SearchPanel(shown(0), session(0), nullptr), new SearchPanel(shown(1), session(1), nullptr)});
    sidebar_ = new QTabWidget;
    sidebar_->setObjectName("navigator");
    sidebar_->tabBar()->setDrawBase(false);
    sidebar_->addTab(changes_, "Changes");
    sidebar_->addTab(sizes_, "Sizes");
    sidebar_->setTabVisible(sidebar_->addTab(search_, "Results"), false);
    connect(search_, &PairedSearch::picked, link_, &ViewLink::lead);
    connect(changes_, &ChangesPanel::byValueToggled, this, [this](bool byValue) {
        byValue_ = byValue;
        startComparing();
    });
    connect(changes_, &ChangesPanel::placeChosen, this, [this](const ChangedPlace& place) {
        if (holdOnlyWeights()) return weights_->showPair(place.values);
        link_->show(place);
    });
    parting_ = new Banner("notice", nullptr, Qt::Vertical);
    connect(parting_, &Banner::actionClicked, this, [this] { link_->show({.values = firstApart_}); });
    auto* holder = new QWidget;
    QVBoxLayout* layout = tightColumn(holder);
    layout->addWidget(parting_);
    layout->addWidget(sidebar_, 1);
    return holder;
}

/// Each model has its own panel, as it may have other symbols and other needs. Symbols of one name move together.
QWidget* CompareTab::makeSizes() {
    auto* holder = new QWidget;
    QVBoxLayout* layout = tightColumn(holder);
    for (const std::size_t side : {0U, 1U}) {
        Session& own = session(side);
        auto* panel = new DimensionsPanel(own.shown(), own.sizes(), own.selector(), own, own.preferences(), nullptr);
        layout->addWidget(captionFor(side, own.path()));
        layout->addWidget(panel);
        connect(panel, &DimensionsPanel::renameRequested, &own, &Session::rename);
        connect(panel, &DimensionsPanel::whatIfRequested, this, [this, &own] {
            auto* dialog = new WhatIfDialog(own.shown(), this);
            connect(dialog, &WhatIfDialog::requested, &own, &Session::whatIf);
            dialog->open();
        });
    }
    layout->addStretch(1);
    auto* area = new QScrollArea;
    area->setWidgetResizable(true);
    area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    area->setWidget(holder);
    area->setEnabled(false);
    holder->setAutoFillBackground(false);
    return area;
}

QWidget* CompareTab::makeSide(std::size_t side) {
    Session& own = session(side);
    canvases_.at(side) = new Canvas(own.shown(), own.selector(), own.look(), own, nullptr);
    auto* centre = new QStackedWidget;
    centre->addWidget(canvases_.at(side));
    centre->addWidget(new WeightsPanel(own.shown(), own.selector(), own, nullptr));
    auto* totals = new LiveTotals(own.shown(), own.sizes(), &own);
    auto* inspector = new Inspector(own.shown(), own.sizes(), own.findings(), own.notes(), *totals, own.selector(), own,
                                    own.preferences(), nullptr);
    inspector->hide();
    auto* holder = new QWidget;
    QVBoxLayout* layout = tightColumn(holder);
    layout->addWidget(captionFor(side, own.path()));
    measuredBars_.at(side) = new MeasuredBar(own);
    layout->addWidget(measuredBars_.at(side));
    layout->addWidget(centre, 3);
    layout->addWidget(inspector, 2);
    new JobProgress(own.job(), centre);

    connect(&own.shown(), &ShownModel::documentChanged, centre,
            [centre, &own] { centre->setCurrentIndex(own.shown().model().holdsOnlyWeights() ? 1 : 0); });
    for (const auto& either : sessions_) {
        connect(&either->selector(), &Selector::selectionChanged, inspector, [this, inspector] {
            inspector->setVisible(
                std::ranges::any_of(sessions_, [](const auto& each) { return !each->selector().selection().empty(); }));
        });
    }
    return holder;
}

QWidget* CompareTab::makeWeightsPane() {
    weights_ = new WeightDifferences(nullptr, [this](const std::filesystem::path& path) {
        for (const std::size_t side : {0U, 1U}) shown(side).document().refuseToOverwrite(path);
    });
    auto* captions = new QHBoxLayout;
    for (const std::size_t side : {0U, 1U}) captions->addWidget(captionFor(side, session(side).path()));
    auto* holder = new QWidget;
    QVBoxLayout* layout = tightColumn(holder);
    layout->addLayout(captions);
    layout->addWidget(weights_, 1);
    return holder;
}

void CompareTab::relaySession(std::size_t side, const OpenRequest& request) {
    connect(&shown(side), &ShownModel::documentChanged, this, &CompareTab::startComparing);
    connect(&session(side).sizes(), &BoundSizes::changed, this, &CompareTab::contrast);
    connect(&session(side), &Session::failed, this, [this, side, request](const QString& cause) {
        // There is nothing to compare, but the other can still be looked at.
        if (!shown(side).isLoaded())
            Q_EMIT modelRequested(session(1 - side).path(),
                                  {request.sizes, request.graph, request.scope, request.expand});
        Q_EMIT failed(session(side).path(), cause);
    });
    connect(&session(side).job(), &Job::ended, this, [this, side] {
        if (!shown(side).isLoaded()) Q_EMIT closeRequested();
    });
}

void CompareTab::offerCommands() {
    const auto onBoth = [this](const std::function<void(Session&)>& action) {
        return [this, action] {
            link_->lead(link_->leader());
            for (const std::size_t side : {0U, 1U}) {
                if (shown(side).isLoaded()) action(session(side));
            }
        };
    };
    const auto hasGraphs = [this] { return !holdOnlyWeights(); };
    const auto hasChanges = [this] { return changes_->hasChanges(); };
    offer(Command::Reload, onBoth(&Session::reload));
    offer(Command::OpenAllBlocks, onBoth([](Session& each) { each.expandTo(kAllLevels); }), hasGraphs);
    offer(Command::CloseAllBlocks, onBoth([](Session& each) { each.expandTo(0); }), hasGraphs);
    offer(Command::Export, [this] { askToExport(); });
    offer(
        Command::NextChange, [this] { changes_->step(1); }, hasChanges);
    offer(
        Command::PreviousChange, [this] { changes_->step(-1); }, hasChanges);
    offer(Command::Find, [this] { Q_EMIT searchRequested(); });
    offer(Command::FindNext, [this] { stepSearch(1); });
    offer(Command::FindPrevious, [this] { stepSearch(-1); });
    offer(Command::Clear, [this] { clearSearchOrMarks(); });
    for (const auto& entry : canvasCommands()) {
        const auto onLeader = [this, action = entry.second] {
            link_->lead(link_->leader());
            action(canvas(link_->leader()));
        };
        if (entry.first != Command::Fit) offer(entry.first, onLeader, hasGraphs);
    }
    offer(
        Command::Fit, [this] { link_->fit(); }, hasGraphs);
}

void CompareTab::offerSaving(const std::function<void()>& save) {
    auto* button = new QPushButton("Save B…");
    button->setObjectName("savePreview");
    button->setToolTip("B is a preview of the copy, and is not saved yet");
    sidebar_->setCornerWidget(button);
    connect(button, &QPushButton::clicked, this, save);
    offer(Command::SaveCopy, save);
}

void CompareTab::offerHistory() {
    auto* history = new PairedHistory({&session(0), &session(1)}, *link_);
    connect(history, &PairedHistory::changed, this, &Tab::contextChanged);
    for (const int direction : {-1, 1}) {
        const auto step = [history, direction] { history->step(direction); };
        const auto canStep = [history, direction] { return history->canStep(direction); };
        offer(direction < 0 ? Command::Back : Command::Forward, step, canStep);
    }
}

void CompareTab::offerMenus() {
    for (const auto& each : sessions_) offerSelectionMenus(*each, *this);
    const auto fill = [this](QMenu* menu, const ChangedPlace& place) {
        if (!comparison_) return; // the ids are those of the models that were compared
        for (const std::size_t side : {0U, 1U}) {
            const std::vector<NodeId>& nodes = place.nodes.at(side);
            const ValueId value = place.values.at(side);
            if (!value && nodes.empty()) continue;
            const Selection selection = value ? Selection{.value = value} : Selection{nodes.front()};
            session(side).fillMenu(*menu->addMenu(side == 0 ? "In A" : "In B"), {selection});
            connect(&shown(side), &ShownModel::documentChanged, menu, &QMenu::close);
        }
    };
    connect(changes_, &ChangesPanel::menuWanted, this, fill);
    connect(weights_, &TableView::menuWanted, this,
            [this, fill](QMenu* menu, std::size_t row) { fill(menu, {.values = weights_->pairAt(row)}); });
}

QString CompareTab::title() const {
    return tabTitle(sessions_[0]->path()) + " ↔ " + tabTitle(sessions_[1]->path());
}

QString CompareTab::status() const {
    if (!comparison_) return {};
    return qt(holdOnlyWeights() ? weightsVerdict({&shown(0).document(), &shown(1).document()}, *comparison_)
                                : verdictOf(*comparison_));
}

void CompareTab::addCanvasActions(const QList<QAction*>& keys, const QList<QAction*>& /*menu*/) {
    for (Canvas* each : canvases_) each->addActions(keys);
}

void CompareTab::setQuery(const QString& query) {
    query_ = query;
    const bool listsResults = !holdOnlyWeights() && !query.trimmed().isEmpty();
    weights_->setFilter(holdOnlyWeights() ? query : QString());
    search_->setQuery(listsResults ? query : QString());
    if (listsResults || sidebar_->currentWidget() == search_)
        sidebar_->setCurrentIndex(listsResults ? sidebar_->indexOf(search_) : 0);
    sidebar_->setTabVisible(sidebar_->indexOf(search_), listsResults);
}

void CompareTab::stepSearch(int direction) {
    if (holdOnlyWeights()) return weights_->step(direction);
    if (!query_.trimmed().isEmpty()) search_->step(direction);
}

void CompareTab::clearSearchOrMarks() {
    // From the search field, the first Esc leaves the result selected.
    const bool searching = !query_.isEmpty();
    Q_EMIT searchDismissed();
    if (searching || !areLoaded()) return;
    for (const auto& each : sessions_) each->selector().clear();
}

void CompareTab::startComparing() {
    comparison_.reset();
    link_->setComparison(nullptr);
    changes_->setChanges("Comparing…", {});
    parting_->say({});
    if (!areLoaded()) return;
    arrangePanes();
    contrast();
    job_.start(
        [this, shared = Both<std::shared_ptr<const Document>>{shown(0).sharedDocument(), shown(1).sharedDocument()},
         measured =
             Both<std::shared_ptr<const Measurements>>{shown(0).view()->measurements, shown(1).view()->measurements},
         byValue = byValue_, wantsTable = holdOnlyWeights()](const Progress& progress) -> std::function<void()> {
            const Both<const Document*> documents{shared[0].get(), shared[1].get()};
            const auto result = std::make_shared<const Comparison>(compare(documents, byValue, progress));
            const auto table = wantsTable ? std::make_shared<const WeightTable>(weightTable(shared, *result)) : nullptr;
            const auto runs = pairRuns(documents, *result, {measured[0].get(), measured[1].get()}, progress);
            return [this, result, table, runs, list = listChanges(documents, *result)]() mutable {
                comparison_ = result;
                for (const std::size_t side : {0U, 1U})
                    session(side).look().markDifferences(differencesOn(side, *result));
                if (table) weights_->setWeights(table);
                changes_->setChanges(status().toStdString(), std::move(list));
                if (runs && runs->first[1]) link_->lead(1); // or the start would close the blocks around that place
                link_->setComparison(result);
                if (runs) showRuns(*runs);
                Q_EMIT contextChanged();
            };
        });
}

void CompareTab::showRuns(const PairedRuns& runs) {
    for (const std::size_t side : {0U, 1U}) measuredBars_.at(side)->addComparison(runs.errors.at(side));
    firstApart_ = runs.first;
    parting_->say(qt(printable(runs.verdict)), runs.first[1] ? "Go there" : "");
    if (runs.first[1]) link_->show({.values = runs.first});
}

/// Of two files the first is for A. One goes to the model that has fewer.
bool CompareTab::takeMeasurements(const QStringList& paths) {
    if (!areLoaded()) return false;
    const auto countOn = [&](std::size_t side) {
        return shown(side).measurements() ? shown(side).measurements()->files.size() : 0;
    };
    Both<std::vector<std::filesystem::path>> files;
    if (paths.size() % 2 == 0) {
        files = filesOfEachSide(toPaths(paths));
    } else {
        files.at(countOn(1) < countOn(0) ? 1 : 0) = toPaths(paths);
    }
    for (const std::size_t side : {0U, 1U}) {
        const auto isData = [&](const std::filesystem::path& file) {
            return looksLikeMeasurements(shown(side).model(), file);
        };
        if (!std::ranges::all_of(files.at(side), isData)) return false;
    }
    for (const std::size_t side : {0U, 1U}) session(side).addMeasurements(files.at(side));
    return true;
}

void CompareTab::arrangePanes() {
    const bool showsTable = holdOnlyWeights();
    sizes_->setEnabled(true);
    if (weightsPane_->isHidden() != showsTable) return;
    for (QWidget* side : sides_) side->setVisible(!showsTable);
    weightsPane_->setVisible(showsTable);
    sidebar_->setTabVisible(sidebar_->indexOf(sizes_), !showsTable);
    setFocusProxy(showsTable ? static_cast<QWidget*>(weights_) : canvases_[0]);
    setQuery(query_);
}

void CompareTab::contrast() {
    if (!areLoaded()) return;
    contrastJob_.start([this, a = shown(0).sharedDocument(), b = shown(1).sharedDocument(),
                        bindings = Both<Binding>{session(0).sizes().binding(), session(1).sizes().binding()},
                        names = Both<SymbolNames>{shown(0).names(), shown(1).names()}](
                           const Progress& /*progress*/) -> std::function<void()> {
        return [this, rows = windowContrasts({a.get(), b.get()}, bindings, names)] {
            changes_->setContrasts(rows, session(0).sizes().hasExamples() || session(1).sizes().hasExamples());
        };
    });
}

void CompareTab::askToExport() {
    const QString name = holdOnlyWeights() ? "comparison.json" : "comparison.png";
    const QString kinds = holdOnlyWeights() ? "JSON (*.json)" : "Pictures and JSON (*.png *.svg *.pdf *.json)";
    const QString path = QFileDialog::getSaveFileName(this, "Export the comparison", name, kinds);
    if (!path.isEmpty()) exportTo(path);
}

void CompareTab::exportTo(const QString& path) {
    if (!comparison_) return;
    std::vector<Picture> pictures;
    for (const auto& each : sessions_) {
        pictures.push_back(wholePicture(each->shown().scene(), each->look().appearance()));
        pictures.back().appearance.selected = {};
    }
    pictures[0].beside = std::make_shared<const Picture>(pictures[1]);
    exportJob_.start(
        [this, path, both = pictures[0], comparison = comparison_](const Progress& progress) -> std::function<void()> {
            const Both<const Document*> documents{both.scene.source->document.get(),
                                                  both.beside->scene.source->document.get()};
            const std::filesystem::path file = toPath(path);
            for (const Document* document : documents) document->refuseToOverwrite(file);
            std::string note;
            if (formatOf(file) == ExportFormat::Json) {
                writeAtomically(file, [&](const ByteSink& sink) {
                    sink(comparisonJson(documents, {both.appearance.binding, both.beside->appearance.binding},
                                        *comparison));
                });
            } else {
                note = exportPicture(both, file, progress);
            }
            return [this, path, note] { Q_EMIT announced("Exported " + path, qt(note)); };
        });
}

} // namespace shapescope
