#pragma once

#include "core/layout/cost_tables.h"
#include "ui/panels/table_view.h"
#include "ui/state/navigation.h"
#include "ui/state/sizes.h"
#include "ui/state/weight_readings.h"

class QComboBox;

namespace shapescope {

/// The shown graph's tensors, nodes, operators, blocks or dtypes, with their costs at the present sizes.
class TablesPanel : public TableView {
    Q_OBJECT

public:
    TablesPanel(const ShownModel& shown, const BoundSizes& sizes, const WeightReadings& readings,
                Navigation& navigation, QWidget* parent);

Q_SIGNALS:
    void checkRequested();
    void comparisonRequested();
    /// The weight is selected. The position counts in row-major order.
    void elementRequested(shapescope::Int position);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void offerReadings();
    void goToWorstElement(std::size_t row);
    void rebuild();

    const ShownModel& shown_;
    const BoundSizes& sizes_;
    const WeightReadings& readings_;
    Navigation& navigation_;
    QComboBox* kind_;
    std::shared_ptr<const SceneSource> source_; ///< of the table on show
    std::vector<CostTable::Target> targets_;
    std::size_t firstReadColumn_ = SIZE_MAX;
};

} // namespace shapescope
