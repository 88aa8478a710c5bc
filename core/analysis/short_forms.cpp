#include "core/analysis/short_forms.h"

#include <fmt/format.h>
#include <algorithm>
#include <numeric>
#include <unordered_set>

#include "core/symbolic/import.h"

// A staircase is a sum of one symbol, constants, and floor divisions of staircases by constants. It repeats: a step of
// `period` in the symbol always adds `rise`. A constraint that equates two staircases of one slope, or that has one be
// a multiple of a constant, repeats too. So two staircases of one slope are equal wherever the model runs if they are
// equal at the allowed sizes of one common period, and trying those is a proof. All other constraints are ignored,
// which only leaves more sizes to try.

namespace shapescope {
namespace {

constexpr Int kLongestStairs = 4096;
constexpr Int kSteepestStairs = Int{1} << 30;

struct Stairs {
    Int period = 1;
    Int rise = 0;
};

std::optional<Stairs> stairsOf(Expr expr);

std::optional<Stairs> stairsOf(const Atom& atom) {
    if (atom.kind == Atom::Kind::Symbol) return Stairs{1, 1};
    const Int divisor = atom.b.constant().value_or(0);
    if (atom.kind != Atom::Kind::FloorDiv || divisor <= 0 || divisor > kLongestStairs) return std::nullopt;
    const std::optional<Stairs> inner = stairsOf(atom.a);
    if (!inner) return std::nullopt;
    const Int common = std::gcd(inner->rise, divisor);
    return Stairs{inner->period * (divisor / common), inner->rise / common};
}

/// Only for an expression of at most one symbol.
std::optional<Stairs> stairsOf(Expr expr) {
    if (!expr.known()) return std::nullopt;
    Stairs sum;
    for (const Term& term : termsOf(expr)) {
        if (term.factors.empty()) continue;
        const std::optional<Stairs> part = term.factors.size() == 1 ? stairsOf(*term.factors[0]) : std::nullopt;
        if (!part || std::abs(term.coefficient) > kLongestStairs) return std::nullopt;
        const Int period = std::lcm(sum.period, part->period);
        if (period > kLongestStairs) return std::nullopt;
        sum = {period, sum.rise * (period / sum.period) + term.coefficient * part->rise * (period / part->period)};
        if (std::abs(sum.rise) > kSteepestStairs) return std::nullopt;
    }
    return sum;
}

/// The period with which a constraint on one symbol repeats, if it does.
MaybeInt repeatOf(const Constraint& constraint) {
    const std::optional<Stairs> a = stairsOf(constraint.a.size);
    const std::optional<Stairs> b = stairsOf(constraint.b.size);
    if (!a || !b) return std::nullopt;
    if (constraint.kind == Constraint::Kind::Equal && a->rise * b->period == b->rise * a->period)
        return std::lcm(a->period, b->period);
    const Int divisor = constraint.b.constant().value_or(0);
    if (constraint.kind != Constraint::Kind::Divisible || divisor <= 0 || divisor > kLongestStairs) return std::nullopt;
    return a->period * (divisor / std::gcd(a->rise, divisor));
}

bool hasDivision(Expr expr) {
    return std::ranges::any_of(atomsOf(expr.polynomial()->terms),
                               [](const Atom* atom) { return atom->kind == Atom::Kind::FloorDiv; });
}

class Shortener {
public:
    explicit Shortener(const Inference& inference) : names_(inference.names), values_(inference.symbols.size()) {
        for (std::size_t count = 0; count < inference.symbols.size(); ++count) pool_.addSymbol({0, kInfinity});
        for (const Constraint& each : inference.constraints) noteConstraint(each);
    }

    /// Empty if there is no plainer form.
    std::vector<ExprPiece> shorten(Expr expr) {
        const Expr own = import_(expr);
        std::vector<ExprPiece> best;
        std::size_t shortest = print(expr, names_).size() + 1;
        for (const bool byPeriod : {false, true}) {
            const Fraction form = rewritten(own, byPeriod);
            if (!form.top.known() || (form.top == own && form.bottom == 1)) continue;
            std::vector<ExprPiece> pieces = piecesOf(form);
            const std::size_t length = lettersIn(pieces);
            if (length >= shortest) continue;
            shortest = length;
            best = std::move(pieces);
        }
        return best;
    }

private:
    struct Fraction {
        Expr top;
        Int bottom = 1;
    };
    struct Repeating {
        Int period = 1;
        std::vector<const Constraint*> constraints;
    };

