#include "core/infer/shapes/contents.h"

#include <algorithm>

namespace shapescope::contents {

void fill(TensorType& result, const std::function<Element(const Index&)>& elementAt) {
    const auto count = result.smallCount();
    if (!count || !result.shape) return;
    const Shape& shape = *result.shape;
    Contents found;
    found.reserve(*count);
    for (Index index(shape.size(), 0); found.size() < *count;) {
        found.push_back(elementAt(index));
        for (std::size_t axis = index.size(); axis-- > 0 && shape[axis].is(++index[axis]);) index[axis] = 0;
    }
    if (found.empty() || std::ranges::any_of(found, &Element::known)) result.contents = std::move(found);
}

Element at(const TensorType& type, std::span<const Int> index) {
    if (!type.contents || !type.shape || type.shape->size() > index.size()) return {};
    index = index.last(type.shape->size());
    Int offset = 0;
    for (std::size_t axis = 0; axis < index.size(); ++axis) {
        const Int size = (*type.shape)[axis].constant().value_or(0);
        const Int position = size == 1 ? 0 : index[axis];
        if (position < 0 || position >= size) return {};
        offset = offset * size + position;
    }
    return (*type.contents)[static_cast<std::size_t>(offset)];
}

Dim largest(const TensorType& type) {
    if (!isInteger(type.dtype)) return {};
    if (!type.contents || type.contents->empty()) {
        const Shape* known = type.facts->largest.get();
        return known && known->size() == 1 ? known->front() : Dim();
    }
    Dim result = type.contents->front().value;
    for (const Element& element : *type.contents) result = maxOf(result, element.value);
    return result;
}

Element only(const TensorType& type) {
    return type.contents && type.contents->size() == 1 ? type.contents->front() : Element();
}

Element folded(const TensorType& type, elements::Binary operation, DType dtype) {
    if (!type.contents || type.contents->empty()) return {};
    Element total = elements::cast(type.contents->front(), type.dtype, dtype);
    for (std::size_t i = 1; i < type.contents->size(); ++i)
        total = elements::apply(operation, total, elements::cast((*type.contents)[i], type.dtype, dtype), dtype);
    return total;
}

void apply(TensorType& result, elements::Unary operation, const TensorType& input) {
    if (!input.contents) return;
    fill(result, [&](const Index& index) {
        return elements::apply(operation, elements::cast(at(input, index), input.dtype, result.dtype), result.dtype);
    });
}

void choose(TensorType& result, const TensorType& condition, const TensorType& then, const TensorType& otherwise) {
    fill(result, [&](const Index& index) {
        return elements::choose(at(condition, index), at(then, index), at(otherwise, index));
    });
}

void accumulate(TensorType& result, elements::Binary operation, const TensorType& input) {
    if (!input.contents || !input.shape || input.shape->size() != 1) return;
    Contents totals;
    for (const Element& element : *input.contents) {
        Element next = elements::cast(element, input.dtype, result.dtype);
        if (!totals.empty()) next = elements::apply(operation, totals.back(), next, result.dtype);
        totals.push_back(next);
    }
    result.contents = std::move(totals);
}

void negate(TensorType& result) {
    if (!result.contents) return;
    for (Element& element : *result.contents) element = elements::apply(elements::Unary::Not, element, DType::Bool);
}

} // namespace shapescope::contents
