#pragma once

#include <QRectF>

#include "core/analysis/marks.h"
#include "core/layout/cost_tables.h"
#include "ui/render/differences.h"
#include "ui/render/theme.h"

namespace shapescope {

inline QRectF qt(const Rect& rect) {
    return {rect.x, rect.y, rect.width, rect.height};
}
inline QPointF qt(Point point) {
    return {point.x, point.y};
}
inline Point toPoint(QPointF point) {
    return {point.x(), point.y()};
}
inline Rect toRect(const QRectF& rect) {
    return {rect.x(), rect.y(), rect.width(), rect.height()};
}

/// Marks, carried over to the boxes of one outline. Whatever is not lit is dimmed.
struct Highlight {
    Highlight(Marks lit, const Model& model, const Outline& outline);

    bool has(Member member) const { return member.unit ? units[member.unit] : blocks[member.block]; }

    Marks marks;
    IdVector<UnitId, bool> units;
    IdVector<BlockId, bool> blocks;
};

using Badges = std::vector<std::pair<NodeId, Severity>>;

/// Marks a box that has a bookmark, a note or both.
struct Pin {
    Member member;
    bool isBookmark = false;
    bool hasText = false;
};
using Pins = std::vector<Pin>;

/// All that a picture depends on besides its Scene. None of it affects layout.
struct Appearance {
    const Theme* theme = &Theme::of(false);
    ColorMode colorMode = ColorMode::Operator;
    MetricPtr metric = {}; ///< if there is one, it colours the nodes, whatever the mode
    Binding binding = {};
    Hit selected = {};
    Hit hovered = {};
    std::shared_ptr<const Highlight> highlight = {};
    Badges badges = {};
    Pins pins = {};
    std::shared_ptr<const BlockAmounts> blockAmounts = {}; ///< of the metric; without them, blocks are grey
    std::shared_ptr<const Differences> differences = {};
    std::shared_ptr<const Recording> recording = {};
};

/// The nodes that have something wrong with them at these sizes.
Badges badgesFor(const Findings& findings);
/// Null unless the mode is that of a metric.
MetricPtr metricFor(ColorMode mode);

QColor blockColor(const Scene& scene, const Appearance& appearance, BlockId block);
QColor headerColor(const Scene& scene, const Appearance& appearance, NodeId node);

using Legend = std::vector<std::pair<std::string, QColor>>;

/// What each colour in the scene's graph means; empty when the colours are those of operators, which name themselves.
Legend legendFor(const Scene& scene, const Appearance& appearance);
/// The families of the operators that the scene's boxes have.
Legend operatorLegend(const Scene& scene, const Appearance& appearance);
/// What the colours stand for, with the unit.
std::string legendHeading(const Appearance& appearance);

} // namespace shapescope
