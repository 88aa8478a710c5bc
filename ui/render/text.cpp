#include "ui/render/text.h"

#include <QFontMetricsF>
#include <QPainter>
#include <QRawFont>
#include <algorithm>

#include "core/base/text.h"

namespace shapescope {
namespace {

constexpr std::array kFonts{Font::Title, Font::Body, Font::Small, Font::Mono};
constexpr int kAscii = 128;

QString asciiTable() {
    QString all;
    for (int code = 0; code < kAscii; ++code) all += QChar(code < ' ' || code == kAscii - 1 ? ' ' : code);
    return all;
}

bool isAscii(std::string_view text) {
    return std::ranges::all_of(text, [](char c) { return static_cast<unsigned char>(c) < kAscii; });
}

double advance(char c, Font font) {
    static const auto kAdvances = [] {
        std::array<QList<QPointF>, kFonts.size()> all;
        for (const Font each : kFonts) {
            const QRawFont raw = QRawFont::fromFont(fontFor(each));
            all.at(static_cast<std::size_t>(each)) =
                raw.advancesForGlyphIndexes(raw.glyphIndexesForString(asciiTable()), QRawFont::UseDesignMetrics);
        }
        return all;
    }();
    return kAdvances.at(static_cast<std::size_t>(font)).value(c).x();
}

} // namespace

QString html(std::string_view text) {
    constexpr std::size_t kLongest = 4000;
    return qt(shortened(text, kLongest)).toHtmlEscaped();
}

QString plainLine(std::string_view text) {
    constexpr std::size_t kLongest = 300;
    return qt(printable(shortened(text, kLongest)));
}

QFont fontFor(Font font) {
    QFont result(font == Font::Mono ? "JetBrains Mono" : "Inter");
    result.setStyleHint(font == Font::Mono ? QFont::Monospace : QFont::SansSerif);
    result.setPixelSize(font == Font::Small ? 11 : font == Font::Mono ? 12 : 13);
    result.setWeight(font == Font::Title ? QFont::DemiBold : QFont::Normal);
    // Unhinted, so that widths scale with the zoom; unshaped, so that // stays two slashes.
    result.setHintingPreference(QFont::PreferNoHinting);
    result.setStyleStrategy(QFont::StyleStrategy(QFont::PreferNoShaping | QFont::NoSubpixelAntialias));
    result.setKerning(false);
    return result;
}

TextWidth textWidth() {
    return [](std::string_view text, Font font) {
        if (!isAscii(text)) return QFontMetricsF(fontFor(font)).horizontalAdvance(qt(text));
        double sum = 0;
        for (const char c : text) sum += advance(c, font);
        return sum;
    };
}

TextPainter::TextPainter(bool asText) : asText_(asText), width_(textWidth()) {
    for (const Font font : kFonts) {
        Face& face = faces_.at(static_cast<std::size_t>(font));
        face.font = fontFor(font);
        const QRawFont raw = QRawFont::fromFont(face.font);
        face.run.setRawFont(raw);
        face.glyphs = raw.glyphIndexesForString(asciiTable());
        face.baseline = std::round(raw.capHeight() / 2);
    }
}

double TextPainter::draw(QPainter& painter, QPointF left, std::string_view text, Font font, const QColor& color) {
    if (text.empty()) return 0;
    Face& face = faces_.at(static_cast<std::size_t>(font));
    left.ry() += face.baseline;
    painter.setPen(color);
    if (asText_ || !isAscii(text)) {
        painter.setFont(face.font);
        painter.drawText(left, qt(text));
        return width(text, font);
    }
    indexes_.clear();
    positions_.clear();
    double x = 0;
    for (const char c : text) {
        indexes_.push_back(face.glyphs.value(c));
        positions_.emplace_back(x, 0);
        x += advance(c, font);
    }
    face.run.setRawData(indexes_.data(), positions_.data(), static_cast<int>(indexes_.size()));
    painter.drawGlyphRun(left, face.run);
    return x;
}

} // namespace shapescope
