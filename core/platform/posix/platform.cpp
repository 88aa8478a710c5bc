#include "core/platform/platform.h"

#include <sys/mman.h>
#include <unistd.h>
#include <algorithm>
#include <array>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <thread>
#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

namespace shapescope::platform {
namespace {

MappingFinder findMapping;
struct sigaction earlierBusAction;
std::size_t pageBytes;

void onBusError(int signal, siginfo_t* info, void* /*context*/) {
    char* address = static_cast<char*>(info->si_addr);
    if (const std::string_view mapping = findMapping(address); !mapping.empty()) {
        char* page = address - static_cast<std::size_t>(address - mapping.data()) % pageBytes;
        const auto rest = static_cast<std::size_t>(mapping.data() + mapping.size() - page);
        if (mmap(page, rest, PROT_READ, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED) return;
    }
    sigaction(signal, &earlierBusAction, nullptr); // not ours: the fault happens again, for whoever was there before
}

} // namespace

std::FILE* openForReading(const std::filesystem::path& path) {
    return std::fopen(path.c_str(), "rb");
}

bool isWritable(const std::filesystem::path& path) {
    return ::access(path.c_str(), W_OK) == 0;
}

std::filesystem::path makePrivateFolder(const std::filesystem::path& start) {
    std::string name = start.native() + "XXXXXX";
    return ::mkdtemp(name.data()) ? name : std::string();
}

#ifdef __APPLE__
std::filesystem::path ownProgram() {
    std::array<char, PATH_MAX> name{};
    std::uint32_t size = PATH_MAX;
    if (_NSGetExecutablePath(name.data(), &size) != 0) return {};
    std::error_code missing;
    return std::filesystem::canonical(name.data(), missing);
}

bool hasDisplay() {
    return true;
}
#else
std::filesystem::path ownProgram() {
    std::error_code missing;
    return std::filesystem::read_symlink("/proc/self/exe", missing);
}

bool hasDisplay() {
    return std::ranges::any_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}, [](const char* name) {
        const char* value = std::getenv(name);
        return value != nullptr && *value != '\0';
    });
}
#endif

void keepOutputAsWritten() {} // it always is

void beforeInterruption(void (*cleanUp)()) {
    sigset_t endings;
    sigemptyset(&endings);
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
        // One that the caller has us ignore, as nohup does, stays ignored.
        if (std::signal(number, SIG_IGN) == SIG_IGN) continue;
        std::signal(number, SIG_DFL);
        sigaddset(&endings, number);
    }
    // A handler could not remove folders, so a thread of its own waits for the signal.
    pthread_sigmask(SIG_BLOCK, &endings, nullptr);
    std::thread([endings, cleanUp] {
        int number = 0;
        sigwait(&endings, &number);
        cleanUp();
        pthread_sigmask(SIG_UNBLOCK, &endings, nullptr);
        std::raise(number);
    }).detach();
}

void catchCutMappings(MappingFinder find) {
    findMapping = find;
    pageBytes = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    struct sigaction action {};
    action.sa_sigaction = onBusError;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGBUS, &action, &earlierBusAction);
}

} // namespace shapescope::platform
