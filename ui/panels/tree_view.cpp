#include "ui/panels/tree_view.h"

#include <QPainter>

namespace shapescope {

TreeView::TreeView(QWidget* parent) : QTreeView(parent) {
    setUniformRowHeights(true);
    setIndentation(14);
}

void TreeView::drawBranches(QPainter* painter, const QRect& rect, const QModelIndex& index) const {
    if (selectionModel()->isSelected(index)) painter->fillRect(rect, palette().highlight());
    if (!model()->hasChildren(index)) return;
    const QPointF centre(rect.right() - indentation() / 2.0 + 2, QRectF(rect).center().y());
    const auto corner = [&](double along, double across) {
        return centre + (isExpanded(index) ? QPointF(across, along) : QPointF(along, across));
    };
    painter->save();
    painter->setRenderHint(QPainter::Antialiasing);
    painter->setPen(Qt::NoPen);
    painter->setBrush(palette().text());
    painter->drawPolygon(QPolygonF({corner(-2.5, -3.5), corner(-2.5, 3.5), corner(3, 0)}));
    painter->restore();
}

} // namespace shapescope
