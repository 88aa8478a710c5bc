#include "core/io/input_file.h"

#include <QFile>
#include <algorithm>
#include <cstdio>

#include "core/base/error.h"
#include "core/io/mapping_guard.h"
#include "core/platform/platform.h"

namespace shapescope {

namespace {

/// Qt would turn a name that is not UTF-8 into another one, so the C library opens the file.
bool openForReading(QFile& file, const std::filesystem::path& path) {
    std::FILE* handle = platform::openForReading(path);
    return handle != nullptr && file.open(handle, QIODevice::ReadOnly | QIODevice::Unbuffered, QFile::AutoCloseHandle);
}

} // namespace

struct InputFile::Storage {
    QFile file;
    QByteArray copy;
    std::optional<MappingGuard> guard;
};

InputFile::InputFile(std::filesystem::path path) : path_(std::move(path)), storage_(std::make_unique<Storage>()) {
    constexpr qint64 kMapFrom = qint64{32} << 20;
    std::error_code problem;
    if (!std::filesystem::is_regular_file(path_, problem)) {
        throw Error(problem ? problem.message() : "not a regular file");
    }
    QFile& file = storage_->file;
    if (!openForReading(file, path_)) throw Error(std::generic_category().message(errno));
    if (const qint64 size = file.size(); size >= kMapFrom) {
        const void* mapped = file.map(0, size);
        if (!mapped) throw Error(file.errorString().toStdString());
        bytes_ = {static_cast<const char*>(mapped), static_cast<std::size_t>(size)};
        storage_->guard.emplace(bytes_);
        return;
    }
    storage_->copy = file.readAll();
    if (file.error() != QFileDevice::NoError) throw Error(file.errorString().toStdString());
    bytes_ = {storage_->copy.constData(), static_cast<std::size_t>(storage_->copy.size())};
}

InputFile::~InputFile() = default;

void InputFile::throwIfCut() const {
    if (storage_->guard && storage_->guard->wasCut()) throw Error("the file was cut short while it was being read");
}

std::string readPart(const std::filesystem::path& path, Int offset, Int length) {
    std::error_code problem;
    QFile file;
    if (!std::filesystem::is_regular_file(path, problem) || !openForReading(file, path) || offset < 0 ||
        offset > file.size() || !file.seek(offset)) {
        return {};
    }
    return file.read(std::clamp<Int>(length, 0, file.size() - offset)).toStdString();
}

std::optional<std::filesystem::path> pathBeside(const std::filesystem::path& model, std::string_view relative) {
    const std::filesystem::path inside = std::filesystem::path(relative).lexically_normal();
    if (inside.empty() || inside.has_root_path() || *inside.begin() == "..") return std::nullopt;
    return model.parent_path() / inside;
}

} // namespace shapescope
