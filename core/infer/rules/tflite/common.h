#pragma once

#include <algorithm>
#include <array>

#include "core/infer/engine.h"
#include "core/infer/rule_context.h"
#include "core/infer/rules/tflite/tables.h"
#include "core/infer/shapes/arguments.h"
#include "core/infer/shapes/contents.h"
#include "core/infer/shapes/layers.h"
#include "core/infer/shapes/tensors.h"
#include "core/symbolic/prove.h"

// What more than one of LiteRT's tables uses.

namespace shapescope::tflite {

using enum Family;
using elements::Binary;
using shapes::axisIndex;
using shapes::chain;
using shapes::part;
using shapes::with;

inline void likeInput(RuleContext& node) {
    node.setShape(0, node.shape(0));
}

/// A number or a switch among the options.
inline Int option(const RuleContext& node, std::string_view name, Int fallback = 0) {
    const Attribute::Data* found = node.attribute(name);
    return found ? asArgument(*found).integer : fallback;
}

/// The axis of input `of` that input `position` names.
inline std::size_t axisAt(RuleContext& node, std::size_t position, std::size_t of = 0) {
    return axisIndex(arguments::itemOf(node.constants(position), 0, "axis"), node.shape(of).size());
}

inline std::vector<TensorType> allInputs(RuleContext& node, std::size_t first = 0) {
    std::vector<TensorType> inputs;
    for (std::size_t i = first; i < node.inputCount(); ++i) inputs.push_back(node.input(i));
    return inputs;
}

inline void setAll(RuleContext& node, std::vector<TensorType> types) {
    for (std::size_t i = 0; i < types.size(); ++i) node.set(i, std::move(types[i]));
}

} // namespace shapescope::tflite
