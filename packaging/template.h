#pragma once

#include <string>

namespace shapescope {

/// `text` with what the formats' descriptors say in place of @FORMATS@, @KEYWORDS@, @MIME_TYPES@ and @MIME_INFO@.
std::string filledTemplate(std::string text);

} // namespace shapescope
