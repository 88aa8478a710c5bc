#include "core/infer/shapes/subscript.h"

#include <utility>

#include "core/infer/rule_context.h"

namespace shapescope::tensors {
namespace {

bool isMask(const TensorType& type) {
    if (type.dtype == DType::Unknown) throw Undetermined{"the dtype of an index is unknown"};
    return type.dtype == DType::Bool || type.dtype == DType::UInt8;
}

std::size_t axesTaken(const Subscript& item) {
    if (item.kind == Subscript::Kind::NewAxis || item.kind == Subscript::Kind::Rest) return 0;
    return item.kind == Subscript::Kind::Tensor && isMask(item.tensor) ? shapeOf(item.tensor).size() : 1;
}

/// Only a plain True or False, or a list of them, is counted: a tensor may have been changed through a view.
Dim countOfMask(Ledger& ledger, const TensorType& mask) {
    TensorType sum{DType::Int64, Shape()};
    if (!mask.fromData) foldElements(sum, mask, elements::Binary::Add);
    return sum.contents ? sum.contents->front().value : ledger.dataSize("selected", 0, product(shapeOf(mask)));
}

} // namespace

TensorType subscripted(Ledger& ledger, const TensorType& input, const std::vector<Subscript>& items) {
    std::size_t taken = 0;
    for (const Subscript& item : items) taken += axesTaken(item);
    if (taken > shapeOf(input).size()) throw CannotRun{"it has more indices than axes"};
    std::size_t spare = shapeOf(input).size() - taken;

    TensorType result = converted(input, input.dtype);
    std::vector<std::size_t> picked;
    std::vector<const TensorType*> pickers;
    Shape together;
    std::size_t axis = 0;
    for (const Subscript& item : items) {
        if (item.kind == Subscript::Kind::NewAxis) {
            result = unsqueezed(result, static_cast<Int>(axis++));
        } else if (item.kind == Subscript::Kind::Rest) {
            axis += std::exchange(spare, 0);
        } else if (item.kind == Subscript::Kind::Slice) {
            result = sliced(ledger, result, axis++, item.start, item.stop, item.step, item.tensor.fromData);
        } else if (item.kind == Subscript::Kind::Position) {
            result = selected(ledger, result, axis, item.start);
        } else if (!isMask(item.tensor)) {
            requireIndices(ledger, item.tensor, shapeOf(result)[axis]);
            together = shapes::broadcast(ledger, together, shapeOf(item.tensor));
            picked.push_back(axis++);
            pickers.push_back(&item.tensor);
        } else {
            if (shapeOf(item.tensor).empty()) result = unsqueezed(result, static_cast<Int>(axis));
            for (const Dim& size : shapeOf(item.tensor).empty() ? Shape{1} : shapeOf(item.tensor)) {
                ledger.requireEqual(shapeOf(result)[axis], size, "a tensor and its mask");
                picked.push_back(axis++);
            }
            together = shapes::broadcast(ledger, together, {countOfMask(ledger, item.tensor)});
        }
    }
    if (picked.empty()) return result;
    if (picked.size() == 1 && pickers.size() == 1) return gathered(ledger, result, *pickers[0], picked[0]);
    // The picked axes make way for the indices' shape, which goes to the front unless they are side by side.
    const Shape rest = shapes::reduce(shapeOf(result), picked, false);
    const std::size_t place = picked.back() - picked.front() + 1 == picked.size() ? picked.front() : 0;
    Shape shape = shapes::chain(shapes::chain(shapes::part(rest, 0, place), together), shapes::part(rest, place));
    RuleContext::checkShape(shape);
    return {input.dtype, std::move(shape)};
}

} // namespace shapescope::tensors
