#include "core/formats/format.h"
#include "core/formats/huggingface/folder.h"

namespace shapescope::huggingface {

Format descriptor() {
    const Flavour configuration{
        .id = "huggingface",
        .title = "Hugging Face configuration",
    };
    return {
        .prominence = 1, // before the reader that takes any JSON
        .flavours = {configuration},
        .usualNames = "config.json adapter_",
        .lastResortName = "config.json",
        .evidence = Format::Evidence::Schema,
        .probe = mayBeConfiguration,
        .wholeOf = weightsBeside,
        .read = read,
        .annotate = annotate,
    };
}

} // namespace shapescope::huggingface
