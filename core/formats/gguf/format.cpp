#include "core/formats/format.h"
#include "core/formats/gguf/gguf_reader.h"
#include "core/formats/other_files.h"

namespace shapescope::gguf {

namespace {

std::string explainForerunner(std::string_view head) {
    const bool isForerunner = head.starts_with("lmgg") || head.starts_with("tjgg");
    return isForerunner ? notSupported("a GGML model, from before GGUF") : "";
}

} // namespace

Format descriptor() {
    const Flavour weights{
        .id = "gguf",
        .title = "GGUF",
        .metadataTellsModel = true,
    };
    return {
        .title = "GGUF",
        .prominence = 20,
        .flavours = {weights},
        .extensions = ".gguf",
        .fileTypes = {{"application/x-gguf", "GGUF model", ".gguf", "GGUF", 0}},
        .evidence = Format::Evidence::Magic,
        .recognise = recognise,
        .wholeOf = firstShardOf,
        .explain = explainForerunner,
        .read = read,
    };
}

} // namespace shapescope::gguf
