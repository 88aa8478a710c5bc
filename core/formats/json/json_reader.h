#pragma once

#include "core/base/progress.h"
#include "core/io/input_file.h"
#include "core/model/model.h"

// Shapescope's own graph JSON; docs/graph-json.md describes it.

namespace shapescope::json {

inline constexpr std::string_view kSchema = "shapescope.graph";
inline constexpr Int kVersion = 1;

bool recognise(std::string_view head, const std::filesystem::path& path);
Model read(const InputFile& file, const Progress& progress);

} // namespace shapescope::json
