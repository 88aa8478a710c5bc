#pragma once

#include "core/model/model.h"

namespace shapescope::tensorflow {

/// Gives a function's input the weight or constant that all its calls hand it, so that it shows where it is used. A
/// weight counts for the first function that reads it. One that a run writes is a state. The model must be linked.
void handWeightsToFunctions(Model& model);

} // namespace shapescope::tensorflow
