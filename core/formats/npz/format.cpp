#include "core/formats/format.h"
#include "core/formats/npz/npz_reader.h"

namespace shapescope::npz {

Format descriptor() {
    const Flavour arrays{
        .id = "npz",
        .title = "NumPy arrays",
    };
    return {
        .flavours = {arrays},
        .otherPatterns = "*.npy *.npz",
        .recordingExtensions = ".npy .npz",
        .evidence = Format::Evidence::Magic,
        .probe = mayHoldArrays,
        .read = read,
    };
}

} // namespace shapescope::npz
