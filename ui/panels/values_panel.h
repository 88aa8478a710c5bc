#pragma once

#include <QStandardItemModel>

#include "ui/panels/heat_map.h"
#include "ui/panels/page.h"
#include "ui/panels/plot.h"
#include "ui/state/job.h"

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
    void saveNpy(const QString& path);

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    QWidget* makeTable();
    void followSelection();
    void describe(const std::shared_ptr<const Statistics>& statistics);
    void say(const QString& text);

    const ShownModel& shown_;
    const Selector& selector_;
    const Preferences& preferences_;
    ValueId value_;
    TensorPtr tensor_;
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
