#pragma once

#include "core/analysis/binding.h"

// What a program that is compiled for a device says about its memory and its back ends.

namespace shapescope {

/// A tensor's place in a planned arena, and the instructions from its first use to its last.
struct PlannedTensor {
    ValueId value;
    Int offset = 0;
    Int bytes = 0;
    std::size_t first = 0;
    std::size_t last = 0;
};

struct Arena {
    Int id = 0;
    Int bytes = 0;
    Int mostInUse = 0;
    std::vector<PlannedTensor> tensors = {};
    bool isEstimate = false; ///< the file has no plan; its runtime makes one like this
};

/// Those that have any bytes. Sizes are upper bounds where the tensors' are.
std::vector<Arena> arenasOf(const Model& model, const Inference& inference, GraphId graph);
/// Those, or an estimate at these sizes for a format whose runtime plans an arena.
std::vector<Arena> arenasAt(const Model& model, const Binding& binding, GraphId graph);

struct Delegation {
    struct Backend {
        Int calls = 0;
        Int blobBytes = 0;
        std::map<std::string, Int> operators = {}; ///< in the blobs that can be read
    };

    std::map<std::string, Backend> backends;
    std::map<std::string, Int> fallbacks; ///< the kernels that no delegate took
};

Delegation delegationOf(const Model& model, GraphId graph);

using Facts = std::vector<std::pair<std::string, std::string>>;

/// Each as rows for a person; empty if the model has nothing of the kind.
Facts planFacts(const Model& model, const Binding& binding, GraphId graph);
Facts delegationFacts(const Model& model, GraphId graph);
Facts fileFacts(const Model& model);

} // namespace shapescope
