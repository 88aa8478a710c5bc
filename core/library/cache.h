#pragma once

#include "core/base/version.h"
#include "core/library/entry.h"

namespace shapescope {

/// Entries from earlier scans, a file for each model. Anything in its folder may be deleted or damaged at any time.
class EntryCache {
public:
    /// With an empty folder it keeps nothing. Entries that another build stored do not count: its rules may differ.
    explicit EntryCache(std::filesystem::path folder, std::string build = buildId());
    /// In the user's cache directory.
    static std::filesystem::path usualFolder();

    /// Nothing if any file that the model was read from has changed since.
    std::optional<LibraryEntry> find(const std::filesystem::path& model) const;
    /// Not if one of `sources` has changed since `started`, when reading began.
    void store(const std::filesystem::path& model, const LibraryEntry& entry,
               const std::vector<std::filesystem::path>& sources, std::filesystem::file_time_type started) const;

private:
    std::filesystem::path fileFor(const std::filesystem::path& model) const;

    std::filesystem::path folder_;
    std::string build_;
};

} // namespace shapescope
