#include "ui/window/view_link.h"

#include <QEvent>
#include <QScopedValueRollback>
#include <QTimer>

#include "core/layout/navigation.h"
#include "ui/canvas/framing.h"

namespace shapescope {
namespace {

constexpr double kLeastZoomAtStart = 0.5; // to see both graphs whole is worth a smaller text

/// The nearest node that has a partner, among those that use or make the values of these.
NodeId nearestMatched(const Model& model, const IdVector<NodeId, NodeId>& partners, const std::vector<NodeId>& nodes) {
    NodeId found;
    for (const NodeId id : nodes) {
        model.nodes[id].forEachOperand([&](ValueId operand) {
            const NodeId producer = model.values[operand].producer;
            if (!found && producer && partners[producer]) found = producer;
        });
        for (const ValueId output : model.nodes[id].outputs) {
            for (const NodeId user : output ? model.values[output].consumers : std::vector<NodeId>())
                found = !found && partners[user] ? user : found;
        }
    }
    return found;
}

} // namespace

ViewLink::ViewLink(const Both<Session*>& sessions, const Both<Canvas*>& canvases, QObject* parent)
    : QObject(parent), sessions_(sessions), canvases_(canvases) {
    for (const std::size_t side : {0U, 1U}) {
        connect(&selector(side), &Selector::selectionChanged, this, [this, side] { followSelection(side); });
        connect(&shown(side), &ShownModel::sceneChanged, this, [this, side] { followScene(side); });
        connect(&canvas(side), &Canvas::touched, this, [this, side] { lead(side); });
        connect(&canvas(side), &Canvas::cameraChanged, this, [this] { followCamera(leader_); });
    }
}

void ViewLink::leadFrom(std::size_t side, QWidget& pane) {
    panes_.at(side) = &pane;
    for (QWidget* child : pane.findChildren<QWidget*>()) child->installEventFilter(this);
}

bool ViewLink::eventFilter(QObject* watched, QEvent* event) {
    const QEvent::Type type = event->type();
    if (type == QEvent::Resize) frameStartSoon();
    if (type == QEvent::MouseButtonPress || type == QEvent::KeyPress)
        lead(panes_[0]->isAncestorOf(static_cast<QWidget*>(watched)) ? 0 : 1);
    return QObject::eventFilter(watched, event);
}

void ViewLink::setComparison(std::shared_ptr<const Comparison> comparison) {
    comparison_ = std::move(comparison);
    placed_.reset();
    if (comparison_ && isAtStart_) openAlike();
    followCamera(leader_);
    frameStartSoon();
}

void ViewLink::lead(std::size_t side) {
    leader_ = side;
    isAtStart_ = false;
    isRestored_ = false;
}

void ViewLink::setPaused(bool isPaused) {
    isPaused_ = isPaused;
    if (!isPaused) return;
    placed_.reset();
    isAtStart_ = false;
    isRestored_ = true;
}

NodeId ViewLink::partnerOf(std::size_t side, NodeId node) const {
    return node ? comparison_->matching.partners.at(side)[node] : NodeId();
}

ValueId ViewLink::partnerOf(std::size_t side, ValueId value) const {
    const Both<const Model*> models{&shown(0).model(), &shown(1).model()};
    const NodeId maker = models.at(side)->values[value].producer;
    if (const NodeId partner = partnerOf(side, maker)) {
        const std::vector<ValueId>& ours = models.at(side)->nodes[maker].outputs;
        const std::vector<ValueId>& theirs = models.at(1 - side)->nodes[partner].outputs;
        const auto position = static_cast<std::size_t>(std::ranges::find(ours, value) - ours.begin());
        return position < theirs.size() ? theirs[position] : ValueId();
    }
    for (const auto ends : {&Graph::inputs, &Graph::outputs}) {
        for (const Both<ValueId>& pair :
             pairEnds(models, {models[0]->mainGraph().*ends, models[1]->mainGraph().*ends})) {
            if (pair.at(side) == value) return pair.at(1 - side);
        }
    }
    // A weight stands for what its first user's partner has in its place.
    const std::vector<NodeId>& users = models.at(side)->values[value].consumers;
    const NodeId partner = users.empty() ? NodeId() : partnerOf(side, users.front());
    if (!partner) return {};
    const std::vector<ValueId>& ours = models.at(side)->nodes[users.front()].inputs;
    const std::vector<ValueId>& theirs = models.at(1 - side)->nodes[partner].inputs;
    const auto position = static_cast<std::size_t>(std::ranges::find(ours, value) - ours.begin());
    return position < theirs.size() ? theirs[position] : ValueId();
}

Member ViewLink::partnerOf(std::size_t side, Member member) const {
    const Outline& ours = shown(side).outline();
    const Outline& theirs = shown(1 - side).outline();
    if (member.unit) {
        const NodeId partner = partnerOf(side, ours.folded.units[member.unit].node);
        return {partner ? theirs.folded.unitOf[partner] : UnitId()};
    }
    if (!member.block) return {};
    for (const Member inner : ours.blocks[member.block].members) {
        const Member found = partnerOf(side, inner);
        const BlockId around = found == Member() ? BlockId() : theirs.placeOf(found).block;
        if (found != Member()) return around && around != Outline::kRoot ? Member{.block = around} : found;
    }
    return {};
}

BlockId ViewLink::partnerOf(std::size_t side, BlockId block) const {
    if (!block) return {};
    const auto& byPath = shown(1 - side).outline().byPath;
    const auto namesake = byPath.find(shown(side).outline().blocks[block].path);
    const BlockId matched = partnerOf(side, Member{.block = block}).block;
    // The name settles which of the blocks around the matched nodes it is.
    const bool fits =
        namesake != byPath.end() && (!matched || shown(1 - side).outline().contains(namesake->second, matched));
    return fits ? namesake->second : matched;
}

/// A node that is folded into another's box has nothing of its own to mark, so the box stands for it.
Selection ViewLink::boxFor(std::size_t side, const std::vector<NodeId>& nodes) const {
    if (nodes.empty()) return {};
    const FoldedGraph& folded = shown(side).outline().folded;
    const auto drawn = std::ranges::find_if(
        nodes, [&](NodeId id) { return folded.unitOf[id] && folded.units[folded.unitOf[id]].node == id; });
    const NodeId node = drawn != nodes.end() ? *drawn : nodes.front();
    const UnitId unit = folded.unitOf[node];
    return unit ? Selection{folded.units[unit].node, folded.units[unit].value} : Selection{node};
}

Selection ViewLink::counterpartOf(std::size_t side, const Selection& selection) const {
    if (selection.value) return {.value = partnerOf(side, selection.value)};
    return {.node = partnerOf(side, selection.node), .block = partnerOf(side, selection.block)};
}

/// On the other side.
Selection ViewLink::neighbourOf(std::size_t side, const std::vector<NodeId>& nodes) const {
    const NodeId beside = nearestMatched(shown(side).model(), comparison_->matching.partners.at(side), nodes);
    return beside ? boxFor(1 - side, {partnerOf(side, beside)}) : Selection();
}

void ViewLink::show(const ChangedPlace& place) {
    if (!comparison_) return;
    const QScopedValueRollback following(isFollowing_, true);
    lead(place.nodes[1].empty() && !place.values[1] ? 0 : 1);
    const std::size_t other = 1 - leader_;
    Both<Selection> selections;
    for (const std::size_t side : {0U, 1U}) {
        const ValueId value = place.values.at(side);
        selections.at(side) = value ? Selection{.value = value} : boxFor(side, place.nodes.at(side));
    }
    if (selections.at(other).empty()) selections.at(other) = counterpartOf(leader_, selections.at(leader_));
    if (selections.at(other).empty()) selections.at(other) = neighbourOf(leader_, place.nodes.at(leader_));
    placed_ = selections;
    for (const std::size_t side : {other, leader_}) session(side).reveal(selections.at(side));
    isFollowing_ = false;
    followCamera(leader_);
}

void ViewLink::openAlike() {
    const Outline& outline = shown(1).outline();
    OpenBlocks open = shown(1).view()->open;
    bool differs = false;
    for (const BlockId block : outline.blocks.ids()) {
        const BlockId partner = block == Outline::kRoot ? BlockId() : partnerOf(1, block);
        if (!partner || open[block] == shown(0).isOpen(partner)) continue;
        open[block] = shown(0).isOpen(partner);
        differs = true;
    }
    if (differs) session(1).setOpenBlocks(open);
}

/// After the canvases have had their own say about a new size or a new scene.
void ViewLink::frameStartSoon() {
    if (!isAtStart_) return;
    QTimer::singleShot(0, this, [this] {
        if (isAtStart_) frame(kLeastZoomAtStart);
    });
}

void ViewLink::fit() {
    isAtStart_ = false;
    frame(0);
}

/// What both canvases have within their margins, as if the graphs ran downwards.
Extent ViewLink::smallerRoom(double zoom) const {
    const QSize size = canvas(0).viewportAt(zoom).size().boundedTo(canvas(1).viewportAt(zoom).size());
    return turned(Extent{size.width() - 2 * kCanvasMargin, size.height() - 2 * kCanvasMargin},
                  shown(0).scene().direction());
}

/// Both at one zoom, with their beginnings level. Graphs that are too large for `leastZoom` show their beginnings.
void ViewLink::frame(double leastZoom) {
    constexpr double kLeastZoomOfPart = 0.65;
    if (!shown(0).isLoaded() || !shown(1).isLoaded()) return;
    const QScopedValueRollback following(isFollowing_, true);
    const Direction direction = shown(0).scene().direction();
    const Both<Rect> bounds{turned(shown(0).scene().bounds(), direction), turned(shown(1).scene().bounds(), direction)};
    const double length = std::max({bounds[0].height, bounds[1].height, 1.0});
    const double breadth = std::max({bounds[0].width, bounds[1].width, 1.0});
    const Extent withoutMinimap = smallerRoom(0);
    const double whole = std::min({1.0, withoutMinimap.width / breadth, withoutMinimap.height / length});
    const bool fits = whole >= leastZoom;
    const double zoom = fits ? whole : std::clamp(smallerRoom(1).width / breadth, kLeastZoomOfPart, kReadableZoom);
    const Extent room = smallerRoom(zoom);
    const double along = std::min(length, room.height / zoom) / 2;
    for (const std::size_t side : {0U, 1U}) {
        const Scene& scene = shown(side).scene();
        const QSizeF size = canvas(side).viewportAt(zoom).size();
        // A graph that is too broad need not begin in its middle.
        const Point first = turned(toPoint(firstCamera(scene, size * kReadableZoom / zoom).centre), direction);
        const double across = bounds.at(side).width * zoom > room.width && !fits ? first.x : bounds.at(side).width / 2;
        const Camera camera{qt(turned(Point{across, along}, direction)), zoom};
        canvas(side).setCamera(fits ? camera : withBoxInView(scene, camera, size));
    }
}

void ViewLink::followSelection(std::size_t from) {
    if (!comparison_ || isFollowing_ || isPaused_ || from != leader_) return;
    const Selection selection = selector(from).selection();
    if (placed_ && placed_->at(from) == selection) return;
    placed_.reset();
    const QScopedValueRollback following(isFollowing_, true);
    const Selection theirs = counterpartOf(from, selection);
    if (theirs.node || theirs.value) {
        session(1 - from).reveal(theirs);
    } else {
        selector(1 - from).select(theirs);
    }
}

void ViewLink::followScene(std::size_t from) {
    if (isAtStart_) return frameStartSoon();
    // In a graph that had to be entered first, only now is it known which box holds the node.
    if (placed_ && placed_->at(from).node && placed_->at(from) == selector(from).selection()) {
        placed_->at(from) = boxFor(from, {placed_->at(from).node});
        selector(from).select(placed_->at(from));
    }
    followBlocks(from);
}

void ViewLink::followBlocks(std::size_t from) {
    if (!comparison_ || isPaused_ || from != leader_) return;
    Session& other = session(1 - from);
    const BlockId block = selector(from).selection().block;
    const BlockId partner = partnerOf(from, block);
    if (partner && other.shown().isOpen(partner) != shown(from).isOpen(block))
        other.setOpen(partner, shown(from).isOpen(block), false);
    const NodeId owner = shown(from).model().graphs[shown(from).graph()].owner;
    const NodeId theirs = partnerOf(from, owner);
    if (shown(from).graph() == Model::kMainGraph && !selector(from).selection().node) other.enter(Model::kMainGraph);
    if (!theirs) return;
    const auto ours = shown(from).model().nodes[owner].bodies();
    const auto bodies = other.shown().model().nodes[theirs].bodies();
    const auto position = static_cast<std::size_t>(
        std::ranges::find(ours, shown(from).graph(), &std::pair<std::string, GraphId>::second) - ours.begin());
    if (position < bodies.size()) other.enter(bodies[position].second);
}

void ViewLink::followCamera(std::size_t from) {
    if (!comparison_ || isFollowing_ || isRestored_ || isAtStart_) return;
    const QScopedValueRollback following(isFollowing_, true);
    const Scene& ours = shown(from).scene();
    const Scene& theirs = shown(1 - from).scene();
    const Camera camera = canvas(from).camera();
    // What is selected on both sides stays level while it is in view; else the matched box nearest to the middle does.
    Both<Member> anchors{selector(from).marked().member, selector(1 - from).marked().member};
    const auto selected = ours.rectOf(anchors[0]);
    if (!selected || !canvas(from).visibleArea().intersects(qt(*selected)) || !theirs.rectOf(anchors[1])) {
        anchors[0] = nearestBox(ours, toPoint(camera.centre));
        anchors[1] = partnerOf(from, anchors[0]);
        if (anchors[1] == Member() && anchors[0] != Member())
            anchors[0] = {.block = ours.outline().placeOf(anchors[0]).block};
        if (anchors[1] == Member()) anchors[1] = partnerOf(from, anchors[0]);
    }
    const auto here = ours.rectOf(anchors[0]);
    const auto there = theirs.rectOf(anchors[1]);
    const auto topOf = [](const Rect& rect) { return QPointF(rect.x + rect.width / 2, rect.y); };
    const QPointF share(camera.centre.x() / ours.bounds().width, camera.centre.y() / ours.bounds().height);
    const QPointF proportional(share.x() * theirs.bounds().width, share.y() * theirs.bounds().height);
    canvas(1 - from).setCamera(
        {here && there ? camera.centre - topOf(*here) + topOf(*there) : proportional, camera.zoom});
}

} // namespace shapescope
