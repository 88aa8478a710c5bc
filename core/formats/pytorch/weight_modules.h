#pragma once

#include "core/model/builder.h"

namespace shapescope::pytorch {

/// Gives each node of captured code the module of its weights, or else the one that its neighbours suggest. A weight
/// that lacks its name in the state dict gets the one that TorchDynamo has mangled into its id.
void recoverModules(ModelBuilder& builder, GraphId graph);

} // namespace shapescope::pytorch
