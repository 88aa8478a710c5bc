#pragma once

#include "core/infer/inference.h"

namespace shapescope {

/// A set of nodes and values to light up.
struct Marks {
    explicit Marks(const Model& model) : nodes(model.nodes.size(), false), values(model.values.size(), false) {}

    IdVector<NodeId, bool> nodes;
    IdVector<ValueId, bool> values;
};

enum class Flow : std::uint8_t { Upstream, Downstream };

/// All that the node or the value depends on, or all that depends on it, itself included.
Marks reachable(const Model& model, NodeId node, ValueId value, Flow flow);

/// The values with this symbol in their shape, and the nodes that make them.
Marks carrying(const Model& model, const Inference& inference, SymbolId symbol);

} // namespace shapescope
