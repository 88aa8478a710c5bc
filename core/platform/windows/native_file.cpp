#include "core/platform/native_file.h"

#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>
#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdio>

namespace shapescope::platform {
namespace {

unsigned countForOneCall(std::size_t bytes) {
    return static_cast<unsigned>(std::min<std::size_t>(bytes, INT_MAX));
}

} // namespace

bool NativeFile::create(const std::filesystem::path& path) {
    close();
    number_ = _wopen(path.c_str(), _O_WRONLY | _O_CREAT | _O_EXCL | _O_BINARY | _O_NOINHERIT, _S_IREAD | _S_IWRITE);
    return number_ >= 0;
}

bool NativeFile::openForReading(const std::filesystem::path& path) {
    close();
    number_ = _wopen(path.c_str(), _O_RDONLY | _O_BINARY | _O_NOINHERIT);
    return number_ >= 0;
}

bool NativeFile::close() {
    const int old = std::exchange(number_, -1);
    return old < 0 || _close(old) == 0;
}

Int NativeFile::size() const {
    return _filelengthi64(number_);
}

bool NativeFile::resize(Int size) const {
    return _chsize_s(number_, size) == 0;
}

std::pair<Int, Int> NativeFile::nextData(Int offset, Int end) const {
    return {offset, end};
}

Int NativeFile::readAt(Int offset, std::span<char> bytes) const {
    if (_lseeki64(number_, offset, SEEK_SET) < 0) return -1;
    return _read(number_, bytes.data(), countForOneCall(bytes.size()));
}

Int NativeFile::writeAt(Int offset, std::string_view bytes) const {
    if (_lseeki64(number_, offset, SEEK_SET) < 0) return -1;
    return _write(number_, bytes.data(), countForOneCall(bytes.size()));
}

Int NativeFile::copyAt(Int /*offset*/, const NativeFile& /*source*/, Int /*sourceOffset*/, Int /*length*/) const {
    errno = ENOSYS;
    return -1;
}

} // namespace shapescope::platform
