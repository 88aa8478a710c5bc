#include <algorithm>
#include <random>
#include <ranges>

#include "core/layout/rows.h"

// Sugiyama's crossing reduction: start from a depth-first order, which draws a tree without crossings; sweep down and
// up, sorting each row by the mean position of its neighbours; swap neighbours while that helps; keep the best. Small
// graphs can afford to start again from other depth-first orders, which is worth more than further sweeps.

namespace shapescope::layered {
namespace {

class Orderer {
public:
    Orderer(Rows& rows, const Progress& progress) : graph_(rows), progress_(progress) {}

    void run() {
        constexpr std::size_t kEffort = 120000;
        constexpr std::size_t kMostStarts = 16;
        const std::size_t starts = std::clamp<std::size_t>(kEffort / (graph_.edges.size() + 1) / 4, 1, kMostStarts);
        for (std::size_t start = 0; start < starts && fewest_ > 0; ++start) {
            depthFirstOrder(start % 2 == 1, start > 1);
            improve(start % 2 == 0);
        }
        graph_.rows = std::move(best_);
        for (const auto& row : graph_.rows) number(row);
    }

private:
    void number(const std::vector<std::size_t>& row) {
        for (std::size_t i = 0; i < row.size(); ++i) graph_.vertices[row[i]].order = i;
    }

    void depthFirstOrder(bool fromBottom, bool shuffled) {
        std::vector<std::size_t> roots;
        for (std::size_t r = 0; r < graph_.rows.size(); ++r) {
            std::vector<std::size_t>& row = graph_.rows[fromBottom ? graph_.rows.size() - 1 - r : r];
            std::ranges::sort(row, {}, [&](std::size_t id) { return std::pair(graph_.vertices[id].formerRank, id); });
            if (shuffled) shuffle(row);
            roots.insert(roots.end(), row.begin(), row.end());
            row.clear();
        }
        std::vector<bool> seen(graph_.vertices.size(), false);
        std::vector<std::size_t> stack(roots.rbegin(), roots.rend());
        std::vector<std::size_t> next;
        while (!stack.empty()) {
            const std::size_t id = stack.back();
            stack.pop_back();
            if (seen[id]) continue;
            seen[id] = true;
            Vertex& vertex = graph_.vertices[id];
            vertex.order = graph_.rows[vertex.row].size();
            graph_.rows[vertex.row].push_back(id);
            next = fromBottom ? vertex.up : vertex.down;
            if (shuffled) shuffle(next);
            for (const std::size_t edge : next | std::views::reverse)
                stack.push_back(fromBottom ? graph_.edges[edge].upper : graph_.edges[edge].lower);
        }
    }

    /// Not std::shuffle, whose results differ between standard libraries.
    void shuffle(std::vector<std::size_t>& items) {
        for (std::size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[random_() % i]);
    }

    void improve(bool downwards) {
        constexpr int kPatience = 4;
        constexpr std::size_t kMostSweeps = 16;
        // Among so many lines that the sweeps would take seconds, nobody sees a few crossings more.
        constexpr std::size_t kMostEdgesSwept = 400000;
        const auto sweeps =
            static_cast<int>(std::clamp<std::size_t>(kMostEdgesSwept / (graph_.edges.size() + 1), 1, kMostSweeps));
        std::size_t fewestHere = keepIfBest();
        for (int sweep = 0, futile = 0; sweep < sweeps && futile < kPatience && fewest_ > 0;
             ++sweep, downwards = !downwards) {
            progress_.throwIfCancelled();
            for (std::size_t r = 1; r < graph_.rows.size(); ++r)
                sortRow(graph_.rows[downwards ? r : graph_.rows.size() - 1 - r], downwards);
            for (std::size_t r = 0; r < graph_.rows.size(); ++r)
                swapNeighbours(graph_.rows[downwards ? graph_.rows.size() - 1 - r : r], sweep % 4 >= 2);
            const std::size_t count = keepIfBest();
            futile = count < fewestHere ? 0 : futile + 1;
            fewestHere = std::min(fewestHere, count);
        }
    }

    /// Where an edge's end lies along its row, with fixed ports told apart.
    double position(std::size_t edgeId, bool upperEnd) const {
        const Edge& edge = graph_.edges[edgeId];
        const Vertex& vertex = graph_.vertices[upperEnd ? edge.upper : edge.lower];
        return static_cast<double>(vertex.order) +
               (upperEnd ? edge.upperOffset : edge.lowerOffset) / (vertex.left + vertex.right + 1);
    }

