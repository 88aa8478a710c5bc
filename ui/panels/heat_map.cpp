#include "ui/panels/heat_map.h"

#include <fmt/format.h>
#include <QMouseEvent>
#include <QPainter>
#include <cmath>

#include "ui/render/text.h"

namespace shapescope {

HeatMap::HeatMap(const Preferences& preferences, QWidget* parent) : QWidget(parent), preferences_(preferences) {
    setAccessibleName("Heat map");
    setMinimumSize(100, 90);
    connect(&preferences, &Preferences::optionsChanged, this, qOverload<>(&QWidget::update));
}

void HeatMap::show(std::shared_ptr<const Statistics> statistics) {
    statistics_ = std::move(statistics);
    update();
}

QRectF HeatMap::area() const {
    return QRectF(rect()).adjusted(6, 6, -6, -20);
}

void HeatMap::paintEvent(QPaintEvent* /*event*/) {
    if (!statistics_ || statistics_->cells.empty()) return;
    const Theme& theme = preferences_.theme();
    const QColor low(0x2563eb);
    const QColor high(0xe0600b);
    const double reach = std::max(-statistics_->min, statistics_->max);
    QImage image(static_cast<int>(statistics_->cellColumns), static_cast<int>(statistics_->cellRows),
                 QImage::Format_RGB32);
    for (int at = 0; const double cell : statistics_->cells) {
        const QColor colour = std::isnan(cell)
                                  ? QColor(0xff00ff)
                                  : mixed(theme.canvas, cell < 0 ? low : high, reach > 0 ? std::abs(cell) / reach : 0);
        image.setPixelColor(at % image.width(), at / image.width(), colour);
        ++at;
    }
    QPainter painter(this);
    painter.drawImage(area(), image);
    painter.setPen(theme.border);
    painter.drawRect(area());
    painter.setFont(fontFor(Font::Small));
    const QRectF legend(area().left(), area().bottom(), area().width(), 20);
    painter.setPen(low);
    if (statistics_->min < 0) painter.drawText(legend, Qt::AlignVCenter, qt(fmt::format("■ {:.3g}", -reach)));
    painter.setPen(high);
    painter.drawText(legend, Qt::AlignVCenter | Qt::AlignRight, qt(fmt::format("{:.3g} ■", reach)));
}

void HeatMap::mousePressEvent(QMouseEvent* event) {
    const QPointF inside = event->position() - area().topLeft();
    if (statistics_ && area().contains(event->position()))
        Q_EMIT picked(inside.y() / area().height(), inside.x() / area().width());
}

} // namespace shapescope
