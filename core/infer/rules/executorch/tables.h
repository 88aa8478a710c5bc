#pragma once

#include <span>

#include "core/infer/operator.h"

// What a .pte has besides ATen's kernels. The file declares every type, so these rules only count the cost.

namespace shapescope::executorch {

std::span<const Operator> delegateOperators();
std::span<const Operator> instructionOperators();
std::span<const Operator> xnnpackOperators();

} // namespace shapescope::executorch
