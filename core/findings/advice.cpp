#include "core/findings/findings.h"

namespace shapescope {

std::string_view usualAdvice(RuleId rule) {
    switch (rule) {
        case RuleId::CannotRun:
            return "Make the sizes that reach this node agree. To see where one comes from, click it in the inspector "
                   "or run shapescope why.";
        case RuleId::BrokenConstraint:
            return "Pad, crop or split the input to sizes that fit, or change the model at this node.";
        case RuleId::BrokenGuard:
            return "The framework checks this before a run, although the graph may not need it. Export again at sizes "
                   "like these.";
        case RuleId::FrozenDim:
            return "Take the size from the tensor, as in x.shape[0], instead of a number, and export again.";
        case RuleId::FewSizes:
            return "Take the size from the tensor instead of a number, and export again.";
        case RuleId::NotDynamic:
            return "Declare the axis dynamic when exporting, and take its size from the tensor wherever it is used.";
        case RuleId::Requirement:
            return "Pad or crop inputs to fit, and declare these limits to the runtime.";
        case RuleId::RecordedShape:
            return "Make sure that the run was of this very file. If it was, the inferred shape is at fault.";
        case RuleId::DeclaredShape:
            return "Remove the outdated shape from the file, or run the framework's shape inference again.";
        case RuleId::DeclaredDType:
            return "Correct the declaration or the node. A conversion to half precision often leaves one of them "
                   "behind.";
        case RuleId::MixedDTypes:
            return "Cast one operand to the dtype of the other.";
        case RuleId::Float32Island:
            return "Convert this part too, unless it needs the precision, as norms and softmax often do.";
        case RuleId::Float64:
            return "Cast to float32. A NumPy array or a Python number is the usual source.";
        case RuleId::CastRoundTrip:
            return "Remove both casts: they cost time, and the narrower one costs precision.";
        case RuleId::BatchFirst:
            return "Give the recurrent layer batch_first=True, or swap the input's first two axes.";
        case RuleId::UnboundedTensor:
            return "Limit the size, for example with torch._check or a fixed k in a top-k, or use a runtime that "
                   "allocates as it goes.";
        case RuleId::DeadNodes:
            return "Remove them, or make their result an output if it is needed.";
        case RuleId::UnusedWeights:
            return "Remove unused weights to make the file smaller, or check that their layer is called.";
        case RuleId::MissingWeights:
            return "Put the file of weights beside the model, under the name that the model gives it.";
        case RuleId::WeightsMismatch:
            return "Use the weights that were exported together with this program.";
        case RuleId::TruncatedFile:
            return "Download or export the file again.";
        case RuleId::Cycle:
            return "Give each result a name of its own, so that no node depends on itself.";
        case RuleId::UndefinedValue:
            return "Add it as an input or a weight, or correct its name.";
        case RuleId::DuplicateValue:
            return "Give each result a name of its own.";
        case RuleId::UnknownOperator:
            return "Export with the types of this operator's results stored in the file; Shapescope then carries on "
                   "from those.";
        case RuleId::UnknownDType:
            return "Convert those tensors to a standard dtype, or use a newer Shapescope.";
        case RuleId::UnknownSyntax:
            return "Export the file again. If this message stays, Shapescope cannot read that syntax.";
        case RuleId::UnreadableGraph:
            return "Export that part again.";
        case RuleId::NoOpset:
            return "Add an opset_import to the model; runtimes refuse it without one.";
        case RuleId::DefaultArguments:
            return "To see what the model does with other arguments, script or trace a wrapper that passes them.";
        case RuleId::LimitReached:
            return "Give the inputs sizes or narrower ranges, and check again.";
        case RuleId::Configuration:
            return "Check that the configuration was saved with these weights.";
        case RuleId::Unsupported:
            return "Replace or decompose this operator before exporting, or accept that it falls back.";
        case RuleId::NotFinite:
            return "Export again from a checkpoint from before training or conversion went wrong.";
        case RuleId::Float16Overflow:
            return "Keep these in float32 or bfloat16, or clamp them before converting.";
        case RuleId::ZeroWeights:
            return "Check that these were loaded and trained. Zeros are harmless as padding or after pruning.";
        case RuleId::Outliers:
            return "Quantise these by channel or by block, or leave them in float.";
        case RuleId::UnreadWeights:
            return "Check the model with all its files in place, or before it is packed.";
        case RuleId::Foreign:
            break;
    }
    return {};
}

} // namespace shapescope
