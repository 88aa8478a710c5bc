#pragma once

#include "core/formats/stablehlo/syntax.h"

namespace shapescope::stablehlo {

/// Rewrites an operation so that its short and its generic form are the same. A region that only applies one operator
/// to its parameters becomes the setting `applies`.
void normalise(Operation& operation);

} // namespace shapescope::stablehlo
