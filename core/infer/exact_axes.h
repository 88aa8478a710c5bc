#pragma once

#include "core/infer/inference.h"

namespace shapescope {

/// A compiled program marks a whole tensor as bounded, although most of its axes cannot vary. This infers the model
/// again with a symbol for every axis of its bounded inputs and no declared shape, and sets TensorType::exactAxes for
/// the sizes that come out as numbers all the same.
void markExactAxes(const Model& model, Inference& inference, const Progress& progress);

} // namespace shapescope
