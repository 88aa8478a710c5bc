#include "core/io/text_file.h"

#include <fmt/format.h>
#include <QTextStream>

#include "core/base/error.h"
#include "core/base/text.h"

namespace shapescope {

std::string decodedText(std::string_view bytes, Int mostBytes, std::string_view what) {
    if (std::ssize(bytes) > mostBytes) throw Error(fmt::format("{} may have at most {}", what, humanBytes(mostBytes)));
    return QTextStream(QByteArray::fromRawData(bytes.data(), std::ssize(bytes))).readAll().toStdString();
}

} // namespace shapescope
