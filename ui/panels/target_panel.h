#pragma once

#include "core/target/support.h"
#include "ui/panels/table_view.h"
#include "ui/state/look.h"
#include "ui/state/navigation.h"

class QComboBox;

namespace shapescope {

/// Which operators a runtime or the model's own delegates take. While it is on show, that colours the nodes.
class TargetPanel : public QWidget {
    Q_OBJECT

public:
    TargetPanel(const ShownModel& shown, const BoundSizes& sizes, Look& look, Navigation& navigation);

    /// Adds it to the choices, and picks it. One that cannot be read only gives a message.
    void addTarget(const std::function<Target()>& read);

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    void offerTargets();
    void judge();
    void describe();
    void restoreColours();

    const ShownModel& shown_;
    const BoundSizes& sizes_;
    Look& look_;
    QComboBox* choice_;
    QLabel* verdict_;
    TableView* table_;
    std::vector<std::shared_ptr<const Target>> targets_; ///< null stands for the delegates
    std::string format_;                                 ///< that they were picked for
    std::weak_ptr<const Document> judged_;
    std::shared_ptr<const Support> support_;
    std::size_t turn_ = 0; ///< which of a row's nodes was shown last
    MetricPtr colours_;
    MetricPtr coloursBefore_;
    Job job_{this};
};

} // namespace shapescope