    static std::size_t lettersIn(const std::vector<ExprPiece>& pieces) {
        const auto startsLetter = [](unsigned char byte) { return byte >> 6U != 2; };
        std::size_t count = 0;
        for (const ExprPiece& piece : pieces)
            count += static_cast<std::size_t>(std::ranges::count_if(piece.text, startsLetter));
        return count;
    }

    void noteConstraint(const Constraint& constraint) {
        std::vector<SymbolId> symbols;
        std::ranges::set_union(symbolsOf(constraint.a.size), symbolsOf(constraint.b.size), std::back_inserter(symbols));
        const MaybeInt repeat = symbols.size() == 1 ? repeatOf(constraint) : std::nullopt;
        if (!repeat) return;
        Repeating& known = repeating_[symbols[0]];
        const Int period = std::lcm(known.period, *repeat);
        if (period > kLongestStairs) return;
        known.period = period;
        known.constraints.push_back(&constraint);
    }

    bool isAllowed(SymbolId symbol) {
        return std::ranges::all_of(repeating_[symbol].constraints, [&](const Constraint* each) {
            const MaybeInt a = evaluate(each->a.size, values_);
            const MaybeInt b = evaluate(each->b.size, values_);
            return !a || !b || each->holdsFor(*a, *b);
        });
    }

    /// What `scale*expr` exceeds `form` by, if that is the same at every allowed size. Both have one slope.
    MaybeInt offsetFrom(SymbolId symbol, Expr expr, Int scale, Expr form, Int period) {
        MaybeInt offset;
        for (Int size = period; size < 2 * period; ++size) {
            if (--trialsLeft_ < 0) return std::nullopt;
            values_[symbol] = size;
            if (!isAllowed(symbol)) continue;
            const MaybeInt here = checkedAdd(checkedMultiply(evaluate(expr, values_), scale),
                                             checkedMultiply(evaluate(form, values_), -1));
            if (!here || (offset && offset != here)) return std::nullopt;
            offset = here;
        }
        return offset;
    }

    /// A symbol of the scratch pool that stands for the quotient, rounded up.
    Expr ceilingOf(SymbolId symbol, Int divisor) {
        const auto [entry, isNew] = ceilings_.try_emplace({symbol, divisor});
        if (isNew) {
            entry->second = pool_.addSymbol({0, kInfinity});
            names_.add(fmt::format("{}/{}", names_[symbol], divisor));
            quotients_.emplace(entry->second, entry->first);
        }
        return pool_.symbol(entry->second);
    }

    /// `byPeriod` writes a quotient as a multiple of the coarsest one, so that like terms add up.
    std::optional<Fraction> plainStairs(Expr expr, bool byPeriod) {
        const std::vector<SymbolId> symbols = symbolsOf(expr);
        const std::optional<Stairs> stairs = symbols.size() == 1 ? stairsOf(expr) : std::nullopt;
        if (!stairs || stairs->rise <= 0 || stairs->period == 1) return std::nullopt;
        const SymbolId id = symbols[0];
        const Expr symbol = pool_.symbol(id);
        const Int period = std::lcm(stairs->period, repeating_[id].period);
        if (period > kLongestStairs) return std::nullopt;
        const Int common = std::gcd(stairs->rise, stairs->period);
        const Int times = stairs->rise / common;
        const Int divisor = stairs->period / common;
        if (const MaybeInt offset = offsetFrom(id, expr, divisor, times * symbol, period))
            return Fraction{times * symbol + *offset, divisor};
        const Int step = byPeriod ? period : divisor;
        const Int count = times * (step / divisor);
        const MaybeInt up = offsetFrom(id, expr, 1, count * ceilDiv(symbol, step), period);
        const MaybeInt down = offsetFrom(id, expr, 1, count * floorDiv(symbol, step), period);
        if (up) return Fraction{count * ceilingOf(id, step) + *up};
        if (down) return Fraction{count * floorDiv(symbol, step) + *down};
        return std::nullopt;
    }

