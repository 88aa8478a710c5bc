#pragma once

#include <deque>
#include <filesystem>
#include <vector>

#include "core/base/progress.h"
#include "core/io/unpacked.h"
#include "core/model/model.h"

// Models inside gzip files and zips. One of several in a zip has a path as if the zip were a folder: bundle.zip/a.bin.

namespace shapescope {

/// The file or folder on disk that a path leads to or into.
std::filesystem::path pathOnDisk(const std::filesystem::path& path);

/// Whether the names in a zip suggest several models. It unpacks nothing.
bool mayHoldSeveralModels(const std::filesystem::path& file);
/// The path of each model in a zip, or the zip itself if it holds only one. Throws Error if it cannot be unpacked.
std::vector<std::filesystem::path> modelsInArchive(const std::filesystem::path& file, const Progress& progress);

/// The plain file or folder that a path leads to, which is unpacked for as long as this lasts if it has to be.
class Unwrapped {
public:
    /// Throws Error if it cannot be unpacked.
    Unwrapped(const std::filesystem::path& path, const Progress& progress);

    const std::filesystem::path& file() const { return file_; }
    /// With words that say so, if the file has been unpacked.
    std::string describe(std::string_view problem) const;

private:
    std::deque<Unpacked> wrappers_;
    std::filesystem::path file_;
};

/// Reads a model, unpacking it if need be. What was unpacked stays on disk for as long as the model is held.
std::shared_ptr<Model> readUnwrapped(const std::filesystem::path& path, const Progress& progress);

} // namespace shapescope
