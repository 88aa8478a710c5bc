#pragma once

#include <unordered_map>

#include "core/formats/executorch/container.h"

// The emitter writes no instruction for a view whose sizes are static. All that is left of it is a further tensor in
// the method's list of values, with the place, the dtype and the number of elements of the tensor that it looks at.

namespace shapescope::executorch {

/// For each slot that could be such a view, the slot before it that has the same bytes. It is a view only if the method
/// reads it without having written it; otherwise the planner has just used those bytes again.
std::unordered_map<Int, Int> slotsWithSameBytes(const wire::Method& method);

} // namespace shapescope::executorch
