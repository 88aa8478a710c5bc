#pragma once

#include <set>

#include "core/infer/inference.h"

namespace shapescope::findings {

/// The values at which a model may still run, found by trying them against the constraints. Nothing is ruled out that
/// could run; a symbol with too many candidates to try is left out.
struct Feasible {
    std::map<SymbolId, std::vector<Int>> values;
    /// Symbols with an upper bound for which a limit ended the search, so that fewer values may work than it seems.
    std::set<SymbolId> cutShort;
    const Constraint* impossible = nullptr; ///< the constraint after which no values are left
};

/// `given` fixes some symbols.
Feasible feasibleValues(const Inference& inference, const IdVector<SymbolId, MaybeInt>& given);

std::vector<SymbolId> symbolsIn(const Constraint& constraint);
/// Whether it is known not to hold.
bool isBroken(const Constraint& constraint, const IdVector<SymbolId, MaybeInt>& values);

} // namespace shapescope::findings
