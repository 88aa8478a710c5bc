#include "ui/canvas/canvas.h"

#include <QApplication>
#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>
#include <cmath>

#include "core/layout/navigation.h"
#include "ui/canvas/context_menu.h"
#include "ui/canvas/framing.h"
#include "ui/canvas/legend_bar.h"
#include "ui/canvas/minimap.h"
#include "ui/canvas/tooltip.h"
#include "ui/render/card_painter.h"

namespace shapescope {
namespace {

constexpr double kLargestZoom = 4;
constexpr int kMinimapThickness = 64;

} // namespace

Canvas::Canvas(const ShownModel& shown, Selector& selector, const Look& look, Navigation& navigation, QWidget* parent)
    : QWidget(parent),
      shown_(shown),
      selector_(selector),
      look_(look),
      navigation_(navigation),
      minimap_(new Minimap(shown, look, *this)),
      legend_(new LegendBar(look, this)) {
    setObjectName("canvas");
    setAccessibleName("Graph");
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setMinimumSize(240, 200);
    connect(&shown, &ShownModel::sceneChanged, this, &Canvas::arrive);
    connect(&selector, &Selector::revealed, this, &Canvas::revealSelection);
    connect(&look, &Look::changed, this, qOverload<>(&QWidget::update));
    connect(&look, &Look::recoloured, this, &Canvas::followOptions);
}

std::vector<std::pair<QString, QString>> Canvas::gestures() {
    return {{"Drag, wheel, Shift+wheel, Page Up, Page Down", "Pan"},
            {"Ctrl+wheel, pinch", "Zoom at the pointer"},
            {"Home", "Go to the inputs"},
            {"Arrows", "Move along the lines, and between their branches"},
            {"Double-click, Enter", "Open or close a block, or enter a body"},
            {"Alt+double-click, Alt+Enter", "Open or close a block and all that is in it"},
            {"Click on a size", "Show why it is so"},
            {"Right-click, Menu", "Show what can be done with it"}};
}

QRect Canvas::besideLegend() const {
    return rect().adjusted(0, 0, 0, -legendHeight_);
}

/// The minimap has a strip along the graph at any zoom at which less than half of it fits. It does not depend on where
/// the camera is, so the picture never jumps while it is dragged.
QRect Canvas::viewportAt(double zoom) const {
    const QRect all = besideLegend();
    if (!scene_.root || !look_.options().minimap) return all;
    const QSizeF half = qt(scene_.bounds()).size() * zoom / 2;
    if (half.width() <= all.width() && half.height() <= all.height()) return all;
    return scene_.direction() == Direction::Down ? all.adjusted(0, 0, -kMinimapThickness, 0)
                                                 : all.adjusted(0, 0, 0, -kMinimapThickness);
}

void Canvas::placeMargins() {
    legend_->setGeometry(0, height() - legendHeight_, width(), legendHeight_);
    legend_->setVisible(legendHeight_ > 0);
    const QRect strip = QRegion(besideLegend()).subtracted(viewport()).boundingRect();
    if (!strip.isEmpty()) minimap_->setGeometry(strip);
    minimap_->setVisible(!strip.isEmpty());
}

void Canvas::followOptions() {
    if (!scene_.root) return;
    legend_->follow(scene_);
    legendHeight_ = legend_->heightForWidth(width());
    placeMargins();
}

QRectF Canvas::visibleArea() const {
    return {toScene({0, 0}), QSizeF(viewport().size()) / camera_.zoom};
}

QPointF Canvas::toScene(QPointF position) const {
    return camera_.centre + (position - QRectF(viewport()).center()) / camera_.zoom;
}

QPointF Canvas::toView(QPointF scenePoint) const {
    return (scenePoint - camera_.centre) * camera_.zoom + QRectF(viewport()).center();
}

double Canvas::fittingZoom() const {
    return zoomToFit(scene_.bounds(), besideLegend().size());
}

void Canvas::setCamera(Camera camera) {
    if (!scene_.root) return;
    camera.zoom = std::clamp(camera.zoom, std::min(fittingZoom() / 2, 0.2), kLargestZoom);
    // Some of the graph always stays in view.
    const QPointF slack = (QRectF(viewportAt(camera.zoom)).center() - QPointF(20, 20)) / camera.zoom;
    const Rect bounds = scene_.bounds();
    camera.centre = {std::clamp(camera.centre.x(), -slack.x(), bounds.width + slack.x()),
                     std::clamp(camera.centre.y(), -slack.y(), bounds.height + slack.y())};
    camera_ = camera;
    untouched_ = false;
    navigation_.noteCamera(camera);
    placeMargins();
    update();
    Q_EMIT cameraChanged();
}

void Canvas::fit() {
    if (scene_.root) setCamera({qt(scene_.bounds()).center(), std::min(1.0, fittingZoom())});
}

void Canvas::zoomAt(QPointF position, double factor) {
    if (!scene_.root) return;
    // From beside the graph, about its nearest point; otherwise a narrow graph would be zoomed out of the view.
    const QPointF pointed = toScene(position);
    const QPointF fixed(std::clamp(pointed.x(), 0.0, scene_.bounds().width),
                        std::clamp(pointed.y(), 0.0, scene_.bounds().height));
    position = toView(fixed);
    setCamera({camera_.centre, camera_.zoom * factor});
    setCamera({camera_.centre + fixed - toScene(position), camera_.zoom});
}

void Canvas::arrive(const Arrival& arrival) {
    const Scene before = std::exchange(scene_, shown_.scene());
    hovered_ = {};
    alternatives_.clear();
    followOptions();
    if (arrival.kind == Arrival::Kind::Restore) {
        setCamera(arrival.camera);
        keepBoxInView(); // the boxes may have had other sizes then
    } else if (arrival.kind == Arrival::Kind::First || !before.root ||
               (untouched_ && before.direction() != scene_.direction())) {
        startAtInputs();
    } else {
        keepInPlace(before);
        if (arrival.kind == Arrival::Kind::Frame) frame(arrival.block);
        keepBoxInView();
    }
    anchor_.reset();
}

void Canvas::startAtInputs() {
    const double zoom = firstCamera(scene_, besideLegend().size()).zoom;
    setCamera(firstCamera(scene_, viewportAt(zoom).size()));
    untouched_ = true;
}

void Canvas::frame(BlockId block) {
    if (!block) {
        keepBoxInView();
        return setCamera(centredAcross(scene_, camera_, viewport().size()));
    }
    const QSize room = viewportAt(std::max(camera_.zoom, kReadableZoom)).size();
    if (const auto area = scene_.rectOf({.block = block})) setCamera(framing(scene_, *area, camera_, room));
}

void Canvas::keepBoxInView() {
    setCamera(withBoxInView(scene_, camera_, viewport().size()));
}

void Canvas::keepInPlace(const Scene& before) {
    const Member selected = selector_.marked().member;
    const auto selectedRect = &before.outline() == &scene_.outline() ? before.rectOf(selected) : std::nullopt;
    const bool selectionInView = selectedRect && visibleArea().contains(qt(selectedRect->origin()));
    const Member member = anchor_           ? anchor_->member
                          : selectionInView ? selected
                                            : nearestBox(before, toPoint(camera_.centre));
    const auto from = before.rectOf(member);
    const auto to = from ? scene_.rectOf(counterpart(before, member, scene_)) : std::nullopt;
    if (!from || !to) return setCamera(camera_);
    // The same share of the width, and within the name's line, so that a second double-click undoes the first.
    const QPointF held = anchor_ ? toScene(anchor_->position) : QPointF(from->x + from->width / 2, from->y);
    const QPointF now(to->x + (held.x() - from->x) / from->width * to->width,
                      to->y + std::min(held.y() - from->y, metrics::kBlockHeader - 4));
    setCamera({camera_.centre + now - held, camera_.zoom});
}

void Canvas::revealSelection() {
    if (!scene_.root) return;
    const auto found = scene_.rectOf(memberFor(shown_.model(), scene_.outline(), selector_.selection()));
    if (!found) return;
    const QRectF target = qt(found->grown(2 * kCanvasMargin));
    const QRectF view = visibleArea();
    const double edge = std::min(view.width(), view.height()) / 10;
    if (camera_.zoom >= kReadableZoom * 0.7 && view.adjusted(edge, edge, -edge, -edge).contains(target)) return;
    const double zoom = std::max(camera_.zoom, 1.0);
    setCamera(framing(scene_, *found, {target.center(), zoom}, viewportAt(zoom).size()));
}

void Canvas::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), look_.theme().canvas);
    if (!scene_.root) return;
    Appearance appearance = look_.appearance();
    appearance.hovered = hovered_;
    // On whole pixels, so that lines stay sharp and do not shimmer while panning.
    QRectF area = visibleArea();
    area.moveTopLeft(QPointF(std::round(area.x() * camera_.zoom), std::round(area.y() * camera_.zoom)) / camera_.zoom);
    painter.setClipRect(viewport());
    painter_.paint(painter, scene_, appearance, area, camera_.zoom);
    if (!scene_.outline().places.empty()) return;
    painter.setPen(appearance.theme->muted);
    painter.drawText(rect(), Qt::AlignCenter, "This graph has no nodes.");
}

