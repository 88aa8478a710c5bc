#include "ui/render/rich_text.h"

#include "core/base/text.h"

namespace shapescope {

QString colored(const QString& markup, const QColor& color) {
    return "<font color='" + color.name() + "'>" + markup + "</font>"; // a style would start Qt's slow CSS parser
}

QString link(std::string_view kind, std::size_t index, const QString& markup) {
    return "<a href='" + qt(kind) + ":" + QString::number(index) + "' style='text-decoration:none'>" + markup + "</a>";
}

QString monospaced(const QString& markup) {
    return "<span style=\"font-family:'JetBrains Mono',monospace; font-size:12px\">" + markup + "</span>";
}

QString coloredSpans(const StyledText& text, const Theme& theme, bool linked) {
    QString markup;
    for (const Span& span : withoutAxes(text)) {
        const QString piece = colored(html(printable(span.text)), theme.of(span));
        markup += linked && span.symbol ? link("symbol", span.symbol.index(), piece) : piece;
    }
    return markup;
}

QString html(const StyledText& text, const Theme& theme, bool linked) {
    return monospaced(coloredSpans(text, theme, linked));
}

} // namespace shapescope
