#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/checked.h"

namespace shapescope {

/// A file's bytes while it is being read. Keep no pointer into them afterwards.
/// A small file is copied, and a large one is mapped.
class InputFile {
public:
    /// Throws Error if it is no readable regular file.
    explicit InputFile(std::filesystem::path path);
    InputFile(const InputFile&) = delete;
    InputFile& operator=(const InputFile&) = delete;
    ~InputFile();

    const std::filesystem::path& path() const { return path_; }
    std::string_view bytes() const { return bytes_; }
    /// If the file has shrunk under its mapping, some bytes have read as zeros.
    void throwIfCut() const;

private:
    struct Storage;
    std::filesystem::path path_;
    std::unique_ptr<Storage> storage_;
    std::string_view bytes_;
};

/// Up to `length` bytes from `offset` on; fewer if the file ends, none if it cannot be read.
std::string readPart(const std::filesystem::path& path, Int offset, Int length);

/// The path that a model names, if it stays inside the model's folder. Symbolic links are not resolved, because
/// download caches are made of them.
std::optional<std::filesystem::path> pathBeside(const std::filesystem::path& model, std::string_view relative);

} // namespace shapescope
