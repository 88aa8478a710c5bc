#pragma once

#include "core/base/progress.h"
#include "core/io/input_file.h"
#include "core/model/builder.h"

// The JSON index by which Hugging Face spreads a checkpoint over several files.

namespace shapescope {

/// "model.safetensors.index.json" for "model-00001-of-00003.safetensors", if that is there; else empty.
std::filesystem::path indexBeside(const std::filesystem::path& shard);

/// Has `readShard` add each file that the index names. One that is missing or damaged is a notice, and its tensors are
/// listed without types.
void readShards(const InputFile& index, ModelBuilder& builder, const Progress& progress,
                const std::function<void(const std::filesystem::path& path, const std::string& name)>& readShard);

} // namespace shapescope
