#include "core/target/support.h"

#include <fmt/format.h>
#include <algorithm>

#include "core/analysis/cost.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/catalogue.h"
#include "core/infer/dialect.h"

// A piece is a set of nodes that can run in one go on one side. Each node joins the earliest turn of its side that all
// its operands allow, and the turns that are not empty are the pieces. Either side may start; the better one counts.

namespace shapescope {
namespace {

using Side = Support::Side;

/// Whether a converter or a runtime works all its results out before a run.
bool isKnownEarly(const Model& model, const Inference& inference, const IdVector<NodeId, Side>& sides, NodeId id) {
    const Node& node = model.nodes[id];
    if (hasTrait(inference.nodes[id].op, Trait::MarksEnd)) return true;
    const auto isFixed = [&](ValueId value) {
        if (!value || model.values[value].constant || model.values[value].kind == ValueKind::Weight) return true;
        const TensorType& type = inference.types[value];
        const auto isNumber = [](const Element& element) { return element.value.size.isConstant(); };
        return type.contents && type.isComplete() && std::ranges::all_of(*type.contents, isNumber);
    };
    if (!node.outputs.empty() && std::ranges::all_of(node.outputs, isFixed)) return true;
    // Taking a tuple apart is no operator of any runtime.
    const ValueId first = node.inputs.empty() ? ValueId() : node.inputs.front();
    const NodeId maker = first ? model.values[first].producer : NodeId();
    return maker && sides[maker] != Side::Nowhere && inference.types[first].isTuple();
}

std::string rangeProblem(std::string_view what, Int number, Interval range) {
    if (number >= range.min && number <= range.max) return {};
    return fmt::format("{} {} is {} {}", what, number, number < range.min ? "below" : "above",
                       number < range.min ? range.min : range.max);
}

class SupportJudge {
public:
    SupportJudge(const Target& target, const Model& model, const Inference& inference)
        : target_(target), model_(model), inference_(inference) {}

    bool lists(const Node& node) const { return target_.entries.contains(keyOf(node)); }

    /// Empty if the target takes it.
    std::string problemOf(const Node& node) const {
        std::string problem = "it is not in the list";
        const auto [first, last] = target_.entries.equal_range(keyOf(node));
        for (auto each = first; each != last && !problem.empty(); ++each) {
            if (isOfDomain(each->second.qualifier, node)) problem = problemWith(each->second.limits, node, true);
        }
        return problem.empty() ? problemWith(target_.limits, node, false) : problem;
    }

private:
    std::string keyOf(const Node& node) const {
        const std::string_view name = shortName(model_.format, node);
        return operatorKey(name.substr(name.rfind('.') + 1));
    }

    /// A qualifier with a dot is a domain. Any other is a namespace, which does not tell operators apart.
    bool isOfDomain(const std::string& qualifier, const Node& node) const {
        if (qualifier.find('.') == std::string::npos) return true;
        return node.domain->empty() ? qualifier.ends_with(model_.format) : qualifier == *node.domain;
    }

    std::string problemOfTensor(const Target::Limits& limits, ValueId id) const {
        const TensorType& type = inference_.types[id];
        if (!type.shape || takesNoMemory(type)) return {};
        if (std::ssize(*type.shape) > limits.ranks.max)
            return rangeProblem("rank", std::ssize(*type.shape), limits.ranks);
        for (const Dim& axis : *type.shape) {
            if (!axis.size.isSymbolic() && !type.isUpperBound) continue;
            if (!limits.takesDynamicSizes) return "a size is dynamic";
            if (!limits.takesSizesFromData && inference_.mentionsData(axis.size)) return "a size depends on the data";
        }
        return {};
    }

