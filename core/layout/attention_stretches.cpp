#include "core/layout/attention_stretches.h"

#include <algorithm>

#include "core/layout/layers.h"

namespace shapescope {
namespace {

constexpr std::size_t kShortestStretch = 12;

bool isAttention(const Layer& layer) {
    return layer.rank == Layer::Rank::Worker && layer.family == Family::Attention;
}

bool isWeighted(const Layer& layer) {
    return (layer.rank == Layer::Rank::Worker && !isAttention(layer)) || layer.family == Family::Normalisation;
}

} // namespace

std::vector<std::span<const Member>> findAttentionStretches(const Model& model, const Inference& inference,
                                                            const Outline& outline, std::span<const Member> members) {
    const LayerReader reader(model, inference);
    const auto holds = [&](Member member, bool (*isWanted)(const Layer&)) {
        const NodeId node = outline.folded.units[member.unit].node;
        const auto isSuch = [&](NodeId each) { return isWanted(reader.layerAt(each)); };
        const GraphId delegated = reader.delegatedBy(node);
        return delegated ? std::ranges::any_of(model.graphs[delegated].order, isSuch) : isSuch(node);
    };
    const auto interrupts = [&](Member member) {
        return member.block || outline.isEnd(member) || holds(member, isWeighted);
    };
    std::vector<std::span<const Member>> stretches;
    while (members.size() >= kShortestStretch) {
        const std::span<const Member> stretch(members.begin(), std::ranges::find_if(members, interrupts));
        if (stretch.size() >= kShortestStretch &&
            std::ranges::any_of(stretch, [&](Member member) { return holds(member, isAttention); }))
            stretches.push_back(stretch);
        members = members.subspan(std::min(stretch.size() + 1, members.size()));
    }
    return stretches;
}

} // namespace shapescope
