#pragma once

#include <QWidget>

#include "ui/models/table_model.h"
#include "ui/state/job.h"

class QHBoxLayout;
class QLabel;
class QLineEdit;
class QTableView;

namespace shapescope {

/// A Table with a filter, sorting by its headers, and CSV out. Sorting and filtering run in the background.
class TableView : public QWidget {
    Q_OBJECT

public:
    /// `mayWrite` throws Error for a file that must not be replaced.
    TableView(QWidget* parent, std::function<void(const std::filesystem::path&)> mayWrite);

    /// `make` runs off the UI thread, and must own all that it reads. `shown` runs once its table is on show.
    void setSource(std::function<Table()> make, std::function<void()> shown = {});
    /// Goes left of the filter.
    void addControl(QWidget* control);
    void clearSorting();
    /// As rows of the Table.
    std::vector<std::size_t> selectedRows() const;
    const std::vector<std::size_t>& shownRows() const { return model_.rows(); }
    /// The selected rows, or all that are shown if at most one is selected.
    void copyCsv() const;
    void saveCsv(const QString& path);

Q_SIGNALS:
    void rowChosen(std::size_t row);
    void rowActivated(std::size_t row);
    void selectionChanged();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void refresh();

    std::function<void(const std::filesystem::path&)> mayWrite_;
    std::function<Table()> make_;
    std::function<void()> onShown_;
    TableModel model_;
    QHBoxLayout* controls_;
    QLineEdit* filter_;
    QLabel* status_;
    QTableView* view_;
    Job job_{this};
};

} // namespace shapescope
