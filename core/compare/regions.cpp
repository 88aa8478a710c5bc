#include "core/compare/regions.h"

#include <algorithm>

namespace shapescope {
namespace {

class RegionFinder {
public:
    RegionFinder(const Both<const Model*>& models, const Matching& matching) : models_(models), matching_(matching) {
        for (const std::size_t side : {0U, 1U}) {
            isLast_.at(side) = IdVector<NodeId, bool>(models.at(side)->nodes.size(), false);
            regionOf_.at(side) = IdVector<NodeId, std::size_t>(models.at(side)->nodes.size(), kNoRegion);
        }
    }

    std::vector<Change> run(const std::vector<Both<ValueId>>& outputs) {
        for (const NodeId a : models_[0]->nodes.ids()) {
            const NodeId b = matching_.partners[0][a];
            for (std::size_t i = 0;
                 b && i < std::min(models_[0]->nodes[a].inputs.size(), models_[1]->nodes[b].inputs.size()); ++i)
                addEnd({models_[0]->nodes[a].inputs[i], models_[1]->nodes[b].inputs[i]});
        }
        for (const Both<ValueId>& output : outputs) addEnd(output);
        for (const Both<NodeId>& end : ends_) addRegion(end);
        // What is left leads nowhere that both models have.
        for (const std::size_t side : {0U, 1U}) {
            for (std::size_t i = models_.at(side)->nodes.size(); i-- > 0;) {
                Both<NodeId> end{};
                end.at(side) = matching_.partners.at(side)[NodeId(i)] ? NodeId() : NodeId(i);
                addRegion(end);
            }
        }
        return std::move(regions_);
    }

private:
    static constexpr std::size_t kNoRegion = SIZE_MAX;

    NodeId loneMaker(std::size_t side, ValueId id) const {
        const NodeId producer = id ? models_.at(side)->values[id].producer : NodeId();
        return producer && !matching_.partners.at(side)[producer] ? producer : NodeId();
    }

    void addEnd(const Both<ValueId>& values) {
        const Both<NodeId> end{loneMaker(0, values[0]), loneMaker(1, values[1])};
        for (const std::size_t side : {0U, 1U}) {
            if (end.at(side)) isLast_.at(side)[end.at(side)] = true;
        }
        if (end[0] || end[1]) ends_.push_back(end);
    }

    void addRegion(const Both<NodeId>& end) {
        Change region;
        for (const std::size_t side : {0U, 1U}) {
            std::vector<NodeId>& nodes = region.nodes.at(side);
            const auto claim = [&](NodeId id) {
                std::size_t& owner = regionOf_.at(side)[id];
                if (owner == kNoRegion) nodes.push_back(id);
                if (owner < regions_.size() && !nodes.empty() && std::ranges::count(region.shared.at(side), id) == 0)
                    region.shared.at(side).push_back(id);
                owner = owner == kNoRegion ? regions_.size() : owner;
            };
            if (end.at(side)) claim(end.at(side));
            for (std::size_t next = 0; next < nodes.size(); ++next) { // NOLINT(modernize-loop-convert): it grows
                models_.at(side)->nodes[nodes[next]].forEachOperand([&](ValueId operand) {
                    if (const NodeId maker = loneMaker(side, operand); maker && !isLast_.at(side)[maker]) claim(maker);
                });
            }
            std::sort(nodes.begin(), nodes.end());
        }
        region.kind = region.nodes[0].empty()   ? Change::Kind::Added
                      : region.nodes[1].empty() ? Change::Kind::Removed
                                                : Change::Kind::Replaced;
        if (!region.nodes[0].empty() || !region.nodes[1].empty()) regions_.push_back(std::move(region));
    }

    Both<const Model*> models_;
    const Matching& matching_;
    Both<IdVector<NodeId, bool>> isLast_;
    Both<IdVector<NodeId, std::size_t>> regionOf_;
    std::vector<Both<NodeId>> ends_;
    std::vector<Change> regions_;
};

} // namespace

std::vector<Change> unmatchedRegions(const Both<const Model*>& models, const Matching& matching,
                                     const std::vector<Both<ValueId>>& outputs) {
    return RegionFinder(models, matching).run(outputs);
}

} // namespace shapescope
