#pragma once

#include "core/analysis/binding.h"
#include "core/target/target.h"

namespace shapescope {

/// Where each node of a model would run: on a target or a delegate, or on whatever it falls back to.
struct Support {
    enum class Side : std::uint8_t {
        Nowhere, ///< a constant, or a result that is known before a run
        Taken,
        Refused,
    };

    /// The nodes of one operator that share their fate.
    struct Group {
        Side side = Side::Taken;
        std::string place; ///< "supported", or a delegate's name
        std::string op;
        std::string reason = {}; ///< why they are refused
        std::vector<NodeId> nodes = {};
    };

    std::string name;
    std::string source = {};
    GraphId entry = {};
    IdVector<NodeId, Side> sides = {};
    std::vector<Group> groups = {}; ///< the refused ones first
    /// Of the entry graph, as few as an order of execution allows.
    Int takenPieces = 0;
    Int refusedPieces = 0;
    std::vector<ValueId> crossings = {}; ///< made on one side, and used on the other

    MaybeInt crossingBytes(const Binding& binding) const;
};

/// Throws Error if the target is for other formats, or the model has no graph.
Support supportOn(const Target& target, const Model& model, const Inference& inference, GraphId entry,
                  const Progress& progress = {});

bool hasDelegates(const Inference& inference);
/// What the file itself has handed to delegates.
Support supportOfDelegates(const Model& model, const Inference& inference, GraphId entry);

} // namespace shapescope