void Canvas::resizeEvent(QResizeEvent* /*event*/) {
    const Extent room = readableRoom(size());
    navigation_.noteRoom({room.width, room.height});
    legendHeight_ = legend_->heightForWidth(width());
    if (untouched_) return startAtInputs();
    setCamera(camera_);
}

Hit Canvas::hitAt(QPointF position) const {
    constexpr double kTolerance = 5;
    const QPointF point = toScene(position);
    return scene_.root ? scene_.hitAt(toPoint(point), std::min(kTolerance / camera_.zoom, 2 * kTolerance)) : Hit();
}

Selection Canvas::selectionFor(const Hit& hit) const {
    if (hit.value) return {.value = hit.value};
    if (!hit.member.unit) return {.block = hit.member.block};
    const Unit& unit = scene_.outline().folded.units[hit.member.unit];
    return {unit.node, unit.value};
}

Pointed Canvas::pointedAt(QPointF position) const {
    const Hit hit = hitAt(position);
    const auto axis = axisAt(scene_, look_.appearance().binding, hit);
    return {selectionFor(hit), axis ? MaybeInt(static_cast<Int>(*axis)) : std::nullopt};
}

void Canvas::setHovered(const Hit& hit) {
    const Hit hovered = hit.value ? Hit{.value = hit.value} : Hit{hit.member};
    if (std::exchange(hovered_, hovered) == hovered) return;
    setCursor(hovered == Hit() ? Qt::ArrowCursor : Qt::PointingHandCursor);
    update();
}

