#pragma once

#include "core/measure/onnx/runtime_trace.h"

namespace shapescope::onnx {

/// Finds the nodes that each kernel came from, and the shapes that can be held against the model's.
Profile placeKernels(RuntimeTrace trace, const Document& document);

} // namespace shapescope::onnx
