#include "core/formats/format.h"
#include "core/formats/tflite/tflite_reader.h"

namespace shapescope::tflite {

Format descriptor() {
    const Flavour model{
        .id = "tflite",
        .title = "TFLite",
        .dialect = "tflite",
        .runtimePlansArena = true,
    };
    return {
        .title = "TFLite",
        .prominence = 50,
        .flavours = {model},
        .extensions = ".tflite",
        .fileTypes = {{"application/x-tflite", "TFLite model", ".tflite", "TFL3", 4}},
        .evidence = Format::Evidence::Magic,
        .recognise = recognise,
        .read = read,
    };
}

} // namespace shapescope::tflite
