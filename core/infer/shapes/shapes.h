#pragma once

#include "core/infer/ledger.h"

// The shape primitives that the rules of every dialect share. They record their demands in the Ledger.

namespace shapescope::shapes {

/// An axis that may count from the end, as an index.
std::size_t axisIndex(Int axis, std::size_t rank);
/// Several of them, none twice.
std::vector<std::size_t> axisIndices(std::span<const Int> axes, std::size_t rank);
/// The same for a runtime that lets an axis be named twice.
std::vector<std::size_t> distinctAxes(std::span<const Int> axes, std::size_t rank);
/// The same as axisIndices, but naming none means all, and a scalar ignores what is named.
std::vector<std::size_t> namedOrAllAxes(std::span<const Int> axes, std::size_t rank);
std::vector<std::size_t> allAxes(std::size_t rank);

/// Axes `first` up to but not including `last`.
Shape part(const Shape& shape, std::size_t first, std::size_t last = SIZE_MAX);
Shape chain(Shape head, const Shape& tail);
Shape with(Shape shape, std::size_t axis, const Dim& dim);
Shape inserted(Shape shape, std::size_t axis, const Dim& dim);
Shape without(Shape shape, std::size_t axis);
/// With its last two axes swapped, if it has two.
Shape turned(Shape shape);
/// These axes as one.
Dim merged(const Shape& axes);
/// Each -1 among `sizes` takes what the others leave of `whole`.
Shape withRest(Shape sizes, const Dim& whole);

/// Makes it a condition of the expressions that the tensor has elements. Returns false if it never has.
bool holdsOnlyIfFilled(Ledger& ledger, const Shape& shape, Subject subject);

void requireSameRank(const Shape& a, const Shape& b);
Shape same(Ledger& ledger, const Shape& a, const Shape& b);
Shape broadcast(Ledger& ledger, const Shape& a, const Shape& b);
/// Demands that `from` stretches to `to`, which stays as it is.
void stretch(Ledger& ledger, const Shape& from, const Shape& to);
Shape concat(Ledger& ledger, const Shape& a, const Shape& b, std::size_t axis);
Shape reduce(const Shape& shape, std::span<const std::size_t> axes, bool keepAxes);
Shape transpose(const Shape& shape, std::span<const std::size_t> order);
Shape tile(const Shape& shape, const Shape& repeats);
Shape gather(const Shape& data, const Shape& indices, std::size_t axis);

/// `target` may hold one -1, and unknowns. With `zeroCopies`, a 0 takes the size that the input has on that axis.
Shape reshape(Ledger& ledger, const std::optional<Shape>& input, Shape target, bool zeroCopies);

/// Where a Python-style slice begins, and how many elements it has.
struct Slice {
    Dim first;
    Dim length;
};
Slice slice(const Dim& size, const Dim& start, const Dim& end, const Dim& step);

struct Product {
    Shape shape;
    Dim macs;
};
/// As numpy.matmul.
Product matmul(Ledger& ledger, Shape a, Shape b);
Product einsum(Ledger& ledger, std::string_view equation, const std::vector<Shape>& operands);

/// A kernel sliding along one axis.
struct Window {
    Dim kernel;
    Dim stride = 1;
    Dim dilation = 1;
    Dim padBefore = 0;
    Dim padAfter = 0;
    bool roundUp = false;
    bool coversInput = false; ///< it is padded so that there is one position for each stride, whatever the kernel
    /// It may be longer than its padded input: the count of positions is then rounded towards zero, and may be 0.
    bool mayOverhang = false;
    bool spellsOutOverhang = false; ///< the expression covers the overhang, and no condition leaves it out

    Dim extent() const { return dilation * (kernel - 1) + 1; }
};
Dim window(Ledger& ledger, const Dim& size, const Window& window);
/// The size that the window would have come from.
Dim transposedWindow(Ledger& ledger, const Dim& size, const Window& window, const Dim& extra);

} // namespace shapescope::shapes
