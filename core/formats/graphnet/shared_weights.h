#pragma once

#include "core/model/model.h"

namespace shapescope::graphnet {

/// The subgraphs of a sample are captures of one model, so a weight can be in several. Marks its later places as tied.
void tieSharedWeights(Model& model);

} // namespace shapescope::graphnet
