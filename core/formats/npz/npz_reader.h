#pragma once

#include "core/base/progress.h"
#include "core/io/input_file.h"
#include "core/model/model.h"

namespace shapescope::npz {

/// One array, or a zip that starts with one.
bool mayHoldArrays(std::string_view head);
Model read(const InputFile& file, const Progress& progress);

} // namespace shapescope::npz
