#include "core/layout/structure.h"

#include <fmt/format.h>
#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "core/base/text.h"
#include "core/infer/operator.h"

// Two things give away the modules of a graph without names. Layers repeat: the sequence of operators has a period.
// And modules meet at waists, where few values are alive. So first take the longest periodic stretch and cut it into
// its periods at a waist; then cut what is left, and each period, at its narrowest waists. A stretch of an order of
// execution can always be closed into one box without making a cycle.

namespace shapescope {
namespace {

constexpr std::size_t kSmallestPart = 4;
constexpr std::size_t kFineAsItIs = 24;
constexpr std::size_t kMostParts = 12;
constexpr int kDeepest = 8;
constexpr int kWidestWaist = 6;

struct Stretch {
    std::size_t begin = 0;
    std::size_t end = 0;

    std::size_t size() const { return end - begin; }
};

class StructureFinder {
public:
    StructureFinder(const Inference& inference, const FoldedGraph& folded, std::span<const UnitId> units,
                    Grouping& grouping)
        : inference_(inference), folded_(folded), units_(units), grouping_(grouping), widths_(units.size() + 1, 0) {
        std::unordered_map<UnitId, std::size_t> positions;
        std::unordered_map<ValueId, std::size_t> lastUses;
        for (std::size_t i = 0; i < units.size(); ++i) {
            positions[units[i]] = i;
            for (const ValueId wire : folded.units[units[i]].wires) lastUses[wire] = i;
        }
        for (const auto& [value, last] : lastUses) {
            const auto source = positions.find(folded.sourceOf[value]);
            if (source == positions.end()) continue;
            widths_[source->second + 1] += 1;
            widths_[last + 1] -= 1;
        }
        std::partial_sum(widths_.begin(), widths_.end(), widths_.begin());
    }

    void divide(Stretch whole, ScopeId scope, int depth) {
        for (std::size_t i = whole.begin; i < whole.end; ++i) grouping_.scopeOf[units_[i]] = scope;
        if (whole.size() <= kFineAsItIs || depth == kDeepest) return;
        Naming naming;
        divideAtRepeats(whole, scope, depth, naming, kMostParts);
    }

private:
    struct Naming {
        UniqueNames names;
        int repeats = 0;
    };
    struct Repeat {
        Stretch stretch;
        std::size_t period = 0;
    };

    std::size_t signature(std::size_t position) const { return grouping_.signatures[units_[position]]; }

    void divideAtRepeats(Stretch whole, ScopeId scope, int depth, Naming& naming, std::size_t seriesLeft) {
        const Repeat repeat = seriesLeft > 0 ? longestRepeat(whole) : Repeat();
        // Repeats that each hand on a result of their own end in a bundle of lines, which is better hidden in a part.
        const bool bundled = widths_[repeat.stretch.end] > kWidestWaist && narrowestWaist(whole) <= kWidestWaist / 2;
        if (repeat.period == 0 || bundled) return divideAtWaists(whole, scope, depth, naming);
        divideAtRepeats({whole.begin, repeat.stretch.begin}, scope, depth, naming, seriesLeft / 2);
        for (std::size_t at = repeat.stretch.begin; at < repeat.stretch.end; at += repeat.period) {
            divide({at, at + repeat.period}, grouping_.scopes.add({fmt::format("block.{}", naming.repeats++), scope}),
                   depth + 1);
        }
        divideAtRepeats({repeat.stretch.end, whole.end}, scope, depth, naming, seriesLeft / 2);
    }

    /// The most frequent distances between equal runs of three operators.
    std::vector<std::size_t> likelyPeriods(Stretch whole) const {
        constexpr std::size_t kCandidates = 8;
        std::unordered_map<std::size_t, std::size_t> lastSeen;
        std::map<std::size_t, int> votes;
        for (std::size_t i = whole.begin; i + 2 < whole.end; ++i) {
            const auto [entry, isNew] =
                lastSeen.try_emplace(mixHash(mixHash(signature(i), signature(i + 1)), signature(i + 2)), i);
            if (!isNew) votes[i - std::exchange(entry->second, i)] += 1;
        }
        std::vector<std::pair<std::size_t, int>> ranked(votes.begin(), votes.end());
        std::ranges::stable_sort(ranked, std::greater(), &std::pair<std::size_t, int>::second);
        std::vector<std::size_t> periods;
        for (std::size_t i = 0; i < std::min(ranked.size(), kCandidates); ++i) {
            periods.push_back(ranked[i].first * ((kSmallestPart + ranked[i].first - 1) / ranked[i].first));
        }
        return periods;
    }

