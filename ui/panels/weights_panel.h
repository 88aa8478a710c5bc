#pragma once

#include "ui/models/weight_tree_model.h"
#include "ui/panels/tree_view.h"
#include "ui/state/session.h"

namespace shapescope {

/// The model's weights as a tree. It takes the canvas's place for a file that holds no graph.
class WeightsPanel : public TreeView {
    Q_OBJECT

public:
    WeightsPanel(Session& session, QWidget* parent);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void refresh();

    Session& session_;
    WeightTreeModel model_;
    bool outdated_ = false;
};

} // namespace shapescope
