#include "ui/panels/fit_map.h"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

#include "core/base/text.h"
#include "ui/render/text.h"

namespace shapescope {
namespace {

constexpr QMarginsF kAroundFitMap(52, 22, 12, 36);

QString briefSize(Int size) {
    constexpr Int kKibi = 1024;
    if (size % (kKibi * kKibi) == 0) return QString("%1M").arg(size / kKibi / kKibi);
    return size % kKibi == 0 ? QString("%1K").arg(size / kKibi) : QString::number(size);
}

} // namespace

FitMapView::FitMapView(const Preferences& preferences) : preferences_(preferences) {
    setObjectName("fitMap");
    setAccessibleName("Sizes that fit");
    setCursor(Qt::PointingHandCursor);
}

void FitMapView::present(FitMap map, Int budget, const SymbolNames& names) {
    map_ = std::move(map);
    budget_ = budget;
    across_ = plainLine(names[map_.across]);
    up_ = plainLine(names[map_.up]);
    update();
}

QRectF FitMapView::rectOf(std::size_t cell) const {
    const QRectF plot = QRectF(rect()).marginsRemoved(kAroundFitMap);
    const QSizeF each(plot.width() / static_cast<double>(map_.columns.size()),
                      plot.height() / static_cast<double>(map_.rows.size()));
    const std::size_t row = cell / map_.columns.size();
    const std::size_t column = cell % map_.columns.size();
    return {QPointF(plot.left() + each.width() * static_cast<double>(column),
                    plot.bottom() - each.height() * static_cast<double>(row + 1)),
            each};
}

std::optional<std::size_t> FitMapView::cellAt(QPointF point) const {
    for (std::size_t cell = 0; cell < map_.totals.size(); ++cell) {
        if (rectOf(cell).contains(point)) return cell;
    }
    return std::nullopt;
}

void FitMapView::paintSides(QPainter& painter) const {
    constexpr double kLabelHeight = 16;
    constexpr double kLabelWidth = 36;
    const QSizeF each = rectOf(0).size();
    const auto strideFor = [](double needed, double room) {
        return static_cast<std::size_t>(std::ceil(needed / std::max(room, 1.0)));
    };
    for (std::size_t row = 0; row < map_.rows.size(); row += strideFor(kLabelHeight - 3, each.height())) {
        const double middle = rectOf(row * map_.columns.size()).center().y();
        painter.drawText(QRectF(0, middle - kLabelHeight / 2, kAroundFitMap.left() - 6, kLabelHeight),
                         Qt::AlignRight | Qt::AlignVCenter, briefSize(map_.rows[row]));
    }
    for (std::size_t column = 0; column < map_.columns.size(); column += strideFor(kLabelWidth, each.width())) {
        const QRectF cell = rectOf(column);
        painter.drawText(QRectF(cell.center().x() - kLabelWidth, cell.bottom() + 2, 2 * kLabelWidth, kLabelHeight),
                         Qt::AlignCenter, briefSize(map_.columns[column]));
    }
    const QRectF whole = QRectF(rect()).adjusted(8, 2, -kAroundFitMap.right(), -2);
    painter.drawText(whole, Qt::AlignLeft | Qt::AlignTop, up_);
    painter.drawText(whole, Qt::AlignRight | Qt::AlignTop, "green fits, red does not");
    painter.drawText(whole.adjusted(kAroundFitMap.left(), 0, 0, 0), Qt::AlignHCenter | Qt::AlignBottom, across_);
}

void FitMapView::paintEvent(QPaintEvent* /*event*/) {
    if (map_.totals.empty()) return;
    const Theme& theme = preferences_.theme();
    QPainter painter(this);
    for (std::size_t cell = 0; cell < map_.totals.size(); ++cell) {
        const MaybeInt bytes = map_.totals[cell];
        const double share = static_cast<double>(bytes.value_or(0)) / static_cast<double>(budget_);
        const QColor color = share <= 1 ? mixed(theme.panel, theme.heat(1), 0.55 + 0.45 * share)
                                        : mixed(theme.panel, theme.heat(4), 0.25);
        painter.fillRect(rectOf(cell).adjusted(0, 1, -1, 0), bytes ? color : theme.border);
    }
    painter.setFont(fontFor(Font::Small));
    painter.setPen(theme.muted);
    paintSides(painter);
}

void FitMapView::mousePressEvent(QMouseEvent* event) {
    if (const auto cell = cellAt(event->position()))
        Q_EMIT picked(map_.columns[*cell % map_.columns.size()], map_.rows[*cell / map_.columns.size()]);
}

bool FitMapView::event(QEvent* event) {
    const auto* help = dynamic_cast<QHelpEvent*>(event);
    const std::optional<std::size_t> cell = help ? cellAt(help->pos()) : std::nullopt;
    if (!cell) return QWidget::event(event);
    const MaybeInt bytes = map_.totals[*cell];
    const QString sizes = across_ + " " + QString::number(map_.columns[*cell % map_.columns.size()]) + ", " + up_ +
                          " " + QString::number(map_.rows[*cell / map_.columns.size()]);
    QToolTip::showText(
        help->globalPos(),
        "<nobr>" + sizes.toHtmlEscaped() + ": " + (bytes ? qt(humanBytes(*bytes)) : "it cannot run") + "</nobr>", this);
    return true;
}

} // namespace shapescope
