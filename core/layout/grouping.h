#pragma once

#include "core/layout/folding.h"

namespace shapescope {

/// The module that each unit belongs to: the file's scopes, completed where the file says nothing.
struct Grouping {
    IdVector<ScopeId, Scope> scopes; ///< the model's, then those that were found from the structure
    std::size_t fileScopeCount = 0;
    IdVector<UnitId, ScopeId> scopeOf;
    IdVector<UnitId, Rare<std::string>> captions; ///< the name of a module that is this one unit, and so needs no block
    IdVector<UnitId, std::size_t> signatures;     ///< equal for the same operator with weights of the same shapes
    std::set<ScopeId> nameless = {};              ///< found ones whose names only serve as paths
};

/// The modules that hold nearly everything, such as "model". They would only be one more box to open.
IdVector<ScopeId, bool> findWrappers(const FoldedGraph& folded, const Grouping& grouping);

/// No module at all.
Grouping ungrouped(std::size_t units);

/// Without `byNames`, only the structure counts.
Grouping group(const Model& model, const Inference& inference, const FoldedGraph& folded, bool byNames);

} // namespace shapescope
