#include "core/io/output_file.h"

#include <QSaveFile>

#include "core/base/error.h"

namespace shapescope {

void writeAtomically(const std::filesystem::path& path, const std::function<void(const ByteSink&)>& produce) {
    QSaveFile file(QString::fromStdString(path.string()));
    const auto check = [&](bool succeeded) {
        if (!succeeded) throw Error("cannot write " + path.string() + ": " + file.errorString().toStdString());
    };
    check(file.open(QIODevice::WriteOnly));
    produce([&](std::string_view bytes) { check(file.write(bytes.data(), std::ssize(bytes)) == std::ssize(bytes)); });
    check(file.flush());
    check(file.commit());
}

} // namespace shapescope
