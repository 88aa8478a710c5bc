#include "ui/window/breadcrumbs.h"

#include <QContextMenuEvent>

#include "core/base/text.h"
#include "core/formats/formats.h"
#include "ui/canvas/context_menu.h"
#include "ui/render/rich_text.h"
#include "ui/state/paths.h"

namespace shapescope {
namespace {

constexpr std::size_t kLongestCrumb = 32;

QString crumb(std::string_view text) {
    return html(printable(shortened(text, kLongestCrumb)));
}

std::string graphLabel(const Model& model, GraphId id) {
    const Graph& graph = model.graphs[id];
    if (graph.kind != GraphKind::Body || !graph.owner) return graph.name;
    const Node& owner = model.nodes[graph.owner];
    for (const auto& [role, body] : owner.bodies()) {
        if (body == id) return owner.op + " " + role;
    }
    return graph.name;
}

} // namespace

Breadcrumbs::Breadcrumbs(QWidget* parent) : QLabel(parent) {
    setObjectName("breadcrumbs");
    setTextFormat(Qt::RichText);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    setIndent(16);
    connect(this, &QLabel::linkActivated, this, [this](const QString& target) {
        const auto index = static_cast<std::size_t>(target.section(':', 1).toULongLong());
        if (!session_) return;
        if (target.startsWith("graph")) return session_->enter(GraphId(index));
        session_->reveal({.block = BlockId(index)});
    });
    connect(this, &QLabel::linkHovered, this, [this](const QString& target) { hovered_ = target; });
}

void Breadcrumbs::contextMenuEvent(QContextMenuEvent* event) {
    if (!session_ || !session_->shown().isLoaded()) return;
    const ShownModel& shown = session_->shown();
    const auto index = static_cast<std::size_t>(hovered_.section(':', 1).toULongLong());
    popUpMenu(*this, event->pos(), [&](QMenu& menu) {
        if (hovered_.startsWith("block") && index < shown.outline().blocks.size())
            return session_->fillMenu(menu, {{.block = BlockId(index)}});
        if (hovered_.startsWith("graph") && index < shown.model().graphs.size())
            addCopying(menu, "Copy name", qt(shown.model().graphs[GraphId(index)].name));
        addCopying(menu, "Copy the file's path", session_->path());
    });
}

void Breadcrumbs::showPathIn(Session* session) {
    constexpr qsizetype kMostGraphs = 8; // also ends the walk if functions call each other
    session_ = session;
    if (!session || !session->shown().isLoaded()) return clear();
    const Theme& theme = session->preferences().theme();
    const Model& model = session->shown().model();
    QStringList crumbs;
    for (GraphId id = session->shown().graph(); id && crumbs.size() < kMostGraphs;) {
        crumbs.prepend(
            link("graph", id.index(),
                 colored(crumb(graphLabel(model, id)), id == session->shown().graph() ? theme.muted : theme.accent)));
        const Graph& graph = model.graphs[id];
        id = graph.kind == GraphKind::Main ? GraphId()
             : graph.owner                 ? model.nodes[graph.owner].graph
                                           : Model::kMainGraph;
    }
    const Outline& outline = session->shown().outline();
    const Member member = memberFor(model, outline, session->selector().selection());
    const qsizetype graphCount = crumbs.size();
    for (BlockId id = member.unit ? outline.places[member.unit].block : member.block; id && id != Outline::kRoot;
         id = outline.blocks[id].place.block) {
        crumbs.insert(graphCount, link("block", id.index(), colored(crumb(outline.blocks[id].name), theme.muted)));
    }
    crumbs.prepend("<b>" + crumb(modelTitle(toPath(session->path()))) + "</b>");
    setText(crumbs.join(colored(" › ", theme.muted)));
}

} // namespace shapescope
