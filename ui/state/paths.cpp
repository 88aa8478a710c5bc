#include "ui/state/paths.h"

#include <QDir>
#include <QStandardPaths>

namespace shapescope {
namespace {

constexpr char16_t kFirstEscapedByte = 0xdc00;

} // namespace

QString fromPath(const std::filesystem::path& path) {
    const std::string bytes = path.string();
    if (QString text = QString::fromStdString(bytes); text.toStdString() == bytes) return text;
    QString escaped;
    for (const unsigned char byte : bytes) escaped += QChar(byte < 0x80 ? byte : kFirstEscapedByte + byte);
    return escaped;
}

std::filesystem::path toPath(const QString& text) {
    std::string bytes;
    for (qsizetype i = 0; i < text.size(); ++i) {
        if (text[i].isLowSurrogate()) {
            bytes += static_cast<char>(text[i].unicode() - kFirstEscapedByte);
            continue;
        }
        const qsizetype length = text[i].isHighSurrogate() ? 2 : 1;
        bytes += text.mid(i, length).toStdString();
        i += length - 1;
    }
    return bytes;
}

std::vector<std::filesystem::path> toPaths(const QStringList& texts) {
    std::vector<std::filesystem::path> paths;
    for (const QString& text : texts) paths.push_back(toPath(text));
    return paths;
}

QString folderForSaving(const QString& folder) {
    const QFileInfo info(folder);
    const QString cache = QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation);
    const bool isCached = info.absoluteFilePath().startsWith(cache + "/");
    return info.isWritable() && !isCached ? folder : QDir::homePath();
}

} // namespace shapescope
