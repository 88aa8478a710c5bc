#include "core/analysis/part.h"

#include <unordered_map>

#include "core/analysis/cost.h"
#include "core/analysis/growth.h"
#include "core/analysis/metric.h"
#include "core/analysis/same_size.h"
#include "core/analysis/type_text.h"
#include "core/infer/dialect.h"

namespace shapescope {

Part::Part(const Model& model, const Inference& inference, const SymbolNames& names, std::vector<NodeId> nodes,
           const std::function<bool(NodeId)>& isCounted, const Progress& progress)
    : model_(&model), nodes_(std::move(nodes)) {
    std::unordered_map<std::string_view, std::size_t> kindByName; // overloads share a short name
    std::vector<std::unordered_map<Expr, std::size_t>> workByMacs;
    for (const NodeId id : nodes_) {
        progress.throwIfCancelled();
        weights_.add(tallyWeights(model, inference, id));
        const Node& node = model.nodes[id];
        const NodeFacts& facts = inference.nodes[id];
        const auto [entry, isNewKind] = kindByName.try_emplace(shortName(model.format, node), kinds_.size());
        if (isNewKind) {
            kinds_.push_back({std::string(entry->first), facts.op ? facts.op->family : Family::Other});
            workByMacs.resize(kinds_.size());
        }
        Kind& kind = kinds_[entry->second];
        const bool counts = isCounted(id);
        if (!kind.first || (counts && kind.count == 0)) kind.first = id;
        kind.count += counts ? 1 : 0;
        if (facts.macs == Expr(0)) continue;
        isSymbolic_ = isSymbolic_ || facts.macs.isSymbolic();
        const auto [group, isNewWork] = workByMacs[entry->second].try_emplace(facts.macs, work_.size());
        // Two costs that have no expression need not be the same.
        const bool standsAlone = isNewWork || !facts.macs.known();
        if (standsAlone) work_.push_back({entry->second});
        work_[standsAlone ? work_.size() - 1 : group->second].nodes.push_back(id);
    }
    groupResults(inference);
    findGrowth(inference, names);
}

void Part::groupResults(const Inference& inference) {
    std::unordered_map<const TensorType*, Int, SameSize, SameSize> counts;
    for (const NodeId id : nodes_) {
        for (const ValueId output : model_->nodes[id].outputs) {
            if (isActivation(*model_, inference, output)) counts[&inference.types[output]] += 1;
        }
    }
    results_.assign(counts.begin(), counts.end());
    for (const auto& [type, count] : results_) isSymbolic_ = isSymbolic_ || hasSymbolicSize(*type);
}

void Part::findGrowth(const Inference& inference, const SymbolNames& names) {
    std::vector<SizeProduct> sum;
    sum.reserve(work_.size());
    for (const Work& each : work_) sum.push_back({std::ssize(each.nodes), {inference.nodes[each.nodes.front()].macs}});
    macsGrowth_ = growthOf(sum, names);
    sum.clear();
    for (const auto& [type, count] : results_) {
        if (takesNoMemory(*type)) continue;
        if (!type->shape || !type->isTensor()) return;
        sum.push_back({count, {}});
        for (const Dim& dim : *type->shape) sum.back().factors.push_back(dim.size);
    }
    bytesGrowth_ = growthOf(sum, names);
}

MaybeInt Part::macsOf(const Work& work, const Binding& binding) {
    const Binding* sized = binding.atSizes();
    if (!sized)
        return checkedMultiply(binding(binding.inference().nodes[work.nodes.front()].macs), std::ssize(work.nodes));
    MaybeInt total = 0;
    for (const NodeId id : work.nodes) total = checkedAdd(total, (*sized)(sized->inference().nodes[id].macs));
    return total;
}

MaybeInt Part::macs(const Binding& binding) const {
    MaybeInt total = 0;
    for (const Work& each : work_) total = checkedAdd(total, macsOf(each, binding));
    return total;
}

MaybeInt Part::resultBytes(const Binding& binding) const {
    MaybeInt total = 0;
    if (const Binding* sized = binding.atSizes()) {
        for (const NodeId id : nodes_)
            total = checkedAdd(total, memoryMetric()->ofNode(*model_, sized->inference(), *sized, id));
        return total;
    }
    for (const auto& [type, count] : results_)
        total = checkedAdd(total, checkedMultiply(activationBytes(*type, binding), count));
    return total;
}

} // namespace shapescope
