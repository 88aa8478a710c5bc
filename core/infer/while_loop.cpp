#include "core/infer/while_loop.h"

#include <algorithm>

#include "core/infer/control_flow.h"
#include "core/infer/engine.h"
#include "core/infer/program.h"
#include "core/infer/shapes/contents.h"
#include "core/symbolic/prove.h"

namespace shapescope::control {
namespace {

std::vector<TensorType> inputsFrom(RuleContext& node, std::size_t first) {
    std::vector<TensorType> inputs;
    for (std::size_t i = first; i < node.inputCount(); ++i) inputs.push_back(node.input(i));
    return inputs;
}

/// The carried values of a loop to which its body only adds a constant.
class LoopCounters {
public:
    LoopCounters(RuleContext& node, GraphId test, GraphId body, CountingStepOf kindOf)
        : node_(node),
          model_(node.engine().model()),
          testId_(test),
          body_(model_.graphs[body]),
          test_(model_.graphs[test]),
          kindOf_(kindOf) {
        const std::size_t count = std::min({body_.inputs.size(), body_.outputs.size(), node.inputCount()});
        for (std::size_t position = 0; position < count; ++position) steps_.push_back(findStep(position));
    }

    bool isUnchanged(std::size_t position) const { return stepOf(position) == 0; }

    /// The node's inputs, with only those elements that every iteration has.
    std::vector<TensorType> inEveryIteration() {
        std::vector<TensorType> types = inputsFrom(node_, 0);
        for (std::size_t position = 0; position < types.size(); ++position) {
            if (!isUnchanged(position)) types[position].forgetElements();
        }
        return types;
    }

    /// Unknown unless the counters alone decide it.
    Dim iterations() {
        constexpr int kMostNesting = 3;
        if (test_.outputs.size() != 1 || test_.inputs.size() != node_.inputCount()) return {};
        // Whatever numbers this run still knows are limits. Sizes may grow, so it is not told them either.
        std::vector<TensorType> lasting = inEveryIteration();
        for (std::size_t position = 0; position < lasting.size(); ++position) {
            TensorType& type = lasting[position];
            if (isUnchanged(position)) continue;
            if (type.shape) type.shape = Shape(type.shape->size());
            type.sequence = nullptr;
        }
        const Ledger::Trial trial(node_.ledger());
        node_.engine().runBody(testId_, std::move(lasting), Engine::Purpose::Explore);
        return iterationsWhile(test_.outputs[0], kMostNesting);
    }

    /// The first carried values, for as long as they are counters, after so many iterations.
    std::vector<TensorType> leadingAfter(const Dim& count) {
        std::vector<TensorType> types;
        for (std::size_t position = 0; stepOf(position).value_or(0) > 0 && startOf(position).known(); ++position) {
            const TensorType& first = node_.input(position);
            const Dim value = startOf(position) + count * stepOf(position).value_or(0);
            types.push_back({first.dtype, first.shape, Contents{{value}}});
        }
        return types;
    }

private:
    /// Null unless the value is the result of such a step on two operands.
    const Node* madeBy(ValueId value, CountingStep kind) const {
        const NodeId id = model_.values[beforeCopies(model_, value)].producer;
        if (!id) return nullptr;
        const Node& maker = model_.nodes[id];
        return maker.inputs.size() == 2 && maker.inputs[0] && maker.inputs[1] && kindOf_(maker) == kind ? &maker
                                                                                                        : nullptr;
    }

    static Dim integerIn(const TensorType& type) {
        return type.dtype == DType::Int32 || type.dtype == DType::Int64 ? contents::only(type).value : Dim();
    }

    Dim constantIn(ValueId value) const {
        const TensorPtr& tensor = model_.values[value].constant;
        return tensor ? integerIn(typeOf(*tensor)) : Dim();
    }

    Dim startOf(std::size_t position) { return integerIn(node_.input(position)); }

    /// 0 for a value that the body hands on as it is.
    MaybeInt stepOf(std::size_t position) const { return position < steps_.size() ? steps_[position] : std::nullopt; }

    MaybeInt findStep(std::size_t position) const {
        const ValueId before = body_.inputs[position];
        if (beforeCopies(model_, body_.outputs[position]) == before) return 0;
        const Node* sum = madeBy(body_.outputs[position], CountingStep::Sum);
        if (!sum) return std::nullopt;
        const std::array operands{beforeCopies(model_, sum->inputs[0]), beforeCopies(model_, sum->inputs[1])};
        if (std::ranges::count(operands, before) != 1) return std::nullopt;
        return constantIn(operands[0] == before ? operands[1] : operands[0]).constant();
    }

