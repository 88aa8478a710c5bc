#pragma once

#include "ui/models/outline_model.h"
#include "ui/panels/tree_view.h"
#include "ui/state/session.h"

namespace shapescope {

/// The tree of the present graph's blocks. It follows the selection, and picking a row reveals it.
class OutlinePanel : public TreeView {
    Q_OBJECT

public:
    OutlinePanel(Session& session, QWidget* parent);

private:
    void reveal(const QModelIndex& index);
    void followScene();
    void followSelection();

    Session& session_;
    OutlineModel model_;
    bool following_ = false;
};

} // namespace shapescope
