#include "ui/state/places.h"

#include <unordered_set>

#include "ui/render/appearance.h"

namespace shapescope {
namespace {

std::string graphNameInPlaces(const Model& model, GraphId graph) {
    return graph == Model::kMainGraph ? std::string() : model.graphs[graph].name;
}

} // namespace

NamedSelection placeOf(const SceneSource& source, const Selection& selection) {
    const Model& model = source.document->model();
    const GraphId holder = graphOf(model, selection);
    NamedSelection place{graphNameInPlaces(model, holder ? holder : source.outline->folded.graph)};
    if (selection.node) {
        place.node = model.nodes[selection.node].name;
    } else if (selection.value) {
        place.value = model.values[selection.value].name;
    } else if (selection.block) {
        place.block = source.outline->blocks[selection.block].path;
    }
    return place;
}

GraphId graphOf(const Model& model, const NamedSelection& place) {
    return place.graph.empty() ? Model::kMainGraph : model.findGraph(place.graph);
}

const std::string& nameOf(const NamedSelection& place) {
    if (!place.node.empty()) return place.node;
    return place.value.empty() ? place.block : place.value;
}

std::vector<Selection> findPlaces(const SceneSource& source, const std::vector<Note>& notes) {
    if (notes.empty()) return {};
    const Model& model = source.document->model();
    std::unordered_set<std::string_view> names;
    for (const Note& note : notes) names.insert(nameOf(note.place));
    std::map<NamedSelection, Selection> candidates;
    const auto consider = [&](std::string_view name, const Selection& selection) {
        if (!name.empty() && names.contains(name)) candidates.emplace(placeOf(source, selection), selection);
    };
    for (const NodeId id : model.nodes.ids()) consider(model.nodes[id].name, {.node = id});
    for (const ValueId id : model.values.ids()) consider(model.values[id].name, {.value = id});
    for (const BlockId id : source.outline->blocks.ids()) consider(source.outline->blocks[id].path, {.block = id});
    std::vector<Selection> found;
    for (const Note& note : notes) found.push_back(candidates[note.place]);
    return found;
}

Landmark landmarkNear(const Scene& scene, QPointF point) {
    const IdVector<UnitId, Unit>& units = scene.outline().folded.units;
    UnitId nearest;
    QPointF offset;
    for (const UnitId id : units.ids()) {
        const std::optional<Rect> rect = units[id].node ? scene.rectOf({id}) : std::nullopt;
        if (!rect) continue;
        const QPointF away = point - qt(*rect).center();
        if (nearest && away.manhattanLength() >= offset.manhattanLength()) continue;
        nearest = id;
        offset = away;
    }
    return nearest ? Landmark{placeOf(*scene.source, {units[nearest].node}), offset} : Landmark();
}

std::optional<QPointF> pointAt(const Scene& scene, const Landmark& landmark) {
    const Selection found = findPlaces(*scene.source, {{landmark.place}}).front();
    const std::optional<Rect> rect = scene.rectOf(memberFor(scene.source->document->model(), scene.outline(), found));
    return rect ? std::optional(qt(*rect).center() + landmark.offset) : std::nullopt;
}

} // namespace shapescope
