#include "core/io/output_file.h"

#include <QSaveFile>

#include "core/base/error.h"

namespace shapescope {

void refuseToOverwrite(const std::filesystem::path& model, const std::filesystem::path& output) {
    std::error_code absent;
    if (std::filesystem::equivalent(model, output, absent))
        throw Error("the export would overwrite the model itself; choose another name");
}

void writeAtomically(const std::filesystem::path& path, const std::function<void(const ByteSink&)>& produce) {
    std::error_code absent;
    const std::filesystem::file_status status = std::filesystem::status(path, absent);
    if (std::filesystem::exists(status) && !std::filesystem::is_regular_file(status)) {
        throw Error("cannot write " + path.string() + ": it is there already, and is not a regular file");
    }
    const QString name = QString::fromStdString(path.string());
    if (name.toStdString() != path.string()) throw Error("cannot write " + path.string() + ": its name is not UTF-8");
    QSaveFile file(name);
    const auto check = [&](bool succeeded) {
        // A write that stops part of the way sets no error.
        const bool hasCause = file.error() != QFileDevice::NoError;
        if (!succeeded)
            throw Error("cannot write " + path.string() + ": " +
                        (hasCause ? file.errorString().toStdString() : "the disk has no room for all of it"));
    };
    check(file.open(QIODevice::WriteOnly));
    produce([&](std::string_view bytes) { check(file.write(bytes.data(), std::ssize(bytes)) == std::ssize(bytes)); });
    check(file.flush());
    check(file.commit());
}

} // namespace shapescope
