#pragma once

#include "core/formats/ncnn/layer_line.h"
#include "core/formats/weight_file.h"

namespace shapescope::ncnn {

Model modelOfLayers(const std::vector<LayerLine>& layers, WeightFile& weights);

} // namespace shapescope::ncnn
