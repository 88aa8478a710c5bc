#include "ui/panels/navigator.h"

#include <QTabBar>

#include "core/base/text.h"
#include "ui/panels/outline_panel.h"
#include "ui/panels/sections.h"

namespace shapescope {
namespace {

constexpr std::size_t kMostEntries = 500;

} // namespace

Navigator::Navigator(const ShownModel& shown, const LiveFindings& found, Selector& selector, Navigation& navigation,
                     const Preferences& preferences, QWidget* parent)
    : QTabWidget(parent),
      shown_(shown),
      found_(found),
      preferences_(preferences),
      graphs_(new PageView(shown, selector, navigation, this)),
      findings_(new PageView(shown, selector, navigation, this)),
      search_(new SearchPanel(shown, navigation, this)) {
    setObjectName("navigator");
    findings_->setObjectName("findings");
    tabBar()->setDrawBase(false);
    tabBar()->setUsesScrollButtons(false);
    addTab(new OutlinePanel(shown, selector, navigation, this), "Outline");
    setTabVisible(addTab(graphs_, "Graphs"), false);
    setTabVisible(addTab(findings_, "Findings"), false);
    setTabVisible(addTab(search_, "Results"), false);
    const auto listAll = [this] {
        if (!shown_.isLoaded()) return;
        listGraphs();
        listFindings();
    };
    connect(&shown, &ShownModel::documentChanged, this, listAll);
    connect(&preferences, &Preferences::optionsChanged, this, listAll);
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
    Page page(shown_, preferences_.theme());
    for (const GraphId id : model.graphs.ids() | std::views::take(kMostEntries)) {
        const Graph& graph = model.graphs[id];
        const bool isOwned = graph.kind == GraphKind::Body && graph.owner;
        const std::string role =
            isOwned ? "in " + shortened(model.nodes[graph.owner].name, 28) : std::string(kindName(graph.kind));
        page.paragraph(page.to(id) + "<br><small>" +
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
    Page page(shown_, preferences_.theme());
    addFindings(page, found_.all());
    findings_->present(page.finish());
}

void Navigator::hideIfEmpty() {
    setVisible(std::ranges::any_of(std::views::iota(0, count()), [&](int tab) { return isTabVisible(tab); }));
}

} // namespace shapescope
