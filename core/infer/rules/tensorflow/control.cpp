#include "core/infer/control_flow.h"
#include "core/infer/rules/tensorflow/frames.h"
#include "core/infer/rules/tensorflow/shared.h"
#include "core/infer/rules/tensorflow/tables.h"
#include "core/infer/while_loop.h"

namespace shapescope::tensorflow {
namespace {

void takeEither(RuleContext& node) {
    const TensorType& test = node.input(0);
    // A tensor with axes holds unless it is empty.
    const bool isScalar = test.shape && test.shape->empty();
    const Dim holds = isScalar ? elements::cast(contents::only(test), test.dtype, DType::Bool).value : Dim();
    control::conditional(node, holds, node.graph("then_branch"), node.graph("else_branch"), allInputs(node, 1));
}

void takeOneOf(RuleContext& node) {
    const auto* branches = std::get_if<std::vector<GraphId>>(node.attribute("branches"));
    if (!branches) throw Undetermined{"its branches are not in the file"};
    control::choice(node, contents::only(node.input(0)).value, *branches, allInputs(node, 1));
}

control::CountingStep stepOfCounter(const Node& node) {
    if (node.op == "Add" || node.op == "AddV2") return control::CountingStep::Sum;
    if (node.op == "Less") return control::CountingStep::Less;
    return node.op == "LogicalAnd" ? control::CountingStep::Both : control::CountingStep::Other;
}

void loopWhile(RuleContext& node) {
    control::repeatWhile(node, node.graph("cond"), node.graph("body"), stepOfCounter);
}

/// A call that is followed has its function, and needs no rule.
void leaveCall(RuleContext& /*node*/) {
    throw Undetermined{"its function is not followed from here"};
}

void passAcross(RuleContext& node) {
    for (std::size_t i = 0; i < node.outputCount(); ++i) node.set(i, node.input(0));
}

constexpr auto kControlRows = std::to_array<Operator>({
    {
        .name = "If StatelessIf",
        .inputs = "cond input*",
        .outputs = "output*:?",
        .family = Control,
        .rule = takeEither,
        .summary = "Runs one of two functions.",
    },
    {
        .name = "Case StatelessCase",
        .inputs = "branch_index input*",
        .outputs = "output*:?",
        .family = Control,
        .rule = takeOneOf,
        .summary = "Runs one of several functions.",
    },
    {
        .name = "While StatelessWhile",
        .inputs = "input*",
        .outputs = "output*:?",
        .family = Control,
        .rule = loopWhile,
        .summary = "Runs one function for as long as another says so.",
    },
    {
        .name = "PartitionedCall StatefulPartitionedCall",
        .inputs = "args*",
        .outputs = "output*:?",
        .family = Control,
        .rule = leaveCall,
        .summary = "Calls a function.",
    },
    {
        .name = "Switch RefSwitch",
        .inputs = "data pred",
        .outputs = "output_false output_true",
        .family = Control,
        .rule = passAcross,
        .summary = "Sends a tensor into one of two branches.",
    },
    {
        .name = "Merge RefMerge",
        .inputs = "inputs*",
        .outputs = "output value_index:int32",
        .quiet = "frame_name loop_length",
        .family = Control,
        .rule = mergeFlows,
        .summary = "Gives whichever of its inputs arrives.",
    },
    {
        .name = "Enter RefEnter Exit RefExit LoopCond",
        .inputs = "data",
        .outputs = "output",
        .quiet = "frame_name is_constant",
        .family = Control,
        .traits = {Trait::Forwards},
        .rule = passAcross,
        .summary = "Takes a tensor into or out of a loop.",
    },
    {
        .name = "NextIteration",
        .inputs = "data",
        .outputs = "output",
        .family = Control,
        .traits = {Trait::Forwards, Trait::Mutates},
        .rule = passAcross,
        .summary = "Takes a tensor back to the Merge at the start of its loop.",
    },
});

} // namespace

std::span<const Operator> controlOperators() {
    return kControlRows;
}

} // namespace shapescope::tensorflow
