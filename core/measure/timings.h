#pragma once

#include "core/measure/measured_metric.h"
#include "core/measure/measurements.h"
#include "core/measure/profile.h"

namespace shapescope {

/// Adds the columns of a profile, with `suffix` after their headings, and returns each node's nanoseconds. Throws
/// Error if the profile is of another model.
NodeAmounts addProfile(const Document& document, const Profiler& profiler, const Profile& profile, BodyTimes bodies,
                       const std::string& suffix, Measurements& all);

/// How much longer each node took in the second profile.
MetricPtr timeDifference(const NodeAmounts& first, NodeAmounts second);

} // namespace shapescope
