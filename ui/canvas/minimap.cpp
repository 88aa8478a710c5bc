#include "ui/canvas/minimap.h"

#include <QMouseEvent>
#include <QPainter>

#include "ui/canvas/canvas.h"

namespace shapescope {
namespace {

constexpr int kInset = 7;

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
    connect(&canvas, &Canvas::cameraChanged, this, &Minimap::follow);
}

void Minimap::follow() {
    constexpr int kFromEdge = 12;
    const Direction direction = shown_.scene().direction();
    const Extent extent = turned(Extent{96, std::min(200.0, canvas_.height() / 3.0)}, direction);
    const QSize wanted(qRound(extent.width), qRound(extent.height));
    if (wanted != size()) picture_ = {};
    setGeometry(
        {QPoint(canvas_.width() - wanted.width() - kFromEdge, canvas_.height() - wanted.height() - kFromEdge), wanted});
    setVisible(!canvas_.visibleArea().contains(qt(shown_.scene().bounds().grown(-metrics::kBlockMargin))));
    update();
}

QTransform Minimap::fromScene() const {
    // A deep model is a thread at its true proportions, so the short side is stretched.
    constexpr double kLeastShare = 0.55;
    const Rect bounds = shown_.scene().bounds();
    const QSizeF room = QSizeF(size()) - QSizeF(2 * kInset, 2 * kInset);
    const double scale = std::min(room.width() / bounds.width, room.height() / bounds.height);
    const double x = std::max(scale, kLeastShare * room.width() / bounds.width);
    const double y = std::max(scale, kLeastShare * room.height() / bounds.height);
    return {x, 0, 0, y, (width() - bounds.width * x) / 2, (height() - bounds.height * y) / 2};
}

void Minimap::paintEvent(QPaintEvent* /*event*/) {
    const Theme& theme = look_.theme();
    const QTransform transform = fromScene();
    const QRectF frame = QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5);
    if (picture_.isNull()) {
        picture_ = QPixmap(size() * devicePixelRatioF());
        picture_.setDevicePixelRatio(devicePixelRatioF());
        picture_.fill(Qt::transparent);
        QPainter painter(&picture_);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(theme.border);
        painter.setBrush(theme.card);
        painter.drawRoundedRect(frame, 6, 6);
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
    QColor tint = theme.accent;
    painter.setPen(tint);
    tint.setAlpha(36);
    painter.setBrush(tint);
    QRectF view = transform.mapRect(canvas_.visibleArea());
    view.setSize(view.size().expandedTo({3, 3}));
    painter.drawRect(view.intersected(frame.adjusted(3, 3, -4, -4)));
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
