#pragma once

#include <filesystem>
#include <span>
#include <string_view>
#include <utility>

#include "core/base/checked.h"

namespace shapescope::platform {

/// A file that is read and written at given places, without a buffer. Whatever fails sets errno.
class NativeFile {
public:
    NativeFile() = default;
    NativeFile(const NativeFile&) = delete;
    NativeFile& operator=(const NativeFile&) = delete;
    ~NativeFile() { close(); }

    /// Only if there is no such file yet.
    bool create(const std::filesystem::path& path);
    bool openForReading(const std::filesystem::path& path);
    bool close();

    Int size() const;
    bool resize(Int size) const;
    /// The next stretch between `offset` and `end` that is no hole. Where the system cannot tell, all of it.
    std::pair<Int, Int> nextData(Int offset, Int end) const;

    // Each returns how many bytes it has moved, which may be fewer than were asked for, or -1.
    Int readAt(Int offset, std::span<char> bytes) const;
    Int writeAt(Int offset, std::string_view bytes) const;
    /// Within the system's kernel. It fails where the system cannot do that.
    Int copyAt(Int offset, const NativeFile& source, Int sourceOffset, Int length) const;

private:
    int number_ = -1;
};

} // namespace shapescope::platform
