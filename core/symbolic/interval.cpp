#include "core/symbolic/interval.h"

#include <algorithm>

namespace shapescope {
namespace {

bool isInfinite(Int end) {
    return end == kInfinity || end == -kInfinity;
}

// A lower end that overflowed upwards is still a true lower end at any smaller number, and the other way round.
Interval loosened(Int min, Int max) {
    return {std::min(min, kInfinity - 1), std::max(max, -kInfinity + 1)};
}

Int addEnds(Int a, Int b) {
    if (isInfinite(a) || isInfinite(b)) return isInfinite(a) ? a : b;
    return checkedAdd(a, b).value_or(a > 0 ? kInfinity : -kInfinity);
}

Int multiplyEnds(Int a, Int b) {
    return checkedMultiply(a, b).value_or((a < 0) == (b < 0) ? kInfinity : -kInfinity);
}

Int divideEnds(Int a, Int positive) {
    return isInfinite(a) ? a : floorDivide(a, positive);
}

} // namespace

Interval operator+(Interval a, Interval b) {
    return loosened(addEnds(a.min, b.min), addEnds(a.max, b.max));
}

Interval operator*(Interval a, Interval b) {
    const auto [min, max] = std::minmax({multiplyEnds(a.min, b.min), multiplyEnds(a.min, b.max),
                                         multiplyEnds(a.max, b.min), multiplyEnds(a.max, b.max)});
    return loosened(min, max);
}

Interval intervalOf(const Terms& terms, const std::function<Interval(const Atom&)>& atomRange) {
    Interval sum{0, 0};
    for (const Term& term : terms) {
        Interval product{term.coefficient, term.coefficient};
        for (const Atom* atom : term.factors) product = product * atomRange(*atom);
        sum = sum + product;
    }
    return sum;
}

Interval intervalOf(Atom::Kind kind, Interval a, Interval b) {
    if (kind == Atom::Kind::Min) return {std::min(a.min, b.min), std::min(a.max, b.max)};
    if (kind == Atom::Kind::Max) return {std::max(a.min, b.min), std::max(a.max, b.max)};
    if (b.min < 0 || b.max < 1) return {};
    const Int smallest = std::max<Int>(b.min, 1); // a zero divisor has no result to bound
    return {std::min(divideEnds(a.min, smallest), divideEnds(a.min, b.max)),
            std::max(divideEnds(a.max, smallest), divideEnds(a.max, b.max))};
}

Interval intervalOf(Expr expr, const IdVector<SymbolId, Interval>& ranges) {
    if (const MaybeInt constant = expr.constant()) return {*constant, *constant};
    if (!expr.known()) return {};
    return intervalOf(expr.polynomial()->terms, [&](const Atom& atom) {
        if (atom.kind == Atom::Kind::Symbol) return ranges[atom.symbol];
        return intervalOf(atom.kind, intervalOf(atom.a, ranges), intervalOf(atom.b, ranges));
    });
}

} // namespace shapescope
