#pragma once

#include <algorithm>
#include <array>

#include "core/infer/engine.h"
#include "core/infer/rule_context.h"
#include "core/infer/shapes/arguments.h"
#include "core/infer/shapes/contents.h"
#include "core/infer/shapes/layers.h"
#include "core/infer/shapes/tensors.h"
#include "core/symbolic/prove.h"

// StableHLO's operators, under their names without a dialect. Every result states its dtype and its rank, so the rules
// only have to find the dynamic sizes and follow integers.

namespace shapescope::stablehlo {

using enum Family;
using shapes::axisIndex;
using shapes::chain;
using shapes::part;
using shapes::with;

std::span<const Operator> controlOperators();
std::span<const Operator> elementwiseOperators();
std::span<const Operator> layerOperators();
std::span<const Operator> layoutOperators();

/// The rule of the custom call that has its window as operands.
void reduceDynamicWindows(RuleContext& node);

/// Each result has the shape of the input at its place.
inline void likeInputs(RuleContext& node) {
    for (std::size_t i = 0; i < node.outputCount(); ++i) node.setShape(i, node.shape(i));
}

inline void likeFirst(RuleContext& node) {
    for (std::size_t i = 0; i < node.outputCount(); ++i) node.setShape(i, node.shape(0));
}

/// A list with `count` numbers, or `fallback` for each if it is absent.
inline Shape numbersOr(const RuleContext& node, std::string_view name, std::size_t count, Int fallback) {
    const std::vector<Int> numbers = node.integers(name);
    if (numbers.empty()) return Shape(count, fallback);
    arguments::requireItems(numbers.size(), count, name);
    return shapeOf(numbers);
}

inline std::vector<std::size_t> axesNamed(const RuleContext& node, std::string_view name, std::size_t rank) {
    return shapes::axisIndices(node.integers(name), rank);
}

} // namespace shapescope::stablehlo
