#pragma once

#include "core/base/progress.h"
#include "core/model/model.h"

// A GraphNet sample is a folder of Python files. They are parsed, never run.

namespace shapescope::graphnet {

/// The model.py of a sample's folder, or the folder itself if it holds subgraph_N folders; else empty.
std::filesystem::path modelIn(const std::filesystem::path& folder);
/// Its Python files and its subgraphs.
bool owns(const std::filesystem::path& entry, bool isFolder);
/// Whether `modelIn` gives this path.
bool isModel(const std::filesystem::path& path);

Model read(const std::filesystem::path& path, const Progress& progress);

} // namespace shapescope::graphnet
