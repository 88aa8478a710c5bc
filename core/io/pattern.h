#pragma once

#include <functional>
#include <string_view>

namespace shapescope {

/// A test for whether a text contains a match of this regular expression, in any case. Throws Error if it is invalid.
std::function<bool(std::string_view)> compilePattern(std::string_view pattern);

} // namespace shapescope
