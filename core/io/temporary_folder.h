#pragma once

#include <filesystem>
#include <string_view>

namespace shapescope {

/// A new, private folder that goes with all that it holds, even if the process is interrupted.
class TemporaryFolder {
public:
    /// Its name starts with `prefix`. Throws Error, with `failure` before the cause, if it cannot be made.
    TemporaryFolder(const std::filesystem::path& parent, std::string_view prefix, std::string_view failure);
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    const std::filesystem::path& path() const { return path_; }

    /// For a process that ends without running destructors.
    static void removeAll();

private:
    std::filesystem::path path_;
};

} // namespace shapescope
