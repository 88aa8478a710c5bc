#include "core/infer/shapes/join.h"

namespace shapescope::shapes {
namespace {

Dim unknownWhereDifferent(const Dim& /*a*/, const Dim& /*b*/) {
    return {};
}

bool isEmptySequence(const TensorType& type) {
    return type.sequence && (type.sequence->length.is(0) || type.sequence->isBlank);
}

} // namespace

TensorType either(const TensorType& a, const TensorType& b, const Reconcile& reconcile) {
    const auto join = [](const Dim& x, const Dim& y, const Reconcile& with) {
        if (x.size == y.size) return x;
        return x.known() && y.known() ? with(x, y) : Dim();
    };
    if (a.isOpaque() != b.isOpaque()) return {};
    TensorType result;
    result.gap = a.gap ? a.gap : b.gap;
    result.fromData = a.fromData || b.fromData;
    result.isNumber = a.isNumber && b.isNumber;
    // Both are the same value's type, so they cannot really differ in dtype.
    const TensorType& typed = a.dtype == DType::Unknown ? b : a;
    result.dtype = typed.dtype;
    result.containers = b.containers->size() > typed.containers->size() ? b.containers : typed.containers;
    if (a.sequence && b.sequence) {
        result.sequence = std::make_shared<SequenceFacts>(
            SequenceFacts{.length = join(a.sequence->length, b.sequence->length, reconcile),
                          .isBlank = a.sequence->isBlank && b.sequence->isBlank});
    }
    if (isEmptySequence(a) || isEmptySequence(b)) {
        result.shape = (isEmptySequence(a) ? b : a).shape;
    } else if (a.shape && b.shape && a.shape->size() == b.shape->size()) {
        // The items of a sequence need not agree with each other, so no single symbol can stand for their sizes.
        const Reconcile& with = result.sequence ? Reconcile(unknownWhereDifferent) : reconcile;
        result.shape.emplace();
        for (std::size_t axis = 0; axis < a.shape->size(); ++axis)
            result.shape->push_back(join((*a.shape)[axis], (*b.shape)[axis], with));
    }
    if (a.contents && b.contents && result.smallCount()) {
        result.contents = a.contents;
        for (std::size_t i = 0; i < a.contents->size(); ++i) {
            Element& element = (*result.contents)[i];
            const Element& other = (*b.contents)[i];
            if (element.value.size != other.value.size || element.real != other.real ||
                element.denominator != other.denominator)
                element = {};
        }
    }
    return result;
}

TensorType unwrapped(TensorType container) {
    if (container.containers->empty()) return container;
    if (container.containers->front().kind != Container::Kind::Optional) container.sequence.reset();
    container.containers.edit().erase(container.containers->begin());
    return container;
}

TensorType tupleOf(std::vector<TensorType> items) {
    const bool alike = std::ranges::all_of(
        items, [&](const TensorType& item) { return item.isTensor() && item.dtype == items[0].dtype; });
    TensorType common = alike && !items.empty() ? items.front() : TensorType();
    for (std::size_t i = 1; alike && i < items.size(); ++i) common = either(common, items[i], unknownWhereDifferent);
    TensorType result = sequenceOf(std::move(common), std::ssize(items));
    result.sequence = std::make_shared<SequenceFacts>(SequenceFacts{std::ssize(items), std::move(items), true});
    return result;
}

TensorType listOf(std::vector<TensorType> items) {
    const auto isOneNumber = [](const TensorType& item) { return item.isNumber && item.shape && item.shape->empty(); };
    if (!std::ranges::all_of(items, isOneNumber)) return tupleOf(std::move(items));
    const bool real = std::ranges::any_of(items, isFloat, &TensorType::dtype);
    TensorType list{real ? DType::Float64 : DType::Int64, Shape{std::ssize(items)}, Contents()};
    for (const TensorType& item : items)
        list.contents->push_back(item.contents ? elements::cast(item.contents->front(), item.dtype, list.dtype)
                                               : Element());
    list.isNumber = true;
    return list;
}

TensorType sequenceOf(std::vector<TensorType> items, DType dtype) {
    TensorType common = items.empty() ? TensorType{dtype} : items.front();
    for (const TensorType& item : items) common = either(common, item, unknownWhereDifferent);
    TensorType result = sequenceOf(std::move(common), std::ssize(items));
    if (std::ssize(items) <= kMaxSmallElements) {
        result.sequence = std::make_shared<SequenceFacts>(SequenceFacts{std::ssize(items), std::move(items)});
    }
    return result;
}

TensorType sequenceOf(TensorType item, const Dim& length) {
    item.forgetElements();
    item.isNumber = false;
    item.containers.edit().insert(item.containers->begin(), {Container::Kind::Sequence});
    item.sequence = std::make_shared<SequenceFacts>(SequenceFacts{length});
    return item;
}

} // namespace shapescope::shapes
