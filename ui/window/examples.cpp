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
                                      Example{"control_flow.onnx", "A branch and a loop, with bodies to enter"},
                                      Example{"frozen_batch", "A GraphNet sample whose batch is frozen"}};
    return kExamples;
}

QString unpackExample(const QString& name) {
    const QDir cache(QStandardPaths::writableLocation(QStandardPaths::CacheLocation));
    const auto contents = [](const QString& from) {
        QFile file(from);
        return file.open(QIODevice::ReadOnly) ? file.readAll().toStdString() : std::string();
    };
    QStringList files = QDir(":/examples/" + name).entryList(QDir::Files);
    for (QString& file : files) file.prepend(name + "/");
    for (const QString& file : files.empty() ? QStringList{name} : files) {
        const std::string bundled = contents(":/examples/" + file);
        if (contents(cache.filePath(file)) == bundled) continue;
        cache.mkpath(QFileInfo(file).path());
        writeAtomically(cache.filePath(file).toStdString(), [&](const ByteSink& sink) { sink(bundled); });
    }
    return cache.filePath(name);
}

} // namespace shapescope
