#include <algorithm>

#include "core/layout/rows.h"

namespace shapescope::layered {
namespace {

constexpr int kBorder = LayeredGraph::kBorder;

class Ranker {
public:
    explicit Ranker(const LayeredGraph& graph)
        : ranks_(graph.boxes.size(), 1), incoming_(graph.boxes.size()), outgoing_(graph.boxes.size()) {
        for (const LayeredGraph::Net& net : graph.nets) {
            if (net.source.box != kBorder) outgoing_[static_cast<std::size_t>(net.source.box)].push_back(&net);
            for (const LayeredGraph::End& sink : net.sinks) {
                if (sink.box != kBorder) incoming_[static_cast<std::size_t>(sink.box)].push_back(&net);
            }
        }
        for (std::size_t box = 0; box < ranks_.size(); ++box) {
            for (const LayeredGraph::Net* net : incoming_[box])
                ranks_[box] = std::max(ranks_[box], sourceRank(*net) + 1);
            last_ = std::max(last_, ranks_[box] + 1);
        }
        pullDown(false);
        // Hundreds of branches that each wait for their turn, as experts do, would need a lane each all the way.
        if (rowsPassed(graph) > kMostRowsPerBox * ranks_.size()) pullDown(true);
    }

    std::size_t sourceRank(const LayeredGraph::Net& net) const {
        return net.source.box == kBorder ? 0 : rankOf(net.source);
    }
    std::size_t rankOf(const LayeredGraph::End& sink) const {
        return sink.box == kBorder ? last_ : ranks_[static_cast<std::size_t>(sink.box)];
    }
    std::size_t last() const { return last_; }

private:
    std::size_t rowsPassed(const LayeredGraph& graph) const {
        std::size_t sum = 0;
        for (const LayeredGraph::Net& net : graph.nets) {
            std::size_t end = sourceRank(net);
            for (const LayeredGraph::End& sink : net.sinks) end = std::max(end, rankOf(sink));
            sum += end - sourceRank(net);
        }
        return sum;
    }

    /// Moves side branches, such as a mask or a cache, down to just above their use. A branch that hangs off the
    /// main flow stays where it starts, unless moving it shortens the lines in all.
    void pullDown(bool everything) {
        std::vector<bool> hasOwnSource(ranks_.size());
        for (std::size_t box = 0; box < ranks_.size(); ++box) {
            hasOwnSource[box] = std::ranges::all_of(incoming_[box], [&](const LayeredGraph::Net* net) {
                return net->source.box != kBorder && hasOwnSource[static_cast<std::size_t>(net->source.box)];
            });
        }
        for (std::size_t box = ranks_.size(); box-- > 0;) {
            if (outgoing_[box].empty()) continue;
            std::size_t latest = last_;
            for (const LayeredGraph::Net* net : outgoing_[box]) {
                for (const LayeredGraph::End& sink : net->sinks) latest = std::min(latest, rankOf(sink) - 1);
            }
            // A trunk that goes on past this box anyway costs nothing more.
            const auto lengthened = std::ranges::count_if(incoming_[box], [&](const LayeredGraph::Net* net) {
                return net->sinks.size() > kSinksToCheck
                           ? false
                           : std::ranges::none_of(net->sinks, [&](const auto& sink) { return rankOf(sink) >= latest; });
            });
            if (everything || hasOwnSource[box] || lengthened < std::ssize(outgoing_[box])) ranks_[box] = latest;
        }
    }

    static constexpr std::size_t kSinksToCheck = 64;
    static constexpr std::size_t kMostRowsPerBox = 12;

    std::vector<std::size_t> ranks_; ///< rank 0 is the top border
    std::vector<std::vector<const LayeredGraph::Net*>> incoming_;
    std::vector<std::vector<const LayeredGraph::Net*>> outgoing_;
    std::size_t last_ = 1;
};

} // namespace

Rows makeRows(const LayeredGraph& graph) {
    const Ranker ranker(graph);
    Rows result;
    result.rows.resize(2 * ranker.last() + 1);
    const auto addVertex = [&](Vertex vertex) {
        result.rows[vertex.row].push_back(result.vertices.size());
        result.vertices.push_back(std::move(vertex));
        return result.vertices.size() - 1;
    };
    const auto addEdge = [&](std::size_t upper, std::size_t lower, int net, std::optional<double> upperPort,
                             std::optional<double> lowerPort) {
        Vertex& a = result.vertices[upper];
        Vertex& b = result.vertices[lower];
        a.down.push_back(result.edges.size());
        b.up.push_back(result.edges.size());
        result.edges.push_back({upper, lower, upperPort.value_or(a.left) - a.left, lowerPort.value_or(b.left) - b.left,
                                upperPort.has_value(), lowerPort.has_value(), net});
    };
    std::vector<double> rowLengths(result.rows.size(), 0);
    std::vector<int> netCounts(graph.boxes.size(), 0);
    for (const LayeredGraph::Net& net : graph.nets) {
        if (net.source.box != kBorder) ++netCounts[static_cast<std::size_t>(net.source.box)];
    }
    for (int box = 0; const Extent size : graph.boxes) {
        double& length = rowLengths[2 * ranker.rankOf({box})];
        length = std::max(length, size.height);
        addVertex({2 * ranker.rankOf({box}), size.width / 2, size.width / 2, size.height, box});
        ++box;
    }
    for (int index = 0; const LayeredGraph::Net& net : graph.nets) {
        const std::size_t firstRow = 2 * ranker.sourceRank(net);
        std::vector<std::size_t> trunk{net.source.box == kBorder ? addVertex({.row = 0, .net = index})
                                                                 : static_cast<std::size_t>(net.source.box)};
        // Beside an open block there is room for the label right under its box.
        Vertex& source = result.vertices[trunk[0]];
        const bool labelsSource = net.label.width > 0 && source.isBox() && netCounts[trunk[0]] == 1 &&
                                  rowLengths[firstRow] - source.length - net.label.height > kTallRow;
        if (labelsSource) {
            source.net = index;
            source.hasLabel = true;
            source.right = std::max(source.right, kLabelOffset + net.label.width);
        }
        for (const LayeredGraph::End& sink : net.sinks) {
            const std::size_t row = 2 * ranker.rankOf(sink);
            while (firstRow + trunk.size() < row) {
                const bool labelled = trunk.size() == 1 && net.label.width > 0 && !labelsSource;
                const std::size_t next =
                    addVertex({firstRow + trunk.size(), 0, labelled ? kLabelOffset + net.label.width : 0,
                               labelled ? net.label.height : 0, -1, index, labelled});
                addEdge(trunk.back(), next, index, trunk.size() == 1 ? net.source.port : std::nullopt, {});
                trunk.push_back(next);
            }
            const std::size_t target =
                sink.box == kBorder ? addVertex({.row = row, .net = index}) : static_cast<std::size_t>(sink.box);
            addEdge(trunk[row - firstRow - 1], target, index, {}, sink.port);
        }
        ++index;
    }
    for (Vertex& vertex : result.vertices) {
        if (vertex.isBox() && !graph.formerBoxes.empty())
            vertex.formerRank = graph.formerBoxes[static_cast<std::size_t>(vertex.box)];
        if (vertex.row == 0 && !graph.formerEntries.empty())
            vertex.formerRank = graph.formerEntries[static_cast<std::size_t>(vertex.net)];
    }
    return result;
}

} // namespace shapescope::layered
