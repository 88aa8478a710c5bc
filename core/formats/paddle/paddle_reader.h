#pragma once

#include "core/base/progress.h"
#include "core/io/input_file.h"
#include "core/model/model.h"

namespace shapescope::paddle {

/// A program in PIR's JSON, or in the older protobuf.
bool recognise(std::string_view head, const std::filesystem::path& path);
Model read(const InputFile& file, const Progress& progress);
bool startsLikeWeights(std::string_view head);
/// For a file of weights, the program beside it; else empty.
std::filesystem::path programOf(std::string_view head, const std::filesystem::path& path);

} // namespace shapescope::paddle
