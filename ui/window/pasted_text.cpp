#include "ui/window/pasted_text.h"

#include <QCryptographicHash>
#include <QDir>
#include <QStandardPaths>

#include "core/base/error.h"
#include "core/io/output_file.h"
#include "ui/state/paths.h"

namespace shapescope {

QString storePastedText(const QString& text) {
    // Whatever else people copy, such as a password, has no business on the disk.
    if (!text.contains("def forward(") && !text.contains("graph():")) throw Error("it holds no printed graph");
    const QByteArray bytes = text.toUtf8();
    const QDir folder(QStandardPaths::writableLocation(QStandardPaths::CacheLocation) + "/pasted");
    folder.mkpath(".");
    const QString digest = QCryptographicHash::hash(bytes, QCryptographicHash::Sha256).toHex().left(8);
    QString path = folder.filePath("pasted-" + digest + ".txt");
    writeAtomically(toPath(path), [&](const ByteSink& sink) { sink(bytes.toStdString()); });
    return path;
}

} // namespace shapescope
