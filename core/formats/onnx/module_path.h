#pragma once

#include <string_view>
#include <vector>

#include "core/model/model.h"

namespace shapescope::onnx {

/// The modules that a node belongs to, outermost first. `nameScopes` is the node's `pkg.torch.onnx.name_scopes`,
/// if it has one; otherwise the path is what precedes the last slash of its name. The views point into the arguments.
std::vector<std::string_view> modulePath(std::string_view nodeName, std::string_view nameScopes);

/// As Flavour::moduleClass.
std::string_view moduleClass(const Node& node, std::string_view path);

} // namespace shapescope::onnx
