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

// A blob has no batch: it is [w], [h, w], [c, h, w] or [c, d, h, w]. A layer has its blobs as its first inputs, and its
// weights after them.

namespace shapescope::ncnn {

using enum Family;
using shapes::axisIndex;
using shapes::chain;
using shapes::part;
using shapes::with;

std::span<const Operator> elementwiseOperators();
std::span<const Operator> layerOperators();
std::span<const Operator> layoutOperators();

/// What a setting has for "none", and a pad for "as much as keeps the size".
inline constexpr Int kUnset = -233;

inline const Shape& blobOf(Call& call, std::size_t position = 0) {
    return call.node().shape(position, 1, 4);
}

/// The size that a blob has as its `letter`, which is w, h, d or c; 1 if it has no such axis.
Dim sizeCalled(const Shape& blob, char letter);
/// The letters of a blob of this rank, outermost first.
std::string_view lettersOf(std::size_t rank);

/// The numbers of a setting such as "-1,*(0h,2)", which may name sizes of the layer's blobs.
Shape evaluated(Call& call, std::string_view setting);

inline void keepShape(Call& call) {
    call.give(call.node().shape(0));
}

} // namespace shapescope::ncnn
