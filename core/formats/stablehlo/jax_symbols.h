#pragma once

#include "core/model/model.h"

namespace shapescope::stablehlo {

/// Gives the dynamic axes of the main graph's inputs the names and expressions that they were exported with. Only the
/// messages of JAX's assertions have those.
void nameJaxDimensions(Model& model);

} // namespace shapescope::stablehlo
