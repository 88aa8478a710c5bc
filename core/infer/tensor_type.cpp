#include "core/infer/tensor_type.h"

#include <algorithm>

namespace shapescope {

std::string_view dynamismName(Dynamism dynamism) {
    if (dynamism == Dynamism::Static) return "static";
    return dynamism == Dynamism::Bounded ? "bounded" : "unbounded";
}

std::string_view sourceName(TypeSource source) {
    if (source == TypeSource::Inferred) return "inferred";
    return source == TypeSource::Declared ? "declared" : "mixed";
}

void TensorType::forgetElements() {
    contents.reset();
    facts = {};
}

bool TensorType::isTuple() const {
    return sequence && sequence->isTuple;
}

bool TensorType::isComplete() const {
    if (isTuple()) return !sequence->items || std::ranges::all_of(*sequence->items, &TensorType::isComplete);
    if (sequence && sequence->isBlank) return true;
    return isOpaque() || (dtype != DType::Unknown && hasWholeShape());
}

bool TensorType::hasWholeShape() const {
    return shape && std::ranges::all_of(*shape, &Dim::known);
}

std::optional<std::size_t> TensorType::smallCount() const {
    if (!shape || !containers->empty()) return std::nullopt;
    Int count = 1;
    for (const Dim& dim : *shape) {
        const Int size = dim.constant().value_or(-1);
        if (size < 0 || size > kMaxSmallElements || count * size > kMaxSmallElements) return std::nullopt;
        count *= size;
    }
    return static_cast<std::size_t>(count);
}

TensorType typeOf(const StoredTensor& tensor) {
    TensorType type{tensor.dtype, shapeOf(tensor.dims)};
    const auto add = [&](auto number) {
        if (isFloat(tensor.dtype))
            return type.contents->push_back(elements::real(static_cast<double>(number), tensor.dtype));
        if constexpr (std::is_integral_v<decltype(number)>) {
            type.contents->push_back({std::max(number, -kMaxInt)});
        } else {
            type.contents->emplace_back();
        }
    };
    if (!type.smallCount()) return type;
    if (const auto* numbers = std::get_if<std::vector<Int>>(&tensor.elements)) {
        type.contents.emplace().reserve(numbers->size());
        std::ranges::for_each(*numbers, add);
    } else if (const auto* reals = std::get_if<std::vector<double>>(&tensor.elements)) {
        type.contents.emplace().reserve(reals->size());
        std::ranges::for_each(*reals, add);
    }
    return type;
}

} // namespace shapescope
