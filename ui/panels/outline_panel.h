#pragma once

#include <QTreeView>

#include "ui/models/outline_model.h"
#include "ui/state/session.h"

namespace shapescope {

/// The tree of the present graph's blocks. It follows the selection, and picking a row reveals it.
class OutlinePanel : public QTreeView {
    Q_OBJECT

public:
    OutlinePanel(Session& session, QWidget* parent);

protected:
    void drawBranches(QPainter* painter, const QRect& rect, const QModelIndex& index) const override;

private:
    void reveal(const QModelIndex& index);
    void followScene();
    void followSelection();

    Session& session_;
    OutlineModel model_;
    bool following_ = false;
};

} // namespace shapescope
