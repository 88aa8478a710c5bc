#pragma once

#include <string>
#include <vector>

#include "core/symbolic/expr.h"

namespace shapescope {

using SymbolNames = IdVector<SymbolId, std::string>;

/// A run of a printed expression: one symbol's name, or what lies between names.
struct ExprPiece {
    std::string text;
    SymbolId symbol = {};
};

/// `expr` in Python syntax, as a person would write it; an unknown is "?".
std::vector<ExprPiece> printPieces(Expr expr, const SymbolNames& names);
std::string print(Expr expr, const SymbolNames& names);

} // namespace shapescope
