#include "core/infer/rules/tensorflow/frames.h"

#include <unordered_set>

#include "core/infer/program.h"
#include "core/infer/rules/tensorflow/shared.h"
#include "core/infer/shapes/join.h"

// A loop without a body is a cycle through a Merge for each value that it carries. The reader cuts those cycles: a
// Merge keeps only the name of its NextIteration. It also puts all that enters a loop before the loop's first Merge,
// and tells that one how many nodes lie between it and the loop's end.
//
// The first Merge solves the loop for all of them. It gives each Merge the type that enters, runs those nodes ahead of
// their turn, and widens the types by what comes round, until nothing changes. The other Merges keep what it has
// stored.

namespace shapescope::tensorflow {
namespace {

std::string textOf(const Node& node, std::string_view attribute) {
    const Attribute* found = node.attribute(attribute);
    return found ? asArgument(found->data).text : "";
}

/// Null unless the value comes from one of these operators, with at least so many inputs, all of them present.
const Node* makerOf(const Model& model, ValueId value, std::string_view ops, std::size_t inputs) {
    const NodeId id = value ? model.values[value].producer : NodeId();
    const Node* node = id ? &model.nodes[id] : nullptr;
    const bool isWhole = node && node->inputs.size() >= inputs && std::ranges::count(node->inputs, ValueId()) == 0;
    return isWhole && hasWord(ops, node->op) ? node : nullptr;
}

class Frame {
public:
    explicit Frame(RuleContext& first) : first_(first), engine_(first.engine()), model_(engine_.model()) {
        engine_.explore({}); // throws once the steps are used up, before this looks at any more nodes
        const Node& own = model_.nodes[first.id()];
        const std::vector<NodeId>& all = model_.graphs[own.graph].nodes;
        const auto start = std::ranges::lower_bound(all, first.id());
        nodes_ = {start, start + std::clamp<Int>(first.integer("loop_length"), 1, all.end() - start)};
        std::map<std::string_view, ValueId> comingRound;
        for (const NodeId id : nodes_) {
            const Node& each = model_.nodes[id];
            if (each.op == "NextIteration" && !each.outputs.empty()) comingRound[each.name] = each.outputs.front();
        }
        const std::string frame = textOf(own, "frame_name");
        for (const NodeId id : nodes_) {
            const Node& each = model_.nodes[id];
            if (each.op != "Merge" || textOf(each, "frame_name") != frame || each.outputs.empty()) continue;
            const ValueId next = comingRound[textOf(each, "next_iteration")];
            if (!next || !each.outputs[0] || !makerOf(model_, each.outputs[0], "Merge", 1))
                throw Undetermined{"its loop is not closed"};
            carried_.push_back({each.inputs[0], each.outputs[0], next});
        }
    }

    void solve() {
        constexpr int kMostRounds = 6;
        for (Carried& each : carried_) {
            each.type = typeAt(each.entering);
            each.type.forgetElements();
            each.type.fromData = true;
        }
        for (int round = 0; widen(); ++round) {
            if (round < kMostRounds) continue;
            for (const Carried& each : carried_) engine_.store(each.merged, {});
            throw Undetermined{"the types that its loop carries keep changing from one turn to the next"};
        }
        if (!carried_.empty()) first_.set(0, carried_.front().type);
        // The nodes of the loop count one iteration themselves.
        const Dim once = macsOfIteration();
        first_.setMacs(once.is(0) ? once : once * (iterations() - 1));
    }

private:
    struct Carried {
        ValueId entering;
        ValueId merged;
        ValueId next;
        TensorType type = {};
    };

    const TensorType& typeAt(ValueId id) const { return engine_.result().types[id]; }

    bool widen() {
        for (const Carried& each : carried_) engine_.store(each.merged, each.type);
        engine_.explore(nodes_.subspan(1));
        const auto vary = [&](const Dim& before, const Dim&) {
            if (varying_.contains(before.size)) return before;
            return Dim(*varying_.insert(first_.ledger().dataSize("carried", 0, {}).size).first);
        };
        const auto sizesOf = [](const TensorType& type) {
            std::vector<Expr> sizes{type.shape ? 1 : 0, type.sequence ? type.sequence->length.size : 0};
            for (const Dim& size : type.shape.value_or(Shape())) sizes.push_back(size.size);
            return sizes;
        };
        bool hasChanged = false;
        for (Carried& each : carried_) {
            TensorType wider = shapes::either(each.type, typeAt(each.next), vary);
            hasChanged = hasChanged || sizesOf(wider) != sizesOf(each.type);
            each.type = std::move(wider);
        }
        return hasChanged;
    }

