#pragma once

#include <functional>

#include "core/symbolic/polynomial.h"

namespace shapescope {

/// An end of an Interval that is not bounded.
inline constexpr Int kInfinity = kMaxInt;

/// The integers from `min` to `max`, both included.
struct Interval {
    Int min = -kInfinity;
    Int max = kInfinity;

    bool operator==(const Interval&) const = default;
    bool contains(Int value) const { return min <= value && value <= max; }
};

Interval operator+(Interval a, Interval b);
Interval operator*(Interval a, Interval b);

/// Plain interval arithmetic over `terms`, with each atom's range given by the caller.
Interval intervalOf(const Terms& terms, const std::function<Interval(const Atom&)>& atomRange);
/// The range of a division, minimum or maximum whose operands lie in `a` and `b`.
Interval intervalOf(Atom::Kind kind, Interval a, Interval b);
/// Plain interval arithmetic all the way down to the symbols.
Interval intervalOf(Expr expr, const IdVector<SymbolId, Interval>& ranges);

} // namespace shapescope
