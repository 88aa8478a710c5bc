#include "core/model/decode.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>

namespace shapescope {
namespace {

/// A float of a few bits. Those without infinities use the top exponent for numbers too.
struct MiniFloat {
    enum class Special : std::uint8_t { Standard, TopIsNan, NegativeZeroIsNan, None };

    unsigned exponentBits;
    unsigned fractionBits;
    int bias;
    Special special;

    double decode(unsigned bits) const {
        const unsigned signBit = 1U << (exponentBits + fractionBits);
        const unsigned magnitude = bits & (signBit - 1);
        const unsigned exponent = magnitude >> fractionBits;
        const unsigned fraction = magnitude & ((1U << fractionBits) - 1);
        const double sign = (bits & signBit) != 0 ? -1 : 1;
        if ((special == Special::TopIsNan && magnitude == signBit - 1) ||
            (special == Special::NegativeZeroIsNan && bits == signBit))
            return NAN;
        if (special == Special::Standard && exponent == (1U << exponentBits) - 1)
            return fraction == 0 ? sign * INFINITY : NAN;
        return sign * std::ldexp(exponent == 0 ? fraction : fraction + (1U << fractionBits),
                                 static_cast<int>(std::max(exponent, 1U) - fractionBits) - bias);
    }
};

} // namespace

float halfToFloat(std::uint64_t bits) {
    const auto exponent = static_cast<int>((bits >> 10U) & 0x1fU);
    const auto fraction = static_cast<float>(bits & 0x3ffU);
    const float special = fraction == 0 ? INFINITY : NAN;
    const float magnitude = exponent == 31  ? special
                            : exponent == 0 ? std::ldexp(fraction, -24)
                                            : std::ldexp(fraction + 1024, exponent - 25);
    return (bits & 0x8000U) != 0 ? -magnitude : magnitude;
}

std::optional<double> decodeFloat(DType dtype, std::uint64_t bits) {
    using enum MiniFloat::Special;
    const auto low = static_cast<std::uint32_t>(bits);
    // clang-format off
    switch (dtype) {
        case DType::Float32: return std::bit_cast<float>(low);
        case DType::Float64: return std::bit_cast<double>(bits);
        case DType::Float16: return halfToFloat(bits);
        case DType::BFloat16: return std::bit_cast<float>(low << 16U);
        case DType::Float8E4M3FN: return MiniFloat{4, 3, 7, TopIsNan}.decode(low);
        case DType::Float8E4M3FNUZ: return MiniFloat{4, 3, 8, NegativeZeroIsNan}.decode(low);
        case DType::Float8E5M2: return MiniFloat{5, 2, 15, Standard}.decode(low);
        case DType::Float8E5M2FNUZ: return MiniFloat{5, 2, 16, NegativeZeroIsNan}.decode(low);
        case DType::Float4E2M1: return MiniFloat{2, 1, 1, None}.decode(low);
        case DType::Float8E8M0: return low == 0xff ? NAN : std::ldexp(1.0, static_cast<int>(low) - 127);
        default: return std::nullopt;
    }
    // clang-format on
}

StoredTensor::Elements decodeBits(DType dtype, const std::vector<Int>& patterns) {
    const DTypeInfo& info = infoOf(dtype);
    if (info.bits >= 8 && (isInteger(dtype) || dtype == DType::Bool)) {
        std::vector<Int> numbers;
        for (const Int pattern : patterns) {
            const int spare = 64 - info.bits;
            const Int number = info.kind == DTypeClass::Signed ? (pattern << spare) >> spare : pattern;
            if (number < 0 && info.kind != DTypeClass::Signed) return {};
            numbers.push_back(number);
        }
        return numbers;
    }
    if (info.bits < 16 || !isFloat(dtype)) return {};
    std::vector<double> reals;
    for (const Int pattern : patterns) {
        const auto low = static_cast<std::uint32_t>(pattern);
        reals.push_back(dtype == DType::Float64   ? std::bit_cast<double>(pattern)
                        : dtype == DType::Float16 ? shortestDouble(halfToFloat(low))
                                                  : shortestDouble(std::bit_cast<float>(low << (32 - info.bits))));
    }
    return reals;
}

std::vector<Int> littleEndianPatterns(std::string_view raw, DType dtype) {
    const auto width = static_cast<std::size_t>(infoOf(dtype).bits / 8);
    std::vector<Int> patterns;
    if (width == 0 || width > sizeof(Int) || raw.size() > width * kMaxSmallElements) return patterns;
    for (; raw.size() >= width; raw.remove_prefix(width)) {
        std::uint64_t pattern = 0;
        for (std::size_t i = width; i-- > 0;) pattern = pattern << 8U | static_cast<unsigned char>(raw[i]);
        patterns.push_back(static_cast<Int>(pattern));
    }
    return patterns;
}

double shortestDouble(float number) {
    std::array<char, 32> text{};
    double result = number;
    if (std::isfinite(number))
        std::from_chars(text.data(), std::to_chars(text.data(), text.data() + text.size(), number).ptr, result);
    return result;
}

void setElements(StoredTensor& tensor, std::string_view raw) {
    if (tensor.wantsElements() && std::ssize(raw) == bytesOf(tensor.dtype, tensor.elementCount()))
        tensor.elements = decodeBits(tensor.dtype, littleEndianPatterns(raw, tensor.dtype));
}

void setDecoded(StoredTensor& tensor, std::string raw) {
    const bool isOneForAll = std::ssize(raw) == bytesOf(tensor.dtype, 1);
    DataPlace place{.file = {}, .length = std::ssize(raw)};
    if (isOneForAll && tensor.wantsElements()) {
        std::string all;
        for (Int left = tensor.elementCount().value_or(0); left > 0; --left) all += raw;
        setElements(tensor, all);
    } else {
        setElements(tensor, raw);
    }
    if (isOneForAll) place.strides.resize(tensor.dims.size());
    place.decoded = std::make_shared<const std::string>(std::move(raw));
    tensor.place = std::make_shared<const DataPlace>(std::move(place));
}

} // namespace shapescope
