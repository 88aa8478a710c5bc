#include "core/compare/matching.h"

#include <algorithm>
#include <map>
#include <queue>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "core/analysis/marks.h"

// An edit leaves the digest of all that is above it as it was, and of all that is below it. Those nodes are paired
// first. What lies between two edits is reached by growing outwards from the pairs, the best fit first.

namespace shapescope {
namespace {

constexpr std::size_t kMostNearby = 24;
constexpr int kLongestSkip = 4;
constexpr std::size_t kMostUsers = 64; // more users of one value say little about any of them

/// The module of each node, as a digest; 0 where that says nothing.
using NodeModules = IdVector<NodeId, Digest>;

std::set<std::string_view> weightNamesOf(const Model& model) {
    std::set<std::string_view> names;
    for (const Value& value : model.values) {
        // One without a dot is an exporter's own, and has a number that changes from one export to the next.
        if (value.kind == ValueKind::Weight && value.label().find('.') != std::string_view::npos)
            names.insert(value.label());
    }
    return names;
}

/// Equal layers cannot be told apart by their structure. But if both models have weights of the very same names, then
/// no layer was added or renumbered, and a path of modules means the same in both.
Both<NodeModules> commonModules(const Both<const Model*>& models) {
    Both<NodeModules> modules{NodeModules(models[0]->nodes.size(), 0), NodeModules(models[1]->nodes.size(), 0)};
    const std::set<std::string_view> names = weightNamesOf(*models[0]);
    if (names.empty() || names != weightNamesOf(*models[1])) return modules;
    Both<IdVector<ScopeId, Digest>> paths;
    for (const std::size_t side : {0U, 1U}) {
        for (const ScopeId id : models.at(side)->scopes.ids())
            paths.at(side).add(digestOf(models.at(side)->scopePath(id)));
    }
    for (const std::size_t side : {0U, 1U}) {
        const std::unordered_set<Digest> others(paths.at(1 - side).begin(), paths.at(1 - side).end());
        for (const NodeId id : models.at(side)->nodes.ids()) {
            const Node& node = models.at(side)->nodes[id];
            // Exporters share one constant between modules.
            if (!node.scope || node.inputs.empty() || !others.contains(paths.at(side)[node.scope])) continue;
            modules.at(side)[id] = paths.at(side)[node.scope];
        }
    }
    return modules;
}

class Matcher {
public:
    Matcher(const Both<const Document*>& documents, const Both<Traits>& traits, const Both<NodeModules>& modules,
            const Progress& progress)
        : models_{&documents[0]->model(), &documents[1]->model()},
          traits_(traits),
          modules_(modules),
          progress_(progress),
          result_{{IdVector<NodeId, NodeId>(models_[0]->nodes.size()),
                   IdVector<NodeId, NodeId>(models_[1]->nodes.size())}} {}

    Matching run(bool belowFirst, bool trustsNames) {
        using Key = Digest (*)(const NodeDigests&);
        const Key whole = [](const NodeDigests& node) { return digestOf(node.above, node.below); };
        const Key above = [](const NodeDigests& node) { return node.above; };
        const Key below = [](const NodeDigests& node) { return node.below; };
        pairUnique(whole, false);
        pairUnique(whole, true);
        for (const bool byName : {true, false}) {
            pairUnique(belowFirst ? below : above, byName && trustsNames);
            pairUnique(belowFirst ? above : below, byName && trustsNames);
        }
        pairUnique([](const NodeDigests& node) { return node.near.back(); }, true);
        proposeAtEnds(Model::kMainGraph, Model::kMainGraph);
        for (const GraphId id : models_[0]->graphs.ids()) {
            const GraphId other = models_[0]->graphs[id].kind == GraphKind::Method
                                      ? models_[1]->findGraph(models_[0]->graphs[id].name)
                                      : GraphId();
            if (other) proposeAtEnds(id, other);
        }
        grow();
        pairTwins(whole);
        pairUnique([](const NodeDigests& node) { return node.near.back(); }, false);
        grow();
        pairUnique([](const NodeDigests& node) { return node.own; }, true);
        grow();
        pairUnique([](const NodeDigests& node) { return node.near.front(); }, false);
        grow();
        pairTwins(above);
        pairWithinModules();
        return std::move(result_);
    }

private:
    struct Candidate {
        int score;
        NodeId a;
        NodeId b;

        bool operator<(const Candidate& other) const {
            return std::tie(score, other.a, other.b) < std::tie(other.score, a, b);
        }
    };

