#pragma once

#include "core/symbolic/expr.h"

// Adding to a pool's Knowledge. Some of what is assumed may be forgotten; nothing else is ever concluded.

namespace shapescope {

void assumeAtLeast(Expr a, Expr b);

/// Also replaces the newest symbol that the equation determines, unless that would make it a constant: a symbol that
/// is frozen keeps its name.
void assumeEqual(Expr a, Expr b);

/// `expr` built again in the light of all that has been assumed since it was made.
Expr simplified(Expr expr);

} // namespace shapescope
