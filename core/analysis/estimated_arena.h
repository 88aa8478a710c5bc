#pragma once

#include "core/analysis/deployment.h"

namespace shapescope {

/// The arena that a runtime which plans greedily would make. Nothing if a size is unknown, or the graph very large.
std::optional<Arena> estimatedArena(const Model& model, const Binding& binding, GraphId graph);

} // namespace shapescope
