#include "ui/window/model_tab.h"

#include <fmt/format.h>
#include <QClipboard>
#include <QGuiApplication>
#include <QStackedWidget>
#include <QVBoxLayout>

#include "core/base/text.h"
#include "core/document/summary.h"
#include "core/layout/navigation.h"
#include "core/layout/opening.h"
#include "ui/panels/cost_panel.h"
#include "ui/panels/dimensions_panel.h"
#include "ui/panels/inspector.h"
#include "ui/panels/memory_plan_panel.h"
#include "ui/panels/metadata_panel.h"
#include "ui/panels/tables_panel.h"
#include "ui/panels/values_panel.h"
#include "ui/panels/weights_panel.h"
#include "ui/panels/what_if_dialog.h"
#include "ui/state/paths.h"
#include "ui/window/banner.h"
#include "ui/window/canvas_commands.h"
#include "ui/window/export_dialog.h"
#include "ui/window/job_progress.h"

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
      navigator_(new Navigator(shown_, session_.findings(), selector_, session_, preferences, nullptr)),
      canvas_(new Canvas(shown_, selector_, look_, session_, nullptr)) {
    QWidget* details = makeDetails();
    addWidget(navigator_);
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
    relaySession();
    offerCommands();
}

ModelTab::~ModelTab() {
    session_.saveView();
    // They refer to the session, which would otherwise be gone before them.
    while (count() > 0) delete widget(0);
}

QWidget* ModelTab::makeDetails() {
    const Preferences& preferences = session_.preferences();
    auto* dimensions = new DimensionsPanel(shown_, session_.sizes(), selector_, session_, preferences, nullptr);
    auto* inspector =
        new Inspector(shown_, session_.sizes(), session_.findings(), selector_, session_, preferences, nullptr);
    QWidget* details = stacked(dimensions, inspector);
    details->setMinimumWidth(280);
    details->setEnabled(false);
    connect(dimensions, &DimensionsPanel::whatIfRequested, this, &ModelTab::askWhatIf);
    connect(dimensions, &DimensionsPanel::renameRequested, &session_, &Session::rename);
    connect(&shown_, &ShownModel::documentChanged, details, [details] { details->setEnabled(true); });
    return details;
}

QWidget* ModelTab::makeCentre() {
    auto* notice = new Banner("notice", nullptr);
    auto* caveat = new Banner("caveat", nullptr);
    auto* weights = new WeightsPanel(shown_, selector_, session_, nullptr);
    auto* centre = new QStackedWidget;
    centre->addWidget(canvas_);
    centre->addWidget(weights);
    drawer_ = new Drawer(centre);

    connect(caveat, &Banner::actionClicked, this, &ModelTab::askWhatIf);
    connect(&shown_, &ShownModel::documentChanged, this, [=, this, said = QString()]() mutable {
        QWidget* front = shown_.model().holdsOnlyWeights() ? static_cast<QWidget*>(weights) : canvas_;
        centre->setCurrentWidget(front);
        centre->setFocusProxy(front);
        setFocusProxy(front);
        const QString text = qt(caveatOf(shown_.document()));
        const bool asks = lacksInputTypes(shown_.model(), shown_.inference());
        if (std::exchange(said, text) == text) return;
        caveat->say(text, asks ? "Give their types…" : "");
        if (asks && isVisible()) askWhatIf();
    });
    connect(notice, &Banner::actionClicked, navigator_, &Navigator::showFindings);
    connect(&shown_, &ShownModel::documentChanged, this, [this, notice, said = QString()]() mutable {
        const Findings& all = shown_.document().findings();
        const bool isQuiet =
            all.empty() || (all.front().severity == Severity::Note && shown_.model().readerNotices.empty());
        const QString text = isQuiet ? QString() : qt(printable(shortened(all.front().message, 300)));
        const bool isNews = std::exchange(said, text) != text;
        if (isNews || !notice->isHidden())
            notice->say(text, all.size() > 1 ? qt(counted(std::ssize(all), "finding")) : "Details");
    });
    return stacked(notice, stacked(caveat, drawer_));
}

