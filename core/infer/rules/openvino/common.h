#pragma once

#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "core/infer/engine.h"
#include "core/infer/rule_context.h"
#include "core/infer/shapes/arguments.h"
#include "core/infer/shapes/contents.h"
#include "core/infer/shapes/layers.h"
#include "core/infer/shapes/padding.h"
#include "core/infer/shapes/selection.h"
#include "core/infer/shapes/squeeze.h"
#include "core/infer/shapes/tensors.h"
#include "core/symbolic/prove.h"

namespace shapescope::openvino {

using enum Family;
using shapes::axisIndex;
using shapes::chain;
using shapes::part;
using shapes::with;

std::span<const Operator> controlOperators();
std::span<const Operator> detectionOperators();
std::span<const Operator> elementwiseOperators();
std::span<const Operator> indexingOperators();
std::span<const Operator> layerOperators();
std::span<const Operator> layoutOperators();

inline void likeInput(RuleContext& node) {
    node.setShape(0, node.shape(0));
}

/// Each layer names its own operator set.
inline Int opsetOf(const RuleContext& node) {
    return node.integer("opset", kMaxInt);
}

/// The file writes a list of one as a number.
inline std::vector<Int> listOf(const RuleContext& node, std::string_view name) {
    return std::get_if<Int>(node.attribute(name)) ? std::vector{node.integer(name)} : node.integers(name);
}

inline Int itemOr(const RuleContext& node, std::string_view name, std::size_t index, Int fallback) {
    const std::vector<Int> list = listOf(node, name);
    return index < list.size() ? list[index] : fallback;
}

/// In lower case. An empty one has become an empty list.
inline std::string wordOf(const RuleContext& node, std::string_view name, std::string_view fallback) {
    const auto* word = std::get_if<std::string>(node.attribute(name));
    return asciiLower(word ? *word : fallback);
}

inline std::size_t axisAt(RuleContext& node, std::size_t position) {
    return axisIndex(arguments::itemOf(node.constants(position), 0, "axis"), node.shape(0).size());
}

inline const Shape& imageAt(RuleContext& node, std::size_t position) {
    return node.shape(position, 3, SIZE_MAX);
}

inline std::vector<TensorType> inputsFrom(RuleContext& node, std::size_t first) {
    std::vector<TensorType> inputs;
    for (std::size_t i = first; i < node.inputCount(); ++i) inputs.push_back(node.input(i));
    return inputs;
}

inline void setEach(RuleContext& node, std::vector<TensorType> types) {
    for (std::size_t i = 0; i < types.size(); ++i) node.set(i, std::move(types[i]));
}

inline void shapeAll(RuleContext& node, const Shape& shape) {
    for (std::size_t i = 0; i < node.outputCount(); ++i) node.setShape(i, shape);
}

} // namespace shapescope::openvino
