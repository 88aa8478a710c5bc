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
/// Does nothing for an unknown.
void setLargest(TensorType& type, const Dim& element);

} // namespace shapescope::contents
