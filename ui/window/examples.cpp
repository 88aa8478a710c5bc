#include "ui/window/examples.h"

#include <QDir>
#include <QFile>
#include <QStandardPaths>
#include <array>

#include "core/io/output_file.h"

namespace shapescope {

std::span<const Example> examples() {
    static const std::array kExamples{Example{"decoder.onnx", "A Llama decoder with a key and value cache"},
                                      Example{"unet.onnx", "A U-Net for images of any size"},
                                      Example{"control_flow.onnx", "A branch and a loop, with bodies to enter"}};
    return kExamples;
}

QString unpackExample(const QString& name) {
    const QDir folder(QStandardPaths::writableLocation(QStandardPaths::CacheLocation));
    QString path = folder.filePath(name);
    const auto contents = [](const QString& from) {
        QFile file(from);
        return file.open(QIODevice::ReadOnly) ? file.readAll().toStdString() : std::string();
    };
    if (const std::string bundled = contents(":/examples/" + name); contents(path) != bundled) {
        folder.mkpath(".");
        writeAtomically(path.toStdString(), [&](const ByteSink& sink) { sink(bundled); });
    }
    return path;
}

} // namespace shapescope
