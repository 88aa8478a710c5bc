#include "core/infer/shapes/selection.h"

#include "core/symbolic/prove.h"

namespace shapescope::shapes {

Shape slicesAt(Ledger& ledger, const Shape& data, const TensorType& indices, Int batchAxes) {
    const Shape& tuples = tensors::shapeOf(indices);
    if (tuples.empty()) throw CannotRun{"its indices have no axis for their coordinates"};
    const MaybeInt used = (tuples.back() + batchAxes).constant();
    if (!used) throw Undetermined{"its rank depends on the last size of its indices"};
    if (*used < 0 || *used > std::ssize(data))
        throw CannotRun{"its indices have more coordinates than its data has axes"};
    const auto end = static_cast<std::size_t>(*used);
    const Shape* largest = indices.facts->largest.get();
    if (largest && tuples.back().is(std::ssize(*largest)) && largest->size() <= end) {
        for (std::size_t i = 0; i < largest->size(); ++i)
            tensors::requireLargest(ledger, indices, (*largest)[i], data[end - largest->size() + i]);
    }
    return chain(part(tuples, 0, tuples.size() - 1), part(data, end));
}

void requireWithin(Ledger& ledger, const Shape& outer, const Shape& indices, std::optional<std::size_t> except) {
    if (indices.size() != outer.size() || product(indices).is(0)) return;
    for (std::size_t axis = 0; axis < outer.size(); ++axis) {
        if (axis != except)
            ledger.requireAtLeast(outer[axis], indices[axis], "a tensor and the indices beside their axis");
    }
}

Shape topK(Ledger& ledger, const Shape& shape, std::size_t axis, const Dim& k) {
    Shape result = with(shape, axis, k);
    ledger.requireAtLeast(shape[axis], k, "the axis and k");
    return result;
}

Shape oneHot(const Shape& indices, Int axis, const Dim& depth) {
    return inserted(indices, axisIndex(axis, indices.size() + 1), depth);
}

Dim diagonalLength(const Dim& rows, const Dim& columns, const Dim& offset) {
    return maxOf(minOf(rows + minOf(offset, 0), columns - maxOf(offset, 0)), 0);
}

Dim sideForDiagonal(const Dim& length, const Dim& offset) {
    return length + maxOf(offset, 0 - offset);
}

Dim nonZeroCount(Ledger& ledger, const Shape& shape) {
    return ledger.dataSize("nonzero", 0, product(shape));
}

Dim maskedCount(Ledger& ledger, const Shape& shape, const Shape& mask) {
    return ledger.dataSize("selected", 0, product(broadcast(ledger, shape, mask)));
}

Dim distinctCount(Ledger& ledger, const Dim& length) {
    return ledger.dataSize("unique", provablyAtLeast(length.size, 1) ? 1 : 0, length);
}

} // namespace shapescope::shapes
