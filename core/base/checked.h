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
    if (!a || !b) return std::nullopt;
    const bool fits = *b > 0 ? *a <= kMaxInt - *b : *a >= -kMaxInt - *b;
    return fits ? MaybeInt(*a + *b) : std::nullopt;
}

constexpr std::uint64_t magnitudeOf(Int number) {
    return number < 0 ? 0 - static_cast<std::uint64_t>(number) : static_cast<std::uint64_t>(number);
}

constexpr MaybeInt checkedMultiply(MaybeInt a, MaybeInt b) {
    if (!a || !b) return std::nullopt;
    const std::uint64_t left = magnitudeOf(*a);
    const std::uint64_t right = magnitudeOf(*b);
    const bool areSmall = (left | right) >> 31U == 0; // nearly always, which saves the division
    const bool fits = areSmall || right == 0 || left <= static_cast<std::uint64_t>(kMaxInt) / right;
    return fits ? MaybeInt(*a * *b) : std::nullopt;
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
