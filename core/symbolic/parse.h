#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "core/symbolic/expr.h"

namespace shapescope {

/// Reads integer arithmetic in Python syntax: `+ - * // % **`, `min`, `max` and parentheses, and the way that sympy
/// spells them (`Min`, `Max`, `Mod`, `floor(a/b)`, `ceiling(a/b)`). `lookUp` gives each name its meaning.
/// Nothing if `text` is no such expression.
std::optional<Expr> parseExpr(std::string_view text, const std::function<Expr(std::string_view)>& lookUp);

/// Whether `name` can be a symbol's name: an ASCII identifier that Python does not reserve.
bool isSymbolName(std::string_view name);

} // namespace shapescope
