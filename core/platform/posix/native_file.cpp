#include "core/platform/native_file.h"

#include <fcntl.h>
#include <unistd.h>
#include <algorithm>
#include <cerrno>

namespace shapescope::platform {

bool NativeFile::create(const std::filesystem::path& path) {
    close();
    number_ = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return number_ >= 0;
}

bool NativeFile::openForReading(const std::filesystem::path& path) {
    close();
    number_ = ::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    return number_ >= 0;
}

bool NativeFile::close() {
    const int old = std::exchange(number_, -1);
    return old < 0 || ::close(old) == 0;
}

Int NativeFile::size() const {
    return ::lseek(number_, 0, SEEK_END);
}

bool NativeFile::resize(Int size) const {
    return ::ftruncate(number_, size) == 0;
}

std::pair<Int, Int> NativeFile::nextData(Int offset, Int end) const {
    const Int start = ::lseek(number_, offset, SEEK_DATA);
    if (start < 0) return {errno == ENXIO ? end : offset, end};
    const Int hole = ::lseek(number_, start, SEEK_HOLE);
    return {std::min(start, end), hole > start ? std::min(hole, end) : end};
}

Int NativeFile::readAt(Int offset, std::span<char> bytes) const {
    return ::pread(number_, bytes.data(), bytes.size(), offset);
}

Int NativeFile::writeAt(Int offset, std::string_view bytes) const {
    return ::pwrite(number_, bytes.data(), bytes.size(), offset);
}

#ifdef __linux__
Int NativeFile::copyAt(Int offset, const NativeFile& source, Int sourceOffset, Int length) const {
    off_t from = sourceOffset;
    off_t to = offset;
    return ::copy_file_range(source.number_, &from, number_, &to, static_cast<std::size_t>(length), 0);
}
#else
Int NativeFile::copyAt(Int /*offset*/, const NativeFile& /*source*/, Int /*sourceOffset*/, Int /*length*/) const {
    errno = ENOSYS;
    return -1;
}
#endif

} // namespace shapescope::platform
