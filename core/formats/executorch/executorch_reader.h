#pragma once

#include "core/base/progress.h"
#include "core/io/input_file.h"
#include "core/model/model.h"

namespace shapescope::executorch {

/// A program (.pte), a bundle with one inside (.bpte), or a file of tensors (.ptd).
bool recognise(std::string_view head, const std::filesystem::path& path);
Model read(const InputFile& file, const Progress& progress);
/// For a file of tensors, the only program in its folder; else empty.
std::filesystem::path programOf(std::string_view head, const std::filesystem::path& path);

} // namespace shapescope::executorch