    /// An operator's own dtypes and least rank are those of the tensor that it works on. The target's hold for all.
    std::string problemWith(const Target::Limits& limits, const Node& node, bool isOwn) const {
        if (node.version > 0 && (isOwn || node.domain->empty())) {
            if (std::string problem = rangeProblem("opset", node.version, limits.opsets); !problem.empty())
                return problem;
        }
        std::vector<ValueId> tensors = node.inputs;
        tensors.insert(tensors.end(), node.outputs.begin(), node.outputs.end());
        std::erase_if(tensors, [&](ValueId id) { return !id || takesNoMemory(inference_.types[id]); });
        for (const ValueId id : tensors) {
            const TensorType& type = inference_.types[id];
            const bool isWorkedOn = id == tensors.front();
            const bool isRefused =
                !limits.dtypes.empty() && type.dtype != DType::Unknown && !limits.dtypes.contains(type.dtype);
            if (isRefused && (isWorkedOn || !isOwn)) return fmt::format("it has {}", infoOf(type.dtype).name);
            if (isWorkedOn && type.shape && std::ssize(*type.shape) < limits.ranks.min)
                return rangeProblem("rank", std::ssize(*type.shape), limits.ranks);
            if (std::string problem = problemOfTensor(limits, id); !problem.empty()) return problem;
        }
        return {};
    }

    const Target& target_;
    const Model& model_;
    const Inference& inference_;
};

class SupportBuilder {
public:
    SupportBuilder(const Model& model, std::string name, GraphId entry)
        : model_(model), support_{std::move(name), {}, entry} {
        support_.sides = IdVector<NodeId, Side>(model.nodes.size(), Side::Nowhere);
    }

    Support& support() { return support_; }

    void add(NodeId id, Side side, std::string place, std::string reason = {}) {
        std::string op(shortName(model_.format, model_.nodes[id]));
        const auto [entry, isNew] = groups_.try_emplace({place, op, reason}, support_.groups.size());
        if (isNew) support_.groups.push_back({side, std::move(place), std::move(op), std::move(reason)});
        support_.groups[entry->second].nodes.push_back(id);
        support_.sides[id] = side;
    }

    Support finish() {
        std::ranges::stable_sort(support_.groups, std::greater(),
                                 [](const Support::Group& each) { return std::pair(each.side, each.nodes.size()); });
        const std::array<Int, 2> takenFirst = piecesStartingOn(Side::Taken);
        const std::array<Int, 2> refusedFirst = piecesStartingOn(Side::Refused);
        const bool startsTaken = takenFirst[0] + takenFirst[1] <= refusedFirst[0] + refusedFirst[1];
        support_.takenPieces = startsTaken ? takenFirst[0] : refusedFirst[1];
        support_.refusedPieces = startsTaken ? takenFirst[1] : refusedFirst[0];
        for (const ValueId id : model_.graphs[support_.entry].values) {
            const Side own = sideOfMaker(id);
            const auto isAcross = [&](NodeId user) {
                return model_.nodes[user].graph == support_.entry && support_.sides[user] != Side::Nowhere &&
                       support_.sides[user] != own;
            };
            if (own != Side::Nowhere && std::ranges::any_of(model_.values[id].consumers, isAcross))
                support_.crossings.push_back(id);
        }
        return std::move(support_);
    }

private:
    Side sideOfMaker(ValueId id) const {
        return model_.values[id].producer ? support_.sides[model_.values[id].producer] : Side::Nowhere;
    }

    /// Those of that side, and those of the other.
    std::array<Int, 2> piecesStartingOn(Side first) const {
        IdVector<NodeId, Int> turns(model_.nodes.size(), 0);
        std::set<Int> used;
        for (const NodeId id : model_.graphs[support_.entry].order) {
            Int turn = 0;
            model_.nodes[id].forEachOperand([&](ValueId operand) {
                if (const NodeId maker = model_.values[operand].producer) turn = std::max(turn, turns[maker]);
            });
            const Side side = support_.sides[id];
            if (side != Side::Nowhere && (turn % 2 == 0) != (side == first)) ++turn;
            if (side != Side::Nowhere) used.insert(turn);
            turns[id] = turn;
        }
        const Int own = std::ranges::count_if(used, [](Int turn) { return turn % 2 == 0; });
        return {own, std::ssize(used) - own};
    }

