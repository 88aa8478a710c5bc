#pragma once

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <memory>
#include <mutex>
#include <vector>

namespace shapescope {

/// Keeps what was found out about the last folder for a moment, so that opening each of its files in turn does not
/// read all the others each time. `Survey` is made from the paths of the folder's entries, in the order of their names.
template <typename Survey>
class FolderMemo {
public:
    /// Of the folder that holds `file`.
    std::shared_ptr<const Survey> around(const std::filesystem::path& file) {
        std::error_code problem;
        const std::filesystem::path folder = std::filesystem::absolute(file, problem).parent_path();
        const std::scoped_lock lock(mutex_);
        const Clock::time_point start = Clock::now();
        const Clock::time_point changed = std::filesystem::last_write_time(folder, problem);
        if (survey_ && folder == folder_ && changed == changed_ && start < expiry_) return survey_;

        std::vector<std::filesystem::path> entries;
        for (std::filesystem::directory_iterator at(folder, problem);
             !problem && at != std::filesystem::directory_iterator(); at.increment(problem))
            entries.push_back(at->path());
        std::ranges::sort(entries);
        survey_ = std::make_shared<const Survey>(entries);
        folder_ = folder;
        changed_ = changed;
        const Clock::time_point end = Clock::now();
        expiry_ = end + std::max<Clock::duration>(kLeastLife, kLifePerEffort * (end - start));
        // A folder that has only just changed may change again within the same tick of its clock.
        if (std::chrono::abs(start - changed) < kSettlingTime) expiry_ = start;
        return survey_;
    }

private:
    using Clock = std::filesystem::file_time_type::clock;

    // Writing over a file leaves its folder's time as it is, so no survey is trusted for long.
    static constexpr std::chrono::milliseconds kLeastLife{100};
    static constexpr int kLifePerEffort = 10;
    static constexpr std::chrono::milliseconds kSettlingTime{250};

    std::mutex mutex_;
    std::filesystem::path folder_;
    Clock::time_point changed_;
    Clock::time_point expiry_;
    std::shared_ptr<const Survey> survey_;
};

} // namespace shapescope
