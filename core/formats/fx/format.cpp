#include "core/formats/format.h"
#include "core/formats/fx/printed_reader.h"

namespace shapescope::fx {

Format descriptor() {
    const Flavour printed{
        .id = "fx-text",
        .title = "printed PyTorch graph",
        .dialect = "aten-python",
        .isCapturedCode = true,
        .numberedSymbolPrefix = "s",
    };
    return {
        .flavours = {printed},
        .otherPatterns = "*.txt *.log",
        .evidence = Format::Evidence::Guess,
        .recognise = recognise,
        .probe = mayBePrinted,
        .read = read,
    };
}

} // namespace shapescope::fx
