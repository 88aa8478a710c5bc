#pragma once

#include "core/base/progress.h"
#include "core/io/input_file.h"
#include "core/model/model.h"

namespace shapescope::safetensors {

/// A file of tensors, or the index of several.
bool recognise(std::string_view head, const std::filesystem::path& path);
Model read(const InputFile& file, const Progress& progress);
/// The index beside a shard that is called like "model-00001-of-00003.safetensors".
std::filesystem::path indexOf(std::string_view head, const std::filesystem::path& path);

} // namespace shapescope::safetensors
