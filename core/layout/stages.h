#pragma once

#include "core/layout/blocks.h"

namespace shapescope {

/// Where a long row of the outermost members is best cut into a few stages: the position at which each begins. Empty
/// if the row can be taken in as it is.
std::vector<std::size_t> findStages(const Outline& outline, std::span<const Member> members);

} // namespace shapescope
