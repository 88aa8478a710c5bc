#pragma once

#include "core/compare/traits.h"

namespace shapescope {

/// Something for the first model and for the second.
template <typename Item>
using Both = std::array<Item, 2>;

/// Which nodes of two models stand for each other.
struct Matching {
    Both<IdVector<NodeId, NodeId>> partners; ///< empty for a node that only one model has
};

/// Pairs inputs or outputs by name, and those that are left in their order. One without a partner is paired with none.
std::vector<Both<ValueId>> pairEnds(const Both<const Model*>& models, const Both<std::vector<ValueId>>& ends);

/// By structure. A name only decides between nodes that fit equally well, or bridges a stretch where nothing else does.
Matching matchNodes(const Both<const Document*>& documents, const Both<Traits>& traits, const Progress& progress = {});

} // namespace shapescope
