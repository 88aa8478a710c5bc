#include "core/compare/conversion.h"

#include <cmath>
#include <deque>
#include <set>

#include "core/base/error.h"
#include "core/infer/operator.h"
#include "core/weights/element_reader.h"

// Matching a model with its conversion
//
// A converter renames operators, splits some and fuses others, but it keeps the large weights: it may turn them,
// regroup them or narrow them, and their number of elements stays. So layers can only pair with layers whose weights
// have as many. Among those, the surest evidence goes first: being the only one on each side, then the weights'
// magnitudes, which no turning changes, then the nodes' names, and last their order, but only where both sides have
// equally many left. From each pair, the nodes that follow pair up for as long as each side has just one of a family.

namespace shapescope {
namespace {

Family familyOf(const Document& document, NodeId id) {
    const Operator* op = document.inference().nodes[id].op;
    return op ? op->family : Family::Other;
}

ValueId storedSourceOf(const Model& model, ValueId value) {
    constexpr int kMostSteps = 12;
    for (int step = 0; value && step < kMostSteps; ++step) {
        const Value& details = model.values[value];
        if (details.constant || details.kind == ValueKind::Weight) return details.isState() ? ValueId() : value;
        if (!details.producer || model.nodes[details.producer].inputs.empty()) break;
        value = model.nodes[details.producer].inputs.front();
    }
    return {};
}

std::optional<WeightedLayer> weightedLayerAt(const Document& document, NodeId id) {
    const Family family = familyOf(document, id);
    const bool multiplies = family != Family::Other && family <= Family::Recurrent;
    const std::vector<ValueId>& inputs = document.model().nodes[id].inputs;
    const auto isData = [&](ValueId input) { return input && document.inference().types[input].fromData; };
    if ((!multiplies && family != Family::Indexing) || std::ranges::none_of(inputs, isData)) return std::nullopt;
    std::optional<WeightedLayer> largest;
    for (const ValueId input : inputs) {
        if (!input || isData(input)) continue;
        const TensorType& type = document.inference().types[input];
        std::optional<std::vector<Int>> sizes = type.shape ? constantsOf(*type.shape) : std::nullopt;
        const ValueId stored = storedSourceOf(document.model(), input);
        if (!sizes || sizes->size() < 2 || !stored) continue;
        const bool isTable = isFloat(type.dtype) && sizes->size() == 2;
        if (!multiplies && !isTable) continue;
        std::erase(*sizes, 1);
        std::ranges::sort(*sizes);
        if (!largest || productOf(*sizes) > productOf(largest->sizes)) largest = {id, stored, *sizes};
    }
    return largest;
}

/// In the order of execution, with each body where its node is.
void collectLayers(const Document& document, GraphId graph, std::set<GraphId>& seen, std::vector<WeightedLayer>& layers,
                   int depth) {
    constexpr int kDeepest = 96;
    if (depth > kDeepest || !seen.insert(graph).second) return;
    for (const NodeId id : document.model().graphs[graph].order) {
        if (std::optional<WeightedLayer> layer = weightedLayerAt(document, id)) layers.push_back(std::move(*layer));
        for (const auto& [role, body] : document.model().nodes[id].bodies())
            collectLayers(document, body, seen, layers, depth + 1);
    }
}

/// The mean, the root mean square and the largest of the elements' magnitudes. All are 0 if they cannot be read.
using Magnitudes = std::array<double, 3>;

Magnitudes magnitudesOf(const Value& weight, const Progress& progress) {
    constexpr Int kRun = 1 << 16;
    if (!weight.constant) return {};
    try {
        ElementReader reader(weight.constant);
        Magnitudes sums{};
        for (Int first = 0; first < reader.count(); first += kRun) {
            progress.throwIfCancelled();
            for (const double number : reader.numbers(first, std::min(kRun, reader.count() - first)))
                sums = {sums[0] + std::abs(number), sums[1] + number * number, std::max(sums[2], std::abs(number))};
        }
        const auto count = static_cast<double>(std::max<Int>(reader.count(), 1));
        return {sums[0] / count, std::sqrt(sums[1] / count), sums[2]};
    } catch (const Error&) {
        return {};
    }
}

/// To within what float16 loses.
bool areClose(const Magnitudes& a, const Magnitudes& b) {
    constexpr double kTolerance = 1e-3;
    return std::ranges::equal(a, b, [](double x, double y) { return x > 0 && std::abs(x - y) <= kTolerance * x; });
}

class ConversionMatcher {
public:
    ConversionMatcher(const Both<const Document*>& documents, Matching& matching, const Progress& progress)
        : documents_(documents), partners_(matching.partners), progress_(progress) {}

    Conversion run() {
        std::map<Int, Candidates> byCount;
        for (const std::size_t side : {0U, 1U}) {
            std::set<GraphId> seen;
            collectLayers(*documents_.at(side), Model::kMainGraph, seen, found_.layers.at(side), 0);
            for (std::size_t i = 0; const WeightedLayer& layer : found_.layers.at(side))
                byCount[productOf(layer.sizes).value_or(kMaxInt)].at(side).push_back(i++);
        }
        for (const auto& [count, candidates] : byCount) {
            if (!candidates[0].empty() && !candidates[1].empty()) matchAmong(candidates, count);
        }
        std::ranges::sort(found_.pairs);
        for (const Both<std::size_t>& pair : found_.pairs)
            pairFollowers({layerAt(0, pair[0]).node, layerAt(1, pair[1]).node});
        return std::move(found_);
    }

private:
    using Candidates = Both<std::vector<std::size_t>>;

