#pragma once

#include "core/compare/weight_errors.h"
#include "core/layout/cost_tables.h"
#include "core/weights/health.h"

// Further columns for a table whose rows are tensors.

namespace shapescope {

/// Scale and zero point. It adds nothing if no tensor of the model has them.
void addScalingColumns(CostTable& tensors, const std::shared_ptr<const Document>& document);
/// These two also have the table lead with the worst.
void addHealthColumns(CostTable& weights, const std::shared_ptr<const WeightHealth>& health);
void addErrorColumns(CostTable& weights, const std::shared_ptr<const WeightErrors>& errors);

} // namespace shapescope
