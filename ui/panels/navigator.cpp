#include "ui/panels/navigator.h"

#include <QTabBar>

#include "core/base/text.h"
#include "ui/panels/note_sections.h"
#include "ui/panels/outline_panel.h"
#include "ui/panels/sections.h"

namespace shapescope {
namespace {

constexpr std::size_t kMostEntries = 500;

} // namespace

Navigator::Navigator(const ShownModel& shown, const BoundSizes& sizes, const LiveFindings& found, const Notes& notes,
                     Selector& selector, Navigation& navigation, Preferences& preferences, QWidget* parent)
    : QTabWidget(parent),
      shown_(shown),
      found_(found),
      notes_(notes),
      preferences_(preferences),
      graphs_(new PageView(shown, selector, navigation, this)),
      findings_(new PageView(shown, selector, navigation, this)),
      notePage_(new PageView(shown, selector, navigation, this)),
      search_(new SearchPanel(shown, navigation, this)) {
    setObjectName("navigator");
    findings_->setObjectName("findings");
    notePage_->setObjectName("notes");
    tabBar()->setElideMode(Qt::ElideRight);
    tabBar()->setDrawBase(false);
    tabBar()->setUsesScrollButtons(false);
    addTab(new OutlinePanel(shown, sizes, selector, navigation, this), "Outline");
    setTabVisible(addTab(graphs_, "Graphs"), false);
    setTabVisible(addTab(findings_, "Findings"), false);
    setTabVisible(addTab(notePage_, "Notes"), false);
    setTabVisible(addTab(search_, "Results"), false);
    const auto listAll = [this] {
        if (!shown_.isLoaded()) return;
        listGraphs();
        listFindings();
        listNotes();
    };
    connect(&shown, &ShownModel::documentChanged, this, listAll);
    connect(&preferences, &Preferences::optionsChanged, this, listAll);
    for (const PageView* view : {graphs_, findings_, notePage_}) connect(view, &PageView::outdated, this, listAll);
    connect(&notes, &Notes::changed, this, &Navigator::listNotes);
    connect(&shown, &ShownModel::sceneChanged, this, &Navigator::listNotes);
    connect(&found, &LiveFindings::changed, this, &Navigator::listFindings);
    connect(this, &QTabWidget::currentChanged, this, [this] {
        if (shown_.isLoaded() && currentWidget() == findings_) listFindings();
    });
}

void Navigator::setQuery(const QString& query) {
    const bool searching = !query.trimmed().isEmpty();
    search_->setQuery(query);
    if (searching || currentWidget() == search_) setCurrentIndex(searching ? indexOf(search_) : 0);
    setTabVisible(indexOf(search_), searching);
    hideIfEmpty();
}

void Navigator::listGraphs() {
    const Model& model = shown_.model();
    setTabVisible(0, !model.holdsOnlyWeights());
    setTabVisible(indexOf(graphs_), model.graphs.size() > 1);
    if (model.graphs.size() == 1) return;
    Sheet page(shown_, preferences_.theme(), *graphs_);
    for (const GraphId id : model.graphs.ids() | std::views::take(kMostEntries)) {
        const Graph& graph = model.graphs[id];
        const bool isOwned = graph.kind == GraphKind::Body && graph.owner;
        const std::string role =
            isOwned ? "in " + shortened(model.nodes[graph.owner].name, 28) : std::string(kindName(graph.kind));
        page.paragraph(page.name(id, page.width()).markup + "<br><small>" +
                       page.muted(counted(std::ssize(graph.nodes), "node") + " · " + role) + "</small>");
    }
    if (model.graphs.size() > kMostEntries) page.paragraph(page.muted("Search reaches the other graphs."));
    graphs_->present(page.finish());
}

void Navigator::listFindings() {
    const Int count = std::ssize(found_.all());
    // Touching a tab repaints the whole panel, and this may run at every step of a slider.
    if (const QString title = "Findings " + qt(withThousands(count)); tabText(indexOf(findings_)) != title) {
        setTabVisible(indexOf(findings_), count > 0);
        setTabText(indexOf(findings_), title);
    }
    hideIfEmpty();
    if (currentWidget() != findings_) return;
    Sheet page(shown_, preferences_.theme(), *findings_);
    addFindings(page, found_);
    findings_->present(page.finish());
}

void Navigator::listNotes() {
    const int tab = indexOf(notePage_);
    if (isTabVisible(tab) == notes_.all().empty()) {
        setTabVisible(tab, !notes_.all().empty());
        hideIfEmpty();
    }
    if (notes_.all().empty()) return;
    Sheet page(shown_, preferences_.theme(), *notePage_);
    addNotes(page, notes_);
    notePage_->present(page.finish());
}

void Navigator::showFindings() {
    setCurrentWidget(findings_);
    ViewOptions options = preferences_.options();
    options.leftPanel = true;
    preferences_.setOptions(options);
}

void Navigator::setWanted(bool wanted) {
    if (std::exchange(isWanted_, wanted) != wanted) hideIfEmpty();
}

void Navigator::hideIfEmpty() {
    const bool hasPage = std::ranges::any_of(std::views::iota(0, count()), [&](int tab) { return isTabVisible(tab); });
    setVisible(isWanted_ ? hasPage : isTabVisible(indexOf(search_)));
}

} // namespace shapescope
