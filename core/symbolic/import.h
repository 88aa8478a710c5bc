#pragma once

#include <unordered_map>

#include "core/symbolic/pool.h"

namespace shapescope {

/// Builds the expressions of a frozen pool again in another, where arithmetic on them is allowed. A symbol becomes the
/// one with the same id, which that pool must have.
class ExprImporter {
public:
    explicit ExprImporter(ExprPool& into) : into_(into) {}

    Expr operator()(Expr expr);

private:
    Expr importAtom(const Atom& atom);

    ExprPool& into_;
    std::unordered_map<Expr, Expr> imported_;
};

} // namespace shapescope