    const Model& model_;
    Support support_;
    std::map<std::array<std::string, 3>, std::size_t> groups_;
};

/// A node that holds a refused one falls back with it.
void refuseOwners(Support& support, const Model& model) {
    IdVector<GraphId, bool> holdsRefused(model.graphs.size(), false);
    for (bool isSpreading = true; std::exchange(isSpreading, false);) {
        for (const NodeId id : model.nodes.ids()) {
            for (const auto& [role, body] : model.nodes[id].bodies()) {
                if (holdsRefused[body]) support.sides[id] = Side::Refused;
            }
            const GraphId graph = model.nodes[id].graph;
            if (support.sides[id] != Side::Refused || holdsRefused[graph]) continue;
            holdsRefused[graph] = true;
            isSpreading = true;
        }
    }
}

} // namespace

MaybeInt Support::crossingBytes(const Binding& binding) const {
    MaybeInt bytes = 0;
    for (const ValueId id : crossings)
        bytes = checkedAdd(bytes, activationBytes(binding.inference().types[id], binding));
    return bytes;
}

Support supportOn(const Target& target, const Model& model, const Inference& inference, GraphId entry,
                  const Progress& progress) {
    if (model.holdsOnlyWeights()) throw Error("the file holds no graph to hold against a target");
    if (!target.isFor(model))
        throw Error(fmt::format("{} takes {}, and this is {}", target.name, target.formats, model.format));
    const SupportJudge judge(target, model, inference);
    SupportBuilder builder(model, target.name, entry);
    builder.support().source = target.source;
    std::vector<GraphId> waiting{entry};
    std::set<GraphId> seen(inference.deadBranches.begin(), inference.deadBranches.end());
    while (!waiting.empty()) {
        const GraphId graph = waiting.back();
        waiting.pop_back();
        for (const NodeId id : model.graphs[graph].order) {
            progress.throwIfCancelled();
            const Node& node = model.nodes[id];
            if (isKnownEarly(model, inference, builder.support().sides, id)) continue;
            // A runtime inlines a function that it does not know, and a delegate brings its own kernels.
            const bool isDelegate = hasTrait(inference.nodes[id].op, Trait::Delegates);
            const bool isInlined = node.function && !judge.lists(node);
            const std::string problem = isDelegate || isInlined ? "" : judge.problemOf(node);
            builder.add(id, problem.empty() ? Side::Taken : Side::Refused,
                        problem.empty() ? "supported" : "unsupported", problem);
            if (isDelegate || (node.function && !isInlined)) continue;
            for (const auto& [role, body] : node.bodies()) {
                if (seen.insert(body).second) waiting.push_back(body);
            }
        }
    }
    refuseOwners(builder.support(), model);
    return builder.finish();
}

bool hasDelegates(const Inference& inference) {
    return std::ranges::any_of(inference.nodes,
                               [](const NodeFacts& facts) { return hasTrait(facts.op, Trait::Delegates); });
}

Support supportOfDelegates(const Model& model, const Inference& inference, GraphId entry) {
    SupportBuilder builder(model, "Delegates", entry);
    Int calls = 0;
    for (const NodeId id : model.graphs[entry].order) {
        const Node& node = model.nodes[id];
        if (!hasTrait(inference.nodes[id].op, Trait::Delegates)) {
            if (node.domain->empty()) builder.add(id, Side::Refused, "falls back");
            continue;
        }
        calls += 1;
        builder.support().sides[id] = Side::Taken;
        if (node.bodies().empty()) builder.add(id, Side::Taken, node.op, "its code cannot be read");
        for (const auto& [role, body] : node.bodies()) {
            for (const NodeId inner : model.graphs[body].nodes) builder.add(inner, Side::Taken, node.op);
        }
    }
    Support support = builder.finish();
    support.takenPieces = calls;
    return support;
}

} // namespace shapescope
