#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>

namespace shapescope {

using Int = std::int64_t;
/// An integer that may be unknown, for instance because it overflowed.
using MaybeInt = std::optional<Int>;

/// Results stay within ±kMaxInt, so that negating one is always safe.
inline constexpr Int kMaxInt = std::numeric_limits<Int>::max();

constexpr MaybeInt checkedAdd(MaybeInt a, MaybeInt b) {
    Int sum = 0;
    if (!a || !b || __builtin_add_overflow(*a, *b, &sum) || sum < -kMaxInt) return std::nullopt;
    return sum;
}

constexpr MaybeInt checkedMultiply(MaybeInt a, MaybeInt b) {
    Int product = 0;
    if (!a || !b || __builtin_mul_overflow(*a, *b, &product) || product < -kMaxInt) return std::nullopt;
    return product;
}

/// Rounds down, as Python's `//` does.
constexpr Int floorDivide(Int a, Int b) {
    return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}

constexpr Int ceilDivide(Int a, Int b) {
    return -floorDivide(-a, b);
}

constexpr std::size_t mixHash(std::size_t seed, std::size_t value) {
    const std::uint64_t mixed = (seed ^ value) * 0x9e3779b97f4a7c15ULL + seed;
    return mixed ^ (mixed >> 29U);
}

} // namespace shapescope
