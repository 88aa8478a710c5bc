#include "core/infer/control_flow.h"
#include "core/infer/rules/coreml/common.h"
#include "core/infer/while_loop.h"

namespace shapescope::coreml {
namespace {

void giveConstant(RuleContext& node) {
    node.set(0, node.stated());
}

void giveDeclared(RuleContext& node) {
    for (std::size_t i = 0; i < node.outputCount(); ++i) node.set(i, node.declared(i));
}

void takeBranch(RuleContext& node) {
    control::conditional(node, contents::only(node.input(0)).value, node.graph("then"), node.graph("else"));
}

control::CountingStep stepOfOperation(const Node& node) {
    if (node.op == "add") return control::CountingStep::Sum;
    if (node.op == "less") return control::CountingStep::Less;
    return node.op == "logical_and" ? control::CountingStep::Both : control::CountingStep::Other;
}

void loopWhile(RuleContext& node) {
    control::repeatWhile(node, node.graph("test"), node.graph("body"), stepOfOperation);
}

void readState(RuleContext& node) {
    node.setShape(0, node.shape(0));
    node.output(0).fromData = true;
}

void writeState(RuleContext& node) {
    node.setShape(0, shapes::same(node.ledger(), node.shape(0), node.shape(1)));
}

void gatherItems(Call& call) {
    call.give({call.self().dtype, chain(call.shape("indices", 1, 1), tensors::shapeOf(call.self()))});
}

void readItem(Call& call) {
    call.give({call.self().dtype, call.self().shape});
}

constexpr auto kControlRows = std::to_array<Operator>({
    {
        .name = "const",
        .inputs = "",
        .outputs = "y:?",
        .family = Source,
        .rule = giveConstant,
        .summary = "Gives a stored tensor.",
    },
    {
        .name = "constexpr_affine_dequantize constexpr_cast constexpr_lut_to_dense constexpr_sparse_to_dense "
                "constexpr_blockwise_shift_scale constexpr_lut_to_sparse constexpr_sparse_blockwise_shift_scale",
        .inputs = "data",
        .outputs = "results*:?",
        .family = Conversion,
        .rule = giveDeclared,
        .summary = "Unpacks a compressed weight as the model is loaded.",
    },
    {
        .name = "cond",
        .inputs = "pred",
        .outputs = "results*:?",
        .family = Control,
        .rule = takeBranch,
        .summary = "Runs one of two blocks.",
    },
    {
        .name = "while_loop",
        .inputs = "loop_vars*",
        .outputs = "results*:?",
        .family = Control,
        .rule = loopWhile,
        .summary = "Runs one block for as long as another says so.",
    },
    {
        .name = "read_state",
        .inputs = "input",
        .outputs = "y",
        .family = Source,
        .rule = readState,
        .summary = "Gives what a state holds.",
    },
    {
        .name = "write_state coreml_update_state",
        .inputs = "input data",
        .outputs = "y",
        .family = Layout,
        .traits = {Trait::Mutates},
        .rule = writeState,
        .summary = "Keeps a tensor for the next run.",
    },
    {
        .name = "make_list list_write list_scatter list_length classify",
        .inputs = "inputs*",
        .outputs = "results*:?",
        .family = Indexing,
        .rule = giveDeclared,
        .summary = "Makes or changes a list or a dictionary.",
    },
    {
        .name = "list_read",
        .inputs = "ls index",
        .outputs = "y:?",
        .family = Indexing,
        .rule = readItem,
        .summary = "Gives one item of a list.",
    },
    {
        .name = "list_gather",
        .inputs = "ls indices",
        .outputs = "y:?",
        .family = Indexing,
        .rule = gatherItems,
        .summary = "Stacks some items of a list.",
    },
});

} // namespace

std::span<const Operator> controlOperators() {
    return kControlRows;
}

} // namespace shapescope::coreml
