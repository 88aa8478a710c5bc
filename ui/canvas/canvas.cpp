#include "ui/canvas/canvas.h"

#include <QApplication>
#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>
#include <cmath>

#include "core/layout/navigation.h"
#include "ui/canvas/minimap.h"
#include "ui/canvas/tooltip.h"
#include "ui/render/card_painter.h"

namespace shapescope {
namespace {

constexpr double kLargestZoom = 4;
constexpr double kLegibleZoom = 0.7;
constexpr double kCanvasMargin = 14;

} // namespace

Canvas::Canvas(const ShownModel& shown, Selector& selector, const Look& look, Navigation& navigation, QWidget* parent)
    : QWidget(parent),
      shown_(shown),
      selector_(selector),
      look_(look),
      navigation_(navigation),
      minimap_(new Minimap(shown, look, *this)) {
    setObjectName("canvas");
    setAccessibleName("Graph");
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setMinimumSize(240, 200);
    connect(&shown, &ShownModel::sceneChanged, this, &Canvas::arrive);
    connect(&selector, &Selector::revealed, this, &Canvas::revealSelection);
    connect(&look, &Look::changed, this, qOverload<>(&QWidget::update));
}

QRectF Canvas::visibleArea() const {
    return {toScene({0, 0}), QSizeF(size()) / camera_.zoom};
}

QPointF Canvas::toScene(QPointF position) const {
    return camera_.centre + (position - QRectF(rect()).center()) / camera_.zoom;
}

QPointF Canvas::toView(QPointF scenePoint) const {
    return (scenePoint - camera_.centre) * camera_.zoom + QRectF(rect()).center();
}

double Canvas::fittingZoom() const {
    const Rect bounds = scene_.bounds();
    return std::min((width() - 2 * kCanvasMargin) / bounds.width, (height() - 2 * kCanvasMargin) / bounds.height);
}

void Canvas::setCamera(Camera camera) {
    if (!scene_.root) return;
    camera.zoom = std::clamp(camera.zoom, std::min(fittingZoom() / 2, 0.2), kLargestZoom);
    // Some of the graph always stays in view.
    const QPointF slack = (QRectF(rect()).center() - QPointF(20, 20)) / camera.zoom;
    const Rect bounds = scene_.bounds();
    camera.centre = {std::clamp(camera.centre.x(), -slack.x(), bounds.width + slack.x()),
                     std::clamp(camera.centre.y(), -slack.y(), bounds.height + slack.y())};
    camera_ = camera;
    untouched_ = false;
    navigation_.noteCamera(camera);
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
    if (arrival.kind == Arrival::Kind::Restore) {
        setCamera(arrival.camera);
    } else if (arrival.kind == Arrival::Kind::First || !before.root ||
               (untouched_ && before.direction() != scene_.direction())) {
        startAtInputs();
    } else {
        keepInPlace(before);
    }
    anchor_.reset();
}

void Canvas::startAtInputs() {
    const Direction direction = scene_.direction();
    const Rect bounds = turned(scene_.bounds(), direction);
    const Extent view = turned(Extent{width() - 2 * kCanvasMargin, height() - 2 * kCanvasMargin}, direction);
    // All of it if that is still legible; most of it if that helps; otherwise its beginning, at full size.
    const double zoom = fittingZoom() >= kLegibleZoom * 0.85 ? std::min(1.0, fittingZoom())
                        : fittingZoom() >= kLegibleZoom / 2  ? kLegibleZoom
                                                             : std::clamp(view.width / bounds.width, kLegibleZoom, 1.0);

    const Graph& graph = shown_.model().graphs[shown_.graph()];
    const Member first =
        graph.inputs.empty() ? Member() : Member{scene_.outline().folded.sourceOf[graph.inputs.front()]};
    const Rect input =
        turned(scene_.rectOf(first).value_or(
                   scene_.rectOf({UnitId(scene_.outline().places.empty() ? SIZE_MAX : 0)}).value_or(Rect())),
               direction);
    const auto centred = [&](double wanted, double length, double room) {
        return length * zoom <= room ? length / 2 : std::clamp(wanted, room / zoom / 2, length - room / zoom / 2);
    };
    const double top = input.y * zoom < view.height / 2 ? 0 : input.y - 2 * kCanvasMargin;
    setCamera({qt(turned(Point{centred(input.x + input.width / 2, bounds.width, view.width),
                               centred(top + view.height / zoom / 2, bounds.height, view.height)},
                         direction)),
               zoom});
    untouched_ = true;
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
    if (camera_.zoom >= kLegibleZoom * 0.8 && view.adjusted(edge, edge, -edge, -edge).contains(target)) return;
    const double zoom = std::clamp(std::min(width() / target.width(), height() / target.height()), kLegibleZoom,
                                   std::max(camera_.zoom, 1.0));
    const QSizeF half = QSizeF(size()) / zoom / 2;
    // A block that is larger than the view shows its beginning.
    setCamera({{std::min(target.center().x(), target.left() + half.width()),
                std::min(target.center().y(), target.top() + half.height())},
               zoom});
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
    painter_.paint(painter, scene_, appearance, area, camera_.zoom);
    if (!scene_.outline().places.empty()) return;
    painter.setPen(appearance.theme->muted);
    painter.drawText(rect(), Qt::AlignCenter, "This graph has no nodes.");
}

void Canvas::resizeEvent(QResizeEvent* /*event*/) {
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
    if (event->button() == Qt::BackButton) navigation_.goBack();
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
        const Hit hit = hitAt(event->position());
        if (const auto axis = axisAt(scene_, look_.appearance().binding, hit)) {
            selector_.explain(hit.value, static_cast<Int>(*axis));
        } else {
            selector_.select(selectionFor(hit));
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
    if (key == Qt::Key_Up || key == Qt::Key_Down || key == Qt::Key_Left || key == Qt::Key_Right) return step(key);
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

void Canvas::leaveEvent(QEvent* /*event*/) {
    setHovered({});
}

} // namespace shapescope
