#include "core/infer/shapes/shapes.h"

#include <fmt/format.h>
#include <algorithm>
#include <numeric>

#include "core/symbolic/prove.h"

namespace shapescope::shapes {
namespace {

// Exporters write "to the end" as INT64_MAX, INT32_MAX or a billion.
constexpr Int kPastAnyEnd = 1000000000;

/// An index that may count from the end, as one that does not.
Dim fromStart(const Dim& index, const Dim& size) {
    if (index.constant().value_or(0) >= kPastAnyEnd) return size;
    if (index.constant().value_or(0) <= -kPastAnyEnd) return -1;
    if (provablyAtLeast(index.size, 0)) return index;
    return index + size * Dim(isAtLeast(-1, index.size));
}

Dim roomToSlide(const Dim& size, const Window& window) {
    return size + window.padBefore + window.padAfter - window.extent();
}

Dim positionsOf(const Dim& size, const Window& window) {
    if (window.coversInput) return ceilDiv(size, window.stride);
    const Dim room = roomToSlide(size, window);
    if (!window.roundUp) return floorDiv(room, window.stride) + 1;
    // Rounding up adds a window, unless that would start in the padding after the last element.
    const Dim count = ceilDiv(room, window.stride) + 1;
    return maxOf(minOf(count, ceilDiv(size + window.padBefore, window.stride)), count - 1);
}

/// Whether it overhangs by less than a stride at most.
bool alwaysHasOnePosition(const Dim& size, const Window& window) {
    return provablyAtLeast((roomToSlide(size, window) + window.stride).size, 1);
}

Dim positionsWithOverhang(const Dim& size, const Window& window) {
    if (window.roundUp || window.coversInput) return positionsOf(size, window);
    const Dim room = roomToSlide(size, window);
    if (alwaysHasOnePosition(size, window)) return maxOf(positionsOf(size, window), 1);
    return derived(truncDiv(room.size, window.stride.size), room, window.stride) + 1;
}

/// Whether the window overhangs at sizes that people use, which no condition should leave out.
bool overhangsOrdinarySizes(const Dim& size, const Window& window) {
    constexpr Int kOrdinarySize = 32;
    if (!size.size.isSymbolic() || !alwaysHasOnePosition(size, window)) return false;
    const IdVector<SymbolId, MaybeInt> ordinary(poolOf(size.size).knowledge().ranges.size(), kOrdinarySize);
    return evaluate(roomToSlide(size, window).size, ordinary).value_or(0) < 0;
}

} // namespace

std::size_t axisIndex(Int axis, std::size_t rank) {
    const auto count = static_cast<Int>(rank);
    if (axis < -count || axis >= count)
        throw CannotRun{fmt::format("there is no axis {} in a tensor of rank {}", axis, rank)};
    return static_cast<std::size_t>(axis < 0 ? axis + count : axis);
}

std::vector<std::size_t> axisIndices(std::span<const Int> axes, std::size_t rank) {
    std::vector<std::size_t> indices;
    for (const Int axis : axes) {
        if (std::ranges::count(indices, axisIndex(axis, rank)) > 0)
            throw CannotRun{fmt::format("axis {} is named twice", axis)};
        indices.push_back(axisIndex(axis, rank));
    }
    return indices;
}

std::vector<std::size_t> distinctAxes(std::span<const Int> axes, std::size_t rank) {
    std::vector<std::size_t> indices;
    for (const Int axis : axes) {
        const std::size_t index = axisIndex(axis, rank);
        if (std::ranges::count(indices, index) == 0) indices.push_back(index);
    }
    return indices;
}

std::vector<std::size_t> namedOrAllAxes(std::span<const Int> axes, std::size_t rank) {
    return axes.empty() || rank == 0 ? allAxes(rank) : axisIndices(axes, rank);
}

std::vector<std::size_t> allAxes(std::size_t rank) {
    std::vector<std::size_t> axes(rank);
    std::iota(axes.begin(), axes.end(), 0);
    return axes;
}

Shape part(const Shape& shape, std::size_t first, std::size_t last) {
    last = std::min(last, shape.size());
    return {shape.begin() + static_cast<std::ptrdiff_t>(std::min(first, last)),
            shape.begin() + static_cast<std::ptrdiff_t>(last)};
}

Shape chain(Shape head, const Shape& tail) {
    head.insert(head.end(), tail.begin(), tail.end());
    return head;
}

Shape with(Shape shape, std::size_t axis, const Dim& dim) {
    shape[axisIndex(static_cast<Int>(axis), shape.size())] = dim;
    return shape;
}

Shape inserted(Shape shape, std::size_t axis, const Dim& dim) {
    shape.insert(shape.begin() + static_cast<std::ptrdiff_t>(axisIndex(static_cast<Int>(axis), shape.size() + 1)), dim);
    return shape;
}

Shape without(Shape shape, std::size_t axis) {
    shape.erase(shape.begin() + static_cast<std::ptrdiff_t>(axisIndex(static_cast<Int>(axis), shape.size())));
    return shape;
}

Shape turned(Shape shape) {
    if (shape.size() > 1) std::swap(shape[shape.size() - 2], shape.back());
    return shape;
}

Dim merged(const Shape& axes) {
    return axes.size() == 1 ? axes[0] : product(axes).because(Reason::Reshaped);
}

Shape withRest(Shape sizes, const Dim& whole) {
    Dim rest = whole;
    for (const Dim& size : sizes) {
        if (!size.is(-1)) rest = rest - size;
    }
    for (Dim& size : sizes) {
        if (size.is(-1)) size = rest;
    }
    return sizes;
}

bool holdsOnlyIfFilled(Ledger& ledger, const Shape& shape, Subject subject) {
    if (std::ranges::any_of(shape, [](const Dim& size) { return provablyBelow(size.size, 1); })) return false;
    for (const Dim& size : shape) ledger.holdsOnlyWhere(size, 1, subject);
    return true;
}

void requireSameRank(const Shape& a, const Shape& b) {
    if (a.size() != b.size())
        throw CannotRun{fmt::format("the ranks must be equal, but are {} and {}", a.size(), b.size())};
}

Shape same(Ledger& ledger, const Shape& a, const Shape& b) {
    requireSameRank(a, b);
    Shape result;
    for (std::size_t axis = 0; axis < a.size(); ++axis)
        result.push_back(ledger.requireEqual(a[axis], b[axis], "the sizes of its inputs"));
    return result;
}

Shape broadcast(Ledger& ledger, const Shape& a, const Shape& b) {
    Shape result = a.size() >= b.size() ? a : b;
    for (std::size_t back = 1; back <= std::min(a.size(), b.size()); ++back) {
        result[result.size() - back] = ledger.requireBroadcast(a[a.size() - back], b[b.size() - back]);
    }
    return result;
}

void stretch(Ledger& ledger, const Shape& from, const Shape& to) {
    same(ledger, broadcast(ledger, to, from), to);
}

Shape concat(Ledger& ledger, const Shape& a, const Shape& b, std::size_t axis) {
    requireSameRank(a, b);
    Shape result;
    for (std::size_t i = 0; i < a.size(); ++i) {
        result.push_back(i == axis ? (a[i] + b[i]).because(Reason::Joined)
                                   : ledger.requireEqual(a[i], b[i], "the sizes on the axes that are not joined"));
    }
    return result;
}

Shape reduce(const Shape& shape, std::span<const std::size_t> axes, bool keepAxes) {
    Shape result;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        const bool reduced = std::ranges::count(axes, axis) > 0;
        if (!reduced || keepAxes) result.push_back(reduced ? Dim(1).because(Reason::Reduced) : shape[axis]);
    }
    return result;
}

