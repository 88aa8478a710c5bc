#pragma once

#include "core/analysis/binding.h"

// What parts of a model cost. CostModel has the totals.

namespace shapescope {

/// Sums at given sizes. A total is empty if any of its parts is unknown.
struct Tally {
    Int nodes = 0;
    Int parameters = 0;
    Int weightBytes = 0;
    MaybeInt macs = 0;
    MaybeInt activationBytes = 0; ///< of all the results, whether or not they are alive at once

    void add(const Tally& other);
};

/// Only the node and its weights. A weight counts for the first node that computes with it.
Tally tallyWeights(const Model& model, const Inference& inference, NodeId node);
/// Its multiply-adds and its memory too.
Tally tallyOf(const Model& model, const Inference& inference, const Binding& binding, NodeId node);

/// The sums of some nodes in terms of the symbols. One that cannot be written, or is too long to read, is empty.
struct Formulas {
    std::vector<ExprPiece> macs;
    std::vector<ExprPiece> activationBytes;
};

Formulas formulasOf(const Model& model, const Inference& inference, const SymbolNames& names,
                    std::span<const NodeId> nodes, const Progress& progress = {});

} // namespace shapescope
