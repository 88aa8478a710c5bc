#include "ui/models/table_model.h"

#include <QGuiApplication>
#include <QPalette>

#include "core/base/text.h"
#include "ui/render/text.h"

namespace shapescope {

void TableModel::show(Table table, std::vector<std::size_t> rows) {
    if (!rows_.empty() && table.rowCount > table_.rowCount && rows.size() > rows_.size() &&
        std::equal(rows_.begin(), rows_.end(), rows.begin()) &&
        std::ranges::equal(table.columns, table_.columns, {}, &Table::Column::title, &Table::Column::title)) {
        beginInsertRows({}, rowCount({}), static_cast<int>(rows.size()) - 1);
        table_ = std::move(table);
        rows_ = std::move(rows);
        endInsertRows();
        Q_EMIT dataChanged(index(0, 0), index(rowCount({}) - 1, columnCount({}) - 1));
        return;
    }
    const bool sameFrame =
        rows.size() == rows_.size() &&
        std::ranges::equal(table.columns, table_.columns, {}, &Table::Column::title, &Table::Column::title);
    if (!sameFrame) beginResetModel();
    table_ = std::move(table);
    rows_ = std::move(rows);
    if (!sameFrame) endResetModel();
    if (sameFrame && !rows_.empty()) Q_EMIT dataChanged(index(0, 0), index(rowCount({}) - 1, columnCount({}) - 1));
}

void TableModel::markSorted(std::size_t column, bool descending) {
    sorted_ = column;
    descending_ = descending;
    if (columnCount({}) > 0) Q_EMIT headerDataChanged(Qt::Horizontal, 0, columnCount({}) - 1);
}

int TableModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(rows_.size());
}

int TableModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(table_.columns.size());
}

QVariant TableModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    const auto column = static_cast<std::size_t>(index.column());
    if (role == Qt::TextAlignmentRole) return headerData(index.column(), Qt::Horizontal, role);
    if (role == Qt::FontRole && table_.columns[column].kind != Table::Column::Kind::Text) return fontFor(Font::Mono);
    const std::size_t row = rows_[static_cast<std::size_t>(index.row())];
    if (role == Qt::ForegroundRole && row >= table_.firstMinorRow) return QGuiApplication::palette().placeholderText();
    if (role == Qt::ToolTipRole) {
        // A narrow column cuts its text, and a unit rounds its number.
        const MaybeInt number = table_.cell(row, column).number;
        const std::string whole = number ? withThousands(*number) : table_.shown(row, column);
        return whole.empty() ? QString() : "<nobr>" + html(whole) + "</nobr>";
    }
    return role == Qt::DisplayRole ? qt(table_.shown(row, column)) : QVariant();
}

QVariant TableModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount({})) return {};
    const Table::Column& column = table_.columns[static_cast<std::size_t>(section)];
    if (role == Qt::TextAlignmentRole)
        return static_cast<int>((column.isNumeric() ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter);
    if (role == Qt::InitialSortOrderRole) return column.isNumeric() ? Qt::DescendingOrder : Qt::AscendingOrder;
    if (role != Qt::DisplayRole) return {};
    if (static_cast<std::size_t>(section) != sorted_) return qt(column.title);
    return qt(column.title + (descending_ ? " ↓" : " ↑"));
}

} // namespace shapescope
