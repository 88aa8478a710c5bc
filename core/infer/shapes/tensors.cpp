#include "core/infer/shapes/tensors.h"

#include <algorithm>
#include <cmath>

#include "core/infer/rule_context.h"
#include "core/infer/shapes/facts.h"
#include "core/symbolic/prove.h"

namespace shapescope::tensors {
namespace {

using contents::Index;
using elements::Binary;

constexpr std::string_view kIndexSubject = "the size of an axis and the indices into it";

TensorType typeWith(DType dtype, Shape shape) {
    RuleContext::checkShape(shape);
    return {dtype, std::move(shape)};
}

/// For a result that holds the same numbers, however rearranged or repeated.
TensorType rearranged(const TensorType& type, Shape shape, const std::function<Index(Index)>& sourceOf) {
    TensorType result = typeWith(type.dtype, std::move(shape));
    if (type.contents) contents::fill(result, [&](const Index& index) { return contents::at(type, sourceOf(index)); });
    if (!result.contents) result.facts = facts::afterRearranging(type);
    return result;
}

Dim countOfReals(const Element& start, const Element& end, const Element& step, DType precision) {
    const Element span = elements::apply(Binary::Subtract, end, start, precision);
    const Element steps = elements::apply(Binary::Divide, span, step, precision);
    if (!start.real || !end.real || !step.real)
        return elements::toInteger(elements::apply(elements::Unary::Ceil, steps, precision));
    const double count = std::ceil((*end.real - *start.real) / *step.real);
    const bool agree = !steps.real || std::ceil(*steps.real) == count;
    if (!agree || !(std::abs(count) < 0x1p62)) return {};
    return derived(static_cast<Int>(count), end.value, start.value);
}

bool isProgression(const TensorType& type) {
    return type.facts->progression && type.shape && type.shape->size() == 1;
}

/// The position may count from the end.
Dim numberInProgression(const TensorType& type, const Dim& position) {
    const auto& [first, step] = *type.facts->progression;
    if (provablyAtLeast(position.size, 0)) return first + step * position;
    if (provablyAtLeast(-1, position.size)) return first + step * (position + type.shape->front());
    return {};
}

std::vector<TensorType> consecutiveParts(const TensorType& type, std::size_t axis, const Shape& sizes) {
    std::vector<TensorType> parts;
    Dim offset = 0;
    for (const Dim& size : sizes) {
        parts.push_back(narrowed(type, axis, offset, size.because(Reason::Sliced)));
        offset = offset + size;
    }
    return parts;
}

std::vector<TensorType> allShaped(const std::vector<TensorType>& types, const Shape& shape) {
    std::vector<TensorType> results;
    for (const TensorType& type : types) results.push_back(typeWith(type.dtype, shape));
    return results;
}

} // namespace

const Shape& shapeOf(const TensorType& type) {
    if (!type.shape || !type.isTensor()) throw Undetermined{"the rank of an input is unknown"};
    return *type.shape;
}

TensorType reshaped(const TensorType& type, Shape shape) {
    TensorType result = typeWith(type.dtype, std::move(shape));
    if (type.contents && result.smallCount() == type.contents->size()) result.contents = type.contents;
    if (!result.contents) result.facts = facts::afterRearranging(type);
    return result;
}

TensorType flattened(const TensorType& type, std::size_t first, std::size_t last) {
    const Shape& shape = shapeOf(type);
    if (first > last) throw CannotRun{"its first axis comes after its last"};
    const Dim size = shapes::merged(shapes::part(shape, first, last + 1));
    return reshaped(type,
                    shapes::chain(shapes::chain(shapes::part(shape, 0, first), {size}), shapes::part(shape, last + 1)));
}

TensorType unsqueezed(const TensorType& type, Int axis) {
    const Shape& shape = shapeOf(type);
    return reshaped(
        type, shapes::inserted(shape, shapes::axisIndex(axis, shape.size() + 1), Dim(1).because(Reason::Inserted)));
}

TensorType unsqueezedAll(const TensorType& type, std::span<const Int> axes) {
    if (std::ssize(axes) > kMaxSmallElements) throw Undetermined{"it names too many axes"};
    std::vector<std::size_t> places = shapes::axisIndices(axes, shapeOf(type).size() + axes.size());
    std::ranges::sort(places);
    Shape shape = shapeOf(type);
    for (const std::size_t place : places)
        shape = shapes::inserted(std::move(shape), place, Dim(1).because(Reason::Inserted));
    return reshaped(type, std::move(shape));
}

TensorType transposed(const TensorType& type, std::span<const std::size_t> order) {
    return rearranged(type, shapes::transpose(shapeOf(type), order), [&](const Index& index) {
        Index source(index.size());
        for (std::size_t axis = 0; axis < index.size(); ++axis) source[order[axis]] = index[axis];
        return source;
    });
}

TensorType withAxesReversed(const TensorType& type) {
    std::vector<std::size_t> order = shapes::allAxes(shapeOf(type).size());
    std::ranges::reverse(order);
    return transposed(type, order);
}

TensorType broadcastWith(Ledger& ledger, const TensorType& type, const Shape& other) {
    return rearranged(type, shapes::broadcast(ledger, shapeOf(type), other), std::identity());
}

std::vector<TensorType> broadcastTogether(Ledger& ledger, const std::vector<TensorType>& types) {
    Shape shape;
    for (const TensorType& type : types) shape = shapes::broadcast(ledger, shape, shapeOf(type));
    return allShaped(types, shape);
}

std::vector<TensorType> meshed(const std::vector<TensorType>& vectors) {
    Shape shape;
    for (const TensorType& type : vectors) shape.push_back(product(shapeOf(type)));
    return allShaped(vectors, shape);
}

TensorType expanded(Ledger& ledger, const TensorType& type, Shape target) {
    const Shape& shape = shapeOf(type);
    if (target.size() < shape.size()) throw CannotRun{"it cannot expand to fewer axes"};
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        Dim& wanted = target[target.size() - shape.size() + axis];
        if (wanted.is(-1) || (!wanted.known() && provablyUnequal(shape[axis].size, 1))) wanted = shape[axis];
        shapes::stretch(ledger, {shape[axis]}, {wanted});
    }
    return rearranged(type, std::move(target), std::identity());
}

