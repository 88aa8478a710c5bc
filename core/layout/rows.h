#pragma once

#include "core/layout/layered.h"

// The steps of arrange(), and the graph that they share.

namespace shapescope::layered {

/// A box, or a point on a net's trunk. Boxes are on even rows; the odd rows in between hold the labels.
struct Vertex {
    std::size_t row = 0;
    double left = 0; ///< how far it reaches from `x`
    double right = 0;
    double length = 0;
    int box = -1;
    int net = -1; ///< the one that it is a point of, or whose label it carries
    bool hasLabel = false;
    std::size_t order = 0;
    double x = 0;
    int formerRank = -1;              ///< see LayeredGraph::formerBoxes
    std::vector<std::size_t> up = {}; ///< edges
    std::vector<std::size_t> down = {};

    bool isBox() const { return box >= 0; }
};

/// Joins neighbouring rows.
struct Edge {
    std::size_t upper = 0;
    std::size_t lower = 0;
    double upperOffset = 0;
    double lowerOffset = 0;
    bool upperFixed = false;
    bool lowerFixed = false;
    int net = 0;
    bool straight = false;
};

/// A box that is this much shorter than its row would be far from the labels in the next.
inline constexpr double kTallRow = 90;
inline constexpr double kLabelOffset = 7;

struct Rows {
    std::vector<Vertex> vertices; ///< the boxes first
    std::vector<Edge> edges;
    std::vector<std::vector<std::size_t>> rows;
};

Rows makeRows(const LayeredGraph& graph);
/// Orders each row for few crossings.
void orderRows(Rows& rows, const Progress& progress);
/// Gives each vertex its `x`, and each edge its ports.
void placeRows(Rows& rows, const Progress& progress);

} // namespace shapescope::layered
