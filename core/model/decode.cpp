#include "core/model/decode.h"

#include <array>
#include <bit>
#include <charconv>
#include <cmath>

namespace shapescope {

float halfToFloat(std::uint64_t bits) {
    const auto exponent = static_cast<int>((bits >> 10U) & 0x1fU);
    const auto fraction = static_cast<float>(bits & 0x3ffU);
    const float special = fraction == 0 ? INFINITY : NAN;
    const float magnitude = exponent == 31  ? special
                            : exponent == 0 ? std::ldexp(fraction, -24)
                                            : std::ldexp(fraction + 1024, exponent - 25);
    return (bits & 0x8000U) != 0 ? -magnitude : magnitude;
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
        std::from_chars(text.data(), std::to_chars(text.begin(), text.end(), number).ptr, result);
    return result;
}

void setElements(StoredTensor& tensor, std::string_view raw) {
    if (tensor.wantsElements() && std::ssize(raw) == bytesOf(tensor.dtype, tensor.elementCount()))
        tensor.elements = decodeBits(tensor.dtype, littleEndianPatterns(raw, tensor.dtype));
}

} // namespace shapescope
