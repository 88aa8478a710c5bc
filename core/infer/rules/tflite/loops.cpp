#include "core/infer/rules/tflite/loops.h"

#include "core/infer/control_flow.h"
#include "core/infer/rules/tflite/common.h"

namespace shapescope::tflite {
namespace {

/// The carried values of a loop to which its body only adds a constant.
class LoopCounters {
public:
    explicit LoopCounters(RuleContext& node)
        : node_(node),
          model_(node.engine().model()),
          body_(model_.graphs[node.graph("body_subgraph")]),
          test_(model_.graphs[node.graph("cond_subgraph")]) {}

    /// Unknown unless the counters alone decide it.
    Dim iterations() {
        constexpr int kMostNesting = 3;
        return test_.outputs.size() == 1 ? iterationsWhile(test_.outputs[0], kMostNesting) : Dim();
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
    /// Null unless the value is the plain result of this operator on two operands.
    const Node* madeBy(ValueId value, std::string_view op) const {
        const NodeId id = model_.values[value].producer;
        if (!id) return nullptr;
        const Node& maker = model_.nodes[id];
        const Attribute* activation = maker.attribute("fused_activation_function");
        if (activation && asArgument(activation->data).text != "NONE") return nullptr;
        return maker.op == op && maker.inputs.size() == 2 && maker.inputs[0] && maker.inputs[1] ? &maker : nullptr;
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
    MaybeInt stepOf(std::size_t position) const {
        if (position >= std::min({body_.inputs.size(), body_.outputs.size(), node_.inputCount()})) return std::nullopt;
        const ValueId before = body_.inputs[position];
        if (body_.outputs[position] == before) return 0;
        const Node* sum = madeBy(body_.outputs[position], "ADD");
        if (!sum || std::ranges::count(sum->inputs, before) != 1) return std::nullopt;
        return constantIn(sum->inputs[sum->inputs[0] == before ? 1 : 0]).constant();
    }

    std::size_t positionInTest(ValueId value) const {
        return static_cast<std::size_t>(std::ranges::find(test_.inputs, value) - test_.inputs.begin());
    }

    Dim iterationsWhile(ValueId condition, int nesting) {
        if (const Node* both = madeBy(condition, "LOGICAL_AND"); both && nesting > 0)
            return minOf(iterationsWhile(both->inputs[0], nesting - 1), iterationsWhile(both->inputs[1], nesting - 1));
        const Node* less = madeBy(condition, "LESS");
        if (!less || test_.inputs.size() != body_.inputs.size()) return {};
        const std::size_t counter = positionInTest(less->inputs[0]);
        const std::size_t bound = positionInTest(less->inputs[1]);
        const Int step = stepOf(counter).value_or(0);
        if (step <= 0) return {};
        const Dim limit = stepOf(bound) == 0 ? startOf(bound) : constantIn(less->inputs[1]);
        return maxOf(ceilDiv(limit - startOf(counter), step), 0);
    }

    RuleContext& node_;
    const Model& model_;
    const Graph& body_;
    const Graph& test_;
};

/// Whether an iteration leaves all sizes as they were at the start, given these types of the first values.
bool iterationKeepsSizes(RuleContext& node, const std::vector<TensorType>& leading) {
    std::vector<TensorType> before = allInputs(node);
    for (TensorType& type : before) type.forgetElements();
    std::ranges::copy(leading, before.begin());
    const Ledger::Trial trial(node.ledger());
    const BodyResult after = node.engine().runBody(node.graph("body_subgraph"), before, Engine::Purpose::Explore);
    const auto sameSize = [](const Dim& a, const Dim& b) { return provablyEqual(a.size, b.size); };
    return std::ranges::equal(before, after.outputs, [&](const TensorType& a, const TensorType& b) {
        return a.shape && b.shape && std::ranges::equal(*a.shape, *b.shape, sameSize);
    });
}

/// The converter writes a row of a result by joining the rows before it, the new one and those after it. Only the
/// counter's value shows that this keeps the size. Elsewhere that value would just add a symbol, so this is empty.
std::vector<TensorType> countersThatKeepSizes(RuleContext& node, LoopCounters& counters, const Dim& count) {
    if (!count.known() || count.is(0) || iterationKeepsSizes(node, {})) return {};
    std::vector<TensorType> leading =
        counters.leadingAfter(node.ledger().dataSize("iteration", 0, maxOf(count - 1, 0)));
    if (!leading.empty() && !iterationKeepsSizes(node, leading)) leading.clear();
    return leading;
}

} // namespace

void repeatWhile(RuleContext& node) {
    LoopCounters counters(node);
    const Dim count = counters.iterations();
    const auto iterations = [&](const std::vector<TensorType>&) {
        return count.known() ? count : node.ledger().dataSize("iterations", 0, {});
    };
    const GraphId body = node.graph("body_subgraph");
    const std::vector<TensorType> leading = countersThatKeepSizes(node, counters, count);
    control::LoopResult result =
        control::loop(node, {body, leading, allInputs(node, leading.size()), {}, leading.size(), iterations});
    if (!leading.empty()) setAll(node, counters.leadingAfter(count));
    for (std::size_t i = 0; i < result.carried.size(); ++i) node.set(leading.size() + i, std::move(result.carried[i]));

    std::vector<TensorType> tested;
    for (const ValueId input : node.engine().model().graphs[body].inputs) {
        tested.push_back(node.engine().result().types[input]);
        tested.back().forgetElements(); // the test also sees a counter's last value, which the body does not
    }
    const Ledger::Trial trial(node.ledger());
    node.engine().runBody(node.graph("cond_subgraph"), std::move(tested), Engine::Purpose::Repeats);
}

} // namespace shapescope::tflite
