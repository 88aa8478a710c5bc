#pragma once

#include "core/edit/onnx/draft.h"
#include "core/edit/onnx/patch.h"

namespace shapescope::onnx {

/// `patch` is for the draft's model as it is now.
void applyPatch(Draft& draft, const Patch& patch);

} // namespace shapescope::onnx
