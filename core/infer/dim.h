#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/symbolic/expr.h"

namespace shapescope {

using CauseId = Id<struct CauseTag>;

/// How a node arrived at a size.
enum class Reason : std::uint8_t {
    // clang-format off
    Constant, Input, Declared, Carried, Arithmetic, Broadcast, Joined, Sliced, Window, Reshaped, Repeated, Padded,
    Scaled, Reduced, Inserted, Branch, Data,
    // clang-format on
};

/// A size, or an element of a small tensor, together with the axes and elements that it was computed from.
/// Arithmetic keeps that trail, so a rule records causes just by doing its sums.
struct Dim {
    Expr size;
    std::array<CauseId, 3> from = {};
    Reason reason = Reason::Constant;

    Dim() = default;
    Dim(Int constant) : size(constant) {} // NOLINT(google-explicit-constructor): reads as arithmetic
    Dim(Expr expr) : size(expr) {}        // NOLINT(google-explicit-constructor)

    bool known() const { return size.known(); }
    MaybeInt constant() const { return size.constant(); }
    bool is(Int value) const { return size == value; }
    Dim because(Reason why) const;
};

using Shape = std::vector<Dim>;

/// `size`, with the trails of both operands.
Dim derived(Expr size, const Dim& a, const Dim& b);

Dim operator+(const Dim& a, const Dim& b);
Dim operator-(const Dim& a, const Dim& b);
Dim operator*(const Dim& a, const Dim& b);
Dim floorDiv(const Dim& a, const Dim& b);
Dim ceilDiv(const Dim& a, const Dim& b);
Dim minOf(const Dim& a, const Dim& b);
Dim maxOf(const Dim& a, const Dim& b);
Dim product(std::span<const Dim> dims);

/// The sizes, if all of them are constants.
std::optional<std::vector<Int>> constantsOf(std::span<const Dim> dims);
Shape shapeOf(std::span<const Int> sizes);

} // namespace shapescope
