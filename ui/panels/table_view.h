#pragma once

#include <QMenu>

#include "ui/models/table_model.h"
#include "ui/state/job.h"

class QHBoxLayout;
class QLabel;
class QLineEdit;
class QTableView;

namespace shapescope {

class ShareDelegate;
class TotalsRow;

/// A Table with a filter, sorting by its headers, shares, totals, and CSV out. Sorting and filtering run in the
/// background.
class TableView : public QWidget {
    Q_OBJECT

public:
    /// `mayWrite` throws Error for a file that must not be replaced.
    TableView(QWidget* parent, std::function<void(const std::filesystem::path&)> mayWrite);

    /// `make` runs off the UI thread, and must own all that it reads. `shown` runs once its table is on show.
    void setSource(std::function<Table()> make, std::function<void()> shown = {});
    /// Goes left of the filter.
    void addControl(QWidget* control);
    /// Back to the order that the table itself leads with.
    void clearSorting() { sorting_.reset(); }
    void setFilter(const QString& filter);
    /// Selects this row of the Table and scrolls to it, if the filter lets it through. It emits no `rowChosen`.
    void showRow(std::size_t row);
    /// Chooses the next row, or the previous one for -1.
    void step(int direction);
    /// As rows of the Table.
    std::vector<std::size_t> selectedRows() const;
    const std::vector<std::size_t>& shownRows() const { return model_.rows(); }
    /// The selected rows, or all that are shown if at most one is selected.
    void copyCsv() const;
    void saveCsv(const QString& path);

Q_SIGNALS:
    void rowChosen(std::size_t row);
    void cellClicked(std::size_t row, std::size_t column);
    void rowActivated(std::size_t row);
    void selectionChanged();
    /// For the entries about what the row stands for.
    void menuWanted(QMenu* menu, std::size_t row);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    struct Sorting {
        std::size_t column = SIZE_MAX;
        bool descending = true;
    };
    struct Arrangement;

    void refresh();
    void adopt(Arrangement& arranged);
    void orderColumns();
    void fitColumns();

    std::function<void(const std::filesystem::path&)> mayWrite_;
    std::function<Table()> make_;
    std::function<void()> onShown_;
    TableModel model_;
    QHBoxLayout* controls_;
    QLineEdit* filter_;
    QLabel* status_;
    QTableView* view_;
    ShareDelegate* shares_;
    TotalsRow* totals_;
    std::optional<Sorting> sorting_;   ///< the user's
    std::size_t fittedFor_ = SIZE_MAX; ///< the sorted column, which needs room for its arrow and its shares
    bool isQuiet_ = false;             ///< while a change to the view is not the user's
    Job job_{this};
};

} // namespace shapescope