void ModelTab::addDrawerPages() {
    const Preferences& preferences = session_.preferences();
    auto* cost = new CostPanel(shown_, session_.sizes(), session_, preferences, nullptr);
    auto* plan = new MemoryPlanPanel(shown_, selector_, look_, session_, nullptr);
    drawer_->addPage(cost, "Cost");
    drawer_->addPage(new TablesPanel(shown_, session_.sizes(), session_, nullptr), "Tables");
    drawer_->addPage(new ValuesPanel(shown_, selector_, session_, preferences, nullptr), "Values");
    auto* metadata = new MetadataPanel(shown_, nullptr);
    drawer_->addPage(metadata, "Metadata");
    drawer_->setAvailable(metadata, false);
    drawer_->addPage(plan, "Memory plan");
    drawer_->setAvailable(plan, false);
    connect(&shown_, &ShownModel::documentChanged, this, [this, cost, metadata, plan, isFirst = true]() mutable {
        const Model& model = shown_.model();
        const auto hasPlan = [](const Graph& graph) { return !graph.plan.tensors.empty(); };
        drawer_->setAvailable(plan, std::ranges::any_of(model.graphs, hasPlan));
        drawer_->setAvailable(metadata, model.holdsOnlyWeights() && !model.metadata.empty());
        drawer_->setAvailable(cost, !model.holdsOnlyWeights());
        if (std::exchange(isFirst, false)) drawer_->open(plan);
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
    offerOnModel(Command::Export, exporting(ExportArea::Graph));
    offerOnModel(Command::ExportBlock, exporting(ExportArea::Selection), hasBlock);
    offerOnModel(Command::CopyName, copyName, hasSelection);
    offerOnModel(Command::CopyPicture, [this] { copyPicture(ExportArea::View); });
    offerOnModel(Command::Find, [this] { Q_EMIT searchRequested(); });
    offerOnModel(Command::FindNext, [this] { navigator_->search().step(1); });
    offerOnModel(Command::FindPrevious, [this] { navigator_->search().step(-1); });
    offerOnModel(Command::Clear, [this] { clearSearchOrMarks(); });
    offerOnModel(Command::ShowFindings, showFindings, hasFindings);
    offerOnModel(Command::ShowCost, toggling("Cost"));
    offerOnModel(Command::ShowTables, toggling("Tables"));
    offerOnModel(Command::ShowValues, toggling("Values"));
    offerOnModel(Command::ResetView, [this] { session_.reset(); });
    offerOnModel(Command::Back, [this] { goBack(); });
    offerOnModel(Command::HighlightUpstream, highlighting(Flow::Upstream), hasNodeOrValue);
    offerOnModel(Command::HighlightDownstream, highlighting(Flow::Downstream), hasNodeOrValue);
    offerOnModel(Command::WhatIf, [this] { askWhatIf(); });
    offerOnModel(Command::OpenAllBlocks, [this] { session_.expandTo(kAllLevels); });
    offerOnModel(Command::CloseAllBlocks, [this] { session_.expandTo(0); });
    for (const auto& entry : canvasCommands())
        offerOnModel(entry.first, [this, action = entry.second] { action(*canvas_); });
}

QString ModelTab::status() const {
    if (!shown_.isLoaded()) return {};
    const Model& model = shown_.model();
    const CostModel& cost = shown_.document().cost();
    return qt(fmt::format("{} · {} · {} parameters · {}", printable(formatLine(model)), sizeLine(model),
                          humanCount(cost.parameters()), knowledgeLine(cost)));
}

void ModelTab::addCanvasActions(const QList<QAction*>& /*keys*/, const QList<QAction*>& menu) {
    canvas_->addActions(menu);
    canvas_->setContextMenuPolicy(Qt::ActionsContextMenu);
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
void ModelTab::goBack() {
    const Member member = selector_.marked().member;
    if (session_.goBack() || member == Member()) return;
    const bool isOpenBlock = member.block && shown_.isOpen(member.block);
    const BlockId around = isOpenBlock ? member.block : shown_.outline().placeOf(member).block;
    if (!around || around == Outline::kRoot) return;
    selector_.select({.block = around});
    session_.setOpen(around, false, false);
}

bool ModelTab::hasSelectionToExport() const {
    return !selectedArea().isEmpty();
}

QRectF ModelTab::selectedArea() const {
    const Scene& scene = shown_.scene();
    QRectF area;
    const auto add = [&](Member member) {
        if (const auto rect = scene.rectOf(member)) area |= qt(rect->grown(24));
    };
    if (const auto& highlight = selector_.highlight()) {
        for (const UnitId unit : highlight->units.ids()) {
            if (highlight->units[unit]) add({unit});
        }
    } else if (const Member member = scene.visible(memberFor(shown_.model(), scene.outline(), selector_.selection()));
               member != Member()) {
        add(member);
        for (const Flow flow : {Flow::Upstream, Flow::Downstream})
            std::ranges::for_each(neighbours(scene, member, flow), add);
    }
    return withWholeLabels(scene, area);
}

std::function<Picture(const Progress&)> ModelTab::picture(ExportArea area) const {
    Appearance appearance = look_.appearance();
    appearance.selected = {};
    const BlockId block = selector_.selection().block;
    if (area == ExportArea::Selection && block && !appearance.highlight) {
        return [appearance, block, view = shown_.view()](const Progress& progress) {
            return wholePicture(view->builder->build(view->open, block, progress), appearance);
        };
    }
    Picture whole = wholePicture(shown_.scene(), appearance);
    if (area != ExportArea::Graph) whole.area = area == ExportArea::View ? canvas_->visibleArea() : selectedArea();
    return [whole](const Progress&) { return whole; };
}

void ModelTab::exportTo(const QString& path, ExportArea area) {
    exportJob_.start([this, path, make = picture(area)](const Progress& progress) -> std::function<void()> {
        return [this, path, note = exportPicture(make(progress), toPath(path), progress)] {
            Q_EMIT announced("Exported " + path, qt(note));
        };
    });
}

void ModelTab::copyPicture(ExportArea area) {
    exportJob_.start([this, make = picture(area)](const Progress& progress) -> std::function<void()> {
        return [this, raster = rasterise(make(progress))] {
            QGuiApplication::clipboard()->setImage(raster.image);
            Q_EMIT announced("Copied the picture", qt(raster.note));
        };
    });
}

} // namespace shapescope
