#include "ui/panels/table_shares.h"

#include <QHeaderView>
#include <QPainter>
#include <QScrollBar>
#include <QTableView>

#include "ui/render/text.h"
#include "ui/render/theme.h"

namespace shapescope {
namespace {

constexpr int kCellPadding = 9;
constexpr int kPercentWidth = 44;

} // namespace

QString percentText(double share) {
    const double percent = 100 * share;
    if (percent > 0 && percent < 0.1) return "<0.1%";
    if (percent > 99 && percent < 100) return ">99%";
    return QString::number(percent, 'f', percent > 0 && percent < 9.95 ? 1 : 0) + "%";
}

void ShareDelegate::setWholes(ColumnSums wholes, std::size_t featured) {
    wholes_ = std::move(wholes);
    featured_ = featured;
}

std::optional<double> ShareDelegate::shareAt(const QModelIndex& index) const {
    const auto column = static_cast<std::size_t>(index.column());
    if (column >= wholes_.size()) return std::nullopt;
    const Int whole = wholes_[column].value_or(Table::Sum()).known;
    if (whole <= 0) return std::nullopt;
    const MaybeInt number = model_.table().cell(model_.rows()[static_cast<std::size_t>(index.row())], column).number;
    if (!number) return std::nullopt;
    return static_cast<double>(*number) / static_cast<double>(whole);
}

bool ShareDelegate::showsPercent(const QModelIndex& index) const {
    return static_cast<std::size_t>(index.column()) == featured_ && shareAt(index) > 0.0;
}

void ShareDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const {
    QStyledItemDelegate::paint(painter, option, index);
    if (!showsPercent(index)) return;
    const double share = shareAt(index).value_or(0);
    const Table::Sum whole = wholes_[featured_].value_or(Table::Sum());
    const double ofLargest = share * static_cast<double>(whole.known) / static_cast<double>(whole.largest);
    QRectF bar = option.rect.adjusted(kCellPadding / 2, 3, -kCellPadding / 2, -3);
    bar.setWidth(std::min(ofLargest, 1.0) * bar.width());
    QColor tint = option.palette.link().color();
    tint.setAlphaF(0.16F);
    painter->fillRect(bar, tint);
    const QRectF cell = option.rect.adjusted(kCellPadding, 0, -kCellPadding, 0);
    painter->save();
    painter->setFont(fontFor(Font::Small));
    painter->setPen(option.palette.placeholderText().color());
    painter->drawText(cell, Qt::AlignVCenter, percentText(share));
    painter->restore();
}

QSize ShareDelegate::sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const {
    return QStyledItemDelegate::sizeHint(option, index) + QSize(showsPercent(index) ? kPercentWidth : 0, 0);
}

TotalsRow::TotalsRow(const QTableView& view) : view_(view) {
    setObjectName("totals");
    setFixedHeight(26);
    hide();
    connect(view.horizontalHeader(), &QHeaderView::sectionResized, this, qOverload<>(&QWidget::update));
    connect(view.horizontalScrollBar(), &QScrollBar::valueChanged, this, qOverload<>(&QWidget::update));
}

void TotalsRow::setSums(const Table& table, const ColumnSums& sums) {
    texts_.clear();
    for (std::size_t column = 0; column < sums.size(); ++column) {
        const std::optional<Table::Sum>& sum = sums[column];
        if (!sum) {
            texts_ += column == 0 ? "Total" : "";
        } else if (sum->unknownRows > 0 && sum->known == 0) {
            texts_ += "?";
        } else {
            texts_ += qt((sum->unknownRows > 0 ? "≥ " : "") + table.columns[column].text(sum->known));
        }
    }
    setVisible(std::ranges::any_of(sums, &std::optional<Table::Sum>::has_value));
    setAccessibleName(texts_.join(' '));
    update();
}

int TotalsRow::widthFor(int column) const {
    return QFontMetrics(fontFor(Font::Mono)).horizontalAdvance(texts_.value(column)) + 2 * kCellPadding + 2;
}

void TotalsRow::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setPen(mixed(palette().window().color(), palette().placeholderText().color(), 0.3));
    painter.drawLine(rect().topLeft(), rect().topRight());
    painter.setPen(palette().text().color());
    for (int column = 0; column < texts_.size(); ++column) {
        const QRect cell(view_.columnViewportPosition(column) + kCellPadding, 0,
                         view_.columnWidth(column) - 2 * kCellPadding, height());
        painter.setFont(column == 0 ? font() : fontFor(Font::Mono));
        painter.drawText(cell, (column == 0 ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter, texts_[column]);
    }
}

} // namespace shapescope
