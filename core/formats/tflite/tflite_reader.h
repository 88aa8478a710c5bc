#pragma once

#include "core/base/progress.h"
#include "core/io/input_file.h"
#include "core/model/model.h"

namespace shapescope::tflite {

bool recognise(std::string_view head, const std::filesystem::path& path);
Model read(const InputFile& file, const Progress& progress);

} // namespace shapescope::tflite
