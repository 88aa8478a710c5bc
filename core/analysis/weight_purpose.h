#pragma once

#include "core/infer/inference.h"

// Evidence on whether a weight is learned, for files that do not say.

namespace shapescope {

/// Where several uses of one weight differ, the last of these counts.
enum class WeightPurpose : std::uint8_t {
    Unused,
    Fixed,
    Unclear,
    Learned,
    Repacked, ///< learned, but stored as more or fewer elements than there are parameters
};

/// Indices, sizes, truths and text.
bool isBookkeeping(DType dtype);

/// By the names that frameworks give to the tensors of their own layers; Unclear for any other.
WeightPurpose purposeByName(std::string_view name, const TensorType& type);

/// By the operands that it ends up as, after any casts and changes of layout.
WeightPurpose purposeByUse(const Model& model, const Inference& inference, ValueId weight);

} // namespace shapescope
