#pragma once

#include "core/analysis/binding.h"

// What to tell a person whose sizes break a constraint.

namespace shapescope {

/// Whether both sides are short sums, without divisions or extremes.
bool readsEasily(const Constraint& constraint, const SymbolNames& names);

/// What follows "needs": "seq to be at most 512", "batch*seq to be 24".
std::string needText(const Constraint& constraint, const SymbolNames& names);

/// What follows the name of the node: "cannot reshape [2, 7] to [-1, 4]", or else what it needs, and of what.
std::string failureText(const Model& model, const Binding& binding, const Constraint& broken, const SymbolNames& names);

/// The nearest sizes of one symbol at which its constraints hold, the smaller first.
struct Remedy {
    SymbolId symbol = {}; ///< empty if none was found
    std::vector<Int> sizes = {};
};

/// A symbol that is among the `chosen` is tried first.
Remedy remedyFor(const Binding& binding, const Constraint& broken, const SymbolValues& chosen);

} // namespace shapescope