    bool isFree(std::size_t side, NodeId node) const { return node && !result_.partners.at(side)[node]; }
    const Node& nodeOf(std::size_t side, NodeId id) const { return models_.at(side)->nodes[id]; }

    bool areInOtherModules(NodeId a, NodeId b) const {
        return modules_[0][a] != 0 && modules_[1][b] != 0 && modules_[0][a] != modules_[1][b];
    }

    /// Where a module has one free node of an operator in each model.
    void pairWithinModules() {
        std::map<Digest, Both<std::vector<NodeId>>> groups;
        for (const std::size_t side : {0U, 1U}) {
            for (const NodeId id : models_.at(side)->nodes.ids()) {
                if (!isFree(side, id) || modules_.at(side)[id] == 0) continue;
                groups[digestOf(modules_.at(side)[id], traits_.at(side).nodes[id].op)].at(side).push_back(id);
            }
        }
        for (const auto& [digest, nodes] : groups) {
            if (nodes[0].size() == 1 && nodes[1].size() == 1) pair(nodes[0][0], nodes[1][0]);
        }
        grow();
    }

    void pair(NodeId a, NodeId b) {
        if (areInOtherModules(a, b)) return;
        result_.partners[0][a] = b;
        result_.partners[1][b] = a;
        unexplored_.push_back(a);
    }

    template <typename Key>
    std::unordered_map<Digest, Both<std::vector<NodeId>>> freeNodesBy(Key key, bool byName) const {
        progress_.throwIfCancelled();
        std::unordered_map<Digest, Both<std::vector<NodeId>>> groups;
        for (const std::size_t side : {0U, 1U}) {
            for (const NodeId id : models_.at(side)->nodes.ids()) {
                if (!isFree(side, id)) continue;
                const Node& node = nodeOf(side, id);
                const Digest setting = digestOf(traits_.at(side).roles[node.graph], byName ? digestOf(node.name) : 0);
                groups[digestOf(key(traits_.at(side).nodes[id]), setting)].at(side).push_back(id);
            }
        }
        return groups;
    }

    template <typename Key>
    void pairUnique(Key key, bool byName) {
        for (const auto& [digest, nodes] : freeNodesBy(key, byName)) {
            if (nodes[0].size() == 1 && nodes[1].size() == 1) pair(nodes[0][0], nodes[1][0]);
        }
    }

    /// Any of several alike nodes will do, as long as its neighbours then follow that choice.
    template <typename Key>
    void pairTwins(Key key) {
        std::vector<Both<std::vector<NodeId>>> groups;
        for (auto& [digest, nodes] : freeNodesBy(key, false)) {
            if (!nodes[0].empty() && !nodes[1].empty()) groups.push_back(std::move(nodes));
        }
        std::ranges::sort(groups);
        for (const auto& [first, second] : groups) {
            auto b = second.begin();
            for (const NodeId a : first) {
                b = std::find_if(b, second.end(), [&](NodeId id) { return isFree(1, id); });
                if (!isFree(0, a) || b == second.end()) continue;
                pair(a, *b);
                grow();
            }
        }
    }

    void grow() {
        while (!unexplored_.empty() || !candidates_.empty()) {
            progress_.throwIfCancelled();
            for (const NodeId a : std::exchange(unexplored_, {})) proposeAround(a, result_.partners[0][a]);
            if (candidates_.empty()) return;
            const Candidate best = candidates_.top();
            candidates_.pop();
            if (isFree(0, best.a) && isFree(1, best.b)) pair(best.a, best.b);
        }
    }

    void proposeAtEnds(GraphId a, GraphId b) {
        const Graph& first = models_[0]->graphs[a];
        const Graph& second = models_[1]->graphs[b];
        for (const auto& [ours, theirs] : pairEnds(models_, {first.inputs, second.inputs}))
            proposeFrom(ours, theirs, Flow::Downstream);
        for (const auto& [ours, theirs] : pairEnds(models_, {first.outputs, second.outputs}))
            proposeFrom(ours, theirs, Flow::Upstream);
    }

    void proposeAround(NodeId a, NodeId b) {
        const Node& first = nodeOf(0, a);
        const Node& second = nodeOf(1, b);
        for (std::size_t i = 0; i < std::min(first.inputs.size(), second.inputs.size()); ++i)
            proposeFrom(first.inputs[i], second.inputs[i], Flow::Upstream);
        for (std::size_t i = 0; i < std::min(first.outputs.size(), second.outputs.size()); ++i)
            proposeFrom(first.outputs[i], second.outputs[i], Flow::Downstream);
        const auto ours = first.bodies();
        const auto theirs = second.bodies();
        for (std::size_t i = 0; i < std::min(ours.size(), theirs.size()); ++i)
            proposeAtEnds(ours[i].second, theirs[i].second);
    }