bool Canvas::event(QEvent* event) {
    if (const QEvent::Type type = event->type(); type == QEvent::MouseButtonPress ||
                                                 type == QEvent::MouseButtonDblClick || type == QEvent::Wheel ||
                                                 type == QEvent::KeyPress || type == QEvent::NativeGesture)
        Q_EMIT touched();
    if (event->type() == QEvent::ToolTip && scene_.root) {
        const auto* help = static_cast<QHelpEvent*>(event);
        const Selection pointed = selectionFor(hitAt(help->pos()));
        QToolTip::showText(help->globalPos(), tooltipFor(shown_, look_.appearance(), pointed), this);
        return true;
    }
    if (event->type() == QEvent::NativeGesture) {
        const auto* gesture = static_cast<QNativeGestureEvent*>(event);
        if (gesture->gestureType() == Qt::ZoomNativeGesture) zoomAt(gesture->position(), 1 + gesture->value());
        return true;
    }
    return QWidget::event(event);
}

void Canvas::mousePressEvent(QMouseEvent* event) {
    if (!scene_.root) return;
    if (event->button() == Qt::RightButton) selector_.select(selectionFor(hitAt(event->position())));
    if (event->button() == Qt::LeftButton || event->button() == Qt::MiddleButton) pressedAt_ = event->position();
}

void Canvas::mouseMoveEvent(QMouseEvent* event) {
    if (!pressedAt_) return setHovered(hitAt(event->position()));
    const QPointF moved = event->position() - *pressedAt_;
    if (!dragging_ && moved.manhattanLength() < QApplication::startDragDistance()) return;
    dragging_ = true;
    setCursor(Qt::ClosedHandCursor);
    pressedAt_ = event->position();
    setCamera({camera_.centre - moved / camera_.zoom, camera_.zoom});
}

void Canvas::mouseReleaseEvent(QMouseEvent* event) {
    if (pressedAt_ && !dragging_ && event->button() == Qt::LeftButton) {
        if (const auto [selection, axis] = pointedAt(event->position()); axis) {
            selector_.explain(selection.value, *axis, hitAt(event->position()).member);
        } else {
            selector_.select(selection);
        }
    }
    if (dragging_) unsetCursor();
    pressedAt_.reset();
    dragging_ = false;
}

void Canvas::mouseDoubleClickEvent(QMouseEvent* event) {
    if (event->button() == Qt::LeftButton && scene_.root)
        activate(hitAt(event->position()), event->position(), event->modifiers().testFlag(Qt::AltModifier));
}

