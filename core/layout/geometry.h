#pragma once

#include <cstdint>

namespace shapescope {

// Doubles, because a large graph is millions of pixels long and floats would be a quarter of a pixel off there.
struct Point {
    double x = 0;
    double y = 0;

    Point operator+(Point other) const { return {x + other.x, y + other.y}; }
    bool operator==(const Point&) const = default;
};

struct Extent {
    double width = 0;
    double height = 0;

    bool operator==(const Extent&) const = default;
};

struct Rect {
    double x = 0;
    double y = 0;
    double width = 0;
    double height = 0;

    bool operator==(const Rect&) const = default;
    double right() const { return x + width; }
    double bottom() const { return y + height; }
    Point origin() const { return {x, y}; }
    Rect moved(Point by) const { return {x + by.x, y + by.y, width, height}; }
    Rect grown(double by) const { return {x - by, y - by, width + 2 * by, height + 2 * by}; }
    bool contains(Point p) const { return p.x >= x && p.x <= right() && p.y >= y && p.y <= bottom(); }
    bool intersects(const Rect& o) const { return x < o.right() && o.x < right() && y < o.bottom() && o.y < bottom(); }
};

enum class Direction : std::uint8_t { Down, Right };

/// Layout always works downwards; this turns its results, or turns them back.
inline Point turned(Point p, Direction direction) {
    return direction == Direction::Down ? p : Point{p.y, p.x};
}
inline Extent turned(Extent e, Direction direction) {
    return direction == Direction::Down ? e : Extent{e.height, e.width};
}
inline Rect turned(Rect r, Direction direction) {
    return direction == Direction::Down ? r : Rect{r.y, r.x, r.height, r.width};
}

} // namespace shapescope
