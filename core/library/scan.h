#pragma once

#include "core/library/cache.h"

namespace shapescope {

/// Every model in a folder and below it, in order, and each only once however many links lead to it. A file that is
/// only named like a model is among them, so that its row can say what is wrong with it. Throws Error for no folder.
std::vector<std::filesystem::path> modelsUnder(const std::filesystem::path& folder, const Progress& progress = {});

/// A model that cannot be read gives an entry with its error.
LibraryEntry scanModel(const std::filesystem::path& model, const EntryCache& cache, const Progress& progress = {});

/// On all cores. `deliver` gets the entries in the order of `models`, from one thread at a time.
void scanModels(const std::vector<std::filesystem::path>& models, const EntryCache& cache,
                const std::function<void(LibraryEntry)>& deliver, const Progress& progress = {});

} // namespace shapescope
