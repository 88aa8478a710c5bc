#pragma once

#include "core/infer/inference.h"

namespace shapescope {

/// Whether inference with the free symbols pinned may know more than the expressions do, at sizes where each size that
/// data decides still has room to vary. It is false only where that is sure.
bool mayGainFromPinning(const Model& model, const Inference& inference);

} // namespace shapescope
