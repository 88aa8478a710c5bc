#include "core/symbolic/expr.h"

#include <algorithm>
#include <numeric>

#include "core/symbolic/pool.h"
#include "core/symbolic/prove.h"

namespace shapescope {
namespace {

using Operation = ExprPool::Operation;

const Atom* soleAtom(const Term& term, Atom::Kind kind) {
    const bool matches = term.coefficient == 1 && term.factors.size() == 1 && term.factors[0]->kind == kind;
    return matches ? term.factors[0] : nullptr;
}

/// `rest // divisor`, where no term of `rest` is a multiple of the divisor and its constant is in [0, divisor).
Expr divideRemainder(ExprPool& pool, const Terms& rest, Int divisor) {
    const Expr dividend = pool.intern(rest);
    if (!dividend.isSymbolic()) return floorDiv(dividend, divisor);
    const Int constant = constantTerm(rest);
    const Terms variable(rest.begin(), rest.end() - (constant == 0 ? 0 : 1));

    // (-x)//d is -((x + d - 1)//d); this is what turns padding to a multiple into 7*((h + 6)//7).
    const Int negatives = std::ranges::count_if(variable, [](const Term& term) { return term.coefficient < 0; });
    const Expr varying = dividend - constant;
    if (negatives == std::ssize(variable) ||
        (negatives > 0 && provablyAtLeast(0, varying) && !provablyAtLeast(varying, 0))) {
        return -floorDiv(divisor - 1 - dividend, divisor);
    }
    if (const Int common = std::gcd(commonFactor(variable).coefficient, divisor); common > 1) {
        return floorDiv(pool.intern(divideTermsExactly(variable, termsOf(common))) + constant / common,
                        divisor / common);
    }
    if (const Atom* inner = soleAtom(variable[0], Atom::Kind::FloorDiv); inner && variable.size() == 1) {
        if (inner->b.isConstant()) return floorDiv(inner->a + inner->b * constant, inner->b * divisor);
    }
    const Interval range = intervalOf(Atom::Kind::FloorDiv, rangeOf(dividend), {divisor, divisor});
    return range.min == range.max ? Expr(range.min) : pool.internAtom(Atom::Kind::FloorDiv, dividend, divisor);
}

Expr divideByConstant(Expr a, Int divisor) {
    if (divisor < 0) return floorDiv(-a, -divisor);
    Terms whole;
    Terms rest;
    for (const Term& term : a.polynomial()->terms) {
        const Int remainder = term.coefficient % divisor + (term.coefficient % divisor < 0 ? divisor : 0);
        if (remainder != 0 && !term.factors.empty()) {
            rest.push_back(term);
            continue;
        }
        const Int quotient = floorDivide(term.coefficient, divisor);
        if (quotient != 0) whole.push_back({quotient, term.factors});
        if (remainder != 0) rest.push_back({remainder, {}});
    }
    return poolOf(a).intern(whole) + divideRemainder(poolOf(a), rest, divisor);
}

Expr divideBySymbolic(Expr a, Expr b) {
    ExprPool& pool = poolOf(b);
    const Terms dividend = termsOf(a);
    const Terms& divisor = b.polynomial()->terms;
    if (auto exact = divideTermsExactly(dividend, divisor)) return pool.intern(std::move(exact));

    // The same up to a number, as in (6*p + 6*s) // (4*p + 4*s).
    const Int content = commonFactor(divisor).coefficient;
    if (const auto primitive = divideTermsExactly(divisor, termsOf(content)); primitive && content > 1) {
        if (auto exact = divideTermsExactly(dividend, *primitive)) return floorDiv(pool.intern(exact), content);
    }
    const Term common = commonFactor({commonFactor(dividend), commonFactor(divisor)});
    if (common != Term{1, {}}) {
        return floorDiv(pool.intern(divideTermsExactly(dividend, {common})),
                        pool.intern(divideTermsExactly(divisor, {common})));
    }
    if (provablyAtLeast(a, 0) && provablyAtLeast(b, a + 1)) return 0;
    return pool.internAtom(Atom::Kind::FloorDiv, a, b);
}

/// min(a, b) + max(a + c, b + c) is a + b + c: the two parts of an axis that is cut and joined again, as by a roll.
Expr withPartsRejoined(Expr sum) {
    if (!sum.isSymbolic()) return sum;
    const Terms& terms = sum.polynomial()->terms;
    const auto is = [](const Term& term, Atom::Kind kind) {
        return term.factors.size() == 1 && term.factors[0]->kind == kind;
    };
    for (const Term& low : terms) {
        for (const Term& high : terms) {
            if (!is(low, Atom::Kind::Min) || !is(high, Atom::Kind::Max) || low.coefficient != high.coefficient)
                continue;
            const Atom& min = *low.factors[0];
            const Atom& max = *high.factors[0];
            for (const auto& [a, b] : {std::pair(max.a, max.b), std::pair(max.b, max.a)}) {
                const Expr offset = a - min.a;
                if (offset.known() && offset == b - min.b)
                    return poolOf(sum).intern(addTerms(terms, {low, high}, -1)) + (min.a + b) * low.coefficient;
            }
        }
    }
    return sum;
}

Expr extremeOf(Atom::Kind kind, Expr a, Expr b);

/// Whether `a` is sure to be the result of min(a, b), or of max(a, b).
bool prevails(Atom::Kind kind, Expr a, Expr b) {
    return kind == Atom::Kind::Min ? provablyAtLeast(b, a) : provablyAtLeast(a, b);
}

/// min(min(x, y), z) is min(x, z) when z is never above y.
std::optional<Expr> absorbed(Atom::Kind kind, Expr nested, Expr other) {
    if (!nested.isSymbolic()) return std::nullopt;
    const Terms& terms = nested.polynomial()->terms;
    const Int shift = constantTerm(terms);
    const Atom* inner = terms.size() == (shift == 0 ? 1 : 2) ? soleAtom(terms[0], kind) : nullptr;
    if (!inner) return std::nullopt;
    if (prevails(kind, other, inner->a + shift)) return extremeOf(kind, inner->b + shift, other);
    if (prevails(kind, other, inner->b + shift)) return extremeOf(kind, inner->a + shift, other);
    return std::nullopt;
}

Expr extremeOf(Atom::Kind kind, Expr a, Expr b) {
    if (!a.known() || !b.known()) return {};
    if (a == b) return a;
    const bool isMin = kind == Atom::Kind::Min;
    if (a.isConstant() && b.isConstant()) return (a.constant() < b.constant()) == isMin ? a : b;
    if (!a.isSymbolic() || (b.isSymbolic() && b.polynomial()->serial < a.polynomial()->serial)) std::swap(a, b);
    return poolOf(a).remembered(isMin ? Operation::Min : Operation::Max, a, b, [&] {
        if (prevails(kind, a, b)) return a;
        if (prevails(kind, b, a)) return b;
        if (const auto simpler = absorbed(kind, a, b)) return *simpler;
        if (const auto simpler = absorbed(kind, b, a)) return *simpler;
        return poolOf(a).internAtom(kind, a, b);
    });
}

MaybeInt evaluateAtom(const Atom& atom, const IdVector<SymbolId, MaybeInt>& values) {
    if (atom.kind == Atom::Kind::Symbol) return values[atom.symbol];
    const MaybeInt a = evaluate(atom.a, values);
    const MaybeInt b = evaluate(atom.b, values);
    if (!a || !b) return std::nullopt;
    if (atom.kind == Atom::Kind::FloorDiv) return *b == 0 ? std::nullopt : MaybeInt(floorDivide(*a, *b));
    return atom.kind == Atom::Kind::Min ? std::min(*a, *b) : std::max(*a, *b);
}

} // namespace

std::size_t Expr::hash() const {
    return isSymbolic() ? mixHash(1, polynomial_->serial) : static_cast<std::size_t>(constant_);
}

Expr operator+(Expr a, Expr b) {
    if (!a.known() || !b.known()) return {};
    if (a.isConstant() && b.isConstant()) return Expr::from(checkedAdd(a.constant(), b.constant()));
    if (a == 0 || b == 0) return a == 0 ? b : a;
    ExprPool& pool = poolOf(a, b);
    return pool.remembered(Operation::Add, a, b,
                           [&] { return withPartsRejoined(pool.intern(addTerms(termsOf(a), termsOf(b)))); });
}

Expr operator-(Expr a, Expr b) {
    if (!a.known() || !b.known()) return {};
    if (const MaybeInt constant = b.constant()) return a + Expr(-*constant);
    if (a == b) return 0;
    ExprPool& pool = poolOf(b);
    return pool.remembered(Operation::Subtract, a, b,
                           [&] { return pool.intern(addTerms(termsOf(a), termsOf(b), -1)); });
}

Expr operator-(Expr a) {
    return 0 - a;
}

Expr operator*(Expr a, Expr b) {
    if (a == 0 || b == 0) return 0;
    if (!a.known() || !b.known()) return {};
    if (a.isConstant() && b.isConstant()) return Expr::from(checkedMultiply(a.constant(), b.constant()));
    if (a == 1 || b == 1) return a == 1 ? b : a;
    ExprPool& pool = poolOf(a, b);
    return pool.remembered(Operation::Multiply, a, b,
                           [&] { return pool.intern(multiplyTerms(termsOf(a), termsOf(b))); });
}

Expr floorDiv(Expr a, Expr b) {
    if (!a.known() || !b.known() || b == 0) return {};
    if (b == 1 || a == 0) return a;
    const MaybeInt divisor = b.constant();
    if (const MaybeInt dividend = a.constant(); dividend && divisor) return floorDivide(*dividend, *divisor);
    return poolOf(a, b).remembered(Operation::FloorDiv, a, b,
                                   [&] { return divisor ? divideByConstant(a, *divisor) : divideBySymbolic(a, b); });
}

Expr ceilDiv(Expr a, Expr b) {
    const Expr down = floorDiv(a, b);
    if (down * b == a) return down;
    return provablyAtLeast(b, 0) ? floorDiv(a + b - 1, b) : -floorDiv(-a, b);
}

Expr truncDiv(Expr a, Expr b) {
    if (!provablyAtLeast(b, 0)) return provablyAtLeast(0, b) ? -truncDiv(a, -b) : Expr();
    const Expr down = floorDiv(a, b);
    if (provablyAtLeast(a, 0) || down * b == a) return down;
    return floorDiv(maxOf(a, 0), b) - floorDiv(maxOf(-a, 0), b);
}

Expr floorMod(Expr a, Expr b) {
    return a - b * floorDiv(a, b);
}

Expr minOf(Expr a, Expr b) {
    return extremeOf(Atom::Kind::Min, a, b);
}

Expr maxOf(Expr a, Expr b) {
    return extremeOf(Atom::Kind::Max, a, b);
}

Expr isAtLeast(Expr a, Expr b) {
    if (provablyAtLeast(a, b)) return 1;
    if (provablyBelow(a, b)) return 0;
    return minOf(maxOf(a - b + 1, 0), 1);
}

Expr isEqual(Expr a, Expr b) {
    if (provablyEqual(a, b)) return 1;
    if (provablyUnequal(a, b)) return 0;
    return 1 - minOf(maxOf(a - b, b - a), 1);
}

Expr select(Expr condition, Expr then, Expr otherwise) {
    if (condition.isConstant()) return condition == 0 ? otherwise : then;
    return otherwise + condition * (then - otherwise);
}

std::vector<SymbolId> symbolsOf(Expr expr) {
    return expr.isSymbolic() ? expr.polynomial()->symbols : std::vector<SymbolId>();
}

SymbolId asSymbol(Expr expr) {
    if (!expr.isSymbolic() || expr.polynomial()->terms.size() != 1) return {};
    const Atom* atom = soleAtom(expr.polynomial()->terms[0], Atom::Kind::Symbol);
    return atom ? atom->symbol : SymbolId();
}

MaybeInt evaluate(Expr expr, const IdVector<SymbolId, MaybeInt>& values) {
    if (!expr.isSymbolic()) return expr.constant();
    MaybeInt sum = 0;
    for (const Term& term : expr.polynomial()->terms) {
        MaybeInt product = term.coefficient;
        for (const Atom* atom : term.factors) product = checkedMultiply(product, evaluateAtom(*atom, values));
        sum = checkedAdd(sum, product);
    }
    return sum;
}

} // namespace shapescope
