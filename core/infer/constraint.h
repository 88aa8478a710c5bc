#pragma once

#include <string>

#include "core/infer/dim.h"
#include "core/symbolic/print.h"

namespace shapescope {

/// What a constraint compares: "the inner sizes of the product".
struct Subject {
    // NOLINTBEGIN(google-explicit-constructor): most subjects are only their text
    constexpr Subject(const char* words = "") : text(words) {}
    constexpr Subject(std::string_view words, bool routine = false) : text(words), isRoutine(routine) {}
    // NOLINTEND(google-explicit-constructor)

    std::string_view text;
    bool isRoutine = false; ///< every network with such a node demands it, so it alone is not worth a finding
};

inline constexpr Subject kKernelFits{"the positions at which the kernel fits", true};
inline constexpr Subject kFloatIsExact{"float32 does not round a size", true};

/// Something that a node demands of sizes; if it does not hold, the model stops there.
struct Constraint {
    enum class Kind : std::uint8_t {
        Equal,
        Unequal,
        AtLeast,   ///< a ≥ b
        Divisible, ///< a is a multiple of b
        Broadcast, ///< equal, or one of them is 1
    };

    Kind kind = Kind::Equal;
    Dim a;
    Dim b;
    NodeId node = {};
    Subject subject = {};

    bool holdsFor(Int left, Int right) const;
};

/// A range of sizes outside which the expressions from some node on are not true, although the model may still run.
struct Condition {
    Constraint holds;
    std::size_t constraintsBefore = 0; ///< how many of the inference's constraints do not depend on it
    std::size_t causesBefore = 0;      ///< the same for its causes, and so for the axes that they belong to
};

std::string_view kindName(Constraint::Kind kind);

/// In a few words: "seq ≤ 512", "height is a multiple of 4".
std::vector<ExprPiece> describePieces(const Constraint& constraint, const SymbolNames& names);
std::string describe(const Constraint& constraint, const SymbolNames& names);

} // namespace shapescope
