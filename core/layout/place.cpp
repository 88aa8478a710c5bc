#include <algorithm>
#include <cmath>
#include <ranges>
#include <unordered_map>

#include "core/layout/rows.h"

// As in Brandes and Köpf, vertices are first tied into vertical columns: between two rows, the heaviest set of edges
// that neither cross nor share a vertex becomes straight. Columns cannot cross, so "is left of" orders them without a
// cycle. Each then moves towards its neighbours; pushing overlaps out to the right and to the left gives two valid
// placements, and their mean is valid too and leans to neither side.

namespace shapescope::layered {
namespace {

constexpr std::size_t kNone = SIZE_MAX;
constexpr double kBoxGap = 26;
constexpr double kLineGap = 14;
constexpr double kPortGap = 20;

class Placer {
public:
    explicit Placer(Rows& rows) : graph_(rows), columnOf_(rows.vertices.size()), shift_(rows.vertices.size(), 0) {}

    void run(const Progress& progress) {
        for (std::size_t r = 0; r + 1 < graph_.rows.size(); ++r) straighten(graph_.rows[r], graph_.rows[r + 1].size());
        spreadPorts();
        makeColumns();
        constexpr int kRounds = 24;
        std::vector<double> wanted(x_.size(), 0);
        for (int round = 0; round < kRounds; ++round) {
            progress.throwIfCancelled();
            separate(wanted);
            for (std::size_t column = 0; column < x_.size(); ++column) wanted[column] = (x_[column] + pull(column)) / 2;
        }
        for (int round = 0; round < kRounds / 4; ++round) {
            for (const std::size_t column : sorted_) settle(column);
            for (const std::size_t column : sorted_ | std::views::reverse) settle(column);
        }
        for (std::size_t id = 0; id < graph_.vertices.size(); ++id)
            graph_.vertices[id].x = x_[columnOf_[id]] + shift_[id];
    }

private:
    struct Tie {
        std::size_t column;
        double distance;
    };

    /// Chains and trunks must be straight. At a fork or a join, the middle branch is, and a box beats a passing line.
    double weightOf(std::size_t edgeId) const {
        const Edge& edge = graph_.edges[edgeId];
        const Vertex& upper = graph_.vertices[edge.upper];
        const Vertex& lower = graph_.vertices[edge.lower];
        if (upper.down.size() == 1 && lower.up.size() == 1) return 64;
        const bool forks = upper.down.size() > 1;
        const Vertex& branch = forks ? lower : upper;
        const bool nearBox =
            branch.isBox() || (!forks && !upper.up.empty() && graph_.vertices[graph_.edges[upper.up[0]].upper].isBox());
        const double middle = forks ? middleBelow_[edge.upper] : middleAbove_[edge.lower];
        return (nearBox ? 4 : 1) + (forks && lower.up.size() > 1 ? 0 : 1) +
               1 / (1 + std::abs(static_cast<double>(branch.order) - middle));
    }

    double meanOrder(const std::vector<std::size_t>& edges, bool upper) const {
        double sum = 0;
        for (const std::size_t edge : edges)
            sum +=
                static_cast<double>(graph_.vertices[upper ? graph_.edges[edge].upper : graph_.edges[edge].lower].order);
        return edges.empty() ? 0 : sum / static_cast<double>(edges.size());
    }

