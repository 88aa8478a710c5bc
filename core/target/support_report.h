#pragma once

#include <nlohmann/json_fwd.hpp>

#include "core/analysis/metric.h"
#include "core/analysis/table.h"
#include "core/findings/findings.h"
#include "core/target/support.h"

namespace shapescope {

/// "3 of 120 nodes fall back. The graph falls into 5 pieces, 3 of them on X, and 1.2 MiB cross in 6 tensors."
std::string supportVerdict(const Support& support, const Binding& binding);
/// An error for each group that is refused.
Findings supportFindings(const Support& support);
/// A row for each group.
Table supportTable(const Support& support, const Model& model, const Binding& binding);
/// A colour for each place.
MetricPtr supportColours(const Support& support, const Model& model);
nlohmann::ordered_json supportRecord(const Support& support, const Model& model, const Binding& binding);

} // namespace shapescope
