#pragma once

#include "core/formats/ncnn/layer_line.h"

namespace shapescope::ncnn {

/// One of the buffers that a layer reads from the .bin, which has no index.
struct Buffer {
    std::string name;
    std::vector<Int> dims;
    bool isTagged = false; ///< four bytes before it give its dtype; any other is float32
};

/// In the order in which the layer reads them.
std::vector<Buffer> buffersOf(const LayerLine& layer);
/// Whether its weights are int8, and it rounds its input to that.
bool isQuantised(const LayerLine& layer);

} // namespace shapescope::ncnn
