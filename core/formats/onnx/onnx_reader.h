#pragma once

#include "core/base/progress.h"
#include "core/io/input_file.h"
#include "core/model/model.h"

namespace shapescope::onnx {

bool probe(std::string_view head);
bool recognise(std::string_view head, const std::filesystem::path& path);
/// The path itself if it ends in .onnx, so that in a folder a broken file gets its own message; else empty.
std::filesystem::path byName(std::string_view head, const std::filesystem::path& path);
Model read(const InputFile& file, const Progress& progress);
/// From bytes that stand for the file at `path`, beside which external data is looked for.
Model readBytes(std::string_view bytes, const std::filesystem::path& path, const Progress& progress);

} // namespace shapescope::onnx
