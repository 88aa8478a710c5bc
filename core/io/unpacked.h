#pragma once

#include <filesystem>
#include <string_view>

#include "core/base/progress.h"
#include "core/io/temporary_folder.h"

namespace shapescope {

bool isGzip(std::string_view head);

/// The contents of a gzip file or a zip, in a temporary folder that lasts as long as this does. They go to disk because
/// weights are read from there on demand.
class Unpacked {
public:
    /// Throws Error if it is damaged, or unpacks to more than a hundred times its size and more than 256 MiB.
    Unpacked(const std::filesystem::path& file, const Progress& progress);

    /// The file that was compressed, or the innermost folder that holds all of the zip.
    const std::filesystem::path& path() const { return path_; }

private:
    TemporaryFolder folder_;
    std::filesystem::path path_;
};

} // namespace shapescope
