#pragma once

#include "core/analysis/metric.h"
#include "core/base/progress.h"

namespace shapescope {

/// The tensors that a model had in one run. Their elements stay on disk.
struct Recording {
    struct Tensor {
        TensorPtr stored;
        bool wasRead = false;
        Int finite = 0;
        Int nans = 0;
        Int infinities = 0;
        Int overflows = 0; ///< the infinities that are positive, which no mask has
        double min = 0;
        double max = 0;
        double mean = 0;

        /// "-1.2 … 3.4", or "12 NaN"
        std::string brief() const;
    };

    std::shared_ptr<const Model> file; ///< which keeps whatever was unpacked
    std::unordered_map<ValueId, Tensor> tensors;
    std::vector<std::string> strangers; ///< the names that the model lacks

    /// Null if it was not recorded.
    const Tensor* of(ValueId value) const;
};

/// Whether a file of tensors has any that the model takes or computes.
bool recordsRunOf(const Model& model, const Model& file);
/// Reads every element once. Throws Error unless the file `recordsRunOf` the model.
Recording recordingOf(const Model& model, std::shared_ptr<const Model> file, const Progress& progress);

/// The inputs and results of the model's graphs, in the order in which a run has them.
std::vector<ValueId> valuesInOrder(const Model& model);

} // namespace shapescope
