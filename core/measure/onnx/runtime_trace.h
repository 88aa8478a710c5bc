#pragma once

#include "core/measure/profile.h"

namespace shapescope::onnx {

/// What ONNX Runtime's events say of one kernel.
struct TracedKernel {
    Kernel kernel;
    Int nodeIndex = -1; ///< in the runtime's own graph
    std::vector<std::vector<Int>> inputs = {};
    std::vector<std::vector<Int>> outputs = {};
};

struct RuntimeTrace {
    std::vector<TracedKernel> kernels; ///< in the order in which they first ended; their shapes are of the last run
    Int runs = 0;
    bool isCutShort = false;
};

/// It holds one event at a time.
RuntimeTrace readRuntimeTrace(std::string_view bytes, const Progress& progress);

} // namespace shapescope::onnx
