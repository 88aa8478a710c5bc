#include "ui/window/model_tab.h"

#include <fmt/format.h>
#include <QClipboard>
#include <QFileDialog>
#include <QGuiApplication>
#include <QStackedWidget>
#include <QVBoxLayout>

#include "core/base/text.h"
#include "core/document/summary.h"
#include "core/layout/opening.h"
#include "ui/panels/cost_panel.h"
#include "ui/panels/dimensions_panel.h"
#include "ui/panels/edits_panel.h"
#include "ui/panels/fit_panel.h"
#include "ui/panels/glance_strip.h"
#include "ui/panels/lazy_page.h"
#include "ui/panels/memory_plan_panel.h"
#include "ui/panels/metadata_panel.h"
#include "ui/panels/side_column.h"
#include "ui/panels/tables_panel.h"
#include "ui/panels/target_panel.h"
#include "ui/panels/values_panel.h"
#include "ui/panels/weights_page.h"
#include "ui/panels/what_if_dialog.h"
#include "ui/state/paths.h"
#include "ui/window/banner.h"
#include "ui/window/canvas_commands.h"
#include "ui/window/export_dialog.h"
#include "ui/window/job_progress.h"
#include "ui/window/measured_bar.h"
#include "ui/window/selection_menu.h"

namespace shapescope {
namespace {

QWidget* stacked(QWidget* top, QWidget* rest) {
    auto* holder = new QWidget;
    auto* layout = new QVBoxLayout(holder);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(top);
    layout->addWidget(rest, 1);
    return holder;
}

} // namespace

ModelTab::ModelTab(const QString& path, const OpenRequest& request, Preferences& preferences,
                   const std::shared_ptr<ChosenSizes>& sizes)
    : session_(path, request, preferences, sizes, this),
      navigator_(new Navigator(shown_, session_.sizes(), session_.findings(), session_.notes(), selector_, session_,
                               preferences, nullptr)),
      canvas_(new Canvas(shown_, selector_, look_, session_, nullptr)) {
    QWidget* details = makeDetails();
    addWidget(makeSide());
    addWidget(makeCentre());
    addDrawerPages();
    addWidget(details);
    setHandleWidth(1);
    setCollapsible(1, false);
    setStretchFactor(1, 1);
    setSizes({250, 600, 364});
    setFocusProxy(canvas_);
    new JobProgress(session_.job(), canvas_);
    new JobProgress(exportJob_, canvas_);
    new JobProgress(readings_.job(), widget(1));
    relaySession();
    offerCommands();
    offerHistory();
    offerEdits();
    offerNotes();
    offerSelectionMenus(session_, *this, &desk_, &noteDesk_);
    showPanels();
    connect(&preferences, &Preferences::optionsChanged, this, &ModelTab::showPanels);
}

ModelTab::~ModelTab() {
    session_.saveView();
    // They refer to the session, which would otherwise be gone before them.
    while (count() > 0) delete widget(0);
}

QWidget* ModelTab::makeSide() {
    auto* dimensions =
        new DimensionsPanel(shown_, session_.sizes(), selector_, session_, session_.preferences(), nullptr);
    connect(dimensions, &DimensionsPanel::whatIfRequested, this, &ModelTab::askWhatIf);
    connect(dimensions, &DimensionsPanel::renameRequested, &session_, &Session::rename);
    dimensions->offerSaving();
    connect(dimensions, &DimensionsPanel::fixingRequested, this, [this] { run(Command::FixSizes); });
    connect(dimensions, &DimensionsPanel::freeingRequested, this, [this] { desk_.add(freeingStep(shown_, {})); });
    auto* side = new SideColumn(navigator_, dimensions);
    const auto follow = [this, side] { side->setWanted(session_.preferences().options().leftPanel); };
    connect(&session_.preferences(), &Preferences::optionsChanged, side, follow);
    follow();
    return side;
}

QWidget* ModelTab::makeDetails() {
    const Preferences& preferences = session_.preferences();
    inspector_ = new Inspector(shown_, session_.sizes(), session_.findings(), session_.notes(), totals_, selector_,
                               session_, preferences, nullptr);
    connect(inspector_, &Inspector::valuesRequested, this, [this] { drawer_->open(drawer_->page("Values")); });
    connect(inspector_, &Inspector::pictureRequested, this, [this] { copyPicture(ExportArea::Selection); });
    QWidget* details = inspector_;
    details->setMinimumWidth(280);
    details->setEnabled(false);
    connect(&shown_, &ShownModel::documentChanged, details, [details] { details->setEnabled(true); });
    return details;
}

QWidget* ModelTab::makeCentre() {
    auto* notice = new Banner("notice", nullptr);
    auto* caveat = new Banner("caveat", nullptr);
    auto* weights = new WeightsPage(shown_, selector_, session_, session_.preferences());
    auto* centre = new QStackedWidget;
    centre->addWidget(canvas_);
    centre->addWidget(weights);
    drawer_ = new Drawer(centre);
    auto* strip =
        new GlanceStrip(shown_, session_.sizes(), session_.findings(), totals_, session_.preferences(), nullptr);
    connect(strip, &GlanceStrip::chosen, this, &ModelTab::explain);

    connect(caveat, &Banner::actionClicked, this, &ModelTab::askWhatIf);
    connect(&shown_, &ShownModel::documentChanged, this, [=, this, said = QString()]() mutable {
        QWidget* front = shown_.model().holdsOnlyWeights() ? static_cast<QWidget*>(weights) : canvas_;
        centre->setCurrentWidget(front);
        centre->setFocusProxy(front);
        setFocusProxy(front);
        const QString text = qt(caveatOf(shown_.document()));
        const bool asks =
            lacksInputTypes(shown_.model(), shown_.inference()) || hasGuessedInputs(shown_.model(), shown_.inference());
        if (std::exchange(said, text) == text) return;
        caveat->say(text, asks ? "Give their types…" : "");
        if (asks && isVisible()) askWhatIf();
    });
    connect(notice, &Banner::actionClicked, navigator_, &Navigator::showFindings);
    connect(&shown_, &ShownModel::documentChanged, this, [this, notice, said = QString()]() mutable {
        const Findings& all = session_.findings().all();
        // The strip tells of warnings. An error, or trouble with the file itself, is worth its whole message.
        const bool isQuiet =
            all.empty() || (all.front().severity != Severity::Error && shown_.model().readerNotices.empty());
        const QString text = isQuiet ? QString() : qt(printable(shortened(all.front().message, 300)));
        const bool isNews = std::exchange(said, text) != text;
        if (isNews || !notice->isHidden())
            notice->say(text, all.size() > 1 ? qt(counted(std::ssize(all), "finding")) : "Details");
    });
    return stacked(strip, stacked(new MeasuredBar(session_), stacked(notice, stacked(caveat, drawer_))));
}

void ModelTab::explain(Topic topic) {
    if (topic == Topic::Problems) return navigator_->showFindings();
    if (topic == Topic::Memory) return drawer_->open(drawer_->page("Cost"));
    if (topic == Topic::Cache) return drawer_->open(drawer_->page("Fit"));
    ViewOptions options = session_.preferences().options();
    options.rightPanel = true;
    session_.preferences().setOptions(options);
    if (!selector_.selection().empty()) session_.reveal({}); // so that Back returns to the selection
    inspector_->explain(topic);
}

QWidget* ModelTab::makeTables() {
    auto* tables = new TablesPanel(shown_, session_.sizes(), readings_, session_, nullptr);
    connect(tables, &TablesPanel::checkRequested, &readings_, &WeightReadings::check);
    connect(tables, &TablesPanel::comparisonRequested, this, &ModelTab::askForReference);
    connect(tables, &TablesPanel::elementRequested, this, [this](Int position) {
        drawer_->open(drawer_->page("Values"));
        if (auto* values = findChild<ValuesPanel*>()) values->goToElement(position);
    });
    return tables;
}

void ModelTab::addDrawerPages() {
    auto* cost = new LazyPage(
        [this] { return new CostPanel(shown_, session_.sizes(), session_, session_.preferences(), nullptr); });
    auto* tables = new LazyPage([this] { return makeTables(); });
    auto* values =
        new LazyPage([this] { return new ValuesPanel(shown_, selector_, session_, session_.preferences(), nullptr); });
    auto* metadata = new LazyPage([this] { return new MetadataPanel(shown_, nullptr); });
    auto* plan = new LazyPage(
        [this] { return new MemoryPlanPanel(shown_, session_.sizes(), selector_, look_, session_, nullptr); });
    auto* fit = new LazyPage(
        [this] { return new FitPanel(shown_, session_.sizes(), selector_, session_, session_.preferences()); });
    auto* target = new LazyPage([this] { return new TargetPanel(shown_, session_.sizes(), look_, session_); });
    drawer_->addPage(cost, "Cost");
    drawer_->addPage(tables, "Tables");
    drawer_->addPage(values, "Values");
    drawer_->addPage(fit, "Fit");
    drawer_->addPage(target, "Target");
    drawer_->addPage(metadata, "Metadata");
    drawer_->setAvailable(metadata, false);
    drawer_->addPage(plan, "Memory plan");
    drawer_->setAvailable(plan, false);
    connect(&readings_, &WeightReadings::arrived, this, [this, tables] { drawer_->open(tables); });
    connect(&shown_, &ShownModel::documentChanged, this, [this, cost, metadata, plan, target] {
        const Model& model = shown_.model();
        drawer_->setAvailable(plan, has(Needs::MemoryPlan));
        drawer_->setAvailable(metadata, model.holdsOnlyWeights() && !model.metadata.empty());
        drawer_->setAvailable(target, !model.holdsOnlyWeights());
        drawer_->setAvailable(cost, !model.holdsOnlyWeights());
    });
}

void ModelTab::relaySession() {
    const auto fail = [this](const QString& cause) { Q_EMIT failed(session_.path(), cause); };
    const auto remember = [this] { session_.preferences().addRecentFile(session_.path()); };
    connect(&selector_, &Selector::selectionChanged, this, &Tab::contextChanged);
    connect(&session_.findings(), &LiveFindings::changed, this, &Tab::contextChanged);
    connect(&shown_, &ShownModel::documentChanged, this, [this] { Q_EMIT loaded(session_.path()); });
    connect(&shown_, &ShownModel::documentChanged, this, remember, Qt::SingleShotConnection);
    connect(&session_, &Session::failed, this, fail);
    connect(&exportJob_, &Job::failed, this, fail);
    connect(&viewJob_, &Job::failed, this, fail);
    connect(&session_, &Session::viewOpened, this, [this](const QString& difference) {
        if (!session_.notes().all().empty()) navigator_->showNotes();
        Q_EMIT announced("Opened the view", difference);
    });
    connect(&readings_.job(), &Job::failed, this, fail);
    connect(&session_.job(), &Job::ended, this, [this] {
        if (!shown_.isLoaded()) Q_EMIT closeRequested();
    });
}

void ModelTab::offerOnModel(Command command, std::function<void()> action, std::function<bool()> applies) {
    offer(command, std::move(action),
          [this, further = std::move(applies)] { return shown_.isLoaded() && (!further || further()); });
}

void ModelTab::offerCommands() {
    const auto hasSelection = [this] { return !selector_.selection().empty(); };
    const auto hasBlock = [this] { return static_cast<bool>(selector_.selection().block); };
    const auto hasNodeOrValue = [this] { return selector_.selection().node || selector_.selection().value; };
    const auto hasFindings = [this] { return !session_.findings().all().empty(); };
    const auto exporting = [this](ExportArea area) {
        return [this, area] { (new ExportDialog(*this, area))->open(); };
    };
    const auto highlighting = [this](Flow flow) { return [this, flow] { selector_.highlightFlow(flow); }; };
    const auto toggling = [this](const char* page) { return [this, page] { drawer_->toggle(drawer_->page(page)); }; };
    const auto copyName = [this] { QGuiApplication::clipboard()->setText(qt(shown_.nameOf(selector_.selection()))); };
    const auto showFindings = [this] { navigator_->showFindings(); };

    offerOnModel(Command::Reload, [this] { session_.reload(); });
    offerOnModel(Command::AddMeasurements, [this] { askForMeasurements(); });
    offerOnModel(Command::Export, exporting(ExportArea::Graph));
    offerOnModel(Command::ExportBlock, exporting(ExportArea::Selection), hasBlock);
    offerOnModel(Command::CopyName, copyName, hasSelection);
    offerOnModel(Command::CopyPicture, [this] { copyPicture(ExportArea::View); });
    offerOnModel(Command::CopyInputsAsPython, [this] { copyInputsAsPython(session_, *this); });
    offerOnModel(Command::CopyInputsAsTrtexec, [this] { copyInputsAsTrtexec(session_, *this); });
    offerOnModel(Command::Find, [this] { Q_EMIT searchRequested(); });
    offerOnModel(Command::FindNext, [this] { navigator_->search().step(1); });
    offerOnModel(Command::FindPrevious, [this] { navigator_->search().step(-1); });
    offerOnModel(Command::Clear, [this] { clearSearchOrMarks(); });
    offerOnModel(Command::ShowFindings, showFindings, hasFindings);
    offerOnModel(Command::ShowCost, toggling("Cost"));
    offerOnModel(Command::ShowTables, toggling("Tables"));
    offerOnModel(Command::ShowValues, toggling("Values"));
    offerOnModel(Command::ShowMemoryPlan, toggling("Memory plan"));
    offerOnModel(Command::ShowBudget, toggling("Fit"));
    offerOnModel(Command::ShowTarget, toggling("Target"));
    offerOnModel(Command::ShowPrecision, [this] { explain(Topic::Precision); });
    offerOnModel(Command::CheckWeights, [this] { readings_.check(); });
    offerOnModel(Command::CompareWeights, [this] { askForReference(); });
    offerOnModel(Command::ResetView, [this] { session_.reset(); });
    offerOnModel(Command::Leave, [this] { leave(); });
    offerOnModel(Command::HighlightUpstream, highlighting(Flow::Upstream), hasNodeOrValue);
    offerOnModel(Command::HighlightDownstream, highlighting(Flow::Downstream), hasNodeOrValue);
    offerOnModel(Command::WhatIf, [this] { askWhatIf(); });
    offerOnModel(Command::OpenAllBlocks, [this] { session_.expandTo(kAllLevels); });
    offerOnModel(Command::CloseAllBlocks, [this] { session_.expandTo(0); });
    for (const auto& entry : canvasCommands())
        offerOnModel(entry.first, [this, action = entry.second] { action(*canvas_); });
}

void ModelTab::offerHistory() {
    for (const int direction : {-1, 1}) {
        const auto step = [this, direction] {
            session_.returnTo(history_.step(direction, session_.here()));
            Q_EMIT contextChanged();
        };
        offerOnModel(direction < 0 ? Command::Back : Command::Forward, step,
                     [this, direction] { return history_.canStep(direction); });
    }
    connect(&session_, &Session::jumped, this, [this](const Stop& from) {
        history_.leave(from);
        Q_EMIT contextChanged();
    });
}

void ModelTab::offerEdits() {
    EditedCopy& copy = desk_.copy();
    EditList& list = copy.list();
    auto* page = new LazyPage([this] {
        auto* panel = new EditsPanel(desk_.copy());
        connect(panel, &EditsPanel::compareRequested, &desk_, &EditDesk::compare);
        connect(panel, &EditsPanel::saveRequested, this, [this] { desk_.askToSave(); });
        return panel;
    });
    drawer_->addPage(page, "Edits");
    drawer_->setAvailable(page, false);
    connect(&list, &EditList::changed, this, [this, page] {
        drawer_->setAvailable(page, true);
        drawer_->open(page);
    });
    for (const PageView* view : findChildren<PageView*>()) {
        connect(view, &PageView::followed, this, [this](const QString& kind, std::size_t index) {
            if (kind == "free" && index < shown_.inference().symbols.size())
                desk_.add(freeingStep(shown_, SymbolId(index)));
        });
    }
    new JobProgress(copy.saveJob(), canvas_);
    offerOnModel(
        Command::SaveCopy, [this] { desk_.askToSave(); }, [&copy] { return copy.canSave(); });
    offerOnModel(
        Command::UndoEdit, [&list] { list.step(-1); }, [&list] { return list.canUndo(); });
    offerOnModel(
        Command::RedoEdit, [&list] { list.step(1); }, [&list] { return list.canRedo(); });
    const auto freeFrozen = [this] {
        for (const SymbolId symbol : freeableSymbols(session_.findings().all())) desk_.add(freeingStep(shown_, symbol));
    };
    const auto hasFrozen = [this] { return !freeableSymbols(session_.findings().all()).empty(); };
    offerOnModel(Command::FreeFrozenSizes, freeFrozen, hasFrozen);
    offerOnModel(Command::FixSizes, [this] { desk_.add(fixingStep(shown_, session_.sizes().binding())); });
    offerOnModel(Command::DeclareShapes, [this] { desk_.add(shapesStep()); });
    offerOnModel(
        Command::CompareCopy, [this] { desk_.compare(); }, [&copy] { return !copy.previewPath().isEmpty(); });
}

void ModelTab::offerNotes() {
    const auto hasSelection = [this] { return NoteDesk::takesNotes(selector_.selection()); };
    const auto hasNotes = [this] { return !session_.notes().all().empty(); };
    const auto editNote = [this] { noteDesk_.edit(session_.notes().on(selector_.selection())); };
    const auto toggleBookmark = [this] { noteDesk_.toggleBookmark(selector_.selection()); };
    const auto stepping = [this](int direction) { return [this, direction] { noteDesk_.step(direction); }; };
    offerOnModel(Command::EditNote, editNote, hasSelection);
    offerOnModel(Command::ToggleBookmark, toggleBookmark, hasSelection);
    offerOnModel(Command::NextNote, stepping(1), hasNotes);
    offerOnModel(Command::PreviousNote, stepping(-1), hasNotes);
    offerOnModel(Command::SaveView, [this] { askToSaveView(); });
    offerOnModel(Command::OpenView, [this] { askToOpenView(); });
    connect(&session_.notes(), &Notes::changed, this, &Tab::contextChanged);
    for (const PageView* view : findChildren<PageView*>())
        connect(view, &PageView::followed, &noteDesk_, &NoteDesk::follow);
}

void ModelTab::showPanels() {
    const ViewOptions& options = session_.preferences().options();
    navigator_->setWanted(options.leftPanel);
    widget(2)->setVisible(options.rightPanel);
}

QString ModelTab::status() const {
    if (!shown_.isLoaded()) return {};
    const Model& model = shown_.model();
    const CostModel& cost = shown_.document().cost();
    const std::string graphs = model.graphs.size() > 1 ? " in " + counted(std::ssize(model.graphs), "graph") : "";
    return qt(fmt::format("{} · {}{} · {}", printable(shortened(formatLine(model), 120)), sizeLine(model), graphs,
                          knowledgeLine(cost)));
}

void ModelTab::addCanvasActions(const QList<QAction*>& /*keys*/, const QList<QAction*>& menu) {
    canvas_->addActions(menu);
}

bool ModelTab::takeMeasurements(const QStringList& paths) {
    const std::vector<std::filesystem::path> files = toPaths(paths);
    const auto isData = [&](const std::filesystem::path& file) { return looksLikeMeasurements(shown_.model(), file); };
    if (!shown_.isLoaded() || !std::ranges::all_of(files, isData)) return false;
    session_.addMeasurements(files);
    return true;
}

void ModelTab::askForMeasurements() {
    const QStringList paths = QFileDialog::getOpenFileNames(this, "Add a profile, a table or recorded tensors",
                                                            QFileInfo(session_.path()).path());
    if (!paths.empty()) session_.addMeasurements(toPaths(paths));
}

void ModelTab::askForReference() {
    const QString path = QFileDialog::getOpenFileName(this, "The model to hold these weights against",
                                                      QFileInfo(session_.path()).path());
    if (!path.isEmpty()) readings_.compareWith(toPath(path));
}

void ModelTab::askWhatIf() {
    auto* dialog = new WhatIfDialog(shown_, this);
    connect(dialog, &WhatIfDialog::requested, &session_, &Session::whatIf);
    dialog->open();
}

void ModelTab::clearSearchOrMarks() {
    // From the search field, the first Esc leaves the result selected.
    const bool searching = !navigator_->search().query().isEmpty();
    Q_EMIT searchDismissed();
    if (!searching) selector_.clear();
}

/// With no graph to go back to, it closes the block around the selection.
void ModelTab::leave() {
    const Member member = selector_.marked().member;
    if (session_.leaveGraph() || member == Member()) return;
    const bool isOpenBlock = member.block && shown_.isOpen(member.block);
    const BlockId around = isOpenBlock ? member.block : shown_.outline().placeOf(member).block;
    if (!around || around == Outline::kRoot) return;
    selector_.select({.block = around});
    session_.setOpen(around, false, false);
}

} // namespace shapescope