    std::size_t positionInTest(ValueId value) const {
        const auto found = std::ranges::find(test_.inputs, beforeCopies(model_, value));
        return static_cast<std::size_t>(found - test_.inputs.begin());
    }

    Dim iterationsWhile(ValueId condition, int nesting) {
        if (const Node* both = madeBy(condition, CountingStep::Both); both && nesting > 0)
            return minOf(iterationsWhile(both->inputs[0], nesting - 1), iterationsWhile(both->inputs[1], nesting - 1));
        const Node* less = madeBy(condition, CountingStep::Less);
        if (!less || test_.inputs.size() != body_.inputs.size()) return {};
        const std::size_t counter = positionInTest(less->inputs[0]);
        const Int step = stepOf(counter).value_or(0);
        if (step <= 0) return {};
        const Dim limit = integerIn(node_.engine().result().types[less->inputs[1]]);
        return maxOf(ceilDiv(limit - startOf(counter), step), 0);
    }

    RuleContext& node_;
    const Model& model_;
    GraphId testId_;
    const Graph& body_;
    const Graph& test_;
    CountingStepOf kindOf_;
    std::vector<MaybeInt> steps_;
};

/// Whether an iteration leaves all sizes as they were at the start, given these types of the first values.
bool iterationKeepsSizes(RuleContext& node, GraphId body, std::vector<TensorType> before,
                         const std::vector<TensorType>& leading) {
    std::ranges::copy(leading, before.begin());
    const Ledger::Trial trial(node.ledger());
    const BodyResult after = node.engine().runBody(body, before, Engine::Purpose::Explore);
    const auto sameSize = [](const Dim& a, const Dim& b) { return provablyEqual(a.size, b.size); };
    return std::ranges::equal(before, after.outputs, [&](const TensorType& a, const TensorType& b) {
        if (a.sequence) return true; // a list takes its shape from what is put in
        return a.shape && b.shape && std::ranges::equal(*a.shape, *b.shape, sameSize);
    });
}

/// A converter may write a row of a result by joining the rows before it, the new one and those after it. Only the
/// counter's value shows that this keeps the size. Elsewhere that value would just add a symbol, so this is empty.
std::vector<TensorType> countersThatKeepSizes(RuleContext& node, GraphId body, LoopCounters& counters,
                                              const Dim& count) {
    if (!count.known() || count.is(0) || iterationKeepsSizes(node, body, counters.inEveryIteration(), {})) return {};
    std::vector<TensorType> leading =
        counters.leadingAfter(node.ledger().dataSize("iteration", 0, maxOf(count - 1, 0)));
    if (!leading.empty() && !iterationKeepsSizes(node, body, counters.inEveryIteration(), leading)) leading.clear();
    return leading;
}

} // namespace

void repeatWhile(RuleContext& node, GraphId test, GraphId body, CountingStepOf stepOf) {
    LoopCounters counters(node, test, body, stepOf);
    const Dim count = counters.iterations();
    const auto iterations = [&](const std::vector<TensorType>&) {
        return count.known() ? count : node.ledger().dataSize("iterations", 0, {});
    };
    const std::vector<TensorType> leading = countersThatKeepSizes(node, body, counters, count);
    const auto isUnchanged = [&](std::size_t slot) { return counters.isUnchanged(leading.size() + slot); };
    LoopResult result =
        loop(node, {body, leading, inputsFrom(node, leading.size()), {}, leading.size(), iterations, isUnchanged});
    for (std::size_t i = 0; i < leading.size(); ++i) node.set(i, counters.leadingAfter(count).at(i));
    for (std::size_t i = 0; i < result.carried.size(); ++i) node.set(leading.size() + i, std::move(result.carried[i]));

    std::vector<TensorType> tested;
    for (const ValueId input : node.engine().model().graphs[body].inputs) {
        tested.push_back(node.engine().result().types[input]);
        // The test also sees a counter's last value, which the body does not.
        if (!counters.isUnchanged(tested.size() - 1)) tested.back().forgetElements();
    }
    const Ledger::Trial trial(node.ledger());
    node.engine().runBody(test, std::move(tested), Engine::Purpose::Repeats);
}

} // namespace shapescope::control
