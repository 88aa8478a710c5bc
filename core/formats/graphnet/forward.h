#pragma once

#include "core/base/progress.h"
#include "core/formats/graphnet/sample.h"

// From a sample's `forward` to a graph.

namespace shapescope::graphnet {

void readTorchForward(Sample& sample, ModelBuilder& builder, GraphId graph, const Progress& progress);
void readPaddleForward(Sample& sample, ModelBuilder& builder, GraphId graph, const Progress& progress);

} // namespace shapescope::graphnet
