#pragma once

#include "core/layout/folding.h"

namespace shapescope {

/// The module that each unit belongs to: the file's scopes, completed where the file says nothing.
struct Grouping {
    IdVector<ScopeId, Scope> scopes; ///< the model's, then those that were found from the structure
    IdVector<UnitId, ScopeId> scopeOf;
    IdVector<UnitId, std::size_t> signatures; ///< equal for the same operator with weights of the same shapes
};

/// The modules that hold nearly everything, such as "model". They would only be one more box to open.
IdVector<ScopeId, bool> findWrappers(const FoldedGraph& folded, const Grouping& grouping);

Grouping group(const Model& model, const Inference& inference, const FoldedGraph& folded);

} // namespace shapescope
