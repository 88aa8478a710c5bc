#pragma once

#include "core/findings/findings.h"
#include "core/weights/health.h"

namespace shapescope {

/// One for each kind of trouble, with the worst tensors first.
Findings weightFindings(const Model& model, const WeightHealth& health);

} // namespace shapescope
