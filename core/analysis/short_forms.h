#pragma once

#include <unordered_map>

#include "core/infer/inference.h"

namespace shapescope {

/// Plainer ways to write some sizes, each proved to be equal wherever the model runs: "height/32" if the division is
/// exact, and "⌈height/32⌉" if it rounds up. A piece that is a symbol is to be written with that symbol's name.
using ShortForms = std::unordered_map<Expr, std::vector<ExprPiece>>;

/// For the axes of the inference's types. Those that have no plainer form are left out.
ShortForms shortFormsOf(const Inference& inference);
/// For any sum of the inference's sizes, from any pool. Empty if there is no plainer form.
std::vector<ExprPiece> shortFormOf(const Inference& inference, Expr expr);

} // namespace shapescope
