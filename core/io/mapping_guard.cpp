#include "core/io/mapping_guard.h"

#include <array>
#include <atomic>
#include <mutex>
#if __has_include(<sys/mman.h>)
#include <sys/mman.h>
#include <unistd.h>
#include <csignal>
#endif

#include "core/base/error.h"

namespace shapescope {
namespace {

/// A signal handler may take no lock, so these are a fixed table of atomics.
struct GuardedRange {
    std::atomic<const char*> begin;
    std::atomic<std::size_t> size;
    std::atomic<bool> wasCut;
};

std::array<GuardedRange, 1024> guardedRanges;

#if __has_include(<sys/mman.h>)
struct sigaction earlierBusAction;
std::size_t pageBytes;

void onBusError(int signal, siginfo_t* info, void* /*context*/) {
    char* address = static_cast<char*>(info->si_addr);
    for (GuardedRange& range : guardedRanges) {
        const char* begin = range.begin;
        if (!begin || address < begin || address >= begin + range.size) continue;
        char* page = address - static_cast<std::size_t>(address - begin) % pageBytes;
        range.wasCut = true;
        if (mmap(page, static_cast<std::size_t>(begin + range.size - page), PROT_READ,
                 MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED)
            return;
    }
    sigaction(signal, &earlierBusAction, nullptr); // not ours: the fault happens again, for whoever was there before
}

void installBusHandler() {
    pageBytes = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    struct sigaction action {};
    action.sa_sigaction = onBusError;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGBUS, &action, &earlierBusAction);
}
#else
void installBusHandler() {}
#endif

} // namespace

MappingGuard::MappingGuard(std::string_view mapped) {
    static std::once_flag installed;
    std::call_once(installed, installBusHandler);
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
