#include "core/formats/format.h"
#include "core/formats/executorch/executorch_reader.h"

namespace shapescope::executorch {

Format descriptor() {
    const Flavour program{
        .id = "executorch",
        .title = "ExecuTorch",
        .dialect = "executorch",
        .compiledName = ".pte",
        .isCapturedCode = true,
    };
    return {
        .title = "ExecuTorch",
        .prominence = 60,
        .flavours = {program},
        .extensions = ".pte .bpte",
        .otherPatterns = "*.ptd",
        .fileTypes = {{"application/x-executorch", "ExecuTorch program", ".pte .bpte", "ET12", 4}},
        .evidence = Format::Evidence::Magic,
        .recognise = recognise,
        .wholeOf = programOf,
        .read = read,
    };
}

} // namespace shapescope::executorch
