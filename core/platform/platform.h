#pragma once

#include <cstdio>
#include <filesystem>
#include <string_view>

// All that differs between operating systems is declared in this folder, and defined in posix/ and in windows/.
//
// A narrow string that names a file is UTF-8 everywhere. On Windows, the program's manifest makes that so for its
// arguments and for std::filesystem.

namespace shapescope::platform {

/// In binary mode. Null, with errno set, if it cannot be opened.
std::FILE* openForReading(const std::filesystem::path& path);
/// False, with errno set, if the file may not be written.
bool isWritable(const std::filesystem::path& path);
/// Makes a folder for this user alone, whose name is `start` and a few more letters. Empty, with errno set, on failure.
std::filesystem::path makePrivateFolder(const std::filesystem::path& start);

/// The file of the running program; empty if the system does not tell.
std::filesystem::path ownProgram();
/// Whether a window can be shown.
bool hasDisplay();
/// Stops the system from changing the line ends of standard output.
void keepOutputAsWritten();

/// Runs `cleanUp` when Ctrl+C or its like is about to end the process. Call it before any thread starts.
void beforeInterruption(void (*cleanUp)());

/// Asked about an address in a mapped file that can no longer be read. It returns that mapping, whose rest then reads
/// as zeros, or nothing for an address that it does not know. It runs in a signal handler.
using MappingFinder = std::string_view (*)(const char* address);
void catchCutMappings(MappingFinder find);

} // namespace shapescope::platform
