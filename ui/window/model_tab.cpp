#include "ui/window/model_tab.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QStackedWidget>
#include <QVBoxLayout>

#include "core/base/text.h"
#include "core/document/summary.h"
#include "core/layout/navigation.h"
#include "ui/panels/cost_panel.h"
#include "ui/panels/dimensions_panel.h"
#include "ui/panels/inspector.h"
#include "ui/panels/memory_plan_panel.h"
#include "ui/panels/metadata_panel.h"
#include "ui/panels/tables_panel.h"
#include "ui/panels/values_panel.h"
#include "ui/panels/weights_panel.h"
#include "ui/panels/what_if_dialog.h"
#include "ui/window/banner.h"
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

ModelTab::ModelTab(const QString& path, const OpenRequest& request, Preferences& preferences)
    : session_(path, request, preferences),
      navigator_(new Navigator(session_, nullptr)),
      canvas_(new Canvas(session_, nullptr)) {
    auto* notice = new Banner("notice", nullptr);
    QWidget* details = stacked(new DimensionsPanel(session_, nullptr), new Inspector(session_, nullptr));
    details->setMinimumWidth(280);
    details->setEnabled(false);
    addWidget(navigator_);
    auto* caveat = new Banner("caveat", nullptr);
    auto* weights = new WeightsPanel(session_, nullptr);
    auto* centre = new QStackedWidget;
    centre->addWidget(canvas_);
    centre->addWidget(weights);
    drawer_ = new Drawer(centre);
    addWidget(stacked(notice, stacked(caveat, drawer_)));
    addDrawerPages();
    addWidget(details);
    setHandleWidth(1);
    setCollapsible(1, false);
    setStretchFactor(1, 1);
    setSizes({250, 600, 364});
    setFocusProxy(canvas_);
    new JobProgress(session_.job(), canvas_);
    new JobProgress(exportJob_, canvas_);

    const auto askForTypes = [this] { (new WhatIfDialog(session_, this))->open(); };
    connect(caveat, &Banner::actionClicked, this, askForTypes);
    connect(&session_, &Session::documentChanged, this, [=, this, said = QString()]() mutable {
        QWidget* shown = session_.model().holdsOnlyWeights() ? static_cast<QWidget*>(weights) : canvas_;
        centre->setCurrentWidget(shown);
        centre->setFocusProxy(shown);
        setFocusProxy(shown);
        const QString text = qt(caveatOf(session_.document()));
        const bool asks = lacksInputTypes(session_.model(), session_.inference());
        if (std::exchange(said, text) == text) return;
        caveat->say(text, asks ? "Give their types…" : "");
        if (asks && isVisible()) askForTypes();
    });
    connect(notice, &Banner::actionClicked, navigator_, &Navigator::showFindings);
    connect(&session_, &Session::documentChanged, this, [this, notice, details, said = QString()]() mutable {
        details->setEnabled(true);
        const Findings& all = session_.document().findings();
        const bool isQuiet =
            all.empty() || (all.front().severity == Severity::Note && session_.model().readerNotices.empty());
        const QString text = isQuiet ? QString() : qt(printable(shortened(all.front().message, 300)));
        const bool isNews = std::exchange(said, text) != text;
        if (isNews || !notice->isHidden())
            notice->say(text, all.size() > 1 ? qt(counted(std::ssize(all), "finding")) : "Details");
    });
}

void ModelTab::addDrawerPages() {
    auto* cost = new CostPanel(session_, nullptr);
    auto* plan = new MemoryPlanPanel(session_, nullptr);
    drawer_->addPage(cost, "Cost");
    drawer_->addPage(new TablesPanel(session_, nullptr), "Tables");
    drawer_->addPage(new ValuesPanel(session_, nullptr), "Values");
    auto* metadata = new MetadataPanel(session_, nullptr);
    drawer_->addPage(metadata, "Metadata");
    drawer_->setAvailable(metadata, false);
    drawer_->addPage(plan, "Memory plan");
    drawer_->setAvailable(plan, false);
    connect(&session_, &Session::documentChanged, this, [this, cost, metadata, plan, isFirst = true]() mutable {
        const auto hasPlan = [](const Graph& graph) { return !graph.plan.tensors.empty(); };
        drawer_->setAvailable(plan, std::ranges::any_of(session_.model().graphs, hasPlan));
        drawer_->setAvailable(metadata, session_.model().holdsOnlyWeights() && !session_.model().metadata.empty());
        drawer_->setAvailable(cost, !session_.model().holdsOnlyWeights());
        if (std::exchange(isFirst, false)) drawer_->open(plan);
    });
}

ModelTab::~ModelTab() {
    session_.saveView();
    // They refer to the session, which would otherwise be gone before them.
    while (count() > 0) delete widget(0);
}

bool ModelTab::isBusy() {
    return session_.job().isRunning() || exportJob_.isRunning() ||
           std::ranges::any_of(findChildren<TableView*>(), [](TableView* table) { return table->job().isRunning(); }) ||
           findChild<ValuesPanel*>()->isBusy();
}

bool ModelTab::hasSelectionToExport() const {
    return !selectedArea().isEmpty();
}

QRectF ModelTab::selectedArea() const {
    const Scene& scene = session_.scene();
    QRectF area;
    const auto add = [&](Member member) {
        if (const auto rect = scene.rectOf(member)) area |= qt(rect->grown(24));
    };
    if (const auto& highlight = session_.appearance().highlight) {
        for (const UnitId unit : highlight->units.ids()) {
            if (highlight->units[unit]) add({unit});
        }
    } else if (const Member member = scene.visible(memberFor(session_.model(), scene.outline(), session_.selection()));
               member != Member()) {
        add(member);
        for (const Flow flow : {Flow::Upstream, Flow::Downstream})
            std::ranges::for_each(neighbours(scene, member, flow), add);
    }
    return withWholeLabels(scene, area);
}

std::function<Picture(const Progress&)> ModelTab::picture(ExportArea area) const {
    Appearance appearance = session_.appearance();
    appearance.selected = {};
    const BlockId block = session_.selection().block;
    if (area == ExportArea::Selection && block && !appearance.highlight) {
        return [appearance, block, view = session_.view()](const Progress& progress) {
            return wholePicture(view->builder->build(view->open, block, progress), appearance);
        };
    }
    Picture whole = wholePicture(session_.scene(), appearance);
    if (area != ExportArea::Graph) whole.area = area == ExportArea::View ? canvas_->visibleArea() : selectedArea();
    return [whole](const Progress&) { return whole; };
}

void ModelTab::exportTo(const QString& path, ExportArea area) {
    exportJob_.start([this, path, make = picture(area)](const Progress& progress) -> std::function<void()> {
        return [this, path, note = exportPicture(make(progress), path.toStdString(), progress)] {
            Q_EMIT exported("Exported " + path, qt(note));
        };
    });
}

void ModelTab::copyPicture(ExportArea area) {
    exportJob_.start([this, make = picture(area)](const Progress& progress) -> std::function<void()> {
        return [this, raster = rasterise(make(progress))] {
            QGuiApplication::clipboard()->setImage(raster.image);
            Q_EMIT exported("Copied the picture", qt(raster.note));
        };
    });
}

} // namespace shapescope
