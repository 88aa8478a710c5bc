#include "core/formats/executorch/views.h"

namespace shapescope::executorch {
namespace {

/// An arena and an offset in it, or else a key in a file of tensors.
using BytesKey = std::tuple<Int, std::uint64_t, std::string>;

std::optional<BytesKey> bytesKeyOf(const wire::Tensor& tensor) {
    if (const wire::Placement* place = tensor.placement())
        return BytesKey{place->arena(), std::uint64_t{place->offset_high()} << 32U | place->offset_low(), ""};
    if (tensor.extras() && tensor.extras()->is_external() != 0)
        return BytesKey{-1, 0, flat::text(tensor.extras()->name())};
    return std::nullopt;
}

MaybeInt elementsInSlot(const wire::Tensor& tensor) {
    ModelBuilder::checkRank(flat::count(tensor.sizes()));
    return productOf(flat::integers(tensor.sizes()));
}

bool couldView(const wire::Tensor& view, const wire::Tensor& base) {
    return view.dynamism() == 0 && base.dynamism() == 0 && view.scalar_type() == base.scalar_type() &&
           elementsInSlot(view) == elementsInSlot(base);
}

} // namespace

// Slots are in the order of the graph, and nothing else gets a tensor's bytes while a view of it is still to come.
std::unordered_map<Int, Int> slotsWithSameBytes(const wire::Method& method) {
    std::map<BytesKey, std::pair<Int, const wire::Tensor*>> latest;
    std::unordered_map<Int, Int> earlier;
    for (Int index = 0; index < static_cast<Int>(flat::count(method.slots())); ++index) {
        const wire::Tensor* tensor = flat::at(method.slots(), index)->content_as_Tensor();
        if (!tensor || elementsInSlot(*tensor).value_or(0) == 0) continue;
        const std::optional<BytesKey> key = bytesKeyOf(*tensor);
        if (!key) continue;
        auto& [before, base] = latest[*key];
        if (base && couldView(*tensor, *base)) earlier.emplace(index, before);
        before = index;
        base = tensor;
    }
    return earlier;
}

} // namespace shapescope::executorch
