#pragma once

#include "core/layout/blocks.h"

namespace shapescope {

/// Cuts every wire into one passage for each block that it crosses, and notes the links that enter each block.
void addPassages(Outline& outline);

} // namespace shapescope
