#pragma once

#include "core/model/model.h"

namespace shapescope::onnx {

/// Whether the specification rules this dtype out for that input, in the node's opset. A runtime then refuses to load
/// the model.
bool refusesDType(const Node& node, std::size_t input, DType dtype);

} // namespace shapescope::onnx
