#include "core/symbolic/prove.h"

#include <algorithm>

#include "core/symbolic/pool.h"

// Interval arithmetic forgets that two occurrences of a symbol are the same number, so it cannot show that
// h - h//2 or b*s - s is never negative. Three refinements recover most of what shapes need: open the newest
// min, max or division into its cases or its linear bounds; count each atom of a product from its own lower end;
// and subtract a fact that is known not to be negative.

namespace shapescope {
namespace {

// Opening an atom doubles the work, so one question may only open so many.
constexpr int kOpeningsPerProof = 48;

class BoundFinder {
public:
    Interval range(Expr expr) { return {lower(expr), -lower(-expr)}; }

    Int lower(Expr expr) {
        if (!expr.isSymbolic()) return expr.constant().value_or(-kInfinity);
        ExprPool& pool = poolOf(expr);
        const Expr bound = pool.remembered(ExprPool::Operation::LowerBound, expr, {}, [&] {
            const Terms& terms = expr.polynomial()->terms;
            Int best = std::max(plainLower(pool, terms), lowerByFacts(pool, expr));
            if (terms.size() > (constantTerm(terms) == 0 ? 1 : 2) && openings_ > 0) {
                best = std::max({best, lowerByShifting(pool, terms), lowerByOpening(pool, terms)});
            }
            return Expr(best);
        });
        return bound.constant().value_or(-kInfinity);
    }

private:
    Interval atomRange(const ExprPool& pool, const Atom& atom) {
        if (atom.kind == Atom::Kind::Symbol) return pool.knowledge().ranges[atom.symbol];
        return intervalOf(atom.kind, range(atom.a), range(atom.b));
    }

    Int plainLower(const ExprPool& pool, const Terms& terms) {
        return intervalOf(terms, [&](const Atom& atom) { return atomRange(pool, atom); }).min;
    }

    static Int lowerByFacts(const ExprPool& pool, Expr expr) {
        const Terms& terms = expr.polynomial()->terms;
        const auto roughRange = [&](const Atom& atom) {
            const auto& ranges = pool.knowledge().ranges;
            if (atom.kind == Atom::Kind::Symbol) return ranges[atom.symbol];
            return intervalOf(atom.kind, intervalOf(atom.a, ranges), intervalOf(atom.b, ranges));
        };
        Int best = -kInfinity;
        for (const Expr fact : pool.knowledge().nonNegative) {
            const Term& lead = fact.polynomial()->terms.front();
            const auto match = std::ranges::find(terms, lead.factors, &Term::factors);
            if (match == terms.end() || match->coefficient / lead.coefficient < 1) continue;
            const auto rest = addTerms(terms, fact.polynomial()->terms, -(match->coefficient / lead.coefficient));
            if (rest) best = std::max(best, intervalOf(*rest, roughRange).min);
        }
        return best;
    }

    // With every atom x written as x' + min(x), the constant term is a bound if no other coefficient is negative.
    Int lowerByShifting(const ExprPool& pool, const Terms& terms) {
        constexpr std::size_t kMaxDegree = 5;
        if (terms.front().factors.size() < 2 || terms.front().factors.size() > kMaxDegree) return -kInfinity;
        std::optional<Terms> sum = Terms();
        for (const Term& term : terms) {
            std::optional<Terms> product = termsOf(term.coefficient);
            for (const Atom* atom : term.factors) {
                const Int least = atomRange(pool, *atom).min;
                if (least == -kInfinity || !product) return -kInfinity;
                product = multiplyTerms(*product, {{1, {atom}}, {least, {}}});
            }
            sum = product ? addTerms(*sum, *product) : std::nullopt;
            if (!sum) return -kInfinity;
        }
        const auto lowers = [](const Term& term) { return term.coefficient < 0 && !term.factors.empty(); };
        return std::ranges::any_of(*sum, lowers) ? -kInfinity : constantTerm(*sum);
    }

    Int lowerByOpening(ExprPool& pool, const Terms& terms) {
        for (const Atom* atom : atomsOf(terms)) {
            const MaybeInt divisor = atom->kind == Atom::Kind::FloorDiv ? atom->b.constant() : std::nullopt;
            if (atom->kind != Atom::Kind::Min && atom->kind != Atom::Kind::Max && !divisor) continue;
            --openings_;
            const AtomSplit parts = splitOn(terms, atom);
            const Expr factor = pool.intern(parts.factor);
            const Expr rest = pool.intern(parts.rest);
            const bool rises = lower(factor) >= 0;
            const bool falls = !rises && lower(-factor) >= 0;
            if (divisor) {
                if (!rises && !falls) continue;
                const Int scaled = lower((rises ? atom->a - (*divisor - 1) : atom->a) * factor + rest * *divisor);
                return scaled == -kInfinity ? scaled : ceilDivide(scaled, *divisor);
            }
            const Int withA = lower(atom->a * factor + rest);
            const Int withB = lower(atom->b * factor + rest);
            const bool takesLarger = atom->kind == Atom::Kind::Max ? rises : falls;
            return takesLarger ? std::max(withA, withB) : std::min(withA, withB);
        }
        return -kInfinity;
    }

    int openings_ = kOpeningsPerProof;
};

/// Whether the terms' common factor rules out zero, as in 2*n + 1.
bool missesZero(Expr expr) {
    if (!expr.isSymbolic()) return false;
    const Terms& terms = expr.polynomial()->terms;
    const Int constant = constantTerm(terms);
    return constant != 0 && constant % commonFactor(Terms(terms.begin(), terms.end() - 1)).coefficient != 0;
}

} // namespace

Interval rangeOf(Expr expr) {
    return {BoundFinder().lower(expr), -BoundFinder().lower(-expr)};
}

bool provablyAtLeast(Expr a, Expr b) {
    if (a.isConstant() && b.isConstant()) return a.constant() >= b.constant();
    return BoundFinder().lower(a - b) >= 0;
}

bool provablyBelow(Expr a, Expr b) {
    if (a.isConstant() && b.isConstant()) return a.constant() < b.constant();
    return BoundFinder().lower(b - a) >= 1;
}

bool provablyEqual(Expr a, Expr b) {
    return a.known() && (a == b || (provablyAtLeast(a, b) && provablyAtLeast(b, a)));
}

bool areUnrelated(Expr a, Expr b) {
    if (!a.isSymbolic() || !b.isSymbolic()) return false;
    const auto shares = [](Expr x, Expr y) {
        return std::ranges::any_of(x.polynomial()->symbols, [&](SymbolId symbol) {
            return std::ranges::binary_search(y.polynomial()->symbols, symbol);
        });
    };
    const auto joins = [&](Expr fact) { return shares(fact, a) && shares(fact, b); };
    return !shares(a, b) && std::ranges::none_of(poolOf(a).knowledge().nonNegative, joins);
}

bool provablyUnequal(Expr a, Expr b) {
    return provablyBelow(a, b) || provablyBelow(b, a) || missesZero(a - b);
}

} // namespace shapescope
