#pragma once

#include "core/base/progress.h"
#include "core/io/input_file.h"
#include "core/model/builder.h"

// The JSON index by which Hugging Face spreads a checkpoint over several files.

namespace shapescope {

/// The index in the same folder that names this file, whatever either is called; empty if there is none.
std::filesystem::path indexBeside(const std::filesystem::path& shard);

/// 3 for "model-00001-of-00003.safetensors"; 1 for a name that has no such numbers.
Int shardCountInName(const std::filesystem::path& file);

/// Has `readShard` add each file that the index names. One that is missing or damaged is a notice, and its tensors are
/// listed without types.
void readShards(const InputFile& index, ModelBuilder& builder, const Progress& progress,
                const std::function<void(const std::filesystem::path& path, const std::string& name)>& readShard);

} // namespace shapescope
