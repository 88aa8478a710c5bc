#pragma once

#include "core/analysis/binding.h"

namespace shapescope {

/// The binding with each size that data decides at its limit, so that a cost there is an upper bound. Nothing if there
/// is no such size, or if some shape or cost may shrink as one grows.
std::optional<Binding> atCostliestData(const Binding& binding);

} // namespace shapescope
