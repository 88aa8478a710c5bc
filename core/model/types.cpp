#include "core/model/types.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "core/model/block_types.h"

namespace shapescope {
namespace {

constexpr std::array<std::string_view, 5> kContainerNames{"sequence", "optional", "map", "sparse", "opaque"};

/// The bits that an element takes, for dtypes that have a fixed size but are not decoded. PyTorch gives each of its
/// narrow integers a byte.
int storedBitsOf(DType dtype) {
    if (dtype <= DType::QUInt2x4) return infoOf(dtype).bits;
    const std::string_view name = infoOf(dtype).name;
    if (hasWord("float6_e2m3 float6_e3m2", name)) return 6;
    if (hasWord("float4_e2m1fn_x2 bits1x8 bits2x4 bits4x2 bits8", name)) return 8;
    if (hasWord("int1 int3 int5 int6 int7 uint1 uint3 uint5 uint6 uint7", name)) return 8;
    return name == "bits16" ? 16 : 0;
}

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
    const auto found = std::ranges::find(kContainerNames, name);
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
    const int bits = storedBitsOf(dtype);
    if (const BlockType* block = bits == 0 && elementCount ? blockTypeOf(dtype) : nullptr)
        return checkedMultiply(ceilDivide(*elementCount, block->elements), block->bytes);
    if (bits == 0 || !elementCount) return std::nullopt;
    if (bits >= 8) return checkedMultiply(elementCount, bits / 8);
    return *elementCount / 8 * bits + ceilDivide(*elementCount % 8 * bits, 8);
}

} // namespace shapescope