    /// A heaviest increasing subsequence, with a Fenwick tree of the best chain that ends left of each position.
    void straighten(const std::vector<std::size_t>& row, std::size_t lowerCount) {
        if (middleAbove_.empty()) {
            for (const Vertex& vertex : graph_.vertices) {
                middleAbove_.push_back(meanOrder(vertex.up, true));
                middleBelow_.push_back(meanOrder(vertex.down, false));
            }
            previous_.resize(graph_.edges.size());
        }
        using Chain = std::pair<double, std::size_t>; // weight and last edge
        std::vector<Chain> tree(lowerCount + 1, {0, kNone});
        const auto bestBefore = [&](std::size_t position) {
            Chain best{0, kNone};
            for (; position > 0; position &= position - 1)
                best = tree[position].first > best.first ? tree[position] : best;
            return best;
        };
        const auto lowerOrder = [&](std::size_t edge) { return graph_.vertices[graph_.edges[edge].lower].order; };
        for (const std::size_t id : row) {
            // From the right, so that two edges of one vertex cannot follow each other.
            std::vector<std::size_t>& edges = graph_.vertices[id].down;
            std::ranges::sort(edges, {}, lowerOrder);
            for (const std::size_t edge : edges | std::views::reverse) {
                const Chain before = bestBefore(lowerOrder(edge));
                const Chain chain{before.first + weightOf(edge), edge};
                previous_[edge] = before.second;
                for (std::size_t i = lowerOrder(edge) + 1; i < tree.size(); i += i & (~i + 1))
                    tree[i] = chain.first >= tree[i].first ? chain : tree[i];
            }
        }
        for (std::size_t edge = bestBefore(lowerCount).second; edge != kNone; edge = previous_[edge])
            graph_.edges[edge].straight = true;
    }

    /// Lines meet a box in the order in which they come, with the straight one in the middle.
    void spreadPorts() {
        for (Vertex& vertex : graph_.vertices) {
            if (!vertex.isBox()) continue;
            std::ranges::sort(vertex.up, {},
                              [&](std::size_t edge) { return graph_.vertices[graph_.edges[edge].upper].order; });
            for (const bool arriving : {true, false}) {
                const std::vector<std::size_t>& edges = arriving ? vertex.up : vertex.down;
                const auto straight =
                    std::ranges::find_if(edges, [&](std::size_t edge) { return graph_.edges[edge].straight; });
                const double last = static_cast<double>(edges.size()) - 1;
                const double middle =
                    straight == edges.end() ? last / 2 : static_cast<double>(straight - edges.begin());
                const double step =
                    std::min(kPortGap, std::max(vertex.left - 10, 1.0) / std::max({middle, last - middle, 1.0}));
                for (std::size_t i = 0; i < edges.size(); ++i) {
                    Edge& edge = graph_.edges[edges[i]];
                    if (!(arriving ? edge.lowerFixed : edge.upperFixed))
                        (arriving ? edge.lowerOffset : edge.upperOffset) = (static_cast<double>(i) - middle) * step;
                }
            }
        }
    }

    void makeColumns() {
        constexpr double kToleratedDrift = 120;
        std::unordered_map<std::size_t, std::size_t> firstOpenBlock;
        for (const auto& row : graph_.rows) {
            for (const std::size_t id : row) {
                const auto& up = graph_.vertices[id].up;
                const auto straight =
                    std::ranges::find_if(up, [&](std::size_t edge) { return graph_.edges[edge].straight; });
                if (straight == up.end()) {
                    columnOf_[id] = x_.size();
                    x_.push_back(0);
                    continue;
                }
                const Edge& edge = graph_.edges[*straight];
                columnOf_[id] = columnOf_[edge.upper];
                shift_[id] = shift_[edge.upper] + edge.upperOffset - edge.lowerOffset;
                if (!edge.lowerFixed) continue;
                // A line leaves an open block elsewhere than it entered. Kept straight from one to the next, a series
                // of them would walk off sideways; so they are stacked, and the line between them bends.
                const Vertex& block = graph_.vertices[id];
                const auto [first, isFirst] = firstOpenBlock.try_emplace(columnOf_[id], id);
                const double stacked = shift_[first->second] - graph_.vertices[first->second].left + block.left;
                if (!isFirst && std::abs(shift_[id] - stacked) > kToleratedDrift) shift_[id] = stacked;
            }
        }
        lefts_.resize(x_.size());
        rights_.resize(x_.size());
        springs_.resize(x_.size());
        for (const auto& row : graph_.rows) {
            for (std::size_t i = 1; i < row.size(); ++i) keepApart(row[i - 1], row[i]);
        }
        for (const Edge& edge : graph_.edges) {
            if (edge.straight) continue;
            const double distance = shift_[edge.upper] + edge.upperOffset - shift_[edge.lower] - edge.lowerOffset;
            springs_[columnOf_[edge.lower]].push_back({columnOf_[edge.upper], distance});
            springs_[columnOf_[edge.upper]].push_back({columnOf_[edge.lower], -distance});
        }
        std::vector<std::size_t> waiting;
        for (std::size_t column = 0; column < x_.size(); ++column) {
            waiting.push_back(lefts_[column].size());
            if (waiting.back() == 0) sorted_.push_back(column);
        }
        for (std::size_t i = 0; i < sorted_.size(); ++i) {
            for (const Tie& tie : rights_[sorted_[i]]) {
                if (--waiting[tie.column] == 0) sorted_.push_back(tie.column);
            }
        }
    }

