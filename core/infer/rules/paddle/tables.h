#pragma once

#include <span>

#include "core/infer/operator.h"

// Paddle's operators, a table to a file. A row has PIR's names. The older programs pass everything by name, so a rule
// serves them too by asking for both spellings, and "legacy.name" rows are for those whose results differ.

namespace shapescope::paddle {

std::span<const Operator> controlOperators();
std::span<const Operator> elementwiseOperators();
std::span<const Operator> indexingOperators();
std::span<const Operator> layerOperators();
std::span<const Operator> layoutOperators();
std::span<const Operator> sourceOperators();
std::span<const Operator> visionOperators();

} // namespace shapescope::paddle
