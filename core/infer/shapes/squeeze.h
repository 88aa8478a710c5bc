#pragma once

#include "core/infer/rule_context.h"

namespace shapescope::tensors {

/// Which of its axes a squeeze drops. Whether a size is 1 changes the rank, so where it may or may not be, the rest of
/// the graph is tried both ways, as for a branch.
enum class Squeeze : std::uint8_t {
    Each,             ///< all of them, and each must be 1
    WhereOne,         ///< those that are 1; if the rest of the graph cannot tell, the rank is unknown
    WhereOneElseKept, ///< the same, but an axis that it cannot tell stays
};

TensorType squeezed(RuleContext& node, const TensorType& type, std::vector<std::size_t> axes, Squeeze which);

} // namespace shapescope::tensors