    void keepApart(std::size_t leftId, std::size_t rightId) {
        const Vertex& left = graph_.vertices[leftId];
        const Vertex& right = graph_.vertices[rightId];
        const double gap = left.isBox() && right.isBox()   ? kBoxGap
                           : left.isBox() || right.isBox() ? (kBoxGap + kLineGap) / 2
                                                           : kLineGap;
        const double distance = shift_[leftId] + left.right + gap + right.left - shift_[rightId];
        std::vector<Tie>& lefts = lefts_[columnOf_[rightId]];
        std::vector<Tie>& rights = rights_[columnOf_[leftId]];
        // Two columns usually run side by side for many rows.
        if (!lefts.empty() && !rights.empty() && lefts.back().column == columnOf_[leftId] &&
            rights.back().column == columnOf_[rightId]) {
            lefts.back().distance = rights.back().distance = std::max(rights.back().distance, distance);
            return;
        }
        lefts.push_back({columnOf_[leftId], distance});
        rights.push_back({columnOf_[rightId], distance});
    }

    double pull(std::size_t column) const {
        if (springs_[column].empty()) return x_[column];
        double sum = 0;
        for (const Tie& spring : springs_[column]) sum += x_[spring.column] + spring.distance;
        return sum / static_cast<double>(springs_[column].size());
    }

    void separate(const std::vector<double>& wanted) {
        std::vector<double> toLeft = wanted;
        x_ = wanted;
        for (const std::size_t column : sorted_) {
            for (const Tie& tie : lefts_[column]) x_[column] = std::max(x_[column], x_[tie.column] + tie.distance);
        }
        for (const std::size_t column : sorted_ | std::views::reverse) {
            for (const Tie& tie : rights_[column])
                toLeft[column] = std::min(toLeft[column], toLeft[tie.column] - tie.distance);
            x_[column] = (x_[column] + toLeft[column]) / 2;
        }
    }

    /// Moves one column as far towards its neighbours as there is room.
    void settle(std::size_t column) {
        double x = pull(column);
        for (const Tie& tie : rights_[column]) x = std::min(x, x_[tie.column] - tie.distance);
        for (const Tie& tie : lefts_[column]) x = std::max(x, x_[tie.column] + tie.distance);
        x_[column] = x;
    }

    Rows& graph_;
    std::vector<double> middleAbove_;
    std::vector<double> middleBelow_;
    std::vector<std::size_t> previous_; ///< by edge, in the best chain that ends with it
    std::vector<std::size_t> columnOf_;
    std::vector<double> shift_; ///< of a vertex from its column
    std::vector<double> x_;
    std::vector<std::vector<Tie>> lefts_;
    std::vector<std::vector<Tie>> rights_;
    std::vector<std::vector<Tie>> springs_;
    std::vector<std::size_t> sorted_;
};

} // namespace

void placeRows(Rows& rows, const Progress& progress) {
    Placer(rows).run(progress);
}

} // namespace shapescope::layered
