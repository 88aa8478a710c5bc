#pragma once

#include <QPixmap>
#include <QWidget>

#include "ui/render/scene_painter.h"
#include "ui/state/look.h"

namespace shapescope {

class Canvas;

/// The whole scene in a strip beside the picture, while it does not fit there. Dragging in it moves the view.
class Minimap : public QWidget {
    Q_OBJECT

public:
    Minimap(const ShownModel& shown, const Look& look, Canvas& canvas);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;

private:
    QTransform fromScene() const;

    const ShownModel& shown_;
    const Look& look_;
    Canvas& canvas_;
    ScenePainter painter_{ScenePainter::Target::Minimap};
    QPixmap picture_;
};

} // namespace shapescope
