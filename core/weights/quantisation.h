#pragma once

#include "core/infer/inference.h"
#include "core/weights/scaling.h"

namespace shapescope {

/// The value if it is no float; else what it was just dequantised from, or is about to be quantised to; else empty.
ValueId quantisedFormOf(const Model& model, const Inference& inference, ValueId id);

/// As the file states it with the tensor, or as a node that takes or makes the tensor does.
std::optional<Scaling> scalingOf(const Model& model, const Inference& inference, ValueId id);
/// The same in numbers, if its scales are few enough to be read with the model.
std::optional<Quantisation> quantisationOf(const Model& model, const Inference& inference, ValueId id);

} // namespace shapescope
