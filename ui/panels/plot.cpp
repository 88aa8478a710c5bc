#include "ui/panels/plot.h"

#include <QMouseEvent>
#include <QPainter>

#include "core/base/text.h"
#include "ui/render/text.h"

namespace shapescope {
namespace {

constexpr QMarginsF kAroundPlot(kLeftOfPlot, 46, 14, kBelowPlot);

} // namespace

Plot::Plot(const Preferences& preferences, QWidget* parent) : QWidget(parent), preferences_(preferences) {
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setMinimumSize(150, 120);
    connect(&preferences, &Preferences::optionsChanged, this, qOverload<>(&QWidget::update));
}

void Plot::setSeries(Series series) {
    series_ = std::move(series);
    top_ = series_.amounts.empty() ? -1 : std::ranges::max(series_.amounts).value_or(-1);
    pointed_.reset();
    setAccessibleName(series_.title);
    update();
}

QRectF Plot::area() const {
    return QRectF(rect()).marginsRemoved(kAroundPlot);
}

ChartAxis Plot::upwards() const {
    return {0, static_cast<double>(std::max<Int>(top_, 1)), series_.unit};
}

QString Plot::reading(std::size_t point) const {
    const MaybeInt amount = series_.amounts[point];
    const std::string text = !amount                                  ? "no figure"
                             : series_.unit == ChartAxis::Unit::Bytes ? humanBytes(*amount)
                             : series_.unit == ChartAxis::Unit::Macs  ? humanMacs(*amount)
                                                                      : withThousands(*amount);
    return plainLine(text + " at " + series_.pointText(point));
}

QPointF Plot::placeOf(std::size_t point) const {
    const double across = (static_cast<double>(point) + 0.5) / static_cast<double>(series_.amounts.size());
    const double up = upwards().shareOf(static_cast<double>(series_.amounts[point].value_or(0)));
    return {area().left() + across * area().width(), area().bottom() - up * area().height()};
}

std::optional<std::size_t> Plot::pointAt(double x) const {
    if (top_ < 0) return std::nullopt;
    const auto count = static_cast<double>(series_.amounts.size());
    const auto indexAt = [&](double at) {
        return static_cast<std::ptrdiff_t>(std::clamp((at - area().left()) / area().width() * count, 0.0, count - 1));
    };
    return std::max_element(series_.amounts.begin() + indexAt(x - 1), series_.amounts.begin() + indexAt(x + 1) + 1) -
           series_.amounts.begin();
}

void Plot::paintBars(QPainter& painter) const {
    const Theme& theme = preferences_.theme();
    const QRectF plot = area();
    const double step = plot.width() / static_cast<double>(series_.amounts.size());
    for (std::size_t point = 0; point < series_.amounts.size(); ++point) {
        if (series_.amounts[point].value_or(0) == 0) continue;
        const QPointF place = placeOf(point);
        const double tall = std::max(1.0, plot.bottom() - place.y());
        painter.fillRect(QRectF(place.x() - step / 2, plot.bottom() - tall, std::max(1.0, step - 1), tall),
                         mixed(theme.panel, theme.accent, 0.7));
    }
}

void Plot::paintLine(QPainter& painter) const {
    const Theme& theme = preferences_.theme();
    QPolygonF line;
    for (std::size_t point = 0; point < series_.amounts.size(); ++point) {
        if (!series_.amounts[point]) continue;
        const QPointF place = placeOf(point);
        if (!line.empty() && place.x() - line.back().x() < 1) {
            line.back().setY(std::min(line.back().y(), place.y()));
        } else {
            line << place;
        }
    }
    QColor fill = theme.accent;
    fill.setAlphaF(0.16F);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(fill);
    painter.drawPolygon(QPolygonF(line) << QPointF(line.back().x(), area().bottom())
                                        << QPointF(line.front().x(), area().bottom()));
    painter.setPen(QPen(theme.accent, 1.2));
    painter.drawPolyline(line);
    // Where some points have no figure, dots tell which do.
    painter.setPen(QPen(theme.accent, 4.5, Qt::SolidLine, Qt::RoundCap));
    if (std::ranges::count(series_.amounts, MaybeInt()) > 0) painter.drawPoints(line);
}

void Plot::paintEvent(QPaintEvent* /*event*/) {
    constexpr int kEdge = 12;
    const Theme& theme = preferences_.theme();
    QPainter painter(this);
    const auto write = [&](int top, const QString& text) {
        const QRect line(kEdge, top, width() - 2 * kEdge, 18);
        painter.drawText(line, Qt::AlignVCenter, painter.fontMetrics().elidedText(text, Qt::ElideMiddle, line.width()));
    };
    painter.setPen(hasFocus() ? theme.accent : theme.text);
    write(2, series_.title);
    painter.setFont(fontFor(Font::Small));
    painter.setPen(theme.muted);
    if (top_ < 0)
        return painter.drawText(rect().adjusted(kEdge, 0, -kEdge, 0), Qt::AlignCenter | Qt::TextWordWrap,
                                series_.whyEmpty);
    const std::optional<std::size_t> shown = pointed_ ? pointed_ : series_.marked;
    if (shown) write(20, reading(*shown));
    paintAxes(painter, theme, area(), series_.across, upwards());
    if (series_.asBars) {
        paintBars(painter);
    } else {
        paintLine(painter);
    }
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(theme.panel, 1.5));
    painter.setBrush(theme.accent);
    if (shown && (pointed_ || !series_.asBars)) painter.drawEllipse(placeOf(*shown), 4.5, 4.5);
}

void Plot::mouseMoveEvent(QMouseEvent* event) {
    pointed_ = pointAt(event->position().x());
    update();
}

void Plot::mousePressEvent(QMouseEvent* event) {
    if (const auto point = pointAt(event->position().x())) Q_EMIT picked(*point);
}

void Plot::keyPressEvent(QKeyEvent* event) {
    const std::size_t at = pointed_.value_or(series_.marked.value_or(0));
    if (top_ >= 0 && event->key() == Qt::Key_Return) return Q_EMIT picked(at);
    if (top_ < 0 || (event->key() != Qt::Key_Left && event->key() != Qt::Key_Right))
        return QWidget::keyPressEvent(event);
    pointed_ =
        event->key() == Qt::Key_Left ? std::max<std::size_t>(at, 1) - 1 : std::min(at + 1, series_.amounts.size() - 1);
    update();
}

void Plot::leaveEvent(QEvent* /*event*/) {
    pointed_.reset();
    update();
}

} // namespace shapescope
