#pragma once

#include <string>
#include <string_view>

#include "core/base/checked.h"

namespace shapescope {

/// As UTF-8. Throws Error, with `what` in its message, if there are more than `mostBytes`.
std::string decodedText(std::string_view bytes, Int mostBytes, std::string_view what);

} // namespace shapescope
