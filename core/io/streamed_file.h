#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "core/platform/native_file.h"

namespace shapescope {

/// A new file that is mostly made of parts of other files. Those do not pass through memory, and their holes stay
/// holes.
class StreamedFile {
public:
    /// An Error calls it `shownAs`. `advance` hears of each stretch of bytes that is done, and may throw.
    StreamedFile(const std::filesystem::path& path, std::string shownAs, std::function<void(Int bytes)> advance);

    void write(std::string_view bytes);
    /// Throws Error if the source ends sooner.
    void copy(const std::filesystem::path& source, Int offset, Int length);
    /// Zeros up to this size.
    void padTo(Int size);
    /// Nothing is sure to be written before this.
    void finish();

private:
    void flush();
    void openSource(const std::filesystem::path& source);
    /// Returns how much it has copied, which is at least a byte.
    Int copySome(Int offset, Int length);
    [[noreturn]] void fail() const;

    std::string shownAs_;
    std::function<void(Int)> advance_;
    platform::NativeFile file_;
    platform::NativeFile source_;
    std::filesystem::path sourcePath_;
    std::string pending_;
    Int size_ = 0; ///< without what is pending
};

} // namespace shapescope