    Repeat longestRepeat(Stretch whole) const {
        Repeat best;
        for (const std::size_t period : likelyPeriods(whole)) {
            for (std::size_t i = whole.begin, start = i; i + period < whole.end; ++i) {
                if (signature(i) != signature(i + period)) start = i + 1;
                const Stretch run{start, i + 1 + period};
                if (run.size() >= 2 * period && run.size() > best.stretch.size()) best = {run, period};
            }
        }
        if (best.stretch.size() < std::max(kFineAsItIs, whole.size() / 5)) return {};
        best.stretch.begin = startOfLayer(best);
        best.stretch.end -= best.stretch.size() % best.period;
        return best;
    }

    /// A layer may have several waists, as before its attention and before its MLP. The last layer ends where the
    /// repeats do, or just before, so of the narrowest waists it is the one that leaves the least over at the end.
    std::size_t startOfLayer(const Repeat& repeat) const {
        const Stretch run = repeat.stretch;
        const std::size_t shifts = std::min(repeat.period, run.size() - 2 * repeat.period + 1);
        const auto drawback = [&](std::size_t at) { return std::pair(widths_[at], (run.end - at) % repeat.period); };
        return std::ranges::min(std::views::iota(run.begin, run.begin + shifts), {}, drawback);
    }

    static std::size_t shortestPartOf(Stretch whole) { return std::max(2 * kSmallestPart, whole.size() / kMostParts); }

    int narrowestWaist(Stretch whole) const {
        int narrowest = INT32_MAX;
        for (std::size_t at = whole.begin + shortestPartOf(whole); at + shortestPartOf(whole) <= whole.end; ++at)
            narrowest = std::min(narrowest, widths_[at]);
        return narrowest;
    }

    void divideAtWaists(Stretch whole, ScopeId scope, int depth, Naming& naming) {
        if (whole.size() <= kFineAsItIs / 2) {
            // What is left over beside the repeats, such as a last normalisation and the head.
            if (whole.size() > kSmallestPart) addPart(whole, "rest", scope, depth, naming);
            return;
        }
        const std::size_t least = shortestPartOf(whole);
        const int narrowest = narrowestWaist(whole);
        // Where no single value is ever alone, slightly wider waists will do to avoid one very large piece.
        std::vector<Stretch> parts = cutAtWaists(whole, least, narrowest);
        for (int extra = 1;
             narrowest > 1 && extra <= 3 && parts.size() > 1 &&
             2 * std::ranges::max(parts, {}, &Stretch::size).size() > std::max(whole.size(), 2 * kSmallGraph);
             ++extra) {
            parts = cutAtWaists(whole, least, narrowest + extra);
        }
        for (const Stretch part : parts) addPart(part, describe(part), scope, depth, naming);
    }

    void addPart(Stretch part, const std::string& name, ScopeId scope, int depth, Naming& naming) {
        const ScopeId found = grouping_.scopes.add({naming.names.make(name), scope});
        grouping_.nameless.insert(found);
        divide(part, found, depth + 1);
    }

    std::vector<Stretch> cutAtWaists(Stretch whole, std::size_t least, int width) const {
        std::vector<Stretch> parts{whole};
        for (std::size_t at = whole.begin + least; at + least <= whole.end; ++at) {
            if (widths_[at] > width || at < parts.back().begin + least) continue;
            parts.back().end = at;
            parts.push_back({at, whole.end});
        }
        return parts;
    }

    /// A word for its path, which stored views and --scope go by. People see the name that its summary gives it.
    std::string describe(Stretch part) const {
        std::map<Family, int> families;
        bool hasSoftmax = false;
        for (std::size_t i = part.begin; i < part.end; ++i) {
            const NodeId node = folded_.units[units_[i]].node;
            const Operator* op = inference_.nodes[node].op;
            families[op ? op->family : Family::Other] += 1;
            hasSoftmax = hasSoftmax || hasTrait(op, Trait::Softmax);
        }
        if (hasSoftmax && families[Family::Matrix] >= 2) return "attention";
        for (const Family telling : {Family::Attention, Family::Recurrent, Family::Convolution, Family::Matrix}) {
            if (families[telling] > 0) return std::string(telling == Family::Matrix ? "dense" : familyName(telling));
        }
        return std::string(
            familyName(std::ranges::max_element(families, {}, &std::pair<const Family, int>::second)->first));
    }

    const Inference& inference_;
    const FoldedGraph& folded_;
    std::span<const UnitId> units_;
    Grouping& grouping_;
    std::vector<int> widths_; ///< how many values are alive just before each position
};

} // namespace

void findStructure(const Inference& inference, const FoldedGraph& folded, std::span<const UnitId> units, ScopeId parent,
                   Grouping& grouping) {
    StructureFinder(inference, folded, units, grouping).divide({0, units.size()}, parent, 0);
}

} // namespace shapescope
