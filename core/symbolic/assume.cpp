#include "core/symbolic/assume.h"

#include <algorithm>

#include "core/symbolic/pool.h"
#include "core/symbolic/prove.h"

namespace shapescope {
namespace {

// Every proof looks through the facts, so the oldest give way.
constexpr std::size_t kMaxFacts = 64;
// The search for an end of a range stops here; no tensor has an axis this long.
constexpr Int kSearchLimit = Int{1} << 40;

/// Cuts from each end of the symbol's range the part in which `expr` is sure to be negative.
void narrowRange(IdVector<SymbolId, Interval>& ranges, SymbolId symbol, Expr expr) {
    const Interval whole = ranges[symbol];
    const auto impossible = [&](Interval part) {
        ranges[symbol] = part;
        return intervalOf(expr, ranges).max < 0;
    };
    Int min = std::max(whole.min, -kSearchLimit);
    Int max = std::min(whole.max, kSearchLimit);
    Interval result = whole;
    if (impossible({whole.min, min})) {
        for (Int high = max; min < high;) {
            const Int middle = min + (high - min) / 2;
            if (impossible({whole.min, middle})) {
                min = middle + 1;
            } else {
                high = middle;
            }
        }
        result.min = min;
    }
    if (impossible({max, whole.max})) {
        for (Int low = min; low < max;) {
            const Int middle = max - (max - low) / 2;
            if (impossible({middle, whole.max})) {
                max = middle - 1;
            } else {
                low = middle;
            }
        }
        result.max = max;
    }
    ranges[symbol] = result;
}

/// Takes `min(a, b) >= c` as two simpler facts, and `max(a, b) >= c` as one when the other is impossible.
void assumeCases(Expr expr, int depth);

void assumeNonNegative(Expr expr, int depth) {
    if (!expr.isSymbolic() || provablyAtLeast(expr, 0) || provablyBelow(expr, 0)) return;
    ExprPool& pool = poolOf(expr);
    if (depth > 0) assumeCases(expr, depth - 1);
    Knowledge& knowledge = pool.editKnowledge();
    for (const SymbolId symbol : symbolsOf(expr)) narrowRange(knowledge.ranges, symbol, expr);
    if (provablyAtLeast(expr, 0)) return;
    std::vector<Expr>& facts = pool.editKnowledge().nonNegative;
    if (facts.size() == kMaxFacts) facts.erase(facts.begin());
    facts.push_back(expr);
}

void assumeCases(Expr expr, int depth) {
    ExprPool& pool = poolOf(expr);
    for (const Atom* atom : atomsOf(expr.polynomial()->terms)) {
        if (atom->kind != Atom::Kind::Min && atom->kind != Atom::Kind::Max) continue;
        const AtomSplit parts = splitOn(expr.polynomial()->terms, atom);
        const Expr factor = pool.intern(parts.factor);
        const bool both = atom->kind == Atom::Kind::Min ? provablyAtLeast(factor, 0) : provablyAtLeast(0, factor);
        const Expr withA = atom->a * factor + pool.intern(parts.rest);
        const Expr withB = atom->b * factor + pool.intern(parts.rest);
        if (both || provablyBelow(withB, 0)) assumeNonNegative(withA, depth);
        if (both || provablyBelow(withA, 0)) assumeNonNegative(withB, depth);
        return;
    }
}

void replaceDeterminedSymbol(Expr zero) {
    ExprPool& pool = poolOf(zero);
    const Terms& terms = zero.polynomial()->terms;
    const auto primitive = divideTermsExactly(terms, termsOf(commonFactor(terms).coefficient));
    if (!primitive) return;
    for (const Atom* atom : atomsOf(*primitive)) {
        if (atom->kind != Atom::Kind::Symbol) continue;
        const AtomSplit parts = splitOn(*primitive, atom);
        const Expr factor = pool.intern(parts.factor);
        const Expr replacement = -factor * pool.intern(parts.rest);
        if ((factor != 1 && factor != -1) || !replacement.isSymbolic()) continue;
        // total = past + seq reads better than past = total - seq.
        if (replacement.polynomial()->terms.size() > 1 && !provablyAtLeast(replacement, 0)) continue;
        const std::vector<SymbolId> used = symbolsOf(replacement);
        if (std::ranges::find(used, atom->symbol) != used.end()) continue;
        if (pool.isDerived(used.back()) && !pool.isDerived(atom->symbol)) continue;

        const Interval range = pool.knowledge().ranges[atom->symbol];
        if (range.min != -kInfinity) assumeAtLeast(replacement, range.min);
        if (range.max != kInfinity) assumeAtLeast(range.max, replacement);
        pool.editKnowledge().replacements.emplace(atom->symbol, replacement);
        return;
    }
}

Expr simplifiedAtom(const ExprPool& pool, const Atom& atom) {
    switch (atom.kind) {
        case Atom::Kind::FloorDiv:
            return floorDiv(simplified(atom.a), simplified(atom.b));
        case Atom::Kind::Min:
            return minOf(simplified(atom.a), simplified(atom.b));
        case Atom::Kind::Max:
            return maxOf(simplified(atom.a), simplified(atom.b));
        case Atom::Kind::Symbol:
            break;
    }
    const auto replacement = pool.knowledge().replacements.find(atom.symbol);
    return replacement == pool.knowledge().replacements.end() ? pool.symbol(atom.symbol)
                                                              : simplified(replacement->second);
}

} // namespace

void assumeAtLeast(Expr a, Expr b) {
    constexpr int kCaseDepth = 4;
    assumeNonNegative(a - b, kCaseDepth);
}

void assumeEqual(Expr a, Expr b) {
    const Expr difference = simplified(a - b);
    if (!difference.isSymbolic() || provablyUnequal(difference, 0)) return;
    // A replacement must mention no replaced symbol, or two of them could chase each other for ever.
    const auto& replaced = poolOf(difference).knowledge().replacements;
    if (std::ranges::none_of(symbolsOf(difference), [&](SymbolId symbol) { return replaced.contains(symbol); })) {
        replaceDeterminedSymbol(difference);
    }
    assumeAtLeast(difference, 0);
    assumeAtLeast(0, difference);
}

Expr simplified(Expr expr) {
    if (!expr.isSymbolic()) return expr;
    ExprPool& pool = poolOf(expr);
    return pool.remembered(ExprPool::Operation::Simplify, expr, {}, [&] {
        Expr sum = 0;
        for (const Term& term : expr.polynomial()->terms) {
            Expr product = term.coefficient;
            for (const Atom* atom : term.factors) product = product * simplifiedAtom(pool, *atom);
            sum = sum + product;
        }
        return sum.known() ? sum : expr;
    });
}

} // namespace shapescope
