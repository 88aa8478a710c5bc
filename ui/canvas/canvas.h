#pragma once

#include <QWidget>

#include "ui/render/scene_painter.h"
#include "ui/state/look.h"
#include "ui/state/navigation.h"

namespace shapescope {

class LegendBar;
class Minimap;

/// Shows a model's scene, and turns the mouse and the keys into what they mean for it.
class Canvas : public QWidget {
    Q_OBJECT

public:
    Canvas(const ShownModel& shown, Selector& selector, const Look& look, Navigation& navigation, QWidget* parent);

    const Camera& camera() const { return camera_; }
    void setCamera(Camera camera);
    /// The part of the widget that shows the scene. The minimap and the legend have the rest.
    QRect viewport() const { return viewportAt(camera_.zoom); }
    QRect viewportAt(double zoom) const;
    /// The part of the scene that is in view.
    QRectF visibleArea() const;
    QPointF toScene(QPointF position) const;
    QPointF toView(QPointF scenePoint) const;

    void fit();
    void zoomBy(double factor) { zoomAt(QRectF(viewport()).center(), factor); }

    /// What the mouse does, and the keys that are no commands, each with its meaning.
    static std::vector<std::pair<QString, QString>> gestures();

Q_SIGNALS:
    void cameraChanged();
    /// The user is about to do something with it.
    void touched();

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    /// A point of a box that is to stay where it is on the screen through a new layout.
    struct Anchor {
        Member member;
        QPointF position;
    };

    void arrive(const Arrival& arrival);
    void startAtInputs();
    void keepInPlace(const Scene& before);
    void frame(BlockId block);
    void keepBoxInView();
    void revealSelection();
    void followOptions();
    QRect besideLegend() const;
    void placeMargins();
    void zoomAt(QPointF position, double factor);
    double fittingZoom() const;
    Hit hitAt(QPointF position) const;
    Selection selectionFor(const Hit& hit) const;
    Pointed pointedAt(QPointF position) const;
    void activate(const Hit& hit, QPointF position, bool deep);
    void step(int key);
    void setHovered(const Hit& hit);

    const ShownModel& shown_;
    Selector& selector_;
    const Look& look_;
    Navigation& navigation_;
    Scene scene_;
    Camera camera_;
    ScenePainter painter_{ScenePainter::Target::Pixels};
    Minimap* minimap_;
    LegendBar* legend_;
    int legendHeight_ = 0;
    Hit hovered_;
    std::optional<Anchor> anchor_;
    std::optional<QPointF> pressedAt_;
    bool dragging_ = false;
    bool untouched_ = false;           ///< still the first view, which follows the window's size
    std::vector<Member> alternatives_; ///< the other ends of the last step along the lines
};

} // namespace shapescope
