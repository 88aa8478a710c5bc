#pragma once

#include "core/edit/onnx/patch.h"
#include "core/edit/resizing.h"

namespace shapescope::onnx {

/// What makes the plan's symbols really dynamic, once the inputs are declared as it has them. Throws Error, naming the
/// node, if that cannot be done right.
Patch freeingPatch(const Model& model, const Resizing& plan, const Progress& progress);

} // namespace shapescope::onnx
