#include "ui/render/appearance.h"

#include <algorithm>
#include <set>

namespace shapescope {
namespace {

const TensorType& firstResult(const Document& document, NodeId node) {
    static const TensorType kNone;
    for (const ValueId output : document.model().nodes[node].outputs) {
        if (output) return document.inference().types[output];
    }
    return kNone;
}

} // namespace

Highlight::Highlight(Marks lit, const Model& model, const Outline& outline)
    : marks(std::move(lit)), units(outline.folded.units.size(), false), blocks(outline.blocks.size(), false) {
    for (const UnitId id : units.ids()) {
        const Unit& unit = outline.folded.units[id];
        if (unit.node ? !marks.nodes[unit.node] : !marks.values[unit.value]) continue;
        units[id] = true;
        for (BlockId block = outline.places[id].block; block && !blocks[block];
             block = outline.blocks[block].place.block)
            blocks[block] = true;
    }
    for (const ValueId value : model.graphs[outline.folded.graph].values) {
        if (marks.values[value]) marks.values[outline.folded.drawn(value)] = true;
    }
}

std::vector<std::pair<NodeId, Severity>> badgesFor(const Document& document, const Binding& binding) {
    constexpr std::size_t kMostBadges = 200;
    std::vector<std::pair<NodeId, Severity>> badges;
    if (const Constraint* broken = binding.firstBroken()) badges.emplace_back(broken->node, Severity::Error);
    for (const Diagnostic& each : document.diagnostics()) {
        if (each.node && badges.size() < kMostBadges) badges.emplace_back(each.node, each.severity);
    }
    return badges;
}

QColor headerColor(const Scene& scene, const Appearance& appearance, NodeId node) {
    const Document& document = *scene.source->document;
    const Theme& theme = *appearance.theme;
    if (appearance.colorMode == ColorMode::DType) return theme.header(firstResult(document, node).dtype);
    if (appearance.colorMode == ColorMode::Dynamism) return theme.header(firstResult(document, node).dynamism);
    const Operator* op = document.inference().nodes[node].op;
    return theme.header(op ? op->family : document.model().nodes[node].function ? Family::Control : Family::Other);
}

std::vector<std::pair<std::string, QColor>> legendFor(const Scene& scene, const Appearance& appearance) {
    std::vector<std::pair<std::string, QColor>> entries;
    if (appearance.colorMode == ColorMode::Dynamism) {
        for (const Dynamism each : {Dynamism::Static, Dynamism::Bounded, Dynamism::Unbounded})
            entries.emplace_back(dynamismName(each), appearance.theme->header(each));
    }
    if (appearance.colorMode != ColorMode::DType) return entries;
    std::set<DType> used;
    for (const Unit& unit : scene.outline().folded.units) {
        if (unit.node) used.insert(firstResult(*scene.source->document, unit.node).dtype);
    }
    for (const DType dtype : used)
        entries.emplace_back(dtype == DType::Unknown ? "unknown" : infoOf(dtype).name, appearance.theme->header(dtype));
    return entries;
}

} // namespace shapescope
