#include <algorithm>

#include "core/thaw/pass.h"

// The part of a pass that looks after indices, which fit a node at any size and so make no demand.

namespace shapescope::thaw {
namespace {

bool dependsOnInputs(const Model& model, ValueId value) {
    std::unordered_set<ValueId> seen{value};
    for (std::vector<ValueId> pending{value}; !pending.empty();) {
        const ValueId id = pending.back();
        pending.pop_back();
        if (id.index() >= model.values.size() || model.isEntryInput(id)) return true;
        if (!model.values[id].producer) continue;
        model.nodes[model.values[id].producer].forEachOperand([&](ValueId operand) {
            if (seen.insert(operand).second) pending.push_back(operand);
        });
    }
    return false;
}

} // namespace

std::optional<Remedy> Pass::fitIndices(NodeId id) {
    if (bench_.family(id) != Family::Indexing || !bench_.operand(id, 1)) return std::nullopt;
    shapeIndices(id);
    std::optional<Remedy> remedy = growIndices(id);
    if (!remedy) remedy = spreadIndices(id);
    return remedy ? remedy : offsetIndices(id);
}

/// Indices that pick single elements give the result their own shape, so they need the batch of the data.
std::optional<Remedy> Pass::spreadIndices(NodeId id) {
    const Operator* op = bench_.op(id);
    if (hasTrait(op, Trait::LooksUpRows) || hasTrait(op, Trait::IndexesTuples)) return std::nullopt;
    const ValueId indices = bench_.operand(id, 1);
    if (!bench_.hasArgument(id, "indices index") || bench_.type(indices).fromData) return std::nullopt;
    const Sizes own = bench_.shape(indices);
    const Sizes data = bench_.shape(bench_.operand(id, 0));
    for (std::size_t axis = 0; axis < own.size() && own.size() == data.size() && own.size() > 1; ++axis) {
        if (trace_.hasBatch(data[axis]) && own[axis] == trace_.of(data[axis]))
            return solver_.grow(id, 1, axis, data[axis]);
    }
    return std::nullopt;
}

/// An exporter may compute constant indices in a loop, past which only the declared result tells their shape.
void Pass::shapeIndices(NodeId id) {
    const ValueId indices = bench_.operand(id, 1);
    if (!indices || !hasTrait(bench_.op(id), Trait::LooksUpRows) || bench_.node(id).outputs.empty()) return;
    TensorType type = bench_.type(indices);
    const ValueId result = bench_.node(id).outputs.front();
    if (type.shape || !result || bench_.shape(bench_.operand(id, 0)).size() != 1) return;
    if (dependsOnInputs(bench_.model(), indices)) return;
    const auto& declared = bench_.model().values[result].declared->shape;
    if (!declared) return;
    Shape shape;
    for (const DeclaredDim& dim : *declared) {
        if (!std::holds_alternative<Int>(dim)) return;
        shape.emplace_back(std::get<Int>(dim));
    }
    bench_.give(id, 1, {type.dtype, std::move(shape)});
}

/// Constant tuples that are exactly as many as the positions on a growing axis go along it.
std::optional<Remedy> Pass::growIndices(NodeId id) {
    const ValueId indices = bench_.operand(id, 1);
    if (!indices || !hasTrait(bench_.op(id), Trait::IndexesTuples) || bench_.type(indices).fromData)
        return std::nullopt;
    const Sizes own = bench_.shape(indices);
    const Sizes data = bench_.shape(bench_.operand(id, 0));
    if (own.empty()) return std::nullopt;
    const std::span tuples(own.begin(), own.end() - 1);
    for (const Expr size : data | std::views::take(own.back().constant().value_or(0))) {
        const Expr traced = trace_.of(size);
        if (!trace_.isFreed(size) || trace_.hasBatch(size) || std::ranges::count(tuples, size) > 0) continue;
        if (trace_.of(size) <= 2 || std::ranges::count(tuples, traced) != 1) continue;
        return solver_.grow(id, 1, static_cast<std::size_t>(std::ranges::find(tuples, traced) - tuples.begin()), size);
    }
    return std::nullopt;
}

std::optional<Remedy> Pass::offsetIndices(NodeId id) {
    const std::optional<Offsets> offsets = samples_.offsetsFor(id);
    if (!offsets) return std::nullopt;
    Sizes shape = bench_.shape(bench_.operand(id, 1));
    if (trace_.of(offsets->samples) > 1) {
        // The offsets are in the indices already, for as many samples as the trace had.
        if (shape[offsets->axis].isSymbolic() || offsets->stride.isSymbolic())
            throw Refusal{id, "it picks from the samples of a batch"};
        return solver_.grow(id, 1, offsets->axis, offsets->samples);
    }
    if (offsets->stride.isSymbolic() && !bench_.type(bench_.operand(id, 1)).fromData &&
        std::ranges::none_of(shape, &Expr::isSymbolic) && trace_.isFreed(offsets->stride)) {
        const auto along = std::ranges::find(shape, Expr(trace_.of(offsets->stride)));
        if (along != shape.end())
            return solver_.grow(id, 1, static_cast<std::size_t>(along - shape.begin()), offsets->stride);
    }
    shape[offsets->axis] = offsets->samples;
    giveOperand({.node = id, .input = 1, .after = std::move(shape), .how = *offsets});
    return std::nullopt;
}

} // namespace shapescope::thaw
