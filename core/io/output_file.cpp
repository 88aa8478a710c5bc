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
    QSaveFile file(QString::fromStdString(path.string()));
    const auto check = [&](bool succeeded) {
        // A write that stops part of the way sets no error.
        const bool hasCause = file.error() != QFileDevice::NoError;
        if (!succeeded)
            throw Error("cannot write " + path.string() + ": " +
                        (hasCause ? file.errorString().toStdString() : "there is no room for all of it"));
    };
    check(file.open(QIODevice::WriteOnly));
    produce([&](std::string_view bytes) { check(file.write(bytes.data(), std::ssize(bytes)) == std::ssize(bytes)); });
    check(file.flush());
    check(file.commit());
}

} // namespace shapescope
