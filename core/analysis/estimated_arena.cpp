#include "core/analysis/estimated_arena.h"

#include <algorithm>

#include "core/analysis/cost.h"

// The largest tensor is placed first. Each goes to the lowest offset at which it meets no placed tensor that is alive
// with it. Inputs, outputs and states keep their bytes for the whole run.

namespace shapescope {
namespace {

constexpr Int kArenaAlignment = 64;
constexpr std::size_t kMostPlannedNodes = 20'000; // placing takes the square of the tensors' number

std::optional<std::vector<PlannedTensor>> lifetimesOf(const Model& model, const Binding& binding, const Graph& graph) {
    constexpr Int kLargestTensor = Int{1} << 44;
    std::unordered_map<NodeId, std::size_t> steps;
    for (const NodeId id : graph.nodes) steps.emplace(id, steps.size());
    std::vector<PlannedTensor> tensors;
    for (const ValueId id : graph.values) {
        const Value& value = model.values[id];
        const bool isUsed = value.producer || !value.consumers.empty();
        if (!isUsed || (!isActivation(model, binding.inference(), id) && !value.isState())) continue;
        const MaybeInt bytes = activationBytes(binding.inference().types[id], binding);
        if (!bytes || *bytes > kLargestTensor) return std::nullopt;
        PlannedTensor tensor{id, 0, *bytes, value.producer ? steps[value.producer] : 0};
        tensor.last = value.kind == ValueKind::Intermediate && !value.isState() ? tensor.first : graph.nodes.size() - 1;
        for (const NodeId user : value.consumers) tensor.last = std::max(tensor.last, steps[user]);
        if (*bytes > 0) tensors.push_back(tensor);
    }
    return tensors;
}

} // namespace

std::optional<Arena> estimatedArena(const Model& model, const Binding& binding, GraphId graph) {
    const Graph& method = model.graphs[graph];
    if (method.nodes.empty() || method.nodes.size() > kMostPlannedNodes) return std::nullopt;
    std::optional<std::vector<PlannedTensor>> waiting = lifetimesOf(model, binding, method);
    if (!waiting || waiting->empty()) return std::nullopt;
    std::ranges::stable_sort(*waiting, std::greater(), &PlannedTensor::bytes);
    Arena arena{.isEstimate = true};
    for (PlannedTensor& tensor : *waiting) {
        for (const PlannedTensor& placed : arena.tensors) {
            if (placed.last < tensor.first || placed.first > tensor.last) continue;
            if (tensor.offset + tensor.bytes <= placed.offset) break;
            tensor.offset =
                std::max(tensor.offset, ceilDivide(placed.offset + placed.bytes, kArenaAlignment) * kArenaAlignment);
        }
        arena.bytes = std::max(arena.bytes, tensor.offset + tensor.bytes);
        arena.tensors.insert(std::ranges::upper_bound(arena.tensors, tensor.offset, {}, &PlannedTensor::offset),
                             tensor);
    }
    return arena;
}

} // namespace shapescope
