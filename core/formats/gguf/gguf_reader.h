#pragma once

#include "core/base/progress.h"
#include "core/io/input_file.h"
#include "core/model/model.h"

namespace shapescope::gguf {

bool recognise(std::string_view head, const std::filesystem::path& path);
/// The first shard, if this is a later one and that is there; else empty.
std::filesystem::path firstShardOf(std::string_view head, const std::filesystem::path& path);
Model read(const InputFile& file, const Progress& progress);

} // namespace shapescope::gguf