    /// The free nodes that lead on from a value, each with the number of free nodes on the way to it.
    std::vector<std::pair<NodeId, int>> nearby(std::size_t side, ValueId start, Flow flow) const {
        std::vector<std::pair<NodeId, int>> found;
        const auto visit = [&](ValueId id, int skipped) {
            if (!id) return;
            const Value& value = models_.at(side)->values[id];
            const auto nodes = flow == Flow::Upstream ? std::span(&value.producer, 1) : std::span(value.consumers);
            for (const NodeId node : nodes | std::views::take(kMostUsers)) {
                if (isFree(side, node) && found.size() < kMostNearby &&
                    std::ranges::count(found, node, &std::pair<NodeId, int>::first) == 0)
                    found.emplace_back(node, skipped);
            }
        };
        visit(start, 0);
        for (std::size_t next = 0; next < found.size() && found[next].second < kLongestSkip; ++next) {
            const auto [node, skipped] = found[next];
            for (const ValueId id : (flow == Flow::Upstream ? nodeOf(side, node).inputs : nodeOf(side, node).outputs) |
                                        std::views::take(kMostUsers))
                visit(id, skipped + 1);
        }
        return found;
    }

    void proposeFrom(ValueId first, ValueId second, Flow flow) {
        const auto ours = nearby(0, first, flow);
        const auto theirs = ours.empty() ? ours : nearby(1, second, flow);
        for (const auto& [a, skippedA] : ours) {
            for (const auto& [b, skippedB] : theirs) {
                if (const std::optional<int> fit = fitOf(a, b, skippedA + skippedB)) candidates_.push({*fit, a, b});
            }
        }
    }

    /// Whether both values come from partners, or neither comes from any node.
    bool haveOneSource(ValueId first, ValueId second) const {
        if (!first || !second) return false;
        const Value& ours = models_[0]->values[first];
        const Value& theirs = models_[1]->values[second];
        if (ours.producer) return theirs.producer && result_.partners[0][ours.producer] == theirs.producer;
        return !theirs.producer && ours.kind == theirs.kind && ours.kind != ValueKind::Weight;
    }

    bool haveOneUser(ValueId first, ValueId second) const {
        if (!first || !second) return false;
        const Value& ours = models_[0]->values[first];
        const Value& theirs = models_[1]->values[second];
        const auto isOutput = [&](std::size_t side, ValueId id) {
            return std::ranges::count(models_.at(side)->graphs[models_.at(side)->values[id].graph].outputs |
                                          std::views::take(kMostUsers),
                                      id) > 0;
        };
        if (ours.consumers.empty() && theirs.consumers.empty()) return true;
        return (isOutput(0, first) && isOutput(1, second)) ||
               std::ranges::any_of(ours.consumers | std::views::take(kMostUsers), [&](NodeId user) {
                   return std::ranges::count(theirs.consumers | std::views::take(kMostUsers),
                                             result_.partners[0][user]) > 0;
               });
    }

    /// Nothing if they cannot be partners. Different operators can, but only in the very same place.
    std::optional<int> fitOf(NodeId a, NodeId b, int skipped) const {
        const NodeDigests& ours = traits_[0].nodes[a];
        const NodeDigests& theirs = traits_[1].nodes[b];
        const Node& first = nodeOf(0, a);
        const Node& second = nodeOf(1, b);
        if ((ours.op != theirs.op && skipped > 0) || traits_[0].roles[first.graph] != traits_[1].roles[second.graph])
            return std::nullopt;
        int sources = 0;
        int users = 0;
        for (std::size_t i = 0; i < std::min({first.inputs.size(), second.inputs.size(), kMostUsers}); ++i)
            sources += haveOneSource(first.inputs[i], second.inputs[i]) ? 1 : 0;
        for (std::size_t i = 0; i < std::min({first.outputs.size(), second.outputs.size(), kMostUsers}); ++i)
            users += haveOneUser(first.outputs[i], second.outputs[i]) ? 1 : 0;
        if (ours.op != theirs.op && (users == 0 || (sources == 0 && !first.inputs.empty()))) return std::nullopt;
        // Far from any pair, a common operator alone is no evidence.
        if (skipped > 0 && ours.own != theirs.own && sources + users == 0 && first.name != second.name)
            return std::nullopt;
        int fit = 6 * (std::min(sources, 2) + std::min(users, 1)) - 3 * skipped;
        for (const auto digest : {&NodeDigests::op, &NodeDigests::own, &NodeDigests::above, &NodeDigests::below})
            fit += ours.*digest == theirs.*digest ? 4 : 0;
        for (std::size_t ring = 0; ring < NodeDigests::kRings; ++ring)
            fit += ours.near.at(ring) == theirs.near.at(ring) ? 2 : 0;
        return fit + (first.name == second.name ? 5 : 0);
    }

