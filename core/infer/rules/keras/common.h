#pragma once

#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "core/infer/call.h"
#include "core/infer/engine.h"
#include "core/infer/shapes/arguments.h"
#include "core/infer/shapes/contents.h"
#include "core/infer/shapes/layers.h"
#include "core/infer/shapes/tensors.h"
#include "core/symbolic/prove.h"

// Keras's layers, and in the domain "ops" its operations. A name in lower case is a function of TensorFlow, as Keras 2
// wraps one; its arguments are the later spellings.

namespace shapescope::keras {

using enum Family;
using shapes::axisIndex;
using shapes::chain;
using shapes::part;
using shapes::with;

std::span<const Operator> layerOperators();
std::span<const Operator> spatialOperators();
std::span<const Operator> sequenceOperators();
std::span<const Operator> arithmeticOperators();
std::span<const Operator> arrayOperators();
std::span<const Operator> networkOperators();

/// That of the layer's policy. An operation has none, and keeps its input's.
inline DType policyDType(Call& call) {
    if (call.has("dtype")) return findDType(call.text("dtype", ""));
    return call.argument("inputs|x").kind == Argument::Kind::Input ? call.self().dtype : DType::Unknown;
}

/// For a layer that computes.
inline void giveComputed(Call& call, Shape shape, std::size_t position = 0) {
    call.result(position).dtype = policyDType(call);
    call.give(position, std::move(shape));
}

/// A layer casts floats to its own dtype, and leaves integers as they are.
inline DType afterAutocast(Call& call, DType input) {
    return isFloat(input) && isFloat(policyDType(call)) ? policyDType(call) : input;
}

/// For a layer that only moves elements.
inline void giveMoved(Call& call, Shape shape) {
    call.result().dtype = afterAutocast(call, call.self().dtype);
    call.give(std::move(shape));
}

inline void keepShape(Call& call) {
    call.give(call.shape());
}

inline bool startsWithChannels(const Call& call) {
    const std::string format = call.text("data_format", "");
    return format == "channels_first" || format.starts_with("NC");
}

/// The first argument with its channels first, from the order of `data_format`.
inline Shape imageOf(Call& call, std::size_t spatialAxes) {
    const Shape& shape = call.shape(spatialAxes + 2, SIZE_MAX);
    if (shape.size() != spatialAxes + 2) throw Undetermined{"it has more than one batch axis"};
    return startsWithChannels(call) ? shape : shapes::channelsFirst(shape);
}

inline Shape inOwnFormat(const Call& call, const Shape& image) {
    return startsWithChannels(call) ? image : shapes::channelsLast(image);
}

/// With the strides, the padding and the dilation of the call.
std::vector<shapes::Window> windowsOver(Call& call, const Shape& kernel, const Shape& usualStrides = {});
/// The elements of the weights whose names end so. Unknown if there is none.
Dim elementsOfWeights(Call& call, std::string_view ending);

void poolWindows(Call& call);
void resizeImages(Call& call);
/// What NumPy's rules, as Keras has them, make of two dtypes; unknown where its back ends differ.
DType promoted(const TensorType& a, const TensorType& b);

} // namespace shapescope::keras
