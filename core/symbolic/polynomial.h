#pragma once

#include <optional>
#include <vector>

#include "core/symbolic/expr.h"

// What an Expr is made of. Nothing here interns or simplifies, so all of it is safe on a finished pool.

namespace shapescope {

class ExprPool;

/// A factor that multiplication cannot open up.
struct Atom {
    enum class Kind : std::uint8_t { Symbol, FloorDiv, Min, Max };

    Kind kind = Kind::Symbol;
    SymbolId symbol = {};
    Expr a = {};
    Expr b = {};
    std::size_t serial = 0; ///< orders atoms; an atom comes after those inside it
    std::size_t size = 1;   ///< leaves in the written-out tree
};

/// Atoms, newest first, each repeated as often as its power.
using Monomial = std::vector<const Atom*>;

struct Term {
    Int coefficient = 0;
    Monomial factors;

    bool operator==(const Term&) const = default;
};

/// Terms with distinct monomials and no zero coefficient, highest degree first, so a constant comes last.
using Terms = std::vector<Term>;

struct Polynomial {
    Terms terms;
    ExprPool* pool = nullptr;
    std::size_t serial = 0;
    std::size_t size = 0;
    std::vector<SymbolId> symbols;
};

/// Only for a known `expr`.
Terms termsOf(Expr expr);
Int constantTerm(const Terms& terms);

/// `a + scale*b`. Like the others, it gives nothing on overflow.
std::optional<Terms> addTerms(const Terms& a, const Terms& b, Int scale = 1);
std::optional<Terms> multiplyTerms(const Terms& a, const Terms& b);
/// The polynomial `q` with `q*divisor == dividend`, if there is one.
std::optional<Terms> divideTermsExactly(Terms dividend, const Terms& divisor);
/// The largest term with a positive coefficient that divides all of `terms`.
Term commonFactor(const Terms& terms);

/// `terms == atom*factor + rest`, where `rest` is free of `atom`.
struct AtomSplit {
    Terms factor;
    Terms rest;
};
AtomSplit splitOn(const Terms& terms, const Atom* atom);

/// The atoms that are factors of `terms`, each once, newest first.
std::vector<const Atom*> atomsOf(const Terms& terms);

} // namespace shapescope
