#pragma once

#include <filesystem>
#include <vector>

#include "core/base/progress.h"
#include "core/formats/catalogue.h"
#include "core/model/model.h"

namespace shapescope {

/// Reads one of `modelsAt`, in whichever format its content shows. Throws Error if there is nothing to show.
Model readModel(const std::filesystem::path& path, const Progress& progress = {});

/// The models that a path stands for. A file is itself, or the model that it is a part of; a folder is one model, or
/// gives those in it, by name. Throws Error if a folder holds none.
std::vector<std::filesystem::path> modelsAt(const std::filesystem::path& path);

/// The file's name. Most files are called model.something, so then their folder, which tells them apart, comes first.
std::string modelTitle(const std::filesystem::path& path);

/// Whether it is a gzip file, or a zip that is no format's own, and so has to be unpacked first.
bool isWrapped(const std::filesystem::path& file);

/// The model that a file surely is or belongs to; empty if none.
std::filesystem::path modelOf(const std::filesystem::path& file);

/// The format whose model this folder is; null if it is none.
const Format* formatOfFolder(const std::filesystem::path& folder);

} // namespace shapescope