    void sortRow(std::vector<std::size_t>& row, bool byUpper) {
        if (row.size() < 2) return;
        keyed_.clear();
        const auto neighbours = [&](std::size_t id) -> const auto& {
            return byUpper ? graph_.vertices[id].up : graph_.vertices[id].down;
        };
        for (const std::size_t id : row) {
            double sum = 0;
            for (const std::size_t edge : neighbours(id)) sum += position(edge, byUpper);
            if (!neighbours(id).empty())
                keyed_.emplace_back(sum / static_cast<double>(neighbours(id).size()), graph_.vertices[id].order, id);
        }
        std::sort(keyed_.begin(), keyed_.end());
        auto next = keyed_.begin();
        for (std::size_t& id : row) { // one without neighbours keeps its place
            if (!neighbours(id).empty()) id = std::get<2>(*next++);
        }
        number(row);
    }

    /// How many more crossings there are with `a` left of `b` than the other way round.
    int excess(const Vertex& a, const Vertex& b) const {
        constexpr std::size_t kMostPairs = 4096;
        int total = 0;
        for (const bool upper : {true, false}) {
            const auto& mine = upper ? a.up : a.down;
            const auto& theirs = upper ? b.up : b.down;
            if (mine.size() * theirs.size() > kMostPairs) return -1;
            for (const std::size_t x : mine) {
                for (const std::size_t y : theirs) {
                    const double difference = position(x, upper) - position(y, upper);
                    total += difference > 0 ? 1 : difference < 0 ? -1 : 0;
                }
            }
        }
        return total;
    }

    /// Swapping on a tie as well lets a crossing wander to a row where it can be undone.
    void swapNeighbours(std::vector<std::size_t>& row, bool onTies) {
        constexpr int kMostPasses = 4;
        for (int pass = 0; pass < kMostPasses; ++pass) {
            bool improved = false;
            for (std::size_t i = 1; i < row.size(); ++i) {
                Vertex& a = graph_.vertices[row[i - 1]];
                Vertex& b = graph_.vertices[row[i]];
                const int gain = excess(a, b);
                const bool swaps = gain > 0 || (gain == 0 && onTies && pass == 0 && crosses(a, b));
                if (!swaps) continue;
                std::swap(a.order, b.order);
                std::swap(row[i - 1], row[i]);
                improved = improved || gain > 0;
            }
            if (!improved) return;
        }
    }

    bool crosses(const Vertex& a, const Vertex& b) const {
        const auto any = [&](const auto& mine, const auto& theirs, bool upper) {
            return !mine.empty() && !theirs.empty() && position(mine[0], upper) > position(theirs[0], upper);
        };
        return any(a.up, b.up, true) || any(a.down, b.down, false);
    }

    /// The inversions among the edges below a row, counted with a Fenwick tree.
    std::size_t crossingsBelow(const std::vector<std::size_t>& row) {
        ends_.clear();
        lowers_.clear();
        for (const std::size_t id : row) {
            for (const std::size_t edge : graph_.vertices[id].down) {
                ends_.emplace_back(position(edge, true), position(edge, false));
                lowers_.push_back(ends_.back().second);
            }
        }
        std::sort(ends_.begin(), ends_.end());
        if (std::ranges::is_sorted(ends_, {}, &std::pair<double, double>::second)) return 0;
        std::ranges::sort(lowers_, std::greater());
        std::vector<std::size_t> tree(lowers_.size() + 1, 0);
        std::size_t count = 0;
        for (const auto& [upper, lower] : ends_) {
            const auto further =
                static_cast<std::size_t>(std::ranges::lower_bound(lowers_, lower, std::greater()) - lowers_.begin());
            for (std::size_t i = further; i > 0; i &= i - 1) count += tree[i];
            for (std::size_t i = further + 1; i < tree.size(); i += i & (~i + 1)) ++tree[i];
        }
        return count;
    }

    std::size_t keepIfBest() {
        std::size_t count = 0;
        for (const auto& row : graph_.rows) count += crossingsBelow(row);
        if (count < fewest_) {
            fewest_ = count;
            best_ = graph_.rows;
        }
        return count;
    }

    Rows& graph_;
    const Progress& progress_;
    std::minstd_rand random_{1};
    std::size_t fewest_ = SIZE_MAX;
    std::vector<std::vector<std::size_t>> best_;
    std::vector<std::tuple<double, std::size_t, std::size_t>> keyed_;
    std::vector<std::pair<double, double>> ends_;
    std::vector<double> lowers_;
};

} // namespace

void orderRows(Rows& rows, const Progress& progress) {
    Orderer(rows, progress).run();
}

} // namespace shapescope::layered
