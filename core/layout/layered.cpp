#include "core/layout/layered.h"

#include <algorithm>
#include <cmath>

#include "core/base/checked.h"
#include "core/layout/rows.h"

// Within a row every line runs straight down in a lane of its own; lines bend only in the empty gaps between rows.
// That is why none can touch a box or a label.

namespace shapescope {
namespace {

using layered::Edge;
using layered::Rows;
using layered::Vertex;

constexpr double kArrowRoom = 7;

double upperX(const Rows& rows, const Edge& edge) {
    return rows.vertices[edge.upper].x + edge.upperOffset;
}

double lowerX(const Rows& rows, const Edge& edge) {
    return rows.vertices[edge.lower].x + edge.lowerOffset;
}

double sidewaysTravel(const Rows& rows) {
    double sum = 0;
    for (const Edge& edge : rows.edges) sum += std::abs(upperX(rows, edge) - lowerX(rows, edge));
    return sum;
}

void mirror(Rows& rows) {
    for (std::vector<std::size_t>& row : rows.rows) {
        std::ranges::reverse(row);
        for (std::size_t i = 0; i < row.size(); ++i) rows.vertices[row[i]].order = i;
    }
}

/// How many more neighbours stand as they did before than have swapped. The lines that come in decide if they can.
int agreementWithFormer(const Rows& rows) {
    int agreement = 0;
    for (const std::vector<std::size_t>& row : rows.rows) {
        int left = -1;
        for (const std::size_t id : row) {
            const int rank = rows.vertices[id].formerRank;
            if (rank < 0) continue;
            if (left >= 0 && rank != left) agreement += rank > left ? 1 : -1;
            left = rank;
        }
        if (&row == &rows.rows.front() && agreement != 0) break;
    }
    return agreement;
}

/// Labels reach to the right, so a line that passes on the left needs far less of a detour. The mirror image of an
/// order has the same crossings, unless an open block has fixed the order of several ports.
void placeEitherWayRound(Rows& rows, const Progress& progress) {
    const auto ordersPorts = [&](const std::vector<std::size_t>& edges, bool Edge::*fixed) {
        return edges.size() > 1 && rows.edges[edges[0]].*fixed;
    };
    const bool mayMirror = std::ranges::none_of(rows.vertices, [&](const Vertex& v) {
        return ordersPorts(v.up, &Edge::lowerFixed) || ordersPorts(v.down, &Edge::upperFixed);
    });
    const int agreement = agreementWithFormer(rows);
    if (mayMirror && agreement < 0) mirror(rows);
    if (!mayMirror || agreement != 0) return layered::placeRows(rows, progress);
    Rows mirrored = rows;
    mirror(mirrored);
    layered::placeRows(mirrored, progress);
    layered::placeRows(rows, progress);
    if (sidewaysTravel(mirrored) < 0.85 * sidewaysTravel(rows)) rows = std::move(mirrored);
}

/// Moves everything inside the margins and clear of the title. Returns the width.
double fitSideways(Rows& rows, const LayeredGraph& graph) {
    double shift = -HUGE_VAL;
    for (const Vertex& vertex : rows.vertices) {
        const double least = graph.margin + graph.sideHeader + (vertex.row == 0 ? graph.titleWidth : 0);
        shift = std::max(shift, least - (vertex.x - vertex.left));
    }
    double width = graph.margin + graph.titleWidth;
    for (Vertex& vertex : rows.vertices) {
        vertex.x += shift;
        width = std::max(width, vertex.x + vertex.right);
    }
    return std::ceil(width + graph.margin);
}

/// The further lines travel sideways below a row, the more room they get to do it.
double gapBelow(const Rows& rows, std::size_t row) {
    double sideways = 0;
    bool anyEdge = false;
    for (const std::size_t id : rows.rows[row]) {
        for (const std::size_t edge : rows.vertices[id].down) {
            sideways = std::max(sideways, std::abs(upperX(rows, rows.edges[edge]) - lowerX(rows, rows.edges[edge])));
            anyEdge = true;
        }
    }
    if (sideways < 0.5) return !anyEdge ? 0 : row % 2 == 0 ? 4 : 5 + kArrowRoom;
    return std::round(std::min(10 + 2.4 * std::sqrt(sideways), 120.0)) + (row % 2 == 0 ? 0 : kArrowRoom);
}

} // namespace

std::size_t LayeredGraph::hash() const {
    std::size_t result = nets.size();
    const auto mix = [&](double number) {
        result = mixHash(result, static_cast<std::size_t>(static_cast<Int>(number)));
    };
    for (const Extent box : boxes) mix(box.width * 1024 + box.height);
    for (const Net& net : nets) {
        mix(net.label.width * 1024 + net.source.box);
        for (const End& sink : net.sinks) mix(sink.box);
    }
    return result;
}

double Segment::xAt(double y) const {
    if (y <= bendStart || y >= bendEnd) return y <= bendStart ? from.x : to.x;
    // The curve is a cubic Bézier with both control points at half height; bisect for its parameter.
    const double wanted = (y - bendStart) / (bendEnd - bendStart);
    double t = 0.5;
    for (int halving = 2; halving < 16; ++halving)
        t += std::ldexp(1.5 * t * (1 - t) + t * t * t < wanted ? 1 : -1, -halving);
    return from.x + (to.x - from.x) * t * t * (3 - 2 * t);
}

Arrangement arrange(const LayeredGraph& graph, const Progress& progress) {
    Rows rows = layered::makeRows(graph);
    layered::orderRows(rows, progress);
    placeEitherWayRound(rows, progress);

    Arrangement result;
    result.size.width = fitSideways(rows, graph);
    result.boxes.resize(graph.boxes.size());
    result.labels.resize(graph.nets.size());
    result.entries.resize(graph.nets.size());
    result.exits.resize(graph.nets.size());

    const std::size_t count = rows.rows.size();
    std::vector<double> tops(count);
    std::vector<double> bottoms(count);
    for (std::size_t r = 0; r < count; ++r) {
        double length = r == 0 ? std::max(graph.header, graph.margin) : r + 1 == count ? graph.margin : 0;
        for (const std::size_t id : rows.rows[r]) length = std::max(length, rows.vertices[id].length);
        tops[r] = r == 0 ? 0 : bottoms[r - 1] + gapBelow(rows, r - 1);
        bottoms[r] = tops[r] + length;
    }
    result.size.height = bottoms.back() = std::max(bottoms.back(), graph.minLength);
    const auto topOf = [&](const Vertex& vertex) {
        // A box with several labels moves down to them.
        const bool sinks = vertex.isBox() && vertex.down.size() > 1 &&
                           bottoms[vertex.row] - tops[vertex.row] - vertex.length > layered::kTallRow;
        return sinks || vertex.row + 1 == count ? bottoms[vertex.row] - vertex.length : tops[vertex.row];
    };

    for (std::size_t r = 0; r < count; ++r) {
        Band band{tops[r], bottoms[std::min(r + 1, count - 1)], {}, {}, {}};
        for (const std::size_t id : rows.rows[r]) {
            const Vertex& vertex = rows.vertices[id];
            const auto net = static_cast<std::size_t>(vertex.net);
            if (vertex.hasLabel) {
                const Extent label = graph.nets[net].label;
                result.labels[net] = {vertex.x + layered::kLabelOffset,
                                      tops[r] + (vertex.isBox() ? vertex.length + 4 : 0), label.width, label.height};
                band.labels.push_back(vertex.net);
            }
            if (vertex.isBox()) {
                result.boxes[id] = {vertex.x - vertex.left, topOf(vertex), graph.boxes[id].width, vertex.length};
                band.boxes.push_back(vertex.box);
            } else if (r == 0 || r + 1 == count) {
                (r == 0 ? result.entries : result.exits)[net] = vertex.x;
            }
            for (const std::size_t edgeId : vertex.down) {
                const Edge& edge = rows.edges[edgeId];
                const Vertex& lower = rows.vertices[edge.lower];
                band.segments.push_back({{upperX(rows, edge), topOf(vertex) + (vertex.isBox() ? vertex.length : 0)},
                                         {lowerX(rows, edge), topOf(lower)},
                                         bottoms[r],
                                         tops[r + 1] - (r % 2 == 0 ? 0 : kArrowRoom),
                                         edge.net,
                                         lower.box});
            }
        }
        result.bands.push_back(std::move(band));
    }
    return result;
}

} // namespace shapescope
