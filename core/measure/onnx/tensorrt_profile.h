#pragma once

#include "core/measure/profile.h"

namespace shapescope::onnx {

/// What `trtexec --exportProfile` writes.
Profile readLayerProfile(std::string_view bytes, const Document& document, const Progress& progress);

} // namespace shapescope::onnx
