#pragma once

#include "core/edit/edits.h"
#include "core/edit/new_errors.h"
#include "core/edit/onnx/draft.h"

namespace shapescope::onnx {

/// Makes all the edits, and notes each in the draft. Throws Error if one cannot be made right.
void applyEdits(Draft& draft, const Edits& edits, const KnownErrors& known);

} // namespace shapescope::onnx
