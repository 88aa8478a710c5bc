#pragma once

#include "core/layout/grouping.h"

namespace shapescope {

/// Divides `units`, which are in order and have no names to go by, into new scopes under `parent`.
void findStructure(const Inference& inference, const FoldedGraph& folded, std::span<const UnitId> units, ScopeId parent,
                   Grouping& grouping);

} // namespace shapescope
