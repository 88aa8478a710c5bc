#include "core/model/types.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>

#include "core/model/block_types.h"

namespace shapescope {
namespace {

constexpr std::array<std::string_view, 5> kContainerNames{"sequence", "optional", "map", "sparse", "opaque"};

} // namespace

std::string containerName(Container container) {
    const std::string_view name = kContainerNames.at(static_cast<std::size_t>(container.kind));
    return container.kind == Container::Kind::Map ? fmt::format("map<{}>", infoOf(container.key).name)
                                                  : std::string(name);
}

std::optional<Container> containerNamed(std::string_view name) {
    if (name.starts_with("map<") && name.ends_with('>')) {
        return Container{Container::Kind::Map, findDType(name.substr(4, name.size() - 5))};
    }
    const auto* found = std::ranges::find(kContainerNames, name);
    if (found == kContainerNames.end()) return std::nullopt;
    return Container{static_cast<Container::Kind>(found - kContainerNames.begin())};
}

MaybeInt StoredTensor::elementCount() const {
    return productOf(dims);
}

bool StoredTensor::wantsElements() const {
    // Floats only steer shapes as scales and limits, of which there is at most one for each axis and end.
    constexpr Int kMaxOtherElements = 16;
    const Int count = elementCount().value_or(kMaxInt);
    if (storedCount) return false;
    if (dtype == DType::Int64 || dtype == DType::Int32) return count <= kMaxSmallElements;
    return count <= kMaxOtherElements;
}

MaybeInt productOf(std::span<const Int> dims) {
    MaybeInt product = 1;
    for (const Int dim : dims) product = dim < 0 ? std::nullopt : checkedMultiply(product, dim);
    return product;
}

MaybeInt bytesOf(DType dtype, MaybeInt elementCount) {
    const int bits = infoOf(dtype).bits;
    if (const BlockType* block = bits == 0 && elementCount ? blockTypeOf(dtype) : nullptr)
        return checkedMultiply(ceilDivide(*elementCount, block->elements), block->bytes);
    if (bits == 0 || !elementCount) return std::nullopt;
    return bits < 8 ? ceilDivide(*elementCount, 8 / bits) : checkedMultiply(elementCount, bits / 8);
}

} // namespace shapescope
