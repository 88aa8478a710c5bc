#pragma once

#include <functional>

#include "core/infer/tensor_type.h"

namespace shapescope::shapes {

/// The size to use where two alternatives differ.
using Reconcile = std::function<Dim(const Dim& a, const Dim& b)>;

/// A type that is true whichever of the two a value turns out to have.
TensorType either(const TensorType& a, const TensorType& b, const Reconcile& reconcile);

/// The type of one item of a sequence, or of what an optional holds.
TensorType unwrapped(TensorType container);
/// The results of one node, held together.
TensorType tupleOf(std::vector<TensorType> items);
/// A list of numbers if all the items are plain numbers, else a tuple.
TensorType listOf(std::vector<TensorType> items);
/// A sequence of exactly these items.
TensorType sequenceOf(std::vector<TensorType> items, DType dtype);
/// A sequence of `length` items, each of which has this type.
TensorType sequenceOf(TensorType item, const Dim& length);

} // namespace shapescope::shapes
