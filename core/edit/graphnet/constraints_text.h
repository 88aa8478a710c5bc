#pragma once

#include "core/infer/inference.h"

namespace shapescope::graphnet {

/// An input_tensor_constraints.py with the inputs of this inference, and the sizes of the file as its examples.
std::string constraintsText(const Model& model, const Inference& inference);

} // namespace shapescope::graphnet
