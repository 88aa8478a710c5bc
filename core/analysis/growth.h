#pragma once

#include <span>

#include "core/symbolic/print.h"

namespace shapescope {

/// `count` times the product of some sizes.
struct SizeProduct {
    Int count = 1;
    std::vector<Expr> factors;
};

/// How a sum grows as its symbols get large: "batch × height × width", "seq × (seq + past)". Empty if it does not grow,
/// or if that cannot be said truly in a few terms.
std::vector<ExprPiece> growthOf(std::span<const SizeProduct> sum, const SymbolNames& names);

} // namespace shapescope
