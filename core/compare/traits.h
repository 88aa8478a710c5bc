#pragma once

#include "core/compare/digest.h"
#include "core/document/document.h"

// What nodes are, with all names left out.

namespace shapescope {

/// "f32 [64, 3, ?]": a symbol's name is left out too.
std::string namelessType(const TensorType& type);

/// A weight's type. Indices and sizes are part of the structure, so a few integers come with their values.
std::string weightTrait(const Document& document, ValueId weight);

/// A node's attributes, by name, as text.
Metadata attributeTraits(const Model& model, const Node& node);

/// Whether it is a weight that no node makes.
bool isStoredWeight(const Value& value);

/// Digests of each node and of what surrounds it.
struct NodeDigests {
    static constexpr std::size_t kRings = 3;

    Digest op = 0;
    Digest own = 0;                       ///< with its attributes and the types of its weights
    Digest above = 0;                     ///< with all that it depends on
    Digest below = 0;                     ///< with all that depends on it
    std::array<Digest, kRings> near = {}; ///< with its neighbours, one step further out each
};

struct Traits {
    /// `places` numbers the model's inputs, for one that has others or another order than the model it is held against.
    explicit Traits(const Document& document, const std::map<ValueId, std::size_t>& places = {});

    IdVector<NodeId, NodeDigests> nodes;
    IdVector<ValueId, Digest> origins; ///< how each value is computed
    IdVector<GraphId, Digest> roles;   ///< equal for graphs whose nodes may stand for each other
};

/// Equal for two models that differ only in names, in the order of their nodes and in the values of their weights.
Digest fingerprintOf(const Document& document, const Traits& traits);

} // namespace shapescope