TensorType tiled(const TensorType& type, Shape repeats) {
    const std::size_t rank = std::max(shapeOf(type).size(), repeats.size());
    const Shape shape = shapes::chain(Shape(rank - shapeOf(type).size(), 1), shapeOf(type));
    repeats.insert(repeats.begin(), rank - repeats.size(), 1);
    return rearranged(type, shapes::tile(shape, repeats), [&](Index index) {
        for (std::size_t axis = 0; axis < rank; ++axis)
            index[axis] %= std::max<Int>(1, shape[axis].constant().value_or(1));
        return index;
    });
}

TensorType joined(Ledger& ledger, const std::vector<TensorType>& parts, Int axis, DType dtype) {
    if (parts.empty()) throw CannotRun{"it has nothing to join"};
    Shape shape = shapeOf(parts[0]);
    const std::size_t along = shapes::axisIndex(axis, shape.size());
    for (const TensorType& part : parts | std::views::drop(1))
        shape = shapes::concat(ledger, shape, shapeOf(part), along);
    TensorType result = typeWith(dtype, std::move(shape));
    if (dtype == parts[0].dtype && (result.shape->size() == 1 || !result.smallCount()))
        result.facts = facts::afterJoining(parts, along);
    contents::fill(result, [&](Index index) {
        if (isProgression(result)) return elements::cast({numberInProgression(result, index[0])}, DType::Int64, dtype);
        for (const TensorType& part : parts) {
            const Int size = shapeOf(part)[along].constant().value_or(0);
            if (index[along] < size) return elements::cast(contents::at(part, index), part.dtype, dtype);
            index[along] -= size;
        }
        return Element();
    });
    return result;
}

TensorType stacked(Ledger& ledger, std::vector<TensorType> parts, Int axis, DType dtype) {
    for (TensorType& part : parts) part = unsqueezed(part, axis);
    return joined(ledger, parts, axis, dtype);
}

TensorType narrowed(const TensorType& type, std::size_t axis, const Dim& first, const Dim& length, const Dim& step) {
    TensorType result = typeWith(type.dtype, shapes::with(shapeOf(type), axis, length));
    result.facts = facts::afterNarrowing(type, shapeOf(type)[axis], length, step);
    if (!type.contents && isProgression(type)) {
        const Dim start = numberInProgression(type, first);
        const Dim stride = type.facts->progression->back() * step;
        if (!result.facts->largest) result.facts = facts::ofProgression(start, stride, length);
        const auto elementAt = [&](const Index& index) {
            return elements::cast({start + stride * index[0]}, DType::Int64, type.dtype);
        };
        if (result.smallCount() <= kFewElements) contents::fill(result, elementAt);
    }
    if (!type.contents) return result;
    contents::fill(result, [&](Index index) {
        const MaybeInt position = (first + step * index[axis]).constant();
        index[axis] = position.value_or(0);
        return position ? contents::at(type, index) : Element();
    });
    return result;
}

