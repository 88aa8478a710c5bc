#pragma once

#include <QFont>
#include <QGlyphRun>
#include <QString>
#include <array>

#include "core/layout/cards.h"

class QPainter;

namespace shapescope {

inline QString qt(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

/// A model's text as HTML that shows that text. Qt would take minutes over a very long one, so that loses its middle.
QString html(std::string_view text);
/// The same as plain text on one line, for a list or a label.
QString plainLine(std::string_view text);

QFont fontFor(Font font);

/// Measures as TextPainter draws. It can be called from any thread.
TextWidth textWidth();

/// Draws the canvas's text. Shaping would cost more than all else in a frame, so ASCII goes straight to glyphs.
/// It belongs to the thread that made it.
class TextPainter {
public:
    /// With `asText`, it keeps text as text, for SVG and PDF.
    explicit TextPainter(bool asText);

    double width(std::string_view text, Font font) const { return width_(text, font); }
    /// From `left`, centred on its height. Returns the width.
    double draw(QPainter& painter, QPointF left, std::string_view text, Font font, const QColor& color);

private:
    struct Face {
        QFont font;
        QGlyphRun run;
        QList<quint32> glyphs; ///< by ASCII code
        double baseline = 0;
    };

    bool asText_;
    TextWidth width_;
    std::array<Face, 4> faces_;
    std::vector<quint32> indexes_;
    std::vector<QPointF> positions_;
};

} // namespace shapescope
