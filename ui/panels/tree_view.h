#pragma once

#include <QTreeView>

namespace shapescope {

/// A tree with the same triangles as the canvas's blocks.
class TreeView : public QTreeView {
    Q_OBJECT

public:
    explicit TreeView(QWidget* parent);

protected:
    void drawBranches(QPainter* painter, const QRect& rect, const QModelIndex& index) const override;
};

} // namespace shapescope
