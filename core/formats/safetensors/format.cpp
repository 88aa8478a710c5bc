#include "core/formats/format.h"
#include "core/formats/safetensors/safetensors_reader.h"

namespace shapescope::safetensors {

Format descriptor() {
    const Flavour weights{
        .id = "safetensors",
        .title = "safetensors",
    };
    return {
        .title = "safetensors",
        .prominence = 10,
        .flavours = {weights},
        .extensions = ".safetensors",
        .recordingExtensions = ".safetensors",
        .fileTypes = {{"application/x-safetensors", "safetensors file", ".safetensors"}},
        .recognise = recognise,
        .wholeOf = indexOf,
        .read = read,
    };
}

} // namespace shapescope::safetensors
