#pragma once

#include <unordered_set>

#include "core/infer/inference.h"

namespace shapescope {

/// Where to cut so that only one block of the main graph stays. It goes by names, so that it outlasts other edits.
class BlockCut {
public:
    /// `path` is that of a module or of a block in the picture, or its end. Throws Error if there is none.
    BlockCut(const Model& model, const Inference& inference, const std::string& path, const Progress& progress);

    /// What the rest of the model takes from the block, without mere sizes and constants.
    const std::vector<std::string>& outputs() const { return outputs_; }
    /// What the block takes from the rest, in a model that ends at its outputs. A value that follows from constants
    /// and from the other inputs is none, so the nodes that compute it stay.
    std::vector<std::string> inputs(const Model& model, const Inference& inference) const;

private:
    std::vector<std::string> outputs_;
    std::unordered_set<std::string> foreign_; ///< the results of other nodes, and the model's inputs
};

} // namespace shapescope
