#pragma once

#include "ui/models/weight_tree_model.h"
#include "ui/panels/tree_view.h"
#include "ui/state/navigation.h"
#include "ui/state/selector.h"

namespace shapescope {

/// The model's weights as a tree. It takes the canvas's place for a file that holds no graph.
class WeightsPanel : public TreeView {
    Q_OBJECT

public:
    WeightsPanel(const ShownModel& shown, const Selector& selector, Navigation& navigation, QWidget* parent);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void refresh();

    const ShownModel& shown_;
    const Selector& selector_;
    Navigation& navigation_;
    WeightTreeModel model_;
    bool outdated_ = false;
};

} // namespace shapescope