    Fraction rewritten(Expr expr, bool byPeriod) {
        if (!expr.isSymbolic()) return {expr};
        if (const std::optional<Fraction> whole = plainStairs(expr, byPeriod)) return *whole;
        Fraction sum{0};
        for (const Term& term : expr.polynomial()->terms) {
            Fraction product{term.coefficient};
            for (const Atom* atom : term.factors) {
                const Expr factor = pool_.intern(Terms{{1, {atom}}});
                const Fraction plain = plainStairs(factor, byPeriod).value_or(Fraction{factor});
                product = {product.top * plain.top, product.bottom * plain.bottom};
                if (product.bottom > kSteepestStairs) return {};
            }
            const Int bottom = std::lcm(sum.bottom, product.bottom);
            if (bottom > kSteepestStairs) return {};
            sum = {sum.top * (bottom / sum.bottom) + product.top * (bottom / product.bottom), bottom};
        }
        return sum;
    }

    void appendExpr(Expr expr, std::vector<ExprPiece>& pieces) const {
        for (const ExprPiece& piece : printPieces(expr, names_)) {
            const auto quotient = quotients_.find(piece.symbol);
            if (quotient == quotients_.end()) {
                pieces.push_back(piece);
                continue;
            }
            const auto [symbol, divisor] = quotient->second;
            pieces.insert(pieces.end(), {{"⌈"}, {names_[symbol], symbol}, {fmt::format("/{}⌉", divisor)}});
        }
    }

    std::vector<ExprPiece> piecesOf(const Fraction& form) {
        std::vector<ExprPiece> pieces;
        const Terms terms = termsOf(form.top);
        const auto isPart = [&](const Term& term) { return term.coefficient % form.bottom != 0; };
        const bool standsApart =
            !terms.empty() && terms.front().coefficient > 0 && constantTerm(terms) % form.bottom == 0;
        if (std::ranges::none_of(terms, isPart)) {
            appendExpr(floorDiv(form.top, form.bottom), pieces);
        } else if (standsApart) {
            for (const Term& term : terms) {
                const Int common = std::gcd(term.coefficient, form.bottom);
                if (!pieces.empty()) pieces.push_back({term.coefficient < 0 ? " - " : " + "});
                appendExpr(pool_.intern(Terms{{std::abs(term.coefficient) / common, term.factors}}), pieces);
                if (common != form.bottom) pieces.push_back({fmt::format("/{}", form.bottom / common)});
            }
        } else {
            pieces.push_back({"("});
            appendExpr(form.top, pieces);
            pieces.push_back({fmt::format(")/{}", form.bottom)});
        }
        return pieces;
    }

    ExprPool pool_;
    ExprImporter import_{pool_};
    SymbolNames names_;
    IdVector<SymbolId, MaybeInt> values_;
    std::map<SymbolId, Repeating> repeating_;
    std::map<std::pair<SymbolId, Int>, SymbolId> ceilings_;
    std::map<SymbolId, std::pair<SymbolId, Int>> quotients_; ///< the reverse of that
    Int trialsLeft_ = 200'000;
};

} // namespace

std::vector<ExprPiece> shortFormOf(const Inference& inference, Expr expr) {
    if (!expr.isSymbolic() || !hasDivision(expr)) return {};
    return Shortener(inference).shorten(expr);
}

ShortForms shortFormsOf(const Inference& inference) {
    constexpr std::size_t kMostShortened = 2000;
    std::unordered_set<Expr> seen;
    std::vector<Expr> divisions;
    for (const TensorType& type : inference.types) {
        if (!type.shape) continue;
        for (const Dim& axis : *type.shape) {
            const bool isNew = axis.size.isSymbolic() && !asSymbol(axis.size) && seen.insert(axis.size).second;
            if (isNew && hasDivision(axis.size)) divisions.push_back(axis.size);
        }
    }
    if (divisions.empty()) return {};
    Shortener shortener(inference);
    ShortForms forms;
    for (const Expr expr : divisions | std::views::take(kMostShortened)) {
        std::vector<ExprPiece> pieces = shortener.shorten(expr);
        if (!pieces.empty()) forms.emplace(expr, std::move(pieces));
    }
    return forms;
}

} // namespace shapescope