TensorType sliced(Ledger& ledger, const TensorType& type, std::size_t axis, const Dim& start, const Dim& end,
                  const Dim& step, bool boundsFromData) {
    const Dim& size = shapeOf(type)[axis];
    const shapes::Slice taken = shapes::slice(size, start, end, step);
    return narrowed(type, axis, taken.first,
                    taken.length.known() || !boundsFromData ? taken.length : ledger.dataSize("sliced", 0, size), step);
}

TensorType selected(Ledger& ledger, const TensorType& type, std::size_t axis, const Dim& index) {
    const Dim& size = shapeOf(type)[axis];
    const bool fromEnd = provablyAtLeast(-1, index.size);
    if (fromEnd || provablyAtLeast(index.size, 0))
        ledger.requireAtLeast(size, fromEnd ? 0 - index : index + 1, kIndexSubject);
    TensorType result =
        reshaped(narrowed(type, axis, fromEnd ? index + size : index, 1), shapes::without(shapeOf(type), axis));
    if (type.facts->startsAtLargest && index.is(0)) result.contents = Contents{{contents::largest(type)}};
    return result;
}

TensorType gathered(Ledger& ledger, const TensorType& data, const TensorType& indices, std::size_t axis) {
    const Dim& size = shapeOf(data)[axis];
    const auto indexRank = std::ssize(shapeOf(indices));
    requireIndices(ledger, indices, size);
    TensorType result = typeWith(data.dtype, shapes::gather(shapeOf(data), shapeOf(indices), axis));
    if (!data.contents && isProgression(data) && indices.contents) {
        contents::fill(result, [&](const Index& index) {
            const Dim number = numberInProgression(data, contents::at(indices, index).value);
            return elements::cast({number}, DType::Int64, data.dtype);
        });
    }
    if (!data.contents) return result;
    contents::fill(result, [&](Index index) {
        const auto first = index.begin() + static_cast<std::ptrdiff_t>(axis);
        const MaybeInt position = contents::at(indices, {first, first + indexRank}).value.constant();
        if (!position) return Element();
        index.insert(index.erase(first, first + indexRank),
                     *position < 0 ? *position + size.constant().value_or(0) : *position);
        return contents::at(data, index);
    });
    return result;
}

std::vector<TensorType> cut(Ledger& ledger, const TensorType& type, std::size_t axis, const Shape& sizes) {
    std::vector<TensorType> parts = consecutiveParts(type, axis, sizes);
    Dim total = 0;
    for (const Dim& size : sizes) total = total + size;
    ledger.requireEqual(shapeOf(type)[axis], total, "the axis and the sum of its parts");
    return parts;
}

std::vector<TensorType> cutEvenly(Ledger& ledger, const TensorType& type, std::size_t axis, Int count) {
    if (count < 1) return {};
    const Dim each = ledger.requireDivisible(shapeOf(type)[axis], count, "the axis and its equal parts");
    return consecutiveParts(type, axis, Shape(static_cast<std::size_t>(count), each));
}

std::vector<TensorType> cutWithShorterLast(Ledger& ledger, const TensorType& type, std::size_t axis, Int count) {
    if (count < 1) return {};
    const Dim& whole = shapeOf(type)[axis];
    const Dim each = ceilDiv(whole, count);
    Shape sizes(static_cast<std::size_t>(count), each);
    sizes.back() = whole - each * (count - 1);
    ledger.requireAtLeast(sizes.back(), 1, "the last part");
    return consecutiveParts(type, axis, sizes);
}

std::vector<TensorType> unstacked(Ledger& ledger, const TensorType& type, std::size_t axis, Int count) {
    std::vector<TensorType> parts;
    for (Int index = 0; index < count; ++index) parts.push_back(selected(ledger, type, axis, index));
    return parts;
}

TensorType converted(const TensorType& type, DType dtype) {
    TensorType result{dtype, type.isTensor() ? type.shape : std::nullopt};
    if (type.contents)
        contents::fill(
            result, [&](const Index& index) { return elements::cast(contents::at(type, index), type.dtype, dtype); });
    result.facts = facts::afterConverting(type, dtype);
    return result;
}

TensorType vectorOf(DType dtype, const Shape& numbers) {
    TensorType result{dtype, Shape{std::ssize(numbers)}, Contents()};
    for (const Dim& number : numbers) result.contents->push_back({number});
    return result;
}

TensorType filled(DType dtype, Shape shape, const TensorType& scalar, std::size_t mostFollowed) {
    TensorType result = typeWith(dtype, std::move(shape));
    const Element element = elements::cast(contents::only(scalar), scalar.dtype, dtype);
    if (!element.known()) return result;
    if (result.smallCount() <= mostFollowed) contents::fill(result, [&](const Index&) { return element; });
    result.facts = facts::ofRepeated(element, dtype);
    return result;
}

