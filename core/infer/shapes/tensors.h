#pragma once

#include "core/infer/shapes/contents.h"
#include "core/infer/shapes/shapes.h"

// Primitives on whole types: they work out the shape, and carry along what is known of the elements.

namespace shapescope::tensors {

/// A generated tensor with more elements is usually a mask or a bias, whose elements never become sizes.
inline constexpr std::size_t kFewElements = 16;

/// Throws Undetermined if the rank is unknown.
const Shape& shapeOf(const TensorType& type);

/// The same elements in the same order.
TensorType reshaped(const TensorType& type, Shape shape);
/// Axes `first` to `last`, both included, as one.
TensorType flattened(const TensorType& type, std::size_t first, std::size_t last);
TensorType unsqueezed(const TensorType& type, Int axis);
/// `axes` are those of the result.
TensorType unsqueezedAll(const TensorType& type, std::span<const Int> axes);
TensorType transposed(const TensorType& type, std::span<const std::size_t> order);
TensorType withAxesReversed(const TensorType& type);
/// The tensor and `other` stretch to each other.
TensorType broadcastWith(Ledger& ledger, const TensorType& type, const Shape& other);
/// Each of them in the shape that they all stretch to.
std::vector<TensorType> broadcastTogether(Ledger& ledger, const std::vector<TensorType>& types);
/// Each of them in a shape that has an axis for each.
std::vector<TensorType> meshed(const std::vector<TensorType>& vectors);
/// A -1 in `target` keeps the axis.
TensorType expanded(Ledger& ledger, const TensorType& type, Shape target);
/// Whichever of the shape and `repeats` is shorter gets ones in front.
TensorType tiled(const TensorType& type, Shape repeats);
TensorType joined(Ledger& ledger, const std::vector<TensorType>& parts, Int axis, DType dtype);
TensorType stacked(Ledger& ledger, std::vector<TensorType> parts, Int axis, DType dtype);
/// `length` elements from `first` on, which are taken to be there.
TensorType narrowed(const TensorType& type, std::size_t axis, const Dim& first, const Dim& length, const Dim& step = 1);
/// As a Python slice. A bound that depends on data gives the axis a symbol.
TensorType sliced(Ledger& ledger, const TensorType& type, std::size_t axis, const Dim& start, const Dim& end,
                  const Dim& step, bool boundsFromData);
/// One position of an axis, which goes.
TensorType selected(Ledger& ledger, const TensorType& type, std::size_t axis, const Dim& index);
TensorType gathered(Ledger& ledger, const TensorType& data, const TensorType& indices, std::size_t axis);
/// Consecutive parts of these sizes, which must make up the axis.
std::vector<TensorType> cut(Ledger& ledger, const TensorType& type, std::size_t axis, const Shape& sizes);
std::vector<TensorType> cutEvenly(Ledger& ledger, const TensorType& type, std::size_t axis, Int count);
/// `count` parts of one size, rounded up, of which the last has what is left, and that must be something.
std::vector<TensorType> cutWithShorterLast(Ledger& ledger, const TensorType& type, std::size_t axis, Int count);
/// The first `count` positions of an axis, which goes.
std::vector<TensorType> unstacked(Ledger& ledger, const TensorType& type, std::size_t axis, Int count);
TensorType converted(const TensorType& type, DType dtype);
/// A vector that holds these numbers.
TensorType vectorOf(DType dtype, const Shape& numbers);
TensorType filled(DType dtype, Shape shape, const TensorType& scalar, std::size_t mostFollowed = kFewElements);
/// `start`, `start + step`, … up to but not including `end`. Some runtimes count floats in doubles and others in
/// `precision`, so the count is only known where both agree.
TensorType range(Ledger& ledger, DType dtype, const TensorType& start, const TensorType& end, const TensorType& step,
                 DType precision = DType::Float64, std::size_t mostFollowed = kFewElements);
/// Broadcasts, and applies the operation to elements that are cast to `operands`.
TensorType combined(Ledger& ledger, elements::Binary operation, const TensorType& a, const TensorType& b,
                    DType operands);
/// Remembers what a comparison of two sizes tests, so that demanding its result reads like the test.
void explainComparison(Ledger& ledger, elements::Binary operation, Expr result, const Dim& a, const Dim& b);
/// Folds all the elements into `result`, if that holds just one.
void foldElements(TensorType& result, const TensorType& input, elements::Binary operation);

/// Demands that all that is known of the indices fits an axis of this size.
void requireIndices(Ledger& ledger, const TensorType& indices, const Dim& size);
void requireLargest(Ledger& ledger, const TensorType& indices, const Dim& largest, const Dim& size);

} // namespace shapescope::tensors
