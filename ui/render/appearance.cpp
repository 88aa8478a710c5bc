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

// The steps are fixed, so a colour means the same in every model and moving a slider shows as a change.
constexpr std::array<Int, 4> kByteSteps{Int{64} << 10, Int{1} << 20, Int{16} << 20, Int{256} << 20};
constexpr std::array<Int, 4> kMacSteps{100'000, 10'000'000, 1'000'000'000, 100'000'000'000};

const std::array<Int, 4>& heatSteps(ColorMode mode) {
    return mode == ColorMode::Memory ? kByteSteps : kMacSteps;
}

MaybeInt heatOf(const Document& document, const Appearance& appearance, NodeId node) {
    if (appearance.colorMode == ColorMode::Flops) return appearance.binding(document.inference().nodes[node].macs);
    MaybeInt bytes = 0;
    for (const ValueId output : document.model().nodes[node].outputs) {
        if (isActivation(document.model(), document.inference(), output))
            bytes = checkedAdd(bytes, activationBytes(document.inference().types[output], appearance.binding));
    }
    return bytes;
}

QColor heatColor(const Appearance& appearance, MaybeInt amount) {
    if (!amount) return appearance.theme->header(Family::Other);
    return appearance.theme->heat(static_cast<std::size_t>(
        std::ranges::count_if(heatSteps(appearance.colorMode), [&](Int step) { return *amount >= step; })));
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

std::vector<std::pair<NodeId, Severity>> badgesFor(const Findings& findings) {
    constexpr std::size_t kMostBadges = 200;
    std::vector<std::pair<NodeId, Severity>> badges;
    for (const Finding& finding : findings) {
        for (const NodeId node : finding.nodes) {
            if (finding.severity != Severity::Note && badges.size() < kMostBadges)
                badges.emplace_back(node, finding.severity);
        }
    }
    return badges;
}

std::shared_ptr<const IdVector<BlockId, Tally>> blockCostsFor(const SceneSource& source, const Appearance& appearance) {
    if (appearance.colorMode != ColorMode::Memory && appearance.colorMode != ColorMode::Flops) return nullptr;
    return std::make_shared<const IdVector<BlockId, Tally>>(tallyBlocks(source, appearance.binding));
}

QColor blockColor(const Appearance& appearance, BlockId block) {
    if (!appearance.blockCosts) return {};
    const Tally& tally = (*appearance.blockCosts)[block];
    return heatColor(appearance, appearance.colorMode == ColorMode::Flops ? tally.macs : tally.activationBytes);
}

QColor headerColor(const Scene& scene, const Appearance& appearance, NodeId node) {
    const Document& document = *scene.source->document;
    const Theme& theme = *appearance.theme;
    if (appearance.colorMode == ColorMode::DType) return theme.header(firstResult(document, node).dtype);
    if (appearance.colorMode == ColorMode::Dynamism) return theme.header(firstResult(document, node).dynamism);
    if (appearance.colorMode != ColorMode::Operator) return heatColor(appearance, heatOf(document, appearance, node));
    const Operator* op = document.inference().nodes[node].op;
    return theme.header(op ? op->family : document.model().nodes[node].function ? Family::Control : Family::Other);
}

std::vector<std::pair<std::string, QColor>> legendFor(const Scene& scene, const Appearance& appearance) {
    std::vector<std::pair<std::string, QColor>> entries;
    if (appearance.colorMode == ColorMode::Dynamism) {
        for (const Dynamism each : {Dynamism::Static, Dynamism::Bounded, Dynamism::Unbounded})
            entries.emplace_back(dynamismName(each), appearance.theme->header(each));
    }
    if (appearance.colorMode == ColorMode::Memory || appearance.colorMode == ColorMode::Flops) {
        const auto amount = appearance.colorMode == ColorMode::Memory ? humanBytes : humanCount;
        entries.emplace_back("under " + amount(heatSteps(appearance.colorMode).front()), appearance.theme->heat(0));
        for (const Int step : heatSteps(appearance.colorMode))
            entries.emplace_back("from " + amount(step), appearance.theme->heat(entries.size()));
        entries.emplace_back("needs sizes", appearance.theme->header(Family::Other));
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
