#include "core/base/text.h"
#include "core/infer/call.h"
#include "core/infer/control_flow.h"
#include "core/infer/rules/stablehlo/common.h"
#include "core/infer/while_loop.h"

namespace shapescope::stablehlo {
namespace {

void branchOnTruth(RuleContext& node) {
    control::conditional(node, contents::only(node.input(0)).value, node.graph("true_branch"),
                         node.graph("false_branch"));
}

void branchOnIndex(RuleContext& node) {
    const auto* branches = std::get_if<std::vector<GraphId>>(node.attribute("branches"));
    control::choice(node, contents::only(node.input(0)).value, branches ? *branches : std::vector<GraphId>());
}

control::CountingStep partInCounting(const Node& node) {
    const Attribute* direction = node.attribute("comparison_direction");
    if (direction && asArgument(direction->data).text == "LT") return control::CountingStep::Less;
    if (node.op.ends_with("hlo.add")) return control::CountingStep::Sum;
    return node.op.ends_with("hlo.and") ? control::CountingStep::Both : control::CountingStep::Other;
}

void iterate(RuleContext& node) {
    control::repeatWhile(node, node.graph("cond"), node.graph("body"), partInCounting);
}

void assertShapes(RuleContext& node) {
    const Dim holds = contents::only(node.input(0)).value;
    if (holds.known()) node.ledger().requireCondition(holds, true, "what the export asserts");
}

/// Its last input is k.
void largestDynamically(RuleContext& node) {
    const Shape& shape = node.shape(0, 1, SIZE_MAX);
    const std::size_t axis = axisIndex(node.integer("reduction_dim", -1), shape.size());
    const Dim k = node.scalarSize(node.inputCount() - 1, "k", shape[axis]);
    for (std::size_t i = 0; i < node.outputCount(); ++i) node.setShape(i, with(shape, axis, k));
}

void callOutside(RuleContext& node) {
    const std::string target = node.text("call_target_name", "");
    const std::vector<Int> shapesAt = node.integers("indices_of_shape_operands");
    if (target == "shape_assertion") return assertShapes(node);
    if (target == "stablehlo.dynamic_reduce_window") return reduceDynamicWindows(node);
    if (hasWord("stablehlo.dynamic_top_k stablehlo.dynamic_approx_top_k", target)) return largestDynamically(node);
    if (hasWord("Sharding annotate_device_placement LayoutConstraint", target)) return node.set(0, node.input(0));
    if (target == "stablehlo.dynamic_rng_bit_generator") {
        node.setShape(0, node.shape(0));
        return node.setShape(1, node.sizes(1, "size"));
    }
    if (shapesAt.size() != node.outputCount()) throw Undetermined{"only its runtime knows what it calls"};
    for (std::size_t i = 0; i < shapesAt.size(); ++i)
        node.setShape(i, node.sizes(static_cast<std::size_t>(shapesAt[i]), "size"));
}

void giveToken(RuleContext& node) {
    node.set(0, opaqueType());
}

void takeDeclared(RuleContext& node) {
    for (std::size_t i = 0; i < node.outputCount(); ++i) {
        node.set(i, node.declared(i));
        node.output(i).fromData = true;
    }
}

constexpr auto kControlRows = std::to_array<Operator>({
    {
        .name = "if",
        .inputs = "pred",
        .outputs = "results*:?",
        .family = Control,
        .rule = branchOnTruth,
        .summary = "Runs one of two regions.",
    },
    {
        .name = "case",
        .inputs = "index",
        .outputs = "results*:?",
        .family = Control,
        .rule = branchOnIndex,
        .summary = "Runs one of several regions.",
    },
    {
        .name = "while",
        .inputs = "operands*",
        .outputs = "results*:?",
        .family = Control,
        .rule = iterate,
        .summary = "Runs one region for as long as another says so.",
    },
    {
        .name = "custom_call",
        .inputs = "inputs*",
        .outputs = "results*:?",
        .family = Other,
        .rule = callOutside,
        .summary = "Calls code that the runtime provides.",
    },
    {
        .name = "tuple after_all create_token send outfeed",
        .inputs = "inputs*",
        .outputs = "result:?",
        .family = Layout,
        .traits = {Trait::Mutates},
        .rule = giveToken,
        .summary = "Gives a tuple or a token.",
    },
    {
        .name = "get_tuple_element infeed recv replica_id partition_id all_gather all_to_all reduce_scatter",
        .inputs = "operands*",
        .outputs = "results*:?",
        .family = Layout,
        .rule = takeDeclared,
        .summary = "Gives tensors from a tuple or from other devices, whose types only the file can tell.",
    },
});

} // namespace

std::span<const Operator> controlOperators() {
    return kControlRows;
}

} // namespace shapescope::stablehlo
