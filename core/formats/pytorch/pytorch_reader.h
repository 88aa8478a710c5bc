#pragma once

#include "core/base/progress.h"
#include "core/io/input_file.h"
#include "core/model/model.h"

// What torch.save, torch.jit.save and torch.export.save write. Nothing in them is executed.

namespace shapescope::pytorch {

bool recognise(std::string_view head, const std::filesystem::path& path);
/// Any zip, and any binary pickle.
bool probe(std::string_view head);
Model read(const InputFile& file, const Progress& progress);
/// The index beside a shard that is called like "pytorch_model-00001-of-00003.bin".
std::filesystem::path indexOf(std::string_view head, const std::filesystem::path& path);

} // namespace shapescope::pytorch
