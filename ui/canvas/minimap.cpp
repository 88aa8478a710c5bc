#include "ui/canvas/minimap.h"

#include <QMouseEvent>
#include <QPainter>

#include "ui/canvas/canvas.h"

namespace shapescope {
namespace {

constexpr int kInset = 7;
constexpr double kLeastMarker = 10;

} // namespace

Minimap::Minimap(const ShownModel& shown, const Look& look, Canvas& canvas)
    : QWidget(&canvas), shown_(shown), look_(look), canvas_(canvas) {
    setObjectName("minimap");
    setCursor(Qt::OpenHandCursor);
    hide();
    const auto redraw = [this] {
        picture_ = {};
        update();
    };
    connect(&shown, &ShownModel::sceneChanged, this, redraw);
    connect(&look, &Look::recoloured, this, redraw);
    connect(&canvas, &Canvas::cameraChanged, this, qOverload<>(&QWidget::update));
}

void Minimap::resizeEvent(QResizeEvent* /*event*/) {
    picture_ = {};
}

void Minimap::contextMenuEvent(QContextMenuEvent* event) {
    event->accept(); // the canvas would look for a box behind the strip
}

QTransform Minimap::fromScene() const {
    // A deep model is a thread at its true proportions, so the short side is stretched. A wide one would leave most of
    // the strip empty, so its length is.
    constexpr double kLeastShare = 0.55;
    constexpr double kLeastLength = 0.6;
    const Rect bounds = shown_.scene().bounds();
    const QSizeF room = QSizeF(size()) - QSizeF(2 * kInset, 2 * kInset);
    const double scale = std::min(room.width() / bounds.width, room.height() / bounds.height);
    const bool runsDown = shown_.scene().direction() == Direction::Down;
    const double x = std::max(scale, (runsDown ? kLeastShare : kLeastLength) * room.width() / bounds.width);
    const double y = std::max(scale, (runsDown ? kLeastLength : kLeastShare) * room.height() / bounds.height);
    return {x, 0, 0, y, (width() - bounds.width * x) / 2, (height() - bounds.height * y) / 2};
}

void Minimap::paintEvent(QPaintEvent* /*event*/) {
    const Theme& theme = look_.theme();
    const QTransform transform = fromScene();
    const QRectF frame = QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5);
    if (picture_.isNull()) {
        picture_ = QPixmap(size() * devicePixelRatioF());
        picture_.setDevicePixelRatio(devicePixelRatioF());
        picture_.fill(theme.canvas);
        QPainter painter(&picture_);
        painter.fillRect(x() > 0 ? QRect(0, 0, 1, height()) : QRect(0, 0, width(), 1), theme.border);
        const double zoom = std::min(transform.m11(), transform.m22());
        painter.setTransform(QTransform::fromScale(1 / zoom, 1 / zoom) * transform);
        const Appearance full = look_.appearance();
        const Appearance plain{.theme = &theme,
                               .colorMode = full.colorMode,
                               .metric = full.metric,
                               .binding = full.binding,
                               .highlight = full.highlight};
        painter_.paint(painter, shown_.scene(), plain, qt(shown_.scene().bounds()), zoom);
    }
    QPainter painter(this);
    painter.drawPixmap(0, 0, picture_);
    QRectF view = transform.mapRect(canvas_.visibleArea());
    // A speck would be lost among the boxes of a large graph.
    const QPointF middle = view.center();
    view.setSize(view.size().expandedTo({kLeastMarker, kLeastMarker}));
    view.moveCenter(middle);
    view &= frame.adjusted(3, 3, -4, -4);
    painter.setPen(QPen(theme.canvas, 3));
    painter.drawRect(view);
    QColor tint = theme.accent;
    painter.setPen(tint);
    tint.setAlpha(36);
    painter.setBrush(tint);
    painter.drawRect(view);
}

void Minimap::mousePressEvent(QMouseEvent* event) {
    Q_EMIT canvas_.touched();
    mouseMoveEvent(event);
}

void Minimap::mouseDoubleClickEvent(QMouseEvent* event) {
    mouseMoveEvent(event);
}

void Minimap::mouseMoveEvent(QMouseEvent* event) {
    if (!event->buttons().testFlag(Qt::LeftButton)) return;
    const QTransform transform = fromScene();
    const QPointF offset = event->position() - QPointF(transform.dx(), transform.dy());
    canvas_.setCamera({{offset.x() / transform.m11(), offset.y() / transform.m22()}, canvas_.camera().zoom});
}

} // namespace shapescope