void Canvas::activate(const Hit& hit, QPointF position, bool deep) {
    if (hit.body) return navigation_.enter(hit.body);
    if (hit.value) return navigation_.reveal({.value = hit.value});
    if (const BlockId block = hit.member.block) {
        anchor_ = {hit.member, position};
        return navigation_.setOpen(block, !shown_.isOpen(block), deep);
    }
    const NodeId node = selectionFor(hit).node;
    const auto bodies = node ? shown_.model().nodes[node].bodies() : std::vector<std::pair<std::string, GraphId>>();
    if (!bodies.empty()) navigation_.enter(bodies.front().second);
}

void Canvas::wheelEvent(QWheelEvent* event) {
    constexpr double kZoomPerDegree = 0.0016;
    if (event->modifiers().testFlag(Qt::ControlModifier))
        return zoomAt(event->position(), std::exp(event->angleDelta().y() * kZoomPerDegree));
    QPointF delta = event->pixelDelta().isNull() ? QPointF(event->angleDelta()) * 0.8 : QPointF(event->pixelDelta());
    if (event->modifiers().testFlag(Qt::ShiftModifier)) delta = delta.transposed();
    setCamera({camera_.centre - delta / camera_.zoom, camera_.zoom});
}

void Canvas::step(int key) {
    const bool down = scene_.direction() == Direction::Down;
    const Member current = scene_.visible(memberFor(shown_.model(), scene_.outline(), selector_.selection()));
    const int sideways = key == (down ? Qt::Key_Right : Qt::Key_Down) ? 1
                         : key == (down ? Qt::Key_Left : Qt::Key_Up)  ? -1
                                                                      : 0;
    Member next;
    if (current == Member()) {
        next = nearestBox(scene_, toPoint(camera_.centre));
    } else if (sideways == 0) {
        alternatives_ = neighbours(scene_, current,
                                   key == Qt::Key_Down || key == Qt::Key_Right ? Flow::Downstream : Flow::Upstream);
        const auto centre = [&](Member member) { return qt(scene_.rectOf(member).value_or(Rect())).center(); };
        const auto distance = [&](Member member) { return (centre(member) - centre(current)).manhattanLength(); };
        if (!alternatives_.empty()) next = std::ranges::min(alternatives_, {}, distance);
    } else if (const auto at = std::ranges::find(alternatives_, current);
               at != alternatives_.end() && alternatives_.size() > 1) {
        next = alternatives_[static_cast<std::size_t>(
            (at - alternatives_.begin() + sideways + std::ssize(alternatives_)) % std::ssize(alternatives_))];
    } else {
        next = beside(scene_, current, sideways);
    }
    if (next == Member()) return;
    selector_.select(selectionFor({next}));
    revealSelection();
}

void Canvas::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    if (!scene_.root) return QWidget::keyPressEvent(event);
    const bool isArrow = key == Qt::Key_Up || key == Qt::Key_Down || key == Qt::Key_Left || key == Qt::Key_Right;
    if (isArrow && !event->modifiers().testFlag(Qt::AltModifier)) return step(key);
    if (key == Qt::Key_PageUp || key == Qt::Key_PageDown) {
        const QPointF page = qt(
            turned(Point{0, (key == Qt::Key_PageUp ? -0.8 : 0.8) * std::min(width(), height())}, scene_.direction()));
        return setCamera({camera_.centre + page / camera_.zoom, camera_.zoom});
    }
    if (key == Qt::Key_Home) return startAtInputs();
    if (key != Qt::Key_Return && key != Qt::Key_Enter) return QWidget::keyPressEvent(event);
    const Member member = scene_.visible(selector_.marked().member);
    if (const auto found = scene_.rectOf(member)) {
        activate({member}, toView({found->x + found->width / 2, found->y}),
                 event->modifiers().testFlag(Qt::AltModifier));
    }
}

void Canvas::contextMenuEvent(QContextMenuEvent* event) {
    if (!scene_.root) return;
    const bool byKey = event->reason() == QContextMenuEvent::Keyboard;
    const Pointed pointed = byKey ? Pointed{selector_.selection()} : pointedAt(event->pos());
    popUpMenu(*this, event->pos(), [&](QMenu& menu) {
        navigation_.fillMenu(menu, pointed);
        menu.addSeparator();
        for (QAction* action : actions()) {
            if (action->isEnabled()) menu.addAction(action);
        }
    });
}

void Canvas::leaveEvent(QEvent* /*event*/) {
    setHovered({});
}

} // namespace shapescope
