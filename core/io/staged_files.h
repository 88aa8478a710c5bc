#pragma once

#include <vector>

#include "core/io/temporary_folder.h"

namespace shapescope {

/// Files that are written in a hidden folder beside their places, and take those places only at `commit`.
class StagedFiles {
public:
    /// `main` is the file that names the others, which are beside it. Throws Error if it could not be replaced.
    explicit StagedFiles(std::filesystem::path main);

    /// Where to write the main file.
    std::filesystem::path stagedMain() const;
    /// Where to write a further file. Throws Error if `place` could not be replaced.
    std::filesystem::path add(const std::filesystem::path& place);

    /// The main file goes last. If it cannot, the others are put back. Returns the places, that of the main file first.
    std::vector<std::filesystem::path> commit();

private:
    std::vector<std::filesystem::path> places_;
    TemporaryFolder folder_;
};

} // namespace shapescope
