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
    if (!type.contents || type.contents->empty())
        return type.largest && type.largest->size() == 1 ? type.largest->front() : Dim();
    Dim result = type.contents->front().value;
    for (const Element& element : *type.contents) result = maxOf(result, element.value);
    return result;
}

void setLargest(TensorType& type, const Dim& element) {
    if (element.known()) type.largest = std::make_shared<const Shape>(1, element);
}

} // namespace shapescope::contents
