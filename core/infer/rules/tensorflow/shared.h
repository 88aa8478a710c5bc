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

// The rules that TensorFlow's operators and LiteRT's have in common. The tables of both name them.

namespace shapescope::tensorflow {

using enum Family;
using elements::Binary;
using elements::Unary;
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

/// From the order of the node's `data_format`.
inline Shape withChannelsFirst(const RuleContext& node, const Shape& shape) {
    return node.text("data_format", "").starts_with("NC") ? shape : shapes::channelsFirst(shape);
}

/// Back to that order.
inline Shape inOwnOrder(const RuleContext& node, const Shape& shape) {
    return node.text("data_format", "").starts_with("NC") ? shape : shapes::channelsLast(shape);
}

/// TensorFlow's rows give it, and LiteRT's files.
inline DType resultDType(RuleContext& node) {
    return node.output(0).dtype != DType::Unknown ? node.output(0).dtype : node.declared(0).dtype;
}

// Layout
void reshape(RuleContext& node);
void squeeze(RuleContext& node);
void expandDims(RuleContext& node);
void transpose(RuleContext& node);
void pack(RuleContext& node);
void unpack(RuleContext& node);
void splitEvenly(RuleContext& node);
void splitBySizes(RuleContext& node);
void pad(RuleContext& node);
void spaceToBatch(RuleContext& node);
void batchToSpace(RuleContext& node);
void spaceToDepth(RuleContext& node);
void depthToSpace(RuleContext& node);
void tile(RuleContext& node);
void broadcastTo(RuleContext& node);
void setSizes(RuleContext& node, const Shape& sizes);
void commonShape(RuleContext& node);
void shapeOfInput(RuleContext& node);
void rankOfInput(RuleContext& node);
void fillShape(RuleContext& node);
void zerosLike(RuleContext& node);
void randomOfShape(RuleContext& node);
void drawSamples(RuleContext& node);
void numberRange(RuleContext& node);
void diagonalMatrices(RuleContext& node);

// Indexing
void sliceBySizes(RuleContext& node);
void sliceByMasks(RuleContext& node);
void gather(RuleContext& node);
void gatherTuples(RuleContext& node);
void likeSecond(RuleContext& node);
void shapedAsInputSays(RuleContext& node, std::size_t position);
void oneHot(RuleContext& node);
void coordinates(RuleContext& node);
void distinct(RuleContext& node);
void largestFew(RuleContext& node);
void sortedSegments(RuleContext& node);
void unsortedSegments(RuleContext& node);

// Elementwise
void broadcastBoth(RuleContext& node);
void binary(RuleContext& node, Binary operation);
void notEqual(RuleContext& node);
void flooredQuotient(RuleContext& node);
void unary(RuleContext& node, elements::Unary operation);
void cast(RuleContext& node);
void bitcast(RuleContext& node);
void selectAlike(RuleContext& node);
void selectStretched(RuleContext& node);
void reduce(RuleContext& node);
void reduceElements(RuleContext& node, Binary operation);
void extremeIndex(RuleContext& node);

// The same, for a row to name.

template <std::size_t Position>
void shapedAsInputSays(RuleContext& node) {
    shapedAsInputSays(node, Position);
}

template <Binary Operation>
void binary(RuleContext& node) {
    binary(node, Operation);
}

template <elements::Unary Operation>
void unary(RuleContext& node) {
    unary(node, Operation);
}

template <Binary Operation>
void reduceElements(RuleContext& node) {
    reduceElements(node, Operation);
}

} // namespace shapescope::tensorflow
