#include "ui/models/table_model.h"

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
    return role == Qt::DisplayRole ? qt(table_.shown(rows_[static_cast<std::size_t>(index.row())], column))
                                   : QVariant();
}

QVariant TableModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount({})) return {};
    const Table::Column& column = table_.columns[static_cast<std::size_t>(section)];
    if (role == Qt::TextAlignmentRole)
        return static_cast<int>((column.isNumeric() ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter);
    return role == Qt::DisplayRole ? qt(column.title) : QVariant();
}

} // namespace shapescope
