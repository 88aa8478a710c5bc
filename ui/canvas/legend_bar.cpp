#include "ui/canvas/legend_bar.h"

#include <QPainter>

#include "ui/render/text.h"

namespace shapescope {
namespace {

constexpr int kLegendRow = 20;
constexpr int kLegendPadding = 4;
constexpr int kLegendGap = 14;
constexpr int kSwatchWidth = 17; // with the space after it

} // namespace

LegendBar::LegendBar(const Look& look, QWidget* parent) : QWidget(parent), look_(look) {
    setObjectName("legend");
    setAccessibleName("Legend");
    setAttribute(Qt::WA_NoMousePropagation);
    setCursor(Qt::ArrowCursor);
    hide();
}

void LegendBar::follow(const Scene& scene) {
    const std::tuple key(scene.source, &look_.theme(), look_.options().colorMode, look_.measuredColours());
    if (std::exchange(madeFor_, key) == key) return;
    entries_ = legendFor(scene, look_.appearance());
    update();
}

std::vector<QRect> LegendBar::placesAt(int width) const {
    const QFontMetrics measures(fontFor(Font::Small));
    std::vector<QRect> places;
    QPoint at(kLegendGap, kLegendPadding);
    for (const auto& [name, color] : entries_) {
        const int own = kSwatchWidth + measures.horizontalAdvance(plainLine(name)) + kLegendGap;
        if (at.x() > kLegendGap && at.x() + own > width) at = {kLegendGap, at.y() + kLegendRow};
        places.emplace_back(at, QSize(own, kLegendRow));
        at.rx() += own;
    }
    return places;
}

int LegendBar::heightForWidth(int width) const {
    constexpr int kMostRows = 4; // a file may make up a thousand dtypes
    if (entries_.empty() || !look_.options().legend) return 0;
    return std::min(placesAt(width).back().bottom() + 1, kLegendPadding + kMostRows * kLegendRow) + kLegendPadding;
}

void LegendBar::paintEvent(QPaintEvent* /*event*/) {
    const Theme& theme = look_.theme();
    QPainter painter(this);
    painter.fillRect(rect(), theme.canvas);
    painter.fillRect(0, 0, width(), 1, theme.border);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setFont(fontFor(Font::Small));
    const std::vector<QRect> places = placesAt(width());
    for (std::size_t i = 0; i < places.size(); ++i) {
        painter.setPen(Qt::NoPen);
        painter.setBrush(entries_[i].second);
        painter.drawRoundedRect(QRect(places[i].topLeft() + QPoint(0, 4), QSize(12, 12)), 3, 3);
        painter.setPen(theme.text);
        painter.drawText(places[i].adjusted(kSwatchWidth, 0, 0, 0), Qt::AlignVCenter, plainLine(entries_[i].first));
    }
}

} // namespace shapescope