TensorType range(Ledger& ledger, DType dtype, const TensorType& start, const TensorType& end, const TensorType& step,
                 DType precision, std::size_t mostFollowed) {
    const bool whole = !isFloat(start.dtype) && !isFloat(end.dtype) && !isFloat(step.dtype);
    const auto as = [&](const TensorType& type) {
        return elements::cast(contents::only(type), type.dtype, whole ? DType::Int64 : precision);
    };
    const Element first = as(start);
    const Element stride = as(step);
    Dim count =
        whole ? ceilDiv(as(end).value - first.value, stride.value) : countOfReals(first, as(end), stride, precision);
    if (!count.known() && (start.fromData || end.fromData || step.fromData)) count = ledger.dataSize("range", 0, {});
    TensorType result = typeWith(dtype, {maxOf(count, 0)});
    if (!whole || !isInteger(dtype)) return result;
    if (result.smallCount() <= mostFollowed)
        contents::fill(result, [&](const Index& index) { return Element{first.value + stride.value * index[0]}; });
    result.facts = facts::ofProgression(first.value, stride.value, count);
    return result;
}

TensorType combined(Ledger& ledger, Binary operation, const TensorType& a, const TensorType& b, DType operands) {
    TensorType result = typeWith(operation >= Binary::Equal ? DType::Bool : operands,
                                 shapes::broadcast(ledger, shapeOf(a), shapeOf(b)));
    if (a.contents && b.contents && operands != DType::Unknown &&
        (operands != DType::Bool || operation >= Binary::Equal)) {
        contents::fill(result, [&](const Index& index) {
            const Element x = elements::cast(contents::at(a, index), a.dtype, operands);
            const Element y = elements::cast(contents::at(b, index), b.dtype, operands);
            Element element = elements::apply(operation, x, y, operands);
            if (!isFloat(operands)) explainComparison(ledger, operation, element.value.size, x.value, y.value);
            return element;
        });
    }
    if (!result.contents && isInteger(result.dtype)) result.facts = facts::afterCombining(operation, a, b);
    return result;
}

void explainComparison(Ledger& ledger, Binary operation, Expr result, const Dim& a, const Dim& b) {
    using Kind = Constraint::Kind;
    if (operation == Binary::Equal) ledger.explainCondition(result, Kind::Equal, a, b);
    if (operation == Binary::GreaterOrEqual) ledger.explainCondition(result, Kind::AtLeast, a, b);
    if (operation == Binary::Greater) ledger.explainCondition(result, Kind::AtLeast, a, b + 1);
    if (operation == Binary::LessOrEqual) ledger.explainCondition(result, Kind::AtLeast, b, a);
    if (operation == Binary::Less) ledger.explainCondition(result, Kind::AtLeast, b - 1, a);
}

void foldElements(TensorType& result, const TensorType& input, Binary operation) {
    if (result.smallCount() != 1 || isFloat(result.dtype)) return;
    const Element total = contents::folded(input, operation, result.dtype);
    if (total.known()) result.contents = Contents{total};
}

void requireLargest(Ledger& ledger, const TensorType& indices, const Dim& largest, const Dim& size) {
    if (!largest.known() || !indices.shape || provablyAtLeast(size.size, largest.size + 1)) return;
    Dim needed = largest + 1;
    for (const Dim& length : *indices.shape) {
        if (provablyAtLeast(length.size, 1)) continue;
        if (ledger.dependsOnData(length.size)) return;
        needed = needed * minOf(length, 1); // no indices at all fit any axis
    }
    ledger.requireAtLeast(size, needed, kIndexSubject);
}

void requireIndices(Ledger& ledger, const TensorType& indices, const Dim& size) {
    if (!indices.contents && isProgression(indices)) {
        const Dim smallest = minOf(numberInProgression(indices, 0), numberInProgression(indices, -1));
        if (!provablyAtLeast(smallest.size, 0)) requireLargest(ledger, indices, -1 - smallest, size);
    }
    if (!indices.contents) return requireLargest(ledger, indices, contents::largest(indices), size);
    Dim needed = 0;
    for (const Element& index : *indices.contents) {
        if (provablyAtLeast(index.value.size, 0)) needed = maxOf(needed, index.value + 1);
        if (provablyAtLeast(-1, index.value.size)) needed = maxOf(needed, 0 - index.value);
    }
    ledger.requireAtLeast(size, needed, kIndexSubject);
}

} // namespace shapescope::tensors
