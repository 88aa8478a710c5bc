#include "core/infer/shapes/facts.h"

#include <algorithm>
#include <cmath>

#include "core/infer/shapes/contents.h"
#include "core/symbolic/prove.h"

namespace shapescope::facts {
namespace {

/// Whether broadcasting pairs each element of one with each of the other, as when rows are added to columns.
bool meetEverywhere(const Shape& a, const Shape& b) {
    for (std::size_t back = 1; back <= std::min(a.size(), b.size()); ++back) {
        if (!a[a.size() - back].is(1) && !b[b.size() - back].is(1)) return false;
    }
    return true;
}

bool isScale(const TensorType& type) {
    return type.smallCount() == 1 && provablyAtLeast(contents::largest(type).size, 0);
}

/// The element as an integer, if it is one.
Dim wholeNumber(const Element& element) {
    const bool isWhole = element.real ? *element.real == std::trunc(*element.real) : element.denominator == 1;
    return isWhole ? elements::toInteger(element) : Dim();
}

/// Vectors make one progression if each goes on where the one before it ends.
ElementFacts continuedProgression(const std::vector<TensorType>& parts) {
    const auto spaced = std::ranges::find_if(parts, [](const TensorType& each) { return !!each.facts->progression; });
    if (spaced == parts.end()) return {};
    const Dim& step = spaced->facts->progression->back();
    std::optional<Dim> first;
    Dim count = 0;
    for (const TensorType& part : parts) {
        const auto& own = part.facts->progression;
        if (part.dtype != spaced->dtype || (own && !provablyEqual(own->back().size, step.size))) return {};
        const Dim start = own ? own->front() : wholeNumber(contents::only(part));
        if (!first) first = start;
        if (!provablyEqual(start.size, first->size + step.size * count.size)) return {};
        count = count + part.shape->front();
    }
    return ofProgression(*first, step, count);
}

/// Tuples of indices are made by joining one coordinate to the next along the last axis.
ElementFacts joinedCoordinates(const std::vector<TensorType>& parts, std::size_t axis) {
    Shape coordinates;
    for (const TensorType& part : parts) {
        if (!part.shape || axis + 1 != part.shape->size() || !part.shape->back().is(1)) return {};
        coordinates.push_back(contents::largest(part));
    }
    return {.largest = std::make_shared<const Shape>(std::move(coordinates))};
}

} // namespace

ElementFacts withLargest(const Dim& element) {
    if (!element.known()) return {};
    return {.largest = std::make_shared<const Shape>(1, element)};
}

ElementFacts ofProgression(const Dim& first, const Dim& step, const Dim& count) {
    ElementFacts result;
    if (provablyAtLeast(step.size, 1)) result = withLargest(first + step * (count - 1));
    if (provablyAtLeast(-1, step.size)) result = withLargest(first);
    if (first.known() && step.known())
        result.progression = std::make_shared<const std::array<Dim, 2>>(std::array<Dim, 2>{first, step});
    return result;
}

ElementFacts ofRepeated(const Element& element, DType dtype) {
    return {.allNonZero = elements::cast(element, dtype, DType::Bool).value.is(1)};
}

ElementFacts afterRearranging(const TensorType& source) {
    return withLargest(contents::largest(source));
}

ElementFacts afterNarrowing(const TensorType& source, const Dim& size, const Dim& length, const Dim& step) {
    if (!length.known() || length.size != size.size) return {};
    // Going backwards may reorder the positions along the last axis.
    if (!step.is(1)) return afterRearranging(source);
    return {.largest = source.facts->largest};
}

ElementFacts afterJoining(const std::vector<TensorType>& parts, std::size_t axis) {
    const auto isVector = [](const TensorType& each) { return each.shape && each.shape->size() == 1; };
    if (std::ranges::all_of(parts, isVector)) return continuedProgression(parts);
    if (!isInteger(parts[0].dtype)) return {};
    return joinedCoordinates(parts, axis);
}

ElementFacts afterConverting(const TensorType& source, DType dtype) {
    if (dtype == DType::Bool) return {.allNonZero = source.facts->allNonZero};
    if (dtype == DType::Float32 || dtype == DType::Float64) return {.progression = source.facts->progression};
    if (dtype != DType::Int64 && dtype != DType::Int32) return {};
    return {.largest = source.facts->largest,
            .startsAtLargest = source.facts->startsAtLargest,
            .progression = source.facts->progression};
}

/// Positions are offset and scaled; then the largest of each side meet somewhere.
ElementFacts afterCombining(elements::Binary operation, const TensorType& a, const TensorType& b) {
    using enum elements::Binary;
    const bool outgrowsContents =
        a.contents && b.contents && std::ssize(*a.contents) * std::ssize(*b.contents) > kMaxSmallElements;
    if ((!a.facts->largest && !b.facts->largest && !outgrowsContents) || !a.shape || !b.shape) return {};
    if (operation == Add && meetEverywhere(*a.shape, *b.shape))
        return withLargest(contents::largest(a) + contents::largest(b));
    if (operation == Subtract && b.smallCount() == 1) return withLargest(contents::largest(a) - contents::largest(b));
    if (operation == Multiply && (isScale(a) || isScale(b)))
        return withLargest(contents::largest(a) * contents::largest(b));
    return {};
}

} // namespace shapescope::facts
