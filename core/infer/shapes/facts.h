#pragma once

#include "core/infer/tensor_type.h"

// What becomes of a tensor's ElementFacts. Each function gives those of a result, from the operands. Any operation
// that is not named here forgets them all, as do TensorType::forgetElements and the meeting of two branches.

namespace shapescope::facts {

/// Only the largest element; nothing if that is unknown.
ElementFacts withLargest(const Dim& element);
/// `count` integers from `first` on, `step` apart.
ElementFacts ofProgression(const Dim& first, const Dim& step, const Dim& count);
/// Every element is this one.
ElementFacts ofRepeated(const Element& element, DType dtype);

/// The same numbers, however rearranged or repeated.
ElementFacts afterRearranging(const TensorType& source);
/// `length` elements of an axis of `size`, `step` apart.
ElementFacts afterNarrowing(const TensorType& source, const Dim& size, const Dim& length, const Dim& step);
ElementFacts afterJoining(const std::vector<TensorType>& parts, std::size_t axis);
ElementFacts afterConverting(const TensorType& source, DType dtype);
ElementFacts afterCombining(elements::Binary operation, const TensorType& a, const TensorType& b);

} // namespace shapescope::facts
