#include "core/io/streamed_file.h"

#include <fmt/format.h>
#include <algorithm>
#include <cerrno>
#include <utility>

#include "core/base/error.h"

namespace shapescope {
namespace {

constexpr Int kBufferedBytes = Int{1} << 20;
constexpr Int kBytesBetweenReports = Int{32} << 20;

[[noreturn]] void refuseSource(const std::filesystem::path& source, std::string_view cause) {
    throw Error(fmt::format("cannot read {}: {}", source.string(), cause));
}

} // namespace

StreamedFile::StreamedFile(const std::filesystem::path& path, std::string shownAs,
                           std::function<void(Int bytes)> advance)
    : shownAs_(std::move(shownAs)), advance_(std::move(advance)) {
    if (!file_.create(path)) fail();
}

void StreamedFile::fail() const {
    throw Error(fmt::format("cannot write {}: {}", shownAs_, std::generic_category().message(errno)));
}

void StreamedFile::write(std::string_view bytes) {
    pending_ += bytes;
    if (std::ssize(pending_) < kBufferedBytes) return;
    flush();
}

void StreamedFile::flush() {
    for (std::string_view rest = pending_; !rest.empty();) {
        const Int count = file_.writeAt(size_, rest);
        if (count < 0 && errno == EINTR) continue;
        if (count <= 0) fail();
        rest.remove_prefix(static_cast<std::size_t>(count));
        size_ += count;
        advance_(count);
    }
    pending_.clear();
}

void StreamedFile::openSource(const std::filesystem::path& source) {
    if (source == sourcePath_) return;
    if (!source_.openForReading(source)) refuseSource(source, std::generic_category().message(errno));
    sourcePath_ = source;
}

void StreamedFile::copy(const std::filesystem::path& source, Int offset, Int length) {
    flush();
    openSource(source);
    for (const Int end = offset + length; offset < end;) {
        const auto [start, stop] = source_.nextData(offset, end);
        size_ += start - offset;
        advance_(start - offset);
        for (offset = start; offset < stop;) offset += copySome(offset, stop - offset);
    }
    // Past its end, a file looks like a hole.
    if (source_.size() < offset) refuseSource(source, "it is too short");
}

Int StreamedFile::copySome(Int offset, Int length) {
    if (const Int copied = file_.copyAt(size_, source_, offset, std::min(length, kBytesBetweenReports)); copied > 0) {
        size_ += copied;
        advance_(copied);
        return copied;
    }
    // The kernel does not copy between all file systems. Any other failure shows again here, and on which side it is.
    pending_.resize(static_cast<std::size_t>(std::min(length, kBufferedBytes)));
    const Int count = source_.readAt(offset, pending_);
    if (count <= 0) refuseSource(sourcePath_, count == 0 ? "it is too short" : std::generic_category().message(errno));
    pending_.resize(static_cast<std::size_t>(count));
    flush();
    return count;
}

void StreamedFile::padTo(Int size) {
    flush();
    size_ = std::max(size_, size);
}

void StreamedFile::finish() {
    flush();
    if (!file_.resize(size_) || !file_.close()) fail();
}

} // namespace shapescope
