#pragma once

#include <QAbstractTableModel>

#include "core/analysis/table.h"

namespace shapescope {

/// Some rows of a Table, in some order.
class TableModel : public QAbstractTableModel {
    Q_OBJECT

public:
    /// With the same columns as before, the view keeps its place.
    void show(Table table, std::vector<std::size_t> rows);
    const Table& table() const { return table_; }
    const std::vector<std::size_t>& rows() const { return rows_; }

    /// For the arrow in that column's title. The style's own would lie over a title at the right.
    void markSorted(std::size_t column, bool descending);

    int rowCount(const QModelIndex& parent) const override;
    int columnCount(const QModelIndex& parent) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    Table table_;
    std::vector<std::size_t> rows_;
    std::size_t sorted_ = SIZE_MAX;
    bool descending_ = false;
};

} // namespace shapescope
