#pragma once

#include "core/base/progress.h"
#include "core/io/input_file.h"
#include "core/model/model.h"

namespace shapescope::fx {

bool recognise(std::string_view head, const std::filesystem::path& path);
/// A log may have its first graph anywhere, so any text will do.
bool mayBePrinted(std::string_view head);
Model read(const InputFile& file, const Progress& progress);

} // namespace shapescope::fx
