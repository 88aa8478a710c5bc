#include "core/edit/onnx/freeing.h"

#include <fmt/format.h>
#include <algorithm>

#include "core/edit/onnx/graph_maker.h"
#include "core/thaw/wording.h"

namespace shapescope::onnx {
namespace {

using thaw::Pattern;
using thaw::Sizes;

/// With 0 for each size that the operand has in the same place, and -1 for a last symbolic one.
Sizes plainestTarget(const thaw::NewSizes& change, const Sizes& operand) {
    Sizes target = change.after;
    for (std::size_t axis = 0; axis < std::min(target.size(), operand.size()); ++axis) {
        if (target[axis].isSymbolic() && target[axis] == operand[axis]) target[axis] = 0;
    }
    const auto open = std::ranges::find_if(target, &Expr::isSymbolic);
    if (std::ranges::count_if(target, &Expr::isSymbolic) != 1) return target;
    // Where an axis is split, a -1 would let two sizes that do not divide make up for each other.
    if (!change.splits || symbolsOf(*open).size() == 1) *open = -1;
    return target;
}

std::vector<Int> withOnesForSymbols(const Sizes& shape) {
    std::vector<Int> dims;
    for (const Expr size : shape) dims.push_back(size.constant().value_or(1));
    return dims;
}

class Repairer {
public:
    Repairer(const Model& model, const Inference& inference, const thaw::Repairs& repairs)
        : model_(model), inference_(inference), repairs_(repairs), maker_(model, repairs, patch_) {}

    Patch run() {
        auto sizes = repairs_.sizes.begin();
        auto operands = repairs_.operands.begin();
        for (const NodeId id : model_.mainGraph().order) {
            maker_.moveTo(id);
            std::map<std::size_t, std::string> inputs;
            for (; operands != repairs_.operands.end() && operands->node == id; ++operands) {
                const std::string& own = model_.values[model_.nodes[id].inputs[operands->input]].name;
                std::string& current = inputs.try_emplace(operands->input, own).first->second;
                current = std::visit([&](const auto& how) { return make(*operands, how, current); }, operands->how);
                note(id, thaw::describe(model_, repairs_, *operands));
            }
            for (; sizes != repairs_.sizes.end() && sizes->node == id; ++sizes) {
                inputs[sizes->input.value()] = make(*sizes);
                note(id, thaw::describe(repairs_, *sizes));
            }
            for (const auto& [position, value] : inputs) patch_.inputs.push_back({id, position, value});
        }
        return std::move(patch_);
    }

private:
    void note(NodeId id, const std::string& change) {
        patch_.changes.push_back(fmt::format("{}: {}.", model_.nodes[id].name, change));
    }

    std::string make(const thaw::NewSizes& change) {
        const Node& node = model_.nodes[change.node];
        if (change.viewed) {
            if (node.attribute("allowzero")) patch_.droppedAttributes.push_back({change.node, "allowzero"});
            return maker_.vector(plainestTarget(change, *change.viewed));
        }
        const TensorType& old = inference_.types[node.inputs[change.input.value()]];
        const bool isScalar = old.shape && old.shape->empty();
        const std::string value = isScalar ? maker_.scalar(change.after.front()) : maker_.vector(change.after);
        return maker_.cast(value, DType::Int64, old.dtype);
    }

    std::string make(const Pattern::Piece& piece, DType dtype) {
        const std::vector<Int> dims = withOnesForSymbols(piece.shape);
        std::string value = maker_.constant(dtype, dims, piece.first);
        Sizes missing = piece.shape;
        for (const auto& [axis, steps] : piece.steps) {
            const std::string positions = maker_.positions(piece.shape[axis], axis, dims.size());
            const std::string counted = maker_.cast(positions, DType::Int64, dtype);
            value =
                maker_.node("Add", 7, {value, maker_.node("Mul", 7, {counted, maker_.constant(dtype, dims, steps)})});
            missing[axis] = 1;
        }
        if (std::ranges::any_of(missing, &Expr::isSymbolic))
            value = maker_.node("Expand", 8, {value, maker_.vector(missing)});
        return piece.merged == piece.shape ? value : maker_.node("Reshape", 5, {value, maker_.vector(piece.merged)});
    }

    std::string make(const thaw::NewOperand& change, const Pattern& pattern, const std::string& /*old*/) {
        std::vector<std::string> pieces;
        for (const Pattern::Piece& piece : pattern.pieces) pieces.push_back(make(piece, change.dtype));
        if (pieces.size() == 1) return pieces.front();
        return maker_.node("Concat", 4, pieces, {{"axis", static_cast<Int>(pattern.joinedAxis)}});
    }

    std::string make(const thaw::NewOperand& change, const thaw::Triangle& triangle, const std::string& /*old*/) {
        const Expr side = change.after.back();
        const std::string isAbove =
            maker_.node("Less", 9, {maker_.positions(side, 0, 2), maker_.positions(side, 1, 2)});
        // Runtimes have Gather for more dtypes than Where.
        const std::string numbers = maker_.constant(change.dtype, {2}, {triangle.below, triangle.above});
        const std::string square = maker_.node("Gather", 1, {numbers, maker_.cast(isAbove, DType::Bool, DType::Int64)});
        return change.after.size() == 2 ? square : maker_.node("Expand", 8, {square, maker_.vector(change.after)});
    }

    std::string make(const thaw::NewOperand& change, const thaw::Repetition& repetition, const std::string& old) {
        Sizes times(change.before.size(), 1);
        times[repetition.axis] = repetition.times;
        if (change.before[repetition.axis] == 1) return maker_.node("Expand", 8, {old, maker_.vector(times)});
        return maker_.node("Tile", 6, {old, maker_.vector(times)});
    }

    std::string make(const thaw::NewOperand& change, const thaw::Offsets& offsets, const std::string& old) {
        Sizes strides{offsets.stride};
        if (offsets.coordinate) {
            strides.assign(static_cast<std::size_t>(change.before.back().constant().value_or(0)), 0);
            strides.at(*offsets.coordinate) = offsets.stride;
        }
        const std::string samples = maker_.positions(offsets.samples, offsets.axis, change.before.size());
        const std::string starts = maker_.node("Mul", 7, {samples, maker_.vector(strides)});
        // An index from the end would reach into the sample before.
        std::string within = maker_.cast(old, change.dtype, DType::Int64);
        if (!offsets.coordinate) within = maker_.node("Mod", 10, {within, maker_.vector(strides)});
        return maker_.node("Add", 7, {within, starts});
    }

    const Model& model_;
    const Inference& inference_;
    const thaw::Repairs& repairs_;
    Patch patch_;
    GraphMaker maker_;
};

} // namespace

Patch freeingPatch(const Model& model, const Resizing& plan, const Progress& progress) {
    const Inference inference = infer(model, plan.whileFreeing, progress);
    const thaw::Repairs repairs = repairsOf(model, inference, plan, progress);
    return Repairer(model, inference, repairs).run();
}

} // namespace shapescope::onnx
