#pragma once

#include "core/layout/cost_tables.h"
#include "ui/panels/table_view.h"
#include "ui/state/navigation.h"
#include "ui/state/sizes.h"

class QComboBox;

namespace shapescope {

/// The shown graph's tensors, nodes, operators, blocks or dtypes, with their costs at the present sizes.
class TablesPanel : public TableView {
    Q_OBJECT

public:
    TablesPanel(const ShownModel& shown, const BoundSizes& sizes, Navigation& navigation, QWidget* parent);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void rebuild();

    const ShownModel& shown_;
    const BoundSizes& sizes_;
    Navigation& navigation_;
    QComboBox* kind_;
    std::shared_ptr<const SceneSource> source_; ///< of the table on show
    std::vector<CostTable::Target> targets_;
};

} // namespace shapescope
