#include "ui/render/appearance.h"

#include <algorithm>
#include <set>

#include "core/base/text.h"

namespace shapescope {
namespace {

const TensorType& firstResult(const Document& document, NodeId node) {
    static const TensorType kNone;
    for (const ValueId output : document.model().nodes[node].outputs) {
        if (output) return document.inference().types[output];
    }
    return kNone;
}

QColor heatColor(const Appearance& appearance, MaybeInt amount) {
    if (!amount) return appearance.theme->header(Family::Other);
    return appearance.theme->heat(appearance.metric->level(*amount));
}

Legend metricLegend(const Metric& metric, const Theme& theme) {
    Legend entries{{"under " + metric.text(metric.scale.front()), theme.heat(0)}};
    for (const Int step : metric.scale) entries.emplace_back("from " + metric.text(step), theme.heat(entries.size()));
    entries.emplace_back(metric.whyUnknown, theme.header(Family::Other));
    return entries;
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

Badges badgesFor(const Findings& findings) {
    constexpr std::size_t kMostBadges = 200;
    Badges badges;
    for (const Finding& finding : findings) {
        for (const NodeId node : finding.nodes) {
            if (finding.severity != Severity::Note && badges.size() < kMostBadges)
                badges.emplace_back(node, finding.severity);
        }
    }
    return badges;
}

MetricPtr metricFor(ColorMode mode) {
    if (mode == ColorMode::Memory) return memoryMetric();
    if (mode == ColorMode::Flops) return multiplyAddsMetric();
    return nullptr;
}

QColor blockColor(const Appearance& appearance, BlockId block) {
    if (!appearance.blockAmounts) return {};
    return heatColor(appearance, (*appearance.blockAmounts)[block]);
}

QColor headerColor(const Scene& scene, const Appearance& appearance, NodeId node) {
    const Document& document = *scene.source->document;
    const Theme& theme = *appearance.theme;
    if (const MetricPtr& metric = appearance.metric)
        return heatColor(appearance, metric->ofNode(document.model(), document.inference(), appearance.binding, node));
    if (appearance.colorMode == ColorMode::DType) return theme.header(firstResult(document, node).dtype);
    if (appearance.colorMode == ColorMode::Dynamism) return theme.header(firstResult(document, node).dynamism);
    if (const Operator* op = document.inference().nodes[node].op) return theme.header(op->family);
    return theme.header(document.model().nodes[node].function ? Family::Control : Family::Other);
}

Legend legendFor(const Scene& scene, const Appearance& appearance) {
    if (appearance.metric) return metricLegend(*appearance.metric, *appearance.theme);
    Legend entries;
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