Shape transpose(const Shape& shape, std::span<const std::size_t> order) {
    if (order.size() != shape.size())
        throw CannotRun{fmt::format("its permutation has {} axes, but its input has {}", order.size(), shape.size())};
    Shape result;
    for (const std::size_t axis : order) result.push_back(shape[axis]);
    return result;
}

Shape tile(const Shape& shape, const Shape& repeats) {
    requireSameRank(shape, repeats);
    Shape result;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        result.push_back(repeats[axis].is(1) ? shape[axis] : (shape[axis] * repeats[axis]).because(Reason::Repeated));
    }
    return result;
}

Shape gather(const Shape& data, const Shape& indices, std::size_t axis) {
    return chain(chain(part(data, 0, axis), indices), part(data, axis + 1));
}

Shape reshape(Ledger& ledger, const std::optional<Shape>& input, Shape target, bool zeroCopies) {
    std::vector<std::size_t> open;
    for (std::size_t axis = 0; axis < target.size(); ++axis) {
        Dim& dim = target[axis];
        if (dim.is(0) && zeroCopies) {
            if (input && axis >= input->size()) throw CannotRun{fmt::format("the input has no axis {} to copy", axis)};
            dim = input ? (*input)[axis] : Dim();
        }
        if (dim.constant().value_or(0) < -1) throw CannotRun{"the new shape has a negative size"};
        if (!provablyAtLeast(dim.size, 0)) open.push_back(axis);
    }
    if (std::ranges::count_if(target, [](const Dim& dim) { return dim.is(-1); }) > 1)
        throw CannotRun{"the new shape has more than one -1"};
    for (const std::size_t axis : open) target[axis].size = {};
    if (!input || open.size() > 1) return target;

    // Axes that stay as they are drop out first, which keeps both the expressions and the demands small.
    Shape before = *input;
    Shape after;
    for (const Dim& dim : target) {
        if (!dim.known()) continue;
        const auto kept = std::ranges::find(before, dim.size, &Dim::size);
        if (kept != before.end() && (!open.empty() || provablyAtLeast(dim.size, 1))) {
            before.erase(kept);
        } else {
            after.push_back(dim);
        }
    }
    if (open.empty()) {
        ledger.requireEqual(product(before), product(after), "the numbers of elements before and after");
    } else {
        const Dim rest = ledger.requireDivisible(product(before), product(after),
                                                 "the number of elements and the sizes beside the -1");
        target[open[0]] = before.size() == 1 && after.empty() ? before[0] : rest.because(Reason::Reshaped);
    }
    return target;
}

