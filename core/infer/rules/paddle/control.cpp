#include "core/infer/control_flow.h"
#include "core/infer/engine.h"
#include "core/infer/rules/paddle/common.h"

namespace shapescope::paddle {
namespace {

void combineInputs(Call& call) {
    std::vector<TensorType> items;
    for (std::size_t i = 0; i < call.node().inputCount(); ++i) items.push_back(call.node().input(i));
    call.giveList(std::move(items));
}

void giveAll(Call& call, std::vector<TensorType> types) {
    for (std::size_t i = 0; i < types.size(); ++i) call.result(i) = std::move(types[i]);
}

void splitVector(Call& call) {
    giveAll(call, call.tensors("input"));
}

void itemOfVector(Call& call) {
    const Int index = call.integer("index");
    if (index < 0) throw Undetermined{"its argument index is negative"};
    call.give(arguments::itemOf(call.tensors("input"), static_cast<std::size_t>(index), "input"));
}

void onlyMarks(Call& /*call*/) {}

void branch(Call& call) {
    RuleContext& node = call.node();
    control::conditional(node, contents::only(call.self()).value, node.graph("then_branch"), node.graph("else_branch"));
    for (std::size_t i = 0; i < node.outputCount(); ++i) call.result(i) = node.output(i);
}

/// In PIR the body returns the next condition before the values that it carries.
void repeatWhile(Call& call) {
    const GraphId body = call.node().graph("body");
    const Graph& graph = call.node().engine().model().graphs[body];
    std::vector<TensorType> carried = call.has("carried") ? call.tensors("carried") : std::vector<TensorType>();
    for (TensorType& type : carried) type = type.isOpaque() ? TensorType() : type;
    const auto count = [&](const std::vector<TensorType>&) { return call.ledger().dataSize("iterations", 0, {}); };
    const std::size_t first = graph.outputs.size() > carried.size() ? 1 : 0;
    giveAll(call, control::loop(call.node(), {body, {}, std::move(carried), {}, first, count}).carried);
}

void maybeRun(Call& call) {
    const Ledger::Trial trial(call.ledger());
    BodyResult body = call.node().engine().runBody(call.node().graph("body"), {});
    for (TensorType& type : body.outputs) type.forgetElements();
    giveAll(call, std::move(body.outputs));
    call.setMacs(body.macs);
}

constexpr auto kPaddleControl = std::to_array<Operator>({
    {
        .name = "builtin.combine",
        .inputs = "inputs*",
        .outputs = "out*:?",
        .family = Layout,
        .rule = combineInputs,
        .summary = "Holds tensors together as one operand.",
    },
    {
        .name = "builtin.split",
        .inputs = "input",
        .outputs = "out*:?",
        .family = Layout,
        .rule = splitVector,
        .summary = "Each tensor of such an operand.",
    },
    {
        .name = "builtin.slice",
        .inputs = "input index",
        .outputs = "out:?",
        .family = Layout,
        .rule = itemOfVector,
        .summary = "One tensor of such an operand.",
    },
    {
        .name = "cf.yield builtin.shadow_output builtin.set_parameter",
        .inputs = "values*",
        .outputs = "",
        .family = Other,
        .rule = onlyMarks,
        .summary = "Names the results of a graph.",
    },
    {
        .name = "if",
        .inputs = "cond",
        .outputs = "out*:?",
        .family = Control,
        .rule = branch,
        .summary = "Runs one of two branches.",
    },
    {
        .name = "while",
        .inputs = "cond carried*",
        .outputs = "Out*:?",
        .family = Control,
        .rule = repeatWhile,
        .summary = "Runs its body for as long as a condition holds.",
    },
    {
        .name = "conditional_block",
        .inputs = "Cond",
        .outputs = "Out*:?",
        .family = Control,
        .rule = maybeRun,
        .summary = "Runs its body if a condition holds.",
    },
});

} // namespace

std::span<const Operator> controlOperators() {
    return kPaddleControl;
}

} // namespace shapescope::paddle
