#include "core/infer/exact_axes.h"

#include <fmt/format.h>
#include <algorithm>
#include <limits>

#include "core/infer/operator.h"

namespace shapescope {
namespace {

/// Empty if no input is bounded, or if the symbols would be too many.
Assumptions withBoundsOpened(const Model& model, const Inference& inference) {
    constexpr std::size_t kMostOpenedAxes = 2000;
    Assumptions opened;
    std::size_t axes = 0;
    for (const ValueId input : model.entryInputs()) {
        const TensorType& type = inference.types[input];
        if (!type.isUpperBound || !type.shape) continue;
        std::vector<DeclaredDim> symbols;
        while (symbols.size() < type.shape->size()) symbols.emplace_back(fmt::format("bounded{}", axes++));
        opened.inputs[model.inputKey(input)] = {type.dtype, std::move(symbols)};
    }
    return axes <= kMostOpenedAxes ? opened : Assumptions();
}

std::uint8_t axesThatAgree(const Shape& bounds, const Shape& sizes) {
    constexpr std::size_t kMostAxes = std::numeric_limits<std::uint8_t>::digits;
    unsigned bits = 0;
    for (std::size_t axis = 0; axis < std::min(bounds.size(), kMostAxes); ++axis) {
        if (!sizes[axis].known()) continue;
        const MaybeInt size = sizes[axis].size.constant();
        if (size && bounds[axis].is(*size)) bits |= 1U << axis;
    }
    return static_cast<std::uint8_t>(bits);
}

} // namespace

void markExactAxes(const Model& model, Inference& inference, const Progress& progress) {
    const Assumptions opened = withBoundsOpened(model, inference);
    if (opened.inputs.empty()) return;
    // A jump hides which of several shapes arrives.
    for (const NodeId id : model.nodes.ids()) {
        if (hasTrait(inference.nodes[id].op, Trait::Directs)) return;
    }
    const Inference open = infer(model, opened, progress);
    const bool fails = std::ranges::count(open.diagnostics, Severity::Error, &Diagnostic::severity) > 0;
    if (fails || !open.reshapesInputs) return;
    for (const ValueId id : model.values.ids()) {
        TensorType& type = inference.types[id];
        const TensorType& proven = open.types[id];
        if (!type.isUpperBound || !type.shape || !proven.shape || proven.isUpperBound) continue;
        if (proven.shape->size() == type.shape->size()) type.exactAxes = axesThatAgree(*type.shape, *proven.shape);
    }
}

} // namespace shapescope