Slice slice(const Dim& size, const Dim& start, const Dim& end, const Dim& step) {
    if (step.is(0)) throw CannotRun{"its step is 0"};
    const Dim from = fromStart(start, size);
    const Dim to = fromStart(end, size);
    Slice result;
    if (provablyAtLeast(step.size, 1)) {
        // min(to, size) - max(from, 0), spelled as one minimum so that it simplifies.
        const Dim stop = minOf(to, size);
        const Dim span = provablyAtLeast(from.size, 0) ? stop - from : minOf(minOf(to - from, size - from), stop);
        result = {maxOf(from, 0), maxOf(ceilDiv(span, step), 0)};
    } else if (provablyAtLeast(-1, step.size) &&
               end.constant().value_or(0) < kPastAnyEnd) { // runtimes differ on the rest
        const Dim first = minOf(maxOf(from, 0), size - 1);
        result = {first, maxOf(ceilDiv(first - maxOf(to, -1), 0 - step), 0)};
    }
    result.length = result.length.size == size.size ? size : result.length.because(Reason::Sliced);
    return result;
}

Product matmul(Ledger& ledger, Shape a, Shape b) {
    if (a.empty() || b.empty()) throw CannotRun{"a matrix product cannot take a scalar"};
    const bool rowVector = a.size() == 1;
    const bool columnVector = b.size() == 1;
    if (rowVector) a.insert(a.begin(), 1);
    if (columnVector) b.emplace_back(1);
    const Dim inner = ledger.requireEqual(a.back(), b[b.size() - 2], "the inner sizes of the product");
    Shape result = broadcast(ledger, part(a, 0, a.size() - 2), part(b, 0, b.size() - 2));
    if (!rowVector) result.push_back(a[a.size() - 2]);
    if (!columnVector) result.push_back(b.back());
    return {result, product(result) * inner};
}

Dim window(Ledger& ledger, const Dim& size, const Window& window) {
    ledger.requireAtLeast(window.stride, 1, "the stride");
    Dim count = positionsOf(size, window);
    if (!window.mayOverhang) {
        ledger.requireAtLeast(count, 1, kKernelFits);
    } else if (window.spellsOutOverhang || overhangsOrdinarySizes(size, window) ||
               !ledger.presume(count, 1, {"the window fits its input", true})) {
        count = positionsWithOverhang(size, window);
        ledger.requireAtLeast(count, 0, kKernelFits);
    }
    return count.size == size.size ? size : count.because(Reason::Window);
}

Dim transposedWindow(Ledger& ledger, const Dim& size, const Window& window, const Dim& extra) {
    const Dim result = window.stride * (size - 1) + extra + window.extent() - window.padBefore - window.padAfter;
    ledger.requireAtLeast(result, 1, "the size after padding is taken off");
    return result.because(Reason::Window);
}

} // namespace shapescope::shapes
