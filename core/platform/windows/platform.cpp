#include "core/platform/platform.h"

#include <direct.h>
#include <fcntl.h>
#include <io.h>
#include <windows.h>
#include <cerrno>
#include <random>
#include <string>

namespace shapescope::platform {
namespace {

void (*cleanUpOnInterruption)();

/// Windows calls it in a thread of its own.
BOOL WINAPI onConsoleEvent(DWORD /*kind*/) {
    cleanUpOnInterruption();
    return FALSE; // the system's own handler then ends the process
}

} // namespace

std::FILE* openForReading(const std::filesystem::path& path) {
    return _wfopen(path.c_str(), L"rbN");
}

bool isWritable(const std::filesystem::path& path) {
    constexpr int kWriting = 2;
    return _waccess(path.c_str(), kWriting) == 0;
}

// It has the rights of the folder around it, and a user's folder for temporary files is private.
std::filesystem::path makePrivateFolder(const std::filesystem::path& start) {
    std::random_device random;
    for (;;) {
        const std::wstring name = start.native() + std::to_wstring(random());
        if (_wmkdir(name.c_str()) == 0) return name;
        if (errno != EEXIST) return {};
    }
}

std::filesystem::path ownProgram() {
    constexpr DWORD kLongestPath = 32768;
    std::wstring name(kLongestPath, L'\0');
    name.resize(GetModuleFileNameW(nullptr, name.data(), kLongestPath));
    return name;
}

bool hasDisplay() {
    return true;
}

void keepOutputAsWritten() {
    _setmode(_fileno(stdout), _O_BINARY);
    SetConsoleOutputCP(CP_UTF8);
}

void beforeInterruption(void (*cleanUp)()) {
    cleanUpOnInterruption = cleanUp;
    SetConsoleCtrlHandler(onConsoleEvent, TRUE);
}

void catchCutMappings(MappingFinder /*find*/) {} // Windows does not let a mapped file shrink

} // namespace shapescope::platform
