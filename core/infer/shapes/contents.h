#pragma once

#include <functional>
#include <span>

#include "core/infer/tensor_type.h"

// Following the elements of small tensors through operators that move them about.

namespace shapescope::contents {

using Index = std::vector<Int>;

/// Gives `result` the element that `elementAt` returns for each index, if `result` is small.
void fill(TensorType& result, const std::function<Element(const Index&)>& elementAt);

/// The element at an index that is aligned to the last axis, with axes of size 1 stretched. Unknown if it is not known
/// or out of range.
Element at(const TensorType& type, std::span<const Int> index);

/// The largest element of an integer tensor, if it is known.
Dim largest(const TensorType& type);
/// The element of a tensor that has just one.
Element only(const TensorType& type);
/// All the elements folded into one, in `dtype`.
Element folded(const TensorType& type, elements::Binary operation, DType dtype);

// Each of these gives contents to a `result` that has its dtype and shape already.

void apply(TensorType& result, elements::Unary operation, const TensorType& input);
void choose(TensorType& result, const TensorType& condition, const TensorType& then, const TensorType& otherwise);
/// The running totals of a vector.
void accumulate(TensorType& result, elements::Binary operation, const TensorType& input);
/// Turns true into false and false into true.
void negate(TensorType& result);

} // namespace shapescope::contents
