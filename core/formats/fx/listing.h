#pragma once

#include <span>
#include <string>

namespace shapescope::fx {

/// The `forward` method for the lines that `print(graph)` gives, line for line.
std::string codeOfListing(std::span<const std::string_view> lines);

} // namespace shapescope::fx
