#pragma once

#include "ui/models/outline_model.h"
#include "ui/panels/tree_view.h"
#include "ui/state/navigation.h"
#include "ui/state/selector.h"
#include "ui/state/sizes.h"

namespace shapescope {

/// The tree of the present graph's blocks. It follows the selection, and picking a row reveals it.
class OutlinePanel : public TreeView {
    Q_OBJECT

public:
    OutlinePanel(const ShownModel& shown, const BoundSizes& sizes, const Selector& selector, Navigation& navigation,
                 QWidget* parent);

private:
    Selection selectionAt(const QModelIndex& index) const;
    void reveal(const QModelIndex& index);
    void followScene();
    void followSizes();
    void followSelection();

    const ShownModel& shown_;
    const BoundSizes& sizes_;
    const Selector& selector_;
    Navigation& navigation_;
    OutlineModel model_;
    bool following_ = false;
};

} // namespace shapescope
