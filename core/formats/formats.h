#pragma once

#include <filesystem>
#include <vector>

#include "core/base/progress.h"
#include "core/model/model.h"

namespace shapescope {

/// Reads a file in whichever format its content shows. Throws Error if there is no graph to show.
Model readModel(const std::filesystem::path& file, const Progress& progress = {});

/// The models that a path stands for: a file is itself; a folder gives the models in it, by name.
/// Throws Error if a folder holds none.
std::vector<std::filesystem::path> modelsAt(const std::filesystem::path& path);

} // namespace shapescope
