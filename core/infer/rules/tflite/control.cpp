#include "core/infer/control_flow.h"
#include "core/infer/rules/tflite/common.h"
#include "core/infer/while_loop.h"

namespace shapescope::tflite {
namespace {

void branch(RuleContext& node) {
    control::conditional(node, contents::only(node.input(0)).value, node.graph("then_subgraph"),
                         node.graph("else_subgraph"), allInputs(node, 1));
}

control::CountingStep countingStepOf(const Node& node) {
    using enum control::CountingStep;
    const Attribute* activation = node.attribute("fused_activation_function");
    if (activation && asArgument(activation->data).text != "NONE") return control::CountingStep::Other;
    if (node.op == "ADD") return Sum;
    if (node.op == "LESS") return Less;
    return node.op == "LOGICAL_AND" ? Both : control::CountingStep::Other;
}

void repeatWhile(RuleContext& node) {
    control::repeatWhile(node, node.graph("cond_subgraph"), node.graph("body_subgraph"), countingStepOf);
}

void initialise(RuleContext& node) {
    node.engine().runBody(node.graph("init_subgraph"), {});
}

void giveHandle(RuleContext& node) {
    node.setShape(0, node.declared(0).shape.value_or(Shape()));
}

/// What a variable holds is whatever was last assigned, perhaps in another run, so only the file can say.
void readVariable(RuleContext& node) {
    node.set(0, node.declared(0));
    node.output(0).fromData = true;
}

void countEntries(RuleContext& node) {
    node.setShape(0, {1});
    node.output(0).fromData = true;
}

void runCompiled(RuleContext& /*node*/) {
    throw Undetermined{"only its accelerator can read its compiled code"};
}

void onlyStores(RuleContext& /*node*/) {}

constexpr auto kLiteControl = std::to_array<Operator>({
    {
        .name = "IF",
        .inputs = "condition inputs*",
        .outputs = "outputs*:?",
        .family = Control,
        .rule = branch,
        .summary = "Runs one of two subgraphs.",
    },
    {
        .name = "WHILE STABLEHLO_WHILE",
        .inputs = "inputs*",
        .outputs = "outputs*:?",
        .family = Control,
        .rule = repeatWhile,
        .summary = "Runs one subgraph for as long as another says so.",
    },
    {
        .name = "CALL_ONCE",
        .inputs = "",
        .outputs = "",
        .family = Control,
        .rule = initialise,
        .summary = "Runs a subgraph before the first run only.",
    },
    {
        .name = "accelerator",
        .inputs = "inputs*",
        .outputs = "outputs*:?",
        .family = Control,
        .traits = {Trait::Delegates},
        .rule = runCompiled,
        .summary = "Hands a part of the graph to an accelerator, for which it has been compiled.",
    },
    {
        .name = "VAR_HANDLE HASHTABLE",
        .inputs = "",
        .outputs = "handle:?",
        .family = Source,
        .rule = giveHandle,
        .summary = "Names a variable or a table that outlasts a run.",
    },
    {
        .name = "READ_VARIABLE",
        .inputs = "handle",
        .outputs = "value:?",
        .family = Source,
        .rule = readVariable,
        .summary = "What a variable holds.",
    },
    {
        .name = "HASHTABLE_SIZE",
        .inputs = "table",
        .outputs = "size:?",
        .family = Source,
        .rule = countEntries,
        .summary = "The number of a table's entries.",
    },
    {
        .name = "ASSIGN_VARIABLE",
        .inputs = "handle value",
        .outputs = "",
        .family = Other,
        .rule = onlyStores,
        .summary = "Stores a tensor in a variable.",
    },
    {
        .name = "HASHTABLE_IMPORT",
        .inputs = "table keys values",
        .outputs = "",
        .family = Other,
        .rule = onlyStores,
        .summary = "Fills a table.",
    },
});

} // namespace

std::span<const Operator> controlOperators() {
    return kLiteControl;
}

} // namespace shapescope::tflite
