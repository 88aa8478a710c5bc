#pragma once

#include "core/infer/shapes/tensors.h"

// The shapes of what indices, masks and rankings pick from a tensor.

namespace shapescope::shapes {

/// The slices that tuples along the last axis of `indices` pick, after some axes that both have in common.
Shape slicesAt(Ledger& ledger, const Shape& data, const TensorType& indices, Int batchAxes = 0);
/// Demands that indices of single elements do not reach past a tensor of their rank, on all axes but `except`.
void requireWithin(Ledger& ledger, const Shape& outer, const Shape& indices, std::optional<std::size_t> except);

Shape topK(Ledger& ledger, const Shape& shape, std::size_t axis, const Dim& k);
Shape oneHot(const Shape& indices, Int axis, const Dim& depth);
/// The length of a matrix's diagonal, or of one that is `offset` to the right of it.
Dim diagonalLength(const Dim& rows, const Dim& columns, const Dim& offset);
/// The side of the square matrix that has such a diagonal of this length.
Dim sideForDiagonal(const Dim& length, const Dim& offset);

// Counts that only the data decides, each as a new symbol.
Dim nonZeroCount(Ledger& ledger, const Shape& shape);
Dim maskedCount(Ledger& ledger, const Shape& shape, const Shape& mask);
Dim distinctCount(Ledger& ledger, const Dim& length);

} // namespace shapescope::shapes
