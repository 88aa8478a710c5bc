#pragma once

#include "core/compare/matching.h"

namespace shapescope {

/// A node that multiplies by a stored weight, or looks rows up in one.
struct WeightedLayer {
    NodeId node;
    ValueId weight;         ///< its largest, as it is stored
    std::vector<Int> sizes; ///< of that weight as the node takes it, sorted and without ones
};

/// How much of a model was found again in one of another format.
struct Conversion {
    Both<std::vector<WeightedLayer>> layers;
    std::vector<Both<std::size_t>> pairs = {}; ///< by position among the layers
    Int byOrder = 0;                           ///< the pairs that only their order decided
    Int others = 0;                            ///< the pairs of nodes without weights
};

/// Fills in `matching`, whose partners must all be empty.
Conversion matchConversion(const Both<const Document*>& documents, Matching& matching, const Progress& progress);

} // namespace shapescope
