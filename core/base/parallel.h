#pragma once

#include <atomic>
#include <future>
#include <thread>
#include <vector>

#include "core/base/progress.h"

namespace shapescope {

/// Calls `work` with each number below `count`, on all cores. Only the calling thread reports progress.
template <typename Work>
void forEachInParallel(std::size_t count, std::string_view stage, const Progress& progress, Work work) {
    std::atomic<std::size_t> next = 0;
    const auto takeTurns = [&](bool reports) {
        for (std::size_t index = next++; index < count; index = next++) {
            if (reports) progress.report(stage, index, count);
            progress.throwIfCancelled();
            work(index);
        }
    };
    std::vector<std::future<void>> helpers;
    while (helpers.size() + 1 < std::min<std::size_t>(std::thread::hardware_concurrency(), count))
        helpers.push_back(std::async(std::launch::async, takeTurns, false));
    takeTurns(true);
    for (std::future<void>& helper : helpers) helper.get();
}

} // namespace shapescope
