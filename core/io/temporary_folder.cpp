#include "core/io/temporary_folder.h"

#include <fmt/format.h>
#include <algorithm>
#include <cerrno>
#include <mutex>
#include <set>

#include "core/base/error.h"
#include "core/platform/platform.h"

namespace shapescope {
namespace {

struct TemporaryFolders {
    std::mutex mutex;
    std::set<std::filesystem::path> all;
};

TemporaryFolders& temporaryFolders() {
    static TemporaryFolders folders;
    return folders;
}

void removeFolder(const std::filesystem::path& folder) {
    // At an interruption, another thread may still be adding files.
    constexpr int kMostAttempts = 20;
    std::error_code problem;
    for (int attempt = 0; attempt < kMostAttempts && std::filesystem::exists(folder, problem); ++attempt) {
        std::filesystem::remove_all(folder, problem);
    }
    const std::scoped_lock lock(temporaryFolders().mutex);
    temporaryFolders().all.erase(folder);
}

} // namespace

TemporaryFolder::TemporaryFolder(const std::filesystem::path& parent, std::string_view prefix,
                                 std::string_view failure) {
    const std::scoped_lock lock(temporaryFolders().mutex);
    path_ = platform::makePrivateFolder(parent / prefix);
    if (path_.empty()) throw Error(fmt::format("{}: {}", failure, std::generic_category().message(errno)));
    temporaryFolders().all.insert(path_);
}

TemporaryFolder::~TemporaryFolder() {
    removeFolder(path_);
}

void TemporaryFolder::removeAll() {
    std::unique_lock lock(temporaryFolders().mutex);
    const std::set<std::filesystem::path> folders = temporaryFolders().all;
    lock.unlock();
    std::ranges::for_each(folders, removeFolder);
}

} // namespace shapescope
