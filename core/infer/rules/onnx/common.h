#pragma once

#include "core/formats/onnx/dtypes.h"
#include "core/infer/rule_context.h"
#include "core/infer/rules/onnx/tables.h"
#include "core/infer/shapes/arguments.h"
#include "core/infer/shapes/contents.h"
#include "core/infer/shapes/layers.h"
#include "core/infer/shapes/tensors.h"

// Rules, and parts of rules, that more than one table uses.

namespace shapescope::onnx {

using enum Family;
using shapes::axisIndex;
using shapes::chain;
using shapes::part;
using shapes::with;

inline constexpr std::size_t kAnyRank = SIZE_MAX;

/// Every output has the shape of that input.
template <std::size_t Input = 0>
void sameShape(RuleContext& node) {
    for (std::size_t i = 0; i < node.outputCount(); ++i) node.setShape(i, node.shape(Input));
}

/// The output has the shape that those inputs broadcast to.
template <std::size_t First, std::size_t... Others>
void broadcastOf(RuleContext& node) {
    Shape shape = node.shape(First);
    ((shape = shapes::broadcast(node.ledger(), shape, node.shape(Others))), ...);
    node.setShape(0, std::move(shape));
}

/// The output is a matrix product of those inputs.
template <std::size_t A, std::size_t B>
void matmulOf(RuleContext& node) {
    const shapes::Product result = shapes::matmul(node.ledger(), node.shape(A), node.shape(B));
    node.setShape(0, result.shape);
    node.setMacs(result.macs);
}

template <elements::Unary Operation>
void unary(RuleContext& node) {
    sameShape(node);
    contents::apply(node.output(0), Operation, node.input(0));
}

/// That input, whose rank must be known and at least `least`.
inline const TensorType& rankedInput(RuleContext& node, std::size_t position, std::size_t least = 0) {
    node.shape(position, least, kAnyRank);
    return node.input(position);
}

/// Integers that were an attribute in older versions and are an input in newer ones. Nothing if neither is there.
inline std::optional<std::vector<Int>> attributeOrInput(RuleContext& node, std::string_view name, std::size_t input) {
    if (node.has(input)) return node.constants(input);
    return node.attribute(name) ? std::optional(node.integers(name)) : std::nullopt;
}

/// Sets the first output's dtype from an attribute, if that is there and not 0.
inline void dtypeFromAttribute(RuleContext& node, std::string_view name) {
    if (const Int code = node.integer(name, 0); code != 0) node.output(0).dtype = dtypeFromOnnx(code);
}

enum class Channels : std::uint8_t { First, Last };
inline Channels channelsOf(const RuleContext& node, bool lastByDefault = false) {
    return node.flag("channels_last", lastByDefault) ? Channels::Last : Channels::First;
}

/// The shape of a recurrent state, or of the last few of them if the node keeps a window of states.
inline Shape windowOfStates(const RuleContext& node, const Shape& state) {
    const Int window = node.integer("state_window", 0);
    return window > 0 ? chain({window}, state) : state;
}

void convolve(RuleContext& node, std::size_t weightInput, Channels channels);
void convolveTransposed(RuleContext& node, const Shape& pads);
void pool(RuleContext& node, Channels channels);
void poolGlobally(RuleContext& node, Channels channels);
void gridSample(RuleContext& node);
void gemmOf(RuleContext& node, std::size_t b, std::size_t bias);
void recur(RuleContext& node, Int gates);
void linearAttention(RuleContext& node);
void causalConvolution(RuleContext& node);
void concatEvery(RuleContext& node, std::size_t first, std::size_t step);
void pad(RuleContext& node);
void slice(RuleContext& node);
void gatherNd(RuleContext& node);
void range(RuleContext& node);
void quantise(RuleContext& node);
void reduceAxes(RuleContext& node, const std::vector<Int>& axes);
void layerNormalisation(RuleContext& node);

} // namespace shapescope::onnx
