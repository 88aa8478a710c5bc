#pragma once

#include <string_view>

namespace shapescope {

inline constexpr std::string_view kVersion = "0.2.0"; // CMakeLists.txt reads it from here

/// Differs between any two builds of different core sources, whatever their version.
const char* buildId();

} // namespace shapescope
