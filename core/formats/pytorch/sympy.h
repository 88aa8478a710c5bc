#pragma once

#include <functional>
#include <string>

#include "core/io/python/syntax.h"

namespace shapescope::pytorch {

/// Gives a part of an expression another text, or an empty one to have it translated as usual.
using Substitute = std::function<std::string(const python::Expression&)>;

/// An expression that sympy printed, with operators or as constructor calls, in the syntax of a declared dimension.
/// Comparisons stay. Empty if it needs more than integer arithmetic.
std::string fromSympy(std::string_view text, const Substitute& substitute = {});
/// The same for a part of an expression, so that any parentheses around it stay.
std::string fromSympy(const python::Expression& expression, const Substitute& substitute);

} // namespace shapescope::pytorch
