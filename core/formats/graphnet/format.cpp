#include "core/formats/format.h"
#include "core/formats/graphnet/graphnet_reader.h"

namespace shapescope::graphnet {

Format descriptor() {
    const Flavour torchSample{
        .id = "graphnet-torch",
        .title = "GraphNet sample (PyTorch)",
        .dialect = "aten-python",
        .isCapturedCode = true,
        .hashKey = "graph_hash",
    };
    const Flavour paddleSample{
        .id = "graphnet-paddle",
        .title = "GraphNet sample (Paddle)",
        .dialect = "paddle",
        .isCapturedCode = true,
        .hashKey = "graph_hash",
    };
    return {
        .title = "GraphNet",
        .prominence = 30,
        .flavours = {torchSample, paddleSample},
        .otherPatterns = "model.py",
        .folder = {modelIn, isModel, owns, read},
    };
}

} // namespace shapescope::graphnet
