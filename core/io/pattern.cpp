#include "core/io/pattern.h"

#include <QRegularExpression>

#include "core/base/error.h"

namespace shapescope {

std::function<bool(std::string_view)> compilePattern(std::string_view pattern) {
    const QRegularExpression regex(QString::fromUtf8(pattern), QRegularExpression::CaseInsensitiveOption);
    if (!regex.isValid()) throw Error("invalid regular expression: " + regex.errorString().toStdString());
    return [regex](std::string_view text) { return regex.match(QString::fromUtf8(text)).hasMatch(); };
}

} // namespace shapescope
