#pragma once

#include "ui/render/text.h"
#include "ui/render/theme.h"

// Pieces of Qt's rich text. Whatever comes from a model goes through html().

namespace shapescope {

/// In the monospaced font, with each symbol in its colour and, if asked, as a link to "symbol:ID".
QString html(const StyledText& text, const Theme& theme, bool linked = false);
QString colored(const QString& markup, const QColor& color);
/// A link to "kind:index".
QString link(std::string_view kind, std::size_t index, const QString& markup);
/// The two halves of html(), for a line that is put together from parts: Qt is slow to parse each change of font.
QString coloredSpans(const StyledText& text, const Theme& theme, bool linked = false);
QString monospaced(const QString& markup);

} // namespace shapescope
