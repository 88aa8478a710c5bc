#pragma once

#include <string>
#include <string_view>

namespace shapescope::tensorflow {

/// The binary form of a "GraphDef" or a "SavedModel" in protobuf's text format, without the fields that are never read.
/// Throws Error, naming the line.
std::string binaryFromText(std::string_view text, std::string_view message);

} // namespace shapescope::tensorflow
