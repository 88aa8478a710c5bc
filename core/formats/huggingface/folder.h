#pragma once

#include "core/base/progress.h"
#include "core/io/input_file.h"
#include "core/model/model.h"

// The files that transformers and PEFT save beside a model's weights.

namespace shapescope::huggingface {

bool mayBeConfiguration(std::string_view head);
/// For a configuration, the weights that it describes; else empty.
std::filesystem::path weightsBeside(std::string_view head, const std::filesystem::path& path);
/// A configuration without weights.
Model read(const InputFile& file, const Progress& progress);
/// A configuration that cannot be read is a notice, since the weights are of use without it.
void annotate(Model& weights, const std::filesystem::path& file);

} // namespace shapescope::huggingface
