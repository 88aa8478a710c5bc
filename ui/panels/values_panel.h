#pragma once

#include <QStandardItemModel>

#include "ui/panels/heat_map.h"
#include "ui/panels/page.h"
#include "ui/panels/plot.h"
#include "ui/state/job.h"

class QComboBox;
class QLabel;
class QLineEdit;
class QStackedWidget;

namespace shapescope {

/// The numbers in the selected weight: statistics, a histogram, a heat map, and a table that shows a page at a time.
class ValuesPanel : public QWidget {
    Q_OBJECT

public:
    ValuesPanel(const ShownModel& shown, Selector& selector, Navigation& navigation, const Preferences& preferences,
                QWidget* parent);

    void goTo(Int row, Int column);
    /// By its position in row-major order. It becomes the first of the page.
    void goToElement(Int position);
    void saveNpy(const QString& path);

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    QWidget* makeTable();
    void followSelection();
    void offerForms();
    void showForm();
    void describe(const std::shared_ptr<const Statistics>& statistics);
    void say(const QString& text);

    const ShownModel& shown_;
    const Selector& selector_;
    const Preferences& preferences_;
    ValueId value_;
    TensorPtr stored_; ///< of the value
    std::optional<Scaling> scaling_;
    TensorPtr tensor_;               ///< on show: that, its scales or its zero points
    std::optional<Scaling> applied_; ///< to what is on show
    QComboBox* form_ = nullptr;
    std::shared_ptr<const Statistics> statistics_;
    Int row_ = 0;
    Int column_ = 0;
    QStackedWidget* pages_;
    QLabel* message_;
    QLabel* status_;
    PageView* facts_;
    Plot* histogram_;
    HeatMap* map_;
    std::array<QLineEdit*, 2> start_{};
    QStandardItemModel cells_;
    Job statisticsJob_{this};
    Job pageJob_{this};
    Job saveJob_{this};
};

} // namespace shapescope
