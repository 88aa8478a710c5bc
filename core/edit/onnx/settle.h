#pragma once

#include "core/edit/onnx/draft.h"

namespace shapescope::onnx {

/// In every graph, puts a constant in place of each value that the known sizes settle, and its branch in place of each
/// conditional that can take only one. What computed them is left for `removeUnused`.
void settleArithmetic(Draft& draft);

} // namespace shapescope::onnx
