#pragma once

#include "core/model/model.h"

namespace shapescope::onnx {

/// The defaults that the specification gives the node's attributes at its version, besides those in its row.
std::string_view specifiedDefaults(const Node& node);

} // namespace shapescope::onnx
