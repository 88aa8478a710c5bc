#pragma once

#include "core/symbolic/interval.h"

// Reasoning from a pool's Knowledge. A proof may fail on a true statement; it never succeeds on a false one.

namespace shapescope {

/// An interval that holds every value that `expr` can take.
Interval rangeOf(Expr expr);

bool provablyAtLeast(Expr a, Expr b);
bool provablyBelow(Expr a, Expr b);
bool provablyEqual(Expr a, Expr b);
bool provablyUnequal(Expr a, Expr b);

/// Whether nothing that is assumed of one can say anything of the other: no symbol and no known fact joins them.
bool areUnrelated(Expr a, Expr b);

} // namespace shapescope
