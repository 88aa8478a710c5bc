#pragma once

#include "core/compare/comparison.h"
#include "core/measure/divergence.h"
#include "core/measure/measurements.h"

namespace shapescope {

/// How the recorded run of B departs from that of A.
struct PairedRuns {
    Both<MetricPtr> errors;
    Both<ValueId> first; ///< empty if they do not part
    std::string verdict;
};

/// Nothing unless both have a recording. Values pair up by their names, or else by their matched nodes.
std::optional<PairedRuns> pairRuns(const Both<const Document*>& documents, const Comparison& comparison,
                                   const Both<const Measurements*>& measured, const Progress& progress = {});

/// The first half is for A, and the rest for B. Throws Error if their number is odd.
Both<std::vector<std::filesystem::path>> filesOfEachSide(const std::vector<std::filesystem::path>& files);

} // namespace shapescope
