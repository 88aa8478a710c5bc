#pragma once

#include "core/base/progress.h"
#include "core/io/archive.h"
#include "core/model/model.h"

namespace shapescope::pytorch {

/// The graph of a TorchScript module's `forward`, or else of its first public method, with the calls of its submodules
/// and functions written out.
Model readScript(const Archive& archive, const Progress& progress);

} // namespace shapescope::pytorch
