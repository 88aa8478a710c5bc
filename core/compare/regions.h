#pragma once

#include "core/compare/comparison.h"

namespace shapescope {

/// Divides the nodes without a partner into changes. Each is what one model and the other do to get one operand of a
/// matched node, or one of the paired `outputs`.
std::vector<Change> unmatchedRegions(const Both<const Model*>& models, const Matching& matching,
                                     const std::vector<Both<ValueId>>& outputs);

} // namespace shapescope
