#include "core/symbolic/print.h"

#include <algorithm>
#include <tuple>

#include "core/symbolic/polynomial.h"

namespace shapescope {
namespace {

/// How tightly a printed part holds together, which decides where it needs parentheses.
enum class Binds : std::uint8_t { Sum, Quotient, Product, Whole };

struct Printed {
    std::vector<ExprPiece> pieces;
    Binds binds = Binds::Whole;

    Printed& operator<<(const std::string& text) {
        if (pieces.empty() || pieces.back().symbol) pieces.emplace_back();
        pieces.back().text += text;
        return *this;
    }
    Printed& operator<<(const Printed& other) {
        for (const ExprPiece& piece : other.pieces) {
            if (piece.symbol) {
                pieces.push_back(piece);
            } else {
                *this << piece.text;
            }
        }
        return *this;
    }
    Printed atLeast(Binds needed) const { return binds >= needed ? *this : Printed() << "(" << *this << ")"; }
    std::string text() const {
        std::string whole;
        for (const ExprPiece& piece : pieces) whole += piece.text;
        return whole;
    }
};

class ExprPrinter {
public:
    explicit ExprPrinter(const SymbolNames& names) : names_(names) {}

    Printed polynomial(const Terms& terms) const {
        if (terms.empty()) return Printed() << "0";
        if (const auto quotient = shiftedQuotient(terms)) return *quotient;
        if (const auto half = largerHalf(terms)) return *half;
        if (const auto remainder = modulo(terms)) return *remainder;
        if (terms.size() > 1 && terms.front().factors.size() > 1) {
            if (const auto product = factored(terms)) return *product;
        }
        return sum(terms);
    }

private:
    static const Atom* constantDivision(const Term& term) {
        const Atom* atom = term.factors.size() == 1 ? term.factors[0] : nullptr;
        return atom && atom->kind == Atom::Kind::FloorDiv && atom->b.isConstant() ? atom : nullptr;
    }

    Printed binary(const Terms& a, const std::string& sign, const Terms& b) const {
        Printed result{{}, Binds::Quotient};
        return result << polynomial(a).atLeast(Binds::Product) << sign << polynomial(b).atLeast(Binds::Whole);
    }

    /// (h + 1)//2 - 1 as (h - 1)//2.
    std::optional<Printed> shiftedQuotient(const Terms& terms) const {
        const Atom* atom = terms.size() == 2 && terms[0].coefficient == 1 ? constantDivision(terms[0]) : nullptr;
        if (!atom || constantTerm(terms) >= 0 || constantTerm(termsOf(atom->a)) == 0) return std::nullopt;
        const auto dividend = addTerms(termsOf(atom->a), termsOf(atom->b), constantTerm(terms));
        return dividend ? std::optional(binary(*dividend, "//", termsOf(atom->b))) : std::nullopt;
    }

    /// h - h//2 as (h + 1)//2, and h//4 - h//8 as (h + 4)//8.
    std::optional<Printed> largerHalf(const Terms& terms) const {
        for (const Term& term : terms) {
            const Atom* half = term.coefficient == -1 ? constantDivision(term) : nullptr;
            const Int divisor = half ? half->b.constant().value_or(1) : 1;
            const auto whole = divisor % 2 == 0 ? addTerms(terms, {term}, -1) : std::nullopt;
            if (!whole) continue;
            const Atom* quotient =
                whole->size() == 1 && whole->front().coefficient == 1 ? constantDivision(whole->front()) : nullptr;
            const bool matches = divisor == 2 ? *whole == termsOf(half->a)
                                              : quotient && quotient->a == half->a && quotient->b == divisor / 2;
            const auto dividend = matches ? addTerms(termsOf(half->a), termsOf(divisor / 2)) : std::nullopt;
            if (dividend) return binary(*dividend, "//", termsOf(divisor));
        }
        return std::nullopt;
    }

    /// h - 8*(h//8) as h % 8.
    std::optional<Printed> modulo(const Terms& terms) const {
        for (const Term& term : terms) {
            const Atom* atom = constantDivision(term);
            if (atom && atom->b == -term.coefficient && addTerms(termsOf(atom->a), {term}) == terms) {
                return binary(termsOf(atom->a), " % ", termsOf(atom->b));
            }
        }
        return std::nullopt;
    }