    const WeightedLayer& layerAt(std::size_t side, std::size_t position) const {
        return found_.layers.at(side)[position];
    }

    void link(const Both<NodeId>& nodes) {
        partners_[0][nodes[0]] = nodes[1];
        partners_[1][nodes[1]] = nodes[0];
    }

    void pairLayers(std::size_t a, std::size_t b) {
        found_.pairs.push_back({a, b});
        link({layerAt(0, a).node, layerAt(1, b).node});
    }

    /// Pairs those of one key in their order, if both sides have equally many, and at most `most`.
    template <typename KeyOf>
    void pairAlike(const Candidates& candidates, std::size_t most, KeyOf keyOf) {
        std::map<decltype(keyOf(0, 0)), Candidates> groups;
        for (const std::size_t side : {0U, 1U}) {
            for (const std::size_t each : candidates.at(side)) {
                if (!partners_.at(side)[layerAt(side, each).node]) groups[keyOf(side, each)].at(side).push_back(each);
            }
        }
        for (const auto& [key, group] : groups) {
            if (group[0].size() != group[1].size() || group[0].size() > most) continue;
            for (std::size_t i = 0; i < group[0].size(); ++i) pairLayers(group[0][i], group[1][i]);
            found_.byOrder += group[0].size() > 1 ? std::ssize(group[0]) : 0;
        }
    }

    void pairByValues(const Candidates& candidates) {
        Both<std::vector<Magnitudes>> magnitudes;
        for (const std::size_t side : {0U, 1U}) {
            for (const std::size_t each : candidates.at(side))
                magnitudes.at(side).push_back(
                    magnitudesOf(documents_.at(side)->model().values[layerAt(side, each).weight], progress_));
        }
        for (std::size_t i = 0; i < candidates[0].size(); ++i) {
            const auto fits = [&](const Magnitudes& other) { return areClose(magnitudes[0][i], other); };
            if (std::ranges::count_if(magnitudes[0], fits) != 1 || std::ranges::count_if(magnitudes[1], fits) != 1)
                continue;
            const std::size_t other =
                candidates[1]
                          [static_cast<std::size_t>(std::ranges::find_if(magnitudes[1], fits) - magnitudes[1].begin())];
            if (!partners_[1][layerAt(1, other).node]) pairLayers(candidates[0][i], other);
        }
    }

    void matchAmong(const Candidates& candidates, Int elements) {
        constexpr Int kMostByValue = 2000;
        const Int count = std::ssize(candidates[0]) + std::ssize(candidates[1]);
        if (count > 2 && count <= kMostByValue && elements <= elementsLeft_ / count) {
            elementsLeft_ -= elements * count;
            pairByValues(candidates);
        }
        pairAlike(candidates, 1, [&](std::size_t side, std::size_t each) {
            return documents_.at(side)->model().nodes[layerAt(side, each).node].name;
        });
        pairAlike(candidates, SIZE_MAX, [&](std::size_t side, std::size_t each) { return layerAt(side, each).sizes; });
        pairAlike(candidates, SIZE_MAX, [&](std::size_t side, std::size_t each) {
            return familyOf(*documents_.at(side), layerAt(side, each).node);
        });
    }

    /// The free nodes that compute with a node's results, past those that only move or convert them or add a constant.
    std::map<Family, std::set<NodeId>> followersOf(std::size_t side, NodeId start) const {
        constexpr std::size_t kMostPassed = 32;
        const Document& document = *documents_.at(side);
        const auto isData = [&](ValueId input) { return input && document.inference().types[input].fromData; };
        std::map<Family, std::set<NodeId>> followers;
        std::vector<NodeId> passed{start};
        for (std::size_t next = 0; next < std::min(passed.size(), kMostPassed); ++next) {
            for (const ValueId result : document.model().nodes[passed[next]].outputs) {
                for (const NodeId user :
                     isData(result) ? document.model().values[result].consumers : std::vector<NodeId>()) {
                    const Family family = familyOf(document, user);
                    const bool adjusts = family == Family::Arithmetic &&
                                         std::ranges::count_if(document.model().nodes[user].inputs, isData) < 2;
                    if (adjusts || family == Family::Layout || family == Family::Conversion) {
                        passed.push_back(user);
                    } else if (!partners_.at(side)[user] && !weightedLayerAt(document, user)) {
                        followers[family].insert(user);
                    }
                }
            }
        }
        return followers;
    }

    void pairFollowers(const Both<NodeId>& start) {
        for (std::deque<Both<NodeId>> pending{start}; !pending.empty(); pending.pop_front()) {
            progress_.throwIfCancelled();
            auto theirs = followersOf(1, pending.front()[1]);
            for (const auto& [family, ours] : followersOf(0, pending.front()[0])) {
                if (ours.size() != 1 || theirs[family].size() != 1 || family == Family::Other) continue;
                pending.push_back({*ours.begin(), *theirs[family].begin()});
                link(pending.back());
                ++found_.others;
            }
        }
    }

    Both<const Document*> documents_;
    Both<IdVector<NodeId, NodeId>>& partners_;
    const Progress& progress_;
    Conversion found_;
    Int elementsLeft_ = 100'000'000; ///< that may still be read
};

} // namespace

Conversion matchConversion(const Both<const Document*>& documents, Matching& matching, const Progress& progress) {
    return ConversionMatcher(documents, matching, progress).run();
}

} // namespace shapescope
