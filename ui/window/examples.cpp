#include "ui/window/examples.h"

#include <QDir>
#include <QFile>
#include <QStandardPaths>
#include <vector>

#include "core/io/output_file.h"

namespace shapescope {

std::span<const Example> examples() {
    static const std::vector<Example> kExamples = [] {
        QFile list(":/examples.tsv");
        std::vector<Example> all;
        if (!list.open(QIODevice::ReadOnly)) return all;
        for (const QString& line : QString::fromUtf8(list.readAll()).split('\n', Qt::SkipEmptyParts)) {
            all.push_back({line.section('\t', 0, 0), line.section('\t', 1)});
        }
        return all;
    }();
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
