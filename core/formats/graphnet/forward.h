#pragma once

#include "core/base/progress.h"
#include "core/formats/graphnet/sample.h"

// From a sample's `forward` to a graph.

namespace shapescope::graphnet {

void readTorchForward(Sample& sample, ModelBuilder& builder, GraphId graph, const Progress& progress);
void readPaddleForward(Sample& sample, ModelBuilder& builder, GraphId graph, const Progress& progress);

/// Gives each node of a PyTorch sample the module of its weights, or else the one that its neighbours suggest, and each
/// weight its name in the state dict.
void recoverModules(ModelBuilder& builder, GraphId graph);

} // namespace shapescope::graphnet
