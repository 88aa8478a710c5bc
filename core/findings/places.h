#pragma once

#include "core/findings/findings.h"

namespace shapescope {

/// Each finding of a frozen symbol gets its places, or its obstacle. It gets neither if the search would take long.
Findings withFrozenPlaces(const Model& model, const Inference& inference, Findings found);

} // namespace shapescope