    /// Splits off factors of the form (atom + something), which undoes most products of dimensions.
    std::optional<Printed> factored(const Terms& terms) const {
        const Int content = commonFactor(terms).coefficient;
        std::vector<Terms> factors;
        Terms rest = divideTermsExactly(terms, termsOf(content)).value_or(terms);
        for (bool found = true; found && rest.front().factors.size() > 1;) {
            found = false;
            for (const Atom* atom : atomsOf(rest)) {
                AtomSplit parts = splitOn(rest, atom);
                const auto offset = divideTermsExactly(parts.rest, parts.factor);
                const auto factor = offset ? addTerms({{1, {atom}}}, *offset) : std::nullopt;
                if (!factor || parts.factor.front().factors.empty()) continue;
                factors.push_back(*factor);
                rest = std::move(parts.factor);
                found = true;
                break;
            }
        }
        if (factors.empty()) return std::nullopt;
        factors.push_back(rest);
        std::vector<Printed> parts;
        parts.reserve(factors.size());
        for (const Terms& factor : factors) parts.push_back(polynomial(factor));
        return product(content, std::move(parts));
    }

    Printed sum(const Terms& terms) const {
        struct Summand {
            bool negative;
            bool constant;
            std::string key;
            Printed printed;
        };
        std::vector<Summand> summands;
        for (const Term& term : terms) {
            std::vector<Printed> factors;
            for (const Atom* factor : term.factors) factors.push_back(atom(*factor));
            summands.push_back({term.coefficient < 0, factors.empty(), product(1, factors).text(),
                                product(std::abs(term.coefficient), factors)});
        }
        std::ranges::sort(summands, {}, [](const Summand& s) { return std::tie(s.constant, s.negative, s.key); });
        const auto positive = std::ranges::find(summands, false, &Summand::negative);
        if (positive != summands.end()) std::rotate(summands.begin(), positive, positive + 1);

        const Summand& first = summands.front();
        if (summands.size() == 1 && !first.negative) return first.printed;
        Printed result{{}, Binds::Sum};
        // Python reads -h//2 as (-h)//2.
        if (first.negative) {
            result << "-" << first.printed.atLeast(Binds::Product);
        } else {
            result << first.printed;
        }
        for (std::size_t i = 1; i < summands.size(); ++i) {
            result << (summands[i].negative ? " - " : " + ") << summands[i].printed;
        }
        return result;
    }

    static Printed product(Int coefficient, std::vector<Printed> factors) {
        if (factors.empty()) return Printed() << std::to_string(coefficient);
        if (coefficient == 1 && factors.size() == 1) return factors[0];
        std::ranges::sort(factors, {}, [](const Printed& f) { return std::pair(f.binds != Binds::Whole, f.text()); });
        Printed result{{}, Binds::Product};
        if (coefficient != 1) result << std::to_string(coefficient);
        for (std::size_t i = 0; i < factors.size();) {
            std::size_t power = 1;
            while (i + power < factors.size() && factors[i + power].text() == factors[i].text()) ++power;
            if (!result.pieces.empty()) result << "*";
            result << factors[i].atLeast(power > 1 ? Binds::Whole : Binds::Product);
            if (power > 1) result << "**" << std::to_string(power);
            i += power;
        }
        return result;
    }

    Printed atom(const Atom& atom) const {
        if (atom.kind == Atom::Kind::Symbol) return {{{names_[atom.symbol], atom.symbol}}};
        if (atom.kind == Atom::Kind::FloorDiv) return binary(termsOf(atom.a), "//", termsOf(atom.b));
        Printed a = polynomial(termsOf(atom.a));
        Printed b = polynomial(termsOf(atom.b));
        if (atom.b.isSymbolic() && b.text() < a.text()) std::swap(a, b);
        return Printed() << (atom.kind == Atom::Kind::Min ? "min(" : "max(") << a << ", " << b << ")";
    }

    const SymbolNames& names_;
};

} // namespace

std::vector<ExprPiece> printPieces(Expr expr, const SymbolNames& names) {
    if (const MaybeInt constant = expr.constant()) return {{std::to_string(*constant)}};
    if (!expr.known()) return {{"?"}};
    if (const SymbolId symbol = asSymbol(expr)) return {{names[symbol], symbol}};
    return ExprPrinter(names).polynomial(expr.polynomial()->terms).pieces;
}

std::string print(Expr expr, const SymbolNames& names) {
    return Printed{printPieces(expr, names)}.text();
}

} // namespace shapescope
