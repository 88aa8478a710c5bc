#pragma once

#include "core/analysis/metric.h"

namespace shapescope {

using NodeAmounts = std::unordered_map<NodeId, Int>;

/// Its scale follows from the amounts.
Metric measuredMetric(std::string name, Metric::Quantity unit, NodeAmounts amounts);

/// What an amount of 1 should stand for, so that numbers up to `largest` keep their digits and can still be added up.
double stepFor(double largest);

} // namespace shapescope
