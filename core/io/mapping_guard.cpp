#include "core/io/mapping_guard.h"

#include <array>
#include <atomic>
#include <mutex>

#include "core/base/error.h"
#include "core/platform/platform.h"

namespace shapescope {
namespace {

/// A signal handler may take no lock, so these are a fixed table of atomics.
struct GuardedRange {
    std::atomic<const char*> begin;
    std::atomic<std::size_t> size;
    std::atomic<bool> wasCut;
};

std::array<GuardedRange, 1024> guardedRanges;

std::string_view markAsCut(const char* address) {
    for (GuardedRange& range : guardedRanges) {
        const char* begin = range.begin;
        if (!begin || address < begin || address >= begin + range.size) continue;
        range.wasCut = true;
        return {begin, range.size};
    }
    return {};
}

} // namespace

MappingGuard::MappingGuard(std::string_view mapped) {
    static std::once_flag installed;
    std::call_once(installed, platform::catchCutMappings, markAsCut);
    for (; slot_ < guardedRanges.size(); ++slot_) {
        const char* free = nullptr;
        if (!guardedRanges.at(slot_).begin.compare_exchange_strong(free, mapped.data())) continue;
        guardedRanges.at(slot_).size = mapped.size();
        return;
    }
    throw Error("too many large files are being read at once");
}

MappingGuard::~MappingGuard() {
    GuardedRange& range = guardedRanges[slot_];
    range.size = 0;
    range.wasCut = false;
    range.begin = nullptr;
}

bool MappingGuard::wasCut() const {
    return guardedRanges.at(slot_).wasCut;
}

} // namespace shapescope
