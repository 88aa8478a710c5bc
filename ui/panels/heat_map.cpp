#include "ui/panels/heat_map.h"

#include <fmt/format.h>
#include <QMouseEvent>
#include <QPainter>
#include <cmath>

#include "ui/render/text.h"

namespace shapescope {

namespace {

/// Scaling a picture down would skip cells, and with them an outlier. This keeps each pixel's most extreme one.
std::vector<double> extremesIn(const std::vector<double>& cells, QSize from, QSize to) {
    std::vector<double> pixels(static_cast<std::size_t>(to.width()) * static_cast<std::size_t>(to.height()));
    for (int at = 0; const double cell : cells) {
        const int row = at / from.width() * to.height() / from.height();
        const int column = at % from.width() * to.width() / from.width();
        const int index = row * to.width() + column;
        double& pixel = pixels[static_cast<std::size_t>(index)];
        if (std::isnan(cell) || std::abs(cell) > std::abs(pixel)) pixel = cell;
        ++at;
    }
    return pixels;
}

} // namespace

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
    if (!statistics_ || statistics_->cells.empty() || area().size().toSize().isEmpty()) return;
    const Theme& theme = preferences_.theme();
    const QColor low(0x2563eb);
    const QColor high(0xe0600b);
    const double reach = std::max(-statistics_->min, statistics_->max);
    const QSize cells(static_cast<int>(statistics_->cellColumns), static_cast<int>(statistics_->cellRows));
    QImage image(cells.boundedTo(area().size().toSize()), QImage::Format_RGB32);
    for (int at = 0; const double cell : extremesIn(statistics_->cells, cells, image.size())) {
        const double strength = reach > 0 ? std::abs(cell) / reach : 0;
        const QColor colour =
            std::isnan(cell) ? QColor(0xff00ff) : mixed(theme.canvas, cell < 0 ? low : high, strength);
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
