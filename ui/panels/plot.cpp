#include "ui/panels/plot.h"

#include <QMouseEvent>
#include <QPainter>

#include "core/base/text.h"
#include "ui/render/text.h"

namespace shapescope {
namespace {

constexpr QMarginsF kAroundPlot(12, 42, 12, 20);

} // namespace

Plot::Plot(const Preferences& preferences, QWidget* parent) : QWidget(parent), preferences_(preferences) {
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setMinimumSize(120, 90);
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

QPointF Plot::placeOf(std::size_t point) const {
    const double across = (static_cast<double>(point) + 0.5) / static_cast<double>(series_.amounts.size());
    const double up =
        static_cast<double>(series_.amounts[point].value_or(0)) / static_cast<double>(std::max<Int>(top_, 1));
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

void Plot::paintEvent(QPaintEvent* /*event*/) {
    const Theme& theme = preferences_.theme();
    const QRectF plot = area();
    QPainter painter(this);
    const auto write = [&](const QRectF& where, Qt::Alignment alignment, const QString& text) {
        painter.drawText(where, static_cast<int>(alignment | Qt::AlignVCenter),
                         painter.fontMetrics().elidedText(text, Qt::ElideMiddle, static_cast<int>(where.width())));
    };
    painter.setPen(hasFocus() ? theme.accent : theme.text);
    write({plot.left(), 2, plot.width(), 20}, Qt::AlignLeft, series_.title);
    painter.setFont(fontFor(Font::Small));
    painter.setPen(theme.muted);
    if (top_ < 0) return painter.drawText(plot, Qt::AlignCenter | Qt::TextWordWrap, series_.whyEmpty);
    const QRectF below(plot.left(), plot.bottom(), plot.width() / 2 - 4, kAroundPlot.bottom());
    write(below, Qt::AlignLeft, qt(printable(series_.pointText(0))));
    write(below.translated(plot.width() / 2 + 4, 0), Qt::AlignRight,
          qt(printable(series_.pointText(series_.amounts.size() - 1))));
    const std::optional<std::size_t> shown = pointed_ ? pointed_ : series_.marked;
    if (shown) {
        const MaybeInt amount = series_.amounts[*shown];
        write(
            {plot.left(), 20, plot.width(), 18}, Qt::AlignLeft,
            qt(printable((amount ? series_.amountText(*amount) : "cannot run") + " at " + series_.pointText(*shown))));
    }

    painter.setRenderHint(QPainter::Antialiasing, !series_.asBars);
    const QColor fill = mixed(theme.panel, theme.accent, series_.asBars ? 0.7 : 0.18);
    const double step = plot.width() / static_cast<double>(series_.amounts.size());
    QPolygonF line;
    const auto flush = [&] {
        if (line.empty()) return;
        painter.setPen(Qt::NoPen);
        painter.setBrush(fill);
        painter.drawPolygon(QPolygonF(line)
                            << QPointF(line.back().x(), plot.bottom()) << QPointF(line.front().x(), plot.bottom()));
        painter.setPen(QPen(theme.accent, line.size() == 1 ? 3 : 1.2));
        if (line.size() == 1) {
            painter.drawPoint(line.front());
        } else {
            painter.drawPolyline(line);
        }
        line.clear();
    };
    for (std::size_t point = 0; point < series_.amounts.size(); ++point) {
        const QPointF place = placeOf(point);
        if (!series_.amounts[point]) {
            flush();
        } else if (series_.asBars) {
            const double tall = series_.amounts[point] == 0 ? 0 : std::max(1.0, plot.bottom() - place.y());
            painter.fillRect(QRectF(place.x() - step / 2, plot.bottom() - tall, std::max(1.0, step - 1), tall), fill);
        } else if (!line.empty() && place.x() - line.back().x() < 1) {
            line.back().setY(std::min(line.back().y(), place.y()));
        } else {
            line << place;
        }
    }
    flush();
    painter.setPen(theme.border);
    painter.drawLine(plot.bottomLeft(), plot.bottomRight());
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
