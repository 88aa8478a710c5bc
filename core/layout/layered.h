#pragma once

#include <optional>
#include <vector>

#include "core/base/progress.h"
#include "core/layout/geometry.h"

// The layout of one block's members. It knows boxes and nets only, and always runs downwards.

namespace shapescope {

struct LayeredGraph {
    static constexpr int kBorder = -1;

    struct End {
        int box = kBorder;
        std::optional<double> port = {}; ///< from the box's left edge; without one, layout chooses

        bool operator==(const End&) const = default;
    };
    /// One value: a single trunk from its source, with a branch to each sink. Sources come before their sinks.
    struct Net {
        End source;
        std::vector<End> sinks;
        Extent label = {}; ///< beside the trunk, right after the source

        bool operator==(const Net&) const = default;
    };

    std::vector<Extent> boxes;
    std::vector<Net> nets;
    double margin = 0;
    double header = 0;     ///< room before the first row
    double sideHeader = 0; ///< room left of everything
    double titleWidth = 0; ///< no net enters through the first stretch of the top border
    double minLength = 0;
    /// How things stood from left to right in the picture before, if there was one: a rank for each box, and for each
    /// net at the top border. Layout keeps to it where that costs no crossing.
    std::vector<int> formerBoxes = {};
    std::vector<int> formerEntries = {};

    bool operator==(const LayeredGraph&) const = default;
    std::size_t hash() const;
};

/// A piece of a net: straight down from `from`, an S-curve between the two heights, and straight down to `to`.
struct Segment {
    Point from;
    Point to;
    double bendStart = 0;
    double bendEnd = 0;
    int net = 0;
    int sink = LayeredGraph::kBorder; ///< the box that it ends at, if any

    /// Where the segment is at this height.
    double xAt(double y) const;
};

/// One row, and the segments that leave it. Rows are the spatial index.
struct Band {
    double top = 0;
    double bottom = 0; ///< where its segments end, at the latest
    std::vector<int> boxes;
    std::vector<int> labels; ///< by net
    std::vector<Segment> segments;
};

struct Arrangement {
    Extent size;
    std::vector<Rect> boxes;
    std::vector<Rect> labels;    ///< by net; empty where there is none
    std::vector<double> entries; ///< by net: where it crosses the top border, if it does
    std::vector<double> exits;   ///< … and the bottom border
    std::vector<Band> bands;
};

/// No segment passes through a box or a label, and none of those overlap.
Arrangement arrange(const LayeredGraph& graph, const Progress& progress = {});

} // namespace shapescope
