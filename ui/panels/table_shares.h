#pragma once

#include <QStyledItemDelegate>
#include <QWidget>

#include "ui/models/table_model.h"

class QTableView;

namespace shapescope {

/// By column, as `Table::sums` gives them.
using ColumnSums = std::vector<std::optional<Table::Sum>>;

/// "12%" or "0.4%". It says neither 0% nor 100% of anything in between.
QString percentText(double share);

/// In the column that the rows are sorted by, gives each number its share in figures, and a bar against the largest.
class ShareDelegate : public QStyledItemDelegate {
public:
    ShareDelegate(const TableModel& model, QObject* parent) : QStyledItemDelegate(parent), model_(model) {}

    void setWholes(ColumnSums wholes, std::size_t featured);
    /// From 0 to 1; nothing if the number is unknown, or its column has no whole.
    std::optional<double> shareAt(const QModelIndex& index) const;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;
    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;

private:
    bool showsPercent(const QModelIndex& index) const;

    const TableModel& model_;
    ColumnSums wholes_;
    std::size_t featured_ = 0;
};

/// The totals of a table's columns, in a line that stays below it.
class TotalsRow : public QWidget {
    Q_OBJECT

public:
    explicit TotalsRow(const QTableView& view);

    /// It hides if there are none.
    void setSums(const Table& table, const ColumnSums& sums);
    const QStringList& texts() const { return texts_; }
    int widthFor(int column) const;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    const QTableView& view_;
    QStringList texts_;
};

} // namespace shapescope