    Both<const Model*> models_;
    const Both<Traits>& traits_;
    const Both<NodeModules>& modules_;
    const Progress& progress_;
    Matching result_;
    std::vector<NodeId> unexplored_; ///< of the first model: paired, but their neighbours are not yet proposed
    std::priority_queue<Candidate> candidates_;
};

/// How many nodes have no partner or another operator, and how many operands come from nodes that are not partners.
Int misfitsOf(const Both<const Document*>& documents, const Matching& matching) {
    const Model& first = documents[0]->model();
    const Model& second = documents[1]->model();
    Int count = std::ranges::count(matching.partners[0], NodeId()) + std::ranges::count(matching.partners[1], NodeId());
    for (const NodeId a : first.nodes.ids()) {
        const NodeId b = matching.partners[0][a];
        if (!b) continue;
        count += first.nodes[a].op == second.nodes[b].op ? 0 : 1;
        for (std::size_t i = 0; i < std::min(first.nodes[a].inputs.size(), second.nodes[b].inputs.size()); ++i) {
            const NodeId ours = first.nodes[a].inputs[i] ? first.values[first.nodes[a].inputs[i]].producer : NodeId();
            const NodeId theirs =
                second.nodes[b].inputs[i] ? second.values[second.nodes[b].inputs[i]].producer : NodeId();
            const bool isExplained = (ours && !matching.partners[0][ours]) || (theirs && !matching.partners[1][theirs]);
            count += isExplained || (ours ? matching.partners[0][ours] : NodeId()) == theirs ? 0 : 1;
        }
    }
    return count;
}

} // namespace

std::vector<Both<ValueId>> pairEnds(const Both<const Model*>& models, const Both<std::vector<ValueId>>& ends) {
    std::multimap<std::string_view, std::size_t> named;
    for (std::size_t i = 0; i < ends[1].size(); ++i) named.emplace(models[1]->values[ends[1][i]].label(), i);
    std::vector<ValueId> rest = ends[1];
    std::vector<Both<ValueId>> pairs;
    for (const ValueId id : ends[0]) {
        // The ends of a body are joined to its node by position, whatever they are called.
        const std::string_view name = models[0]->values[id].label();
        const auto same =
            models[0]->graphs[models[0]->values[id].graph].isEntry() ? named.lower_bound(name) : named.end();
        const bool isFound = same != named.end() && same->first == name;
        pairs.push_back({id, isFound ? std::exchange(rest[same->second], {}) : ValueId()});
        if (isFound) named.erase(same);
    }
    auto unpaired = pairs.begin();
    std::vector<Both<ValueId>> extra;
    for (const ValueId id : rest) {
        if (!id) continue;
        unpaired = std::find_if(unpaired, pairs.end(), [](const Both<ValueId>& pair) { return !pair[1]; });
        (unpaired == pairs.end() ? extra.emplace_back() : *unpaired)[1] = id;
    }
    pairs.insert(pairs.end(), extra.begin(), extra.end());
    return pairs;
}

Matching matchNodes(const Both<const Document*>& documents, const Both<Traits>& traits, const Progress& progress) {
    // Beside an edit among like nodes, what is above, what is below and the names can each suggest another partner.
    const Int fewestPossible =
        std::abs(std::ssize(documents[0]->model().nodes) - std::ssize(documents[1]->model().nodes));
    const Both<NodeModules> modules = commonModules({&documents[0]->model(), &documents[1]->model()});
    Matching best;
    Int fewest = kMaxInt;
    for (int attempt = 0; attempt < 4 && fewest > fewestPossible; ++attempt) {
        Matching matching = Matcher(documents, traits, modules, progress).run(attempt % 2 == 1, attempt < 2);
        const Int misfits = misfitsOf(documents, matching);
        if (misfits < fewest) best = std::move(matching);
        fewest = std::min(fewest, misfits);
    }
    return best;
}

} // namespace shapescope
