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

DType dtypeOfBox(const Scene& scene, NodeId node) {
    const Document& document = *scene.source->document;
    return computedDType(document.model(), document.inference(), scene.outline().folded, node);
}

QColor heatColor(const Appearance& appearance, MaybeInt amount) {
    if (!amount) return appearance.theme->header(Family::Other);
    return appearance.theme->heat(appearance.metric->level(*amount));
}

Legend metricLegend(const Metric& metric, const Theme& theme) {
    Legend entries;
    for (std::size_t level = 0; level <= metric.scale.size(); ++level) {
        if (metric.categories.empty()) {
            const Int bound = metric.scale.at(level == 0 ? 0 : level - 1);
            const std::string amount = &metric == multiplyAddsMetric().get() ? humanMacs(bound) : metric.text(bound);
            entries.emplace_back((level == 0 ? "under " : "from ") + amount, theme.heat(level));
        } else if (!metric.categories[level].empty()) {
            entries.emplace_back(printable(shortened(metric.categories[level], 24)), theme.heat(level));
        }
    }
    entries.emplace_back(metric.whyUnknown, theme.header(Family::Other));
    return entries;
}

constexpr QRgb kPlumbing = 0; // stands for all the pale colours

void gatherColors(const Scene& scene, const Level& level, const Appearance& appearance, const CardWriter& writer,
                  std::set<QRgb>& used) {
    const Outline& outline = scene.outline();
    for (std::size_t i = 0; i < level.inner.size(); ++i) {
        const Member member = outline.blocks[level.block].members[i];
        if (level.inner[i]) {
            gatherColors(scene, *level.inner[i], appearance, writer, used);
        } else if (writer.card(member, nullptr).isQuiet) {
            used.insert(kPlumbing);
        } else if (member.block) {
            used.insert(blockColor(scene, appearance, member.block).rgb());
        } else if (const NodeId node = outline.folded.units[member.unit].node) {
            used.insert(headerColor(scene, appearance, node).rgb());
        }
    }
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

QColor blockColor(const Scene& scene, const Appearance& appearance, BlockId block) {
    if (appearance.metric)
        return heatColor(appearance, appearance.blockAmounts ? (*appearance.blockAmounts)[block] : std::nullopt);
    const Document& document = *scene.source->document;
    const BlockSummary& summary = summaryOf(document.model(), document.inference(), scene.outline(), block);
    if (appearance.colorMode == ColorMode::DType) return appearance.theme->header(summary.dtype);
    if (appearance.colorMode == ColorMode::Dynamism) return appearance.theme->header(summary.dynamism);
    return appearance.theme->header(summary.family);
}

QColor headerColor(const Scene& scene, const Appearance& appearance, NodeId node) {
    const Document& document = *scene.source->document;
    const Theme& theme = *appearance.theme;
    if (const MetricPtr& metric = appearance.metric)
        return heatColor(appearance, metric->ofNode(document.model(), document.inference(), appearance.binding, node));
    if (appearance.colorMode == ColorMode::DType) return theme.header(dtypeOfBox(scene, node));
    if (appearance.colorMode == ColorMode::Dynamism) return theme.header(firstResult(document, node).dynamism);
    const Operator* op = document.inference().nodes[node].op;
    const Node& details = document.model().nodes[node];
    if (details.function || hasTrait(op, Trait::Delegates)) {
        // It stands for what it holds, as a closed block does.
        if (const auto bodies = details.bodies(); !bodies.empty()) {
            const GraphId body = bodies.front().second;
            return theme.header(summaryOf(document.model(), document.inference(), scene.outline(), body).family);
        }
    }
    return theme.header(op ? op->family : Family::Other);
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
        if (unit.node) used.insert(dtypeOfBox(scene, unit.node));
    }
    for (const DType dtype : used)
        entries.emplace_back(dtype == DType::Unknown ? "unknown" : infoOf(dtype).name, appearance.theme->header(dtype));
    return entries;
}

Legend operatorLegend(const Scene& scene, const Appearance& appearance) {
    std::set<QRgb> used;
    gatherColors(scene, *scene.root, appearance, scene.source->cardWriter(), used);
    Legend entries;
    for (int index = 0; index <= static_cast<int>(Family::Source); ++index) {
        const auto family = static_cast<Family>(index);
        const QColor color = appearance.theme->header(family);
        if (used.contains(color.rgb())) entries.emplace_back(familyName(family), color);
    }
    if (used.contains(kPlumbing))
        entries.emplace_back("pale: plumbing", appearance.theme->quiet(appearance.theme->header(Family::Layout)));
    return entries;
}

std::string legendHeading(const Appearance& appearance) {
    if (appearance.metric == memoryMetric()) return "Bytes of the results";
    if (appearance.metric == multiplyAddsMetric()) return "Multiply-adds";
    if (appearance.metric) return printable(shortened(appearance.metric->name, 24));
    if (appearance.colorMode == ColorMode::DType) return "Dtype";
    return appearance.colorMode == ColorMode::Dynamism ? "Dynamism" : "Kind of operator";
}

} // namespace shapescope
