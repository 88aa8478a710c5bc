#include "core/analysis/quantised_parts.h"

#include <algorithm>

#include "core/analysis/cost.h"
#include "core/analysis/metric.h"

// A file says "quantised" in one of two ways. Its operators take integers, or they take floats and stand between a
// node that widens and one that narrows, which a runtime fuses. In the second way, a view between two such nodes is
// how a quantised view is written. In the first, it is a needless trip through float.

namespace shapescope {
namespace {

class QuantisedFinder {
public:
    QuantisedFinder(const Model& model, const Inference& inference) : model_(model), inference_(inference) {}

    QuantisedParts find(GraphId entry, const PrecisionGroups& groups) {
        bool hasNarrowActivations = false;
        for (const PrecisionGroup& group : groups) {
            const bool isWhole = group.precision.isQuantised && group.precision.stored.empty();
            parts_.isQuantised = parts_.isQuantised || group.precision.isQuantised;
            hasNarrowActivations = hasNarrowActivations || isWhole;
            const Node& sample = model_.nodes[group.nodes.front()];
            wrapsFloatNodes_ = wrapsFloatNodes_ || (isWhole && !sample.inputs.empty() && isReal(sample.inputs.front()));
            layers_.insert(group.nodes.begin(), group.nodes.end());
            if (!group.precision.isQuantised && isFloat(group.precision.computed))
                parts_.floatLayers.insert(parts_.floatLayers.end(), group.nodes.begin(), group.nodes.end());
        }
        if (!parts_.isQuantised) return {};
        std::ranges::sort(parts_.floatLayers);
        for (const NodeId id : model_.nodes.ids()) {
            if (!hasNarrowActivations || model_.entryOf(model_.nodes[id].graph) != entry) continue;
            if (narrows(id)) noteRoundTrip(id);
            if (staysFloat(id)) parts_.floatOthers.push_back(id);
        }
        return std::move(parts_);
    }

private:
    bool isReal(ValueId id) const { return id && isFloat(inference_.types[id].dtype) && !isNarrow(id); }
    bool isNarrow(ValueId id) const { return id && isQuantisedDType(inference_.types[id].dtype); }
    Family familyOf(NodeId id) const {
        return id && inference_.nodes[id].op ? inference_.nodes[id].op->family : Family::Other;
    }
    ValueId firstInput(NodeId id) const {
        return model_.nodes[id].inputs.empty() ? ValueId() : model_.nodes[id].inputs.front();
    }
    ValueId firstOutput(NodeId id) const {
        return model_.nodes[id].outputs.empty() ? ValueId() : model_.nodes[id].outputs.front();
    }

    bool narrows(NodeId id) const {
        return familyOf(id) == Family::Conversion && isReal(firstInput(id)) && isNarrow(firstOutput(id));
    }
    bool widens(NodeId id) const {
        return familyOf(id) == Family::Conversion && isNarrow(firstInput(id)) && isReal(firstOutput(id));
    }

    bool endsNarrow(ValueId id, bool mayPassActivation) const {
        const auto isNarrowing = [&](NodeId user) {
            return narrows(user) ||
                   (mayPassActivation && familyOf(user) == Family::Activation && endsNarrow(firstOutput(user), false));
        };
        return !isReal(id) ||
               (!model_.values[id].consumers.empty() && std::ranges::all_of(model_.values[id].consumers, isNarrowing));
    }

    bool staysFloat(NodeId id) const {
        const Node& node = model_.nodes[id];
        if (layers_.contains(id) || familyOf(id) == Family::Conversion || !node.bodies().empty()) return false;
        std::vector<ValueId> data;
        for (const ValueId input : node.inputs) {
            const bool isData = isReal(input) && !takesNoMemory(inference_.types[input]);
            if (isData && !storedBehind(model_, inference_, input)) data.push_back(input);
        }
        if (data.empty() || !std::ranges::any_of(node.outputs, [&](ValueId output) { return isReal(output); }))
            return false;
        const auto startsNarrow = [&](ValueId input) {
            const NodeId maker = model_.values[input].producer;
            return widens(maker) || (familyOf(id) == Family::Activation && maker && widens(makerOfFirstInput(maker)));
        };
        const bool isWrapped =
            std::ranges::all_of(data, startsNarrow) &&
            std::ranges::all_of(node.outputs, [&](ValueId output) { return endsNarrow(output, true); });
        return !wrapsFloatNodes_ || !isWrapped;
    }

    NodeId makerOfFirstInput(NodeId id) const {
        return firstInput(id) ? model_.values[firstInput(id)].producer : NodeId();
    }

    void noteRoundTrip(NodeId narrowing) {
        constexpr int kMostViews = 8;
        NodeId maker = makerOfFirstInput(narrowing);
        for (int step = 0; step < kMostViews && !wrapsFloatNodes_ && familyOf(maker) == Family::Layout; ++step) {
            if (std::ranges::count_if(model_.nodes[maker].inputs, [&](ValueId input) { return isReal(input); }) != 1)
                return;
            maker = makerOfFirstInput(maker);
        }
        if (widens(maker) &&
            inference_.types[firstInput(maker)].dtype == inference_.types[firstOutput(narrowing)].dtype)
            parts_.roundTrips.push_back({maker, narrowing});
    }

    const Model& model_;
    const Inference& inference_;
    QuantisedParts parts_;
    std::set<NodeId> layers_;
    bool wrapsFloatNodes_ = false;
};

} // namespace

QuantisedParts quantisedPartsOf(const Model& model, const Inference& inference, GraphId entry,
                                const PrecisionGroups& groups) {
    return QuantisedFinder(model, inference).find(entry, groups);
}

std::vector<PrecisionShare> sharesOf(const PrecisionGroups& groups, const Model& model, const Binding& binding) {
    std::vector<PrecisionShare> shares;
    for (const PrecisionGroup& group : groups) {
        const std::string name = group.precision.name().empty() ? "unknown" : group.precision.name();
        auto share = std::ranges::find(shares, name, &PrecisionShare::name);
        if (share == shares.end()) share = shares.insert(share, {name});
        share->layers += std::ssize(group.nodes);
        for (const NodeId id : group.nodes)
            share->macs =
                checkedAdd(share->macs, multiplyAddsMetric()->ofNode(model, binding.inference(), binding, id));
    }
    std::ranges::stable_sort(shares, std::greater(), &PrecisionShare::macs);
    return shares;
}

} // namespace shapescope
