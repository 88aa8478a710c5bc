#include "core/symbolic/import.h"

#include <ranges>

namespace shapescope {

Expr ExprImporter::operator()(Expr expr) {
    if (!expr.isSymbolic()) return expr;
    if (const auto found = imported_.find(expr); found != imported_.end()) return found->second;
    Expr sum = 0;
    for (const Term& term : expr.polynomial()->terms) {
        Expr product = term.coefficient;
        // Oldest first, so that the atoms keep their order, which is the one that they are printed in.
        for (const Atom* atom : term.factors | std::views::reverse) product = product * importAtom(*atom);
        sum = sum + product;
    }
    imported_.emplace(expr, sum);
    return sum;
}

Expr ExprImporter::importAtom(const Atom& atom) {
    if (atom.kind == Atom::Kind::Symbol) return into_.symbol(atom.symbol);
    const Expr a = (*this)(atom.a);
    const Expr b = (*this)(atom.b);
    if (atom.kind == Atom::Kind::FloorDiv) return floorDiv(a, b);
    return atom.kind == Atom::Kind::Min ? minOf(a, b) : maxOf(a, b);
}

} // namespace shapescope
