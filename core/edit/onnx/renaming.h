#pragma once

#include "core/edit/onnx/draft.h"

namespace shapescope::onnx {

/// Gives inputs, outputs and symbols other names, all at once, so that two can swap. Throws Error for an old name that
/// is none of those, and for a new one that is taken.
void renameEndsAndSymbols(Draft& draft, const std::vector<std::pair<std::string, std::string>>& renamed);

} // namespace shapescope::onnx
