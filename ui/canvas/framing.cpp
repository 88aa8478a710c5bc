#include "ui/canvas/framing.h"

#include <algorithm>
#include <cmath>

#include "ui/render/appearance.h"

// The helpers work in upright coordinates, in which a graph runs from the top down.

namespace shapescope {
namespace {

enum class Ink : std::uint8_t { Boxes, BoxesAndLabels };

/// Whether `accepts` is true of any closed box, or label, that reaches into the area. It stops at the first.
bool anyInk(const Level& level, Point origin, const Rect& area, Ink ink,
            const std::function<bool(const Rect&)>& accepts) {
    const Arrangement& arrangement = *level.arrangement;
    for (const Band& band : level.bandsBetween(area.y - origin.y, area.bottom() - origin.y)) {
        for (const int index : band.boxes) {
            const Rect box = arrangement.boxes[static_cast<std::size_t>(index)].moved(origin);
            if (!box.intersects(area)) continue;
            const Level* inner = level.inner[static_cast<std::size_t>(index)].get();
            if (inner ? anyInk(*inner, box.origin(), area, ink, accepts) : accepts(box)) return true;
        }
        if (ink == Ink::Boxes) continue;
        for (const int net : band.labels) {
            const Rect label = arrangement.labels[static_cast<std::size_t>(net)].moved(origin);
            if (label.intersects(area) && accepts(label)) return true;
        }
    }
    return false;
}

std::vector<QRectF> inkIn(const Scene& scene, const Rect& area, Ink ink) {
    std::vector<QRectF> found;
    anyInk(*scene.root, {}, area, ink, [&](const Rect& rect) {
        found.push_back(qt(rect));
        return false;
    });
    return found;
}

QRectF united(const std::vector<QRectF>& rects) {
    QRectF all;
    for (const QRectF& each : rects) all |= each;
    return all;
}

Extent roomAt(double zoom, QSizeF size) {
    return {(size.width() - 2 * kCanvasMargin) / zoom, (size.height() - 2 * kCanvasMargin) / zoom};
}

/// The centre nearest to `wanted` of a view of this length that holds all of a stretch, or else lies within it.
double centreFor(double wanted, double from, double to, double length) {
    const double first = from + length / 2;
    const double last = to - length / 2;
    return std::clamp(wanted, std::min(first, last), std::max(first, last));
}

/// The centre of a view of the area's first rows. If they are too wide for it, it keeps `lead`, or their first box.
Point beginningOf(const Scene& scene, const Rect& area, Extent room, const std::optional<Rect>& lead) {
    const double y = area.y + std::min(area.height, room.height) / 2;
    const Rect rows{area.x, area.y, area.width, std::min(area.height, room.height)};
    const QRectF ink = united(inkIn(scene, rows, Ink::BoxesAndLabels));
    const std::vector<QRectF> boxes = inkIn(scene, rows, Ink::Boxes);
    if (boxes.empty()) return {area.x + area.width / 2, y};
    const double x = ink.center().x();
    if (area.width <= room.width) return {centreFor(x, area.x, area.right(), room.width), y};
    if (ink.width() <= room.width) return {x, y};
    // A label may run off the edge sooner than a box, and much of its room is only kept for larger sizes.
    const QRectF allBoxes = united(boxes);
    if (allBoxes.width() <= room.width + kCanvasMargin)
        return {centreFor(x, allBoxes.left(), allBoxes.right(), room.width), y};
    const QRectF kept = lead ? qt(*lead) : std::ranges::min(boxes, {}, &QRectF::top);
    // Its label stands to its right, so it stays out of the last third.
    const double nearKept = centreFor(x, kept.left(), kept.center().x() + room.width / 3, room.width);
    return {centreFor(nearKept, ink.left(), ink.right(), room.width), y};
}

std::optional<Rect> firstInputOf(const Scene& scene) {
    const FoldedGraph& folded = scene.outline().folded;
    const std::vector<ValueId>& inputs = scene.source->document->model().graphs[folded.graph].inputs;
    const auto rect = inputs.empty() ? std::nullopt : scene.rectOf({folded.sourceOf[inputs.front()]});
    return rect ? std::optional(turned(*rect, scene.direction())) : std::nullopt;
}

} // namespace

double zoomToFit(const Rect& area, QSizeF size) {
    const Extent room = roomAt(1, size);
    return std::min(room.width / area.width, room.height / area.height);
}

Extent readableRoom(QSizeF size) {
    return roomAt(kReadableZoom, size);
}

Camera firstCamera(const Scene& scene, QSizeF size) {
    const double fitting = zoomToFit(scene.bounds(), size);
    if (fitting >= kReadableZoom) return {qt(scene.bounds()).center(), std::min(1.0, fitting)};

    const Direction direction = scene.direction();
    Rect area = turned(scene.bounds(), direction);
    // A smaller text is worth it only where it brings much of the graph into view.
    const double widthFitting = turned(roomAt(1, size), direction).width / area.width;
    const double zoom = fitting >= kReadableZoom / 2 ? kReadableZoom : std::clamp(widthFitting, kReadableZoom, 1.0);
    const Extent room = turned(roomAt(zoom, size), direction);
    const std::optional<Rect> input = firstInputOf(scene);
    if (input && input->y > room.height / 2 && area.height > room.height) {
        area.y = std::min(input->y - 2 * kCanvasMargin, area.height - room.height);
        area.height -= area.y;
    }
    return {qt(turned(beginningOf(scene, area, room, input), direction)), zoom};
}

Camera framing(const Scene& scene, const Rect& area, const Camera& from, QSizeF size) {
    constexpr double kLeastZoomForAll = 0.6; // to see all of it is worth a smaller text
    const double fitting = zoomToFit(area, size);
    const double readable = std::max(from.zoom, kReadableZoom);
    if (fitting < kLeastZoomForAll) {
        const Direction direction = scene.direction();
        const Extent room = turned(roomAt(kReadableZoom, size), direction);
        return {qt(turned(beginningOf(scene, turned(area, direction), room, {}), direction)), kReadableZoom};
    }
    const double zoom = std::min(readable, fitting);
    const Extent room = roomAt(zoom, size);
    return {{centreFor(from.centre.x(), area.x, area.right(), room.width),
             centreFor(from.centre.y(), area.y, area.bottom(), room.height)},
            zoom};
}

Camera centredAcross(const Scene& scene, const Camera& camera, QSizeF size) {
    const Direction direction = scene.direction();
    const Extent room = turned(roomAt(camera.zoom, size), direction);
    const Point centre = turned(toPoint(camera.centre), direction);
    const Rect rows{0, centre.y - room.height / 2, turned(scene.bounds(), direction).width, room.height};
    const QRectF boxes = united(inkIn(scene, rows, Ink::Boxes));
    if (boxes.isEmpty() || boxes.width() > room.width) return camera;
    const double middle = united(inkIn(scene, rows, Ink::BoxesAndLabels)).center().x();
    const double x = centreFor(middle, boxes.left(), boxes.right(), room.width);
    return {qt(turned(Point{x, centre.y}, direction)), camera.zoom};
}

Camera withBoxInView(const Scene& scene, const Camera& camera, QSizeF size) {
    constexpr double kInnerShare = 0.8; // a sliver at the edge does not count
    const Direction direction = scene.direction();
    QRectF view({}, size * kInnerShare / camera.zoom);
    view.moveCenter(camera.centre);
    const Rect area = turned(toRect(view), direction);
    if (anyInk(*scene.root, {}, area, Ink::Boxes, [](const Rect&) { return true; })) return camera;

    const QPointF centre = qt(area).center();
    const double farthest = centre.manhattanLength() + scene.bounds().width + scene.bounds().height;
    for (double reach = 100; reach < 2 * farthest + 100; reach *= 2) {
        const std::vector<QRectF> boxes = inkIn(scene, area.grown(reach), Ink::Boxes);
        if (boxes.empty()) continue;
        const auto distance = [&](const QRectF& box) { return (box.center() - centre).manhattanLength(); };
        return {qt(turned(toPoint(std::ranges::min(boxes, {}, distance).center()), direction)), camera.zoom};
    }
    return camera;
}

} // namespace shapescope
