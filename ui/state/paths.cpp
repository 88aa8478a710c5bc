#include "ui/state/paths.h"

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

} // namespace shapescope
