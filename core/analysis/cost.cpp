#include "core/analysis/cost.h"

#include <algorithm>
#include <unordered_map>

#include "core/analysis/data_limits.h"
#include "core/analysis/same_size.h"
#include "core/base/text.h"
#include "core/formats/catalogue.h"
#include "core/infer/operator.h"
#include "core/infer/program.h"
#include "core/model/remarks.h"

namespace shapescope {
namespace {

/// For a result that is only a view of another result of its node, that other one; else the value itself.
ValueId holderOfBytes(const Model& model, ValueId id) {
    if (!id || model.values[id].tiedTo().empty() || !model.values[id].producer) return id;
    for (const ValueId other : model.nodes[model.values[id].producer].outputs) {
        if (other && model.values[other].name == model.values[id].tiedTo()) return other;
    }
    return id;
}

bool isClosedBlob(const Model& model, const Inference& inference, NodeId id) {
    return hasTrait(inference.nodes[id].op, Trait::Delegates) && model.nodes[id].bodies().empty();
}

} // namespace

Int numbersInAttributes(const Node& node, std::string_view names) {
    if (node.domain->empty() || node.function) return 0;
    MaybeInt count = 0;
    for (const Attribute& attribute : node.attributes) {
        const auto* reals = std::get_if<std::vector<double>>(&attribute.data);
        const auto* tensor = std::get_if<TensorPtr>(&attribute.data);
        if ((!reals && !tensor) || !hasWord(names, attribute.name)) continue;
        count = checkedAdd(count, reals ? std::ssize(*reals) : (*tensor)->elementCount());
    }
    return count.value_or(kMaxInt);
}

Int parametersInAttributes(const Model& model, const Node& node) {
    if (node.domain->empty()) return 0;
    const Flavour& flavour = flavourOf(model.format);
    const Int learned = numbersInAttributes(node, flavour.learnedAttributes);
    return checkedAdd(learned, numbersInAttributes(node, flavour.fittedAttributes)).value_or(kMaxInt);
}

bool holdsClosedBlob(const Model& model, const Inference& inference) {
    for (const NodeId id : model.nodes.ids()) {
        if (isClosedBlob(model, inference, id)) return true;
    }
    return false;
}

Int blobBytesOf(const Node& node) {
    const Attribute* size = node.attribute("blob_bytes");
    return size ? std::max<Int>(asArgument(size->data).integer, 0) : 0;
}

bool takesNoMemory(const TensorType& type) {
    static const DType kHandle = dtypeNamed("resource");
    const bool isBlank = type.sequence && type.sequence->isBlank;
    return type.isNumber || type.isOpaque() || type.isTuple() || isBlank || type.dtype == kHandle;
}

bool isActivation(const Model& model, const Inference& inference, ValueId value) {
    if (!value || model.values[value].constant || model.values[value].kind == ValueKind::Weight) return false;
    if (isLoneView(model.values[value]) || isNeverReached(model, value)) return false;
    return inference.types[value].isComplete() || !model.values[value].consumers.empty() ||
           model.values[value].kind != ValueKind::Intermediate;
}

MaybeInt activationBytes(const TensorType& type, const Binding& binding) {
    if (takesNoMemory(type)) return 0;
    if (type.isTensor()) return binding.bytes(type);
    if (!type.sequence) return std::nullopt;
    return checkedMultiply(binding.bytes({type.dtype, type.shape}), binding(type.sequence->length.size));
}

Int parameterCount(const Value& value, const TensorType& type) {
    const bool isIndex = type.dtype == DType::Int64 || type.dtype == DType::Int32 || type.dtype == DType::Bool;
    if (value.kind != ValueKind::Weight && (!value.constant || isIndex)) return 0;
    if (!value.tiedTo().empty() || value.isState() || value.declared->number) return 0;
    const auto dims = type.shape ? constantsOf(*type.shape) : std::nullopt;
    const Int count = value.constant && value.constant->storedCount ? *value.constant->storedCount
                      : dims                                        ? productOf(*dims).value_or(0)
                                                                    : 0;
    if (value.kind == ValueKind::Weight) return count - std::min(count, sharedElementsOf(value));
    return count > 1 ? count : 0;
}

CostModel::CostModel(const Model& model, const Inference& inference, GraphId entry)
    : model_(&model), entry_(entry), learned_(countLearned(model, inference)) {
    IdVector<GraphId, bool> isDead(model.graphs.size(), false);
    for (const GraphId body : inference.deadBranches) isDead[body] = true;
    for (const GraphId id : model.graphs.ids())
        isDead[id] = isDead[id] || (model.graphs[id].parent && isDead[model.graphs[id].parent]);
    for (const ValueId id : model.values.ids()) {
        const Value& value = model.values[id];
        const TensorType& type = inference.types[id];
        const Int count = parameterCount(value, type);
        parameters_ = checkedAdd(parameters_, count).value_or(kMaxInt);
        weightBytes_ = checkedAdd(weightBytes_, bytesOf(type.dtype, count).value_or(0)).value_or(kMaxInt);
        if (value.constant || value.kind == ValueKind::Weight || type.omitted || takesNoMemory(type) ||
            isDead[value.graph] || isLoneView(value) || isNeverReached(model, id))
            continue;
        tensorCount_ += 1;
        isAtUpperBounds_ = isAtUpperBounds_ || (type.isUpperBound && value.graph == entry);
        unknownCount_ += type.isComplete() || !type.gap ? 0 : 1;
    }
    for (const NodeId id : model.nodes.ids()) {
        const Int count = parametersInAttributes(model, model.nodes[id]);
        parameters_ = checkedAdd(parameters_, count).value_or(kMaxInt);
        weightBytes_ = checkedAdd(weightBytes_, checkedMultiply(count, kBytesInAttribute)).value_or(kMaxInt);
        if (!isClosedBlob(model, inference, id)) continue;
        // Whatever weights it has are somewhere in its bytes.
        countsAllParameters_ = false;
        weightBytes_ = checkedAdd(weightBytes_, blobBytesOf(model.nodes[id])).value_or(kMaxInt);
    }
    std::unordered_map<Expr, Int> counts;
    for (const NodeId id : model.graphs[entry].nodes) counts[inference.nodes[id].macs] += 1;
    macsAndCounts_.assign(counts.begin(), counts.end());
    planLifetimes(model, inference, model.graphs[workingGraphOf(model, inference, entry)]);
}

void CostModel::planLifetimes(const Model& model, const Inference& inference, const Graph& graph) {
    std::unordered_map<const TensorType*, std::uint32_t, SameSize, SameSize> indices;
    IdVector<ValueId, std::uint32_t> typeIndex(model.values.size());
    IdVector<ValueId, Int> usesLeft(model.values.size(), -1); // -1 while it is not alive
    const auto release = [&](ValueId value) {
        const ValueId id = holderOfBytes(model, value);
        if (usesLeft[id] > 0 && --usesLeft[id] == 0) events_.push_back(Event{typeIndex[id], Event::Kind::Death});
    };
    const auto allocate = [&](ValueId id) {
        if (!isActivation(model, inference, id) || usesLeft[id] >= 0 || holderOfBytes(model, id) != id) return;
        const auto [entry, isNew] = indices.try_emplace(&inference.types[id], distinctTypes_.size());
        if (isNew) distinctTypes_.push_back(entry->first);
        typeIndex[id] = entry->second;
        events_.push_back(Event{entry->second, Event::Kind::Birth});
        usesLeft[id] = 1; // held by whoever makes it, until that is done
    };
    IdVector<ValueId, Int> uses(model.values.size(), 0);
    const auto use = [&](ValueId id) { uses[holderOfBytes(model, id)] += 1; };
    for (const NodeId id : graph.nodes) model.nodes[id].forEachOperand(use);
    std::ranges::for_each(graph.outputs, use);
    const auto handOver = [&](ValueId id) {
        if (!id || usesLeft[id] <= 0) return;
        usesLeft[id] += uses[id];
        release(id);
    };

    events_.reserve(graph.order.size() + 2 * graph.values.size());
    std::ranges::for_each(graph.inputs, allocate);
    std::ranges::for_each(graph.inputs, handOver);
    for (const NodeId id : graph.order) {
        const Node& node = model.nodes[id];
        std::ranges::for_each(node.outputs, allocate);
        events_.push_back(Event{0, Event::Kind::Step});
        node.forEachOperand(release);
        std::ranges::for_each(node.outputs, handOver);
    }
}

MaybeInt CostModel::macs(const Binding& binding) const {
    if (const Binding* sized = binding.atSizes()) return CostModel(*model_, sized->inference(), entry_).macs(*sized);
    MaybeInt total = 0;
    for (const auto& [each, count] : macsAndCounts_) total = checkedAdd(total, checkedMultiply(binding(each), count));
    return total;
}

template <typename AtStep>
MaybeInt CostModel::replay(const Binding& binding, AtStep atStep) const {
    if (const Binding* sized = binding.atSizes())
        return CostModel(*model_, sized->inference(), entry_).replay(*sized, atStep);
    std::vector<Int> bytes;
    for (const TensorType* type : distinctTypes_) {
        const MaybeInt size = activationBytes(*type, binding);
        if (!size) return std::nullopt;
        bytes.push_back(*size);
    }
    Int alive = 0;
    Int peak = 0;
    for (const Event event : events_) {
        if (event.kind == Event::Kind::Step) {
            atStep(alive);
            continue;
        }
        const MaybeInt next =
            checkedAdd(alive, event.kind == Event::Kind::Birth ? bytes[event.type] : -bytes[event.type]);
        if (!next) return std::nullopt;
        alive = *next;
        peak = std::max(peak, alive);
    }
    return peak;
}

MaybeInt CostModel::peakActivationBytes(const Binding& binding) const {
    return replay(binding, [](Int) {});
}

RunCost CostModel::ofRun(const Binding& binding) const {
    if (const Binding* sized = binding.atSizes()) return CostModel(*model_, sized->inference(), entry_).ofRun(*sized);
    const RunCost exact{macs(binding), peakActivationBytes(binding)};
    if (exact.macs && exact.peakBytes) return exact;
    const std::optional<Binding> fullest = atCostliestData(binding);
    if (!fullest) return exact;
    const RunCost most{macs(*fullest), peakActivationBytes(*fullest), true};
    return most.macs != exact.macs || most.peakBytes != exact.peakBytes ? most : exact;
}

std::vector<Int> CostModel::memoryProfile(const Binding& binding) const {
    std::vector<Int> profile;
    return replay(binding, [&](Int alive) { profile.push_back(alive); }) ? profile : std::vector<Int>();
}

} // namespace shapescope
