#pragma once

#include "core/io/python/syntax.h"
#include "core/model/argument.h"

namespace shapescope {

/// A number, a string, True, False, None or an ellipsis; nothing for any other expression.
std::optional<Argument> literalOf(const python::Expression& expression);
/// "operator.add" for "+", "operator.iadd" for "+="; empty for what Python's operator module has no function for.
std::string operatorFunction(std::string_view sign, bool isUnary);

} // namespace shapescope
