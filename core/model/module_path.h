#pragma once

#include <string_view>
#include <vector>

namespace shapescope {

/// The steps of a dotted name. A number stays with the step before it: "layers.0.norm" gives "layers.0" and "norm".
std::vector<std::string_view> dottedSteps(std::string_view name);

/// The steps of a name with slashes, but for the last, which is the node's own.
std::vector<std::string_view> enclosingSteps(std::string_view name);

} // namespace shapescope