    Dim macsOfIteration() const {
        std::unordered_set<ValueId> inside;
        for (const Carried& each : carried_) inside.insert(each.merged);
        Dim macs = 0;
        for (const NodeId id : nodes_.subspan(1)) {
            const Node& node = model_.nodes[id];
            if (std::ranges::none_of(node.inputs, [&](ValueId input) { return inside.contains(input); })) continue;
            const Node* choice = node.op == "Exit" ? makerOf(model_, node.inputs[0], "Switch", 2) : nullptr;
            if (choice && carrying(choice->inputs[0])) continue;
            inside.insert(node.outputs.begin(), node.outputs.end());
            macs = macs + engine_.result().nodes[id].macs;
        }
        return macs;
    }

    const Carried* carrying(ValueId merged) const {
        const auto found = std::ranges::find(carried_, merged, &Carried::merged);
        return found == carried_.end() ? nullptr : &*found;
    }

    Dim iterations() const {
        constexpr int kMostNesting = 3;
        for (const NodeId user :
             carried_.empty() ? std::vector<NodeId>() : model_.values[carried_[0].merged].consumers) {
            const Node& choice = model_.nodes[user];
            if (choice.op == "Switch" && choice.inputs.size() == 2 && choice.inputs[1])
                return iterationsWhile(beforeCopies(model_, choice.inputs[1]), kMostNesting);
        }
        return {};
    }

    Dim iterationsWhile(ValueId condition, int nesting) const {
        if (const Node* both = makerOf(model_, condition, "LogicalAnd", 2); both && nesting > 0)
            return minOf(iterationsWhile(both->inputs[0], nesting - 1), iterationsWhile(both->inputs[1], nesting - 1));
        const Node* less = makerOf(model_, condition, "Less", 2);
        const Carried* counter = less ? carrying(less->inputs[0]) : nullptr;
        const Node* sum = counter ? makerOf(model_, beforeCopies(model_, counter->next), "Add AddV2", 2) : nullptr;
        const Node* choice = sum ? makerOf(model_, beforeCopies(model_, sum->inputs[0]), "Switch", 2) : nullptr;
        if (!choice || choice->inputs[0] != counter->merged) return {};
        const auto numberAt = [&](ValueId id) { return contents::only(typeAt(id)).value; };
        const Dim step = numberAt(sum->inputs[1]);
        if (step.constant().value_or(0) <= 0) return {};
        return maxOf(ceilDiv(numberAt(less->inputs[1]) - numberAt(counter->entering), step), 0);
    }

    RuleContext& first_;
    Engine& engine_;
    const Model& model_;
    std::span<const NodeId> nodes_;
    std::vector<Carried> carried_;
    std::unordered_set<Expr> varying_;
};

/// Whether the branch that gives this value runs: 0, 1, symbolic or unknown.
Dim whetherTaken(Engine& engine, ValueId value) {
    constexpr int kMostSteps = 1000;
    const Model& model = engine.model();
    const auto leadsOn = [&](ValueId input) {
        const NodeId maker = input ? model.values[input].producer : NodeId();
        return maker && !model.nodes[maker].inputs.empty();
    };
    for (int step = 0, nested = 0; step < kMostSteps && leadsOn(value); ++step) {
        const Node& maker = model.nodes[model.values[value].producer];
        if (maker.op == "Exit") break;
        if (maker.op == "Merge") ++nested;
        if (makerOf(model, value, "Switch RefSwitch", 2) && nested-- == 0) {
            const Dim holds = contents::only(engine.result().types[maker.inputs[1]]).value;
            return value == maker.outputs.front() ? 1 - holds : holds;
        }
        const auto next = std::ranges::find_if(maker.inputs, leadsOn);
        value = next == maker.inputs.end() ? ValueId() : *next;
    }
    return {};
}

void joinBranches(RuleContext& node) {
    const std::vector<ValueId>& inputs = node.engine().model().nodes[node.id()].inputs;
    TensorType result = node.input(0);
    Dim takesFirst = inputs.size() == 2 ? whetherTaken(node.engine(), inputs[0]) : Dim();
    if (inputs.size() == 2 && !takesFirst.known()) takesFirst = 1 - whetherTaken(node.engine(), inputs[1]);
    if (takesFirst.constant()) return node.set(0, node.input(takesFirst.is(0) ? 1 : 0));
    for (std::size_t i = 1; i < inputs.size(); ++i) {
        result = shapes::either(result, node.input(i), [&](const Dim& a, const Dim& b) {
            if (!takesFirst.known()) return node.ledger().dataSize("branch", 0, maxOf(a, b));
            return derived(select(takesFirst.size, a.size, b.size), a, b).because(Reason::Branch);
        });
    }
    node.set(0, std::move(result));
}

} // namespace

void mergeFlows(RuleContext& node) {
    node.setShape(1, {});
    if (node.attribute("loop_length")) return Frame(node).solve();
    if (!node.attribute("next_iteration")) return joinBranches(node);
    const std::vector<ValueId>& outputs = node.engine().model().nodes[node.id()].outputs;
    if (!outputs.empty() && outputs[0]) node.set(0, node.engine().result().types[outputs[0]]);
}

} // namespace shapescope::tensorflow
