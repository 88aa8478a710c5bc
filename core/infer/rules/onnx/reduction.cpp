#include <algorithm>

#include "core/infer/rules/onnx/common.h"
#include "core/symbolic/prove.h"

namespace shapescope::onnx {
namespace {

using elements::Binary;

void reduce(RuleContext& node) {
    if (node.has(1) && !node.input(1).contents && node.input(1).smallCount() != 0) {
        const Shape& input = node.shape(0);
        const auto count = node.input(1).smallCount();
        if (node.flag("keepdims", true)) node.setShape(0, Shape(input.size()));
        if (!node.flag("keepdims", true) && count && *count <= input.size())
            node.setShape(0, Shape(input.size() - *count));
    }
    const std::vector<Int> axes = attributeOrInput(node, "axes", 1).value_or(std::vector<Int>());
    if (axes.empty() && node.flag("noop_with_empty_axes")) return sameShape(node);
    reduceAxes(node, axes);
}

/// Exporters count elements with ReduceProd over a shape.
template <Binary Operation>
void reduceWith(RuleContext& node) {
    reduce(node);
    const TensorType& input = node.input(0);
    if (!input.contents || input.contents->empty() || node.output(0).smallCount() != 1) return;
    node.output(0).contents = Contents{contents::folded(input, Operation, input.dtype)};
}

void argExtreme(RuleContext& node) {
    reduceAxes(node, {node.integer("axis", 0)});
}

template <Binary Operation>
void accumulate(RuleContext& node) {
    sameShape(node);
    if (!node.flag("exclusive") && !node.flag("reverse"))
        contents::accumulate(node.output(0), Operation, node.input(0));
}

void loss(RuleContext& node) {
    if (node.text("reduction", "mean") != "none") node.setShape(0, {});
    const Shape& scores = node.shape(0, 2, kAnyRank);
    node.setShape(1, scores);
    const Shape each =
        shapes::same(node.ledger(), shapes::without(scores, 1), node.shape(1, scores.size() - 1, scores.size() - 1));
    if (node.text("reduction", "mean") == "none") node.setShape(0, each);
}

/// After the rate and the step count come n tensors, their n gradients, and n of each kind of state.
template <std::size_t States>
void optimiserStep(RuleContext& node) {
    const std::size_t count = node.outputCount() / (States + 1);
    for (std::size_t i = 0; i < node.outputCount(); ++i) {
        const TensorType& old = node.input(2 + i + (i < count ? 0 : count));
        node.set(i, {old.dtype, old.shape});
    }
}

/// The inputs begin with the tensors to differentiate by.
void gradient(RuleContext& node) {
    for (std::size_t i = 0; i < node.outputCount(); ++i) node.set(i, {node.input(i).dtype, node.input(i).shape});
}

constexpr auto kReductions = std::to_array<Operator>({
    {
        .name = "ArgMax",
        .inputs = "data",
        .outputs = "reduced:int64",
        .family = Reduction,
        .rule = argExtreme,
        .summary = "Where the largest element is, along an axis.",
    },
    {
        .name = "ArgMin",
        .inputs = "data",
        .outputs = "reduced:int64",
        .family = Reduction,
        .rule = argExtreme,
        .summary = "Where the smallest element is, along an axis.",
    },
    {
        .name = "CumProd",
        .inputs = "x axis",
        .outputs = "y",
        .defaults = "exclusive=0",
        .family = Reduction,
        .rule = accumulate<Binary::Multiply>,
        .summary = "Running product along an axis.",
    },
    {
        .name = "CumSum",
        .inputs = "x axis",
        .outputs = "y",
        .defaults = "exclusive=0",
        .family = Reduction,
        .rule = accumulate<Binary::Add>,
        .summary = "Running sum along an axis.",
    },
    {
        .name = "NegativeLogLikelihoodLoss",
        .inputs = "input target weight",
        .outputs = "loss",
        .family = Reduction,
        .rule = loss,
        .summary = "Minus the log-probability of the true class.",
    },
    {
        .name = "ReduceL1",
        .inputs = "data axes",
        .outputs = "reduced",
        .defaults = "noop_with_empty_axes=0",
        .family = Reduction,
        .rule = reduce,
        .summary = "Sum of absolute values over axes.",
    },
    {
        .name = "ReduceL2",
        .inputs = "data axes",
        .outputs = "reduced",
        .defaults = "noop_with_empty_axes=0",
        .family = Reduction,
        .rule = reduce,
        .summary = "Euclidean length over axes.",
    },
    {
        .name = "ReduceLogSum",
        .inputs = "data axes",
        .outputs = "reduced",
        .defaults = "noop_with_empty_axes=0",
        .family = Reduction,
        .rule = reduce,
        .summary = "Logarithm of the sum over axes.",
    },
    {
        .name = "ReduceLogSumExp",
        .inputs = "data axes",
        .outputs = "reduced",
        .defaults = "noop_with_empty_axes=0",
        .family = Reduction,
        .rule = reduce,
        .summary = "Logarithm of the sum of exponentials over axes.",
    },
    {
        .name = "ReduceMax",
        .inputs = "data axes",
        .outputs = "reduced",
        .defaults = "noop_with_empty_axes=0",
        .family = Reduction,
        .rule = reduceWith<Binary::Max>,
        .summary = "Largest element over axes.",
    },
    {
        .name = "ReduceMean",
        .inputs = "data axes",
        .outputs = "reduced",
        .defaults = "noop_with_empty_axes=0",
        .family = Reduction,
        .rule = reduce,
        .summary = "Average over axes.",
    },
    {
        .name = "ReduceMin",
        .inputs = "data axes",
        .outputs = "reduced",
        .defaults = "noop_with_empty_axes=0",
        .family = Reduction,
        .rule = reduceWith<Binary::Min>,
        .summary = "Smallest element over axes.",
    },
    {
        .name = "ReduceProd",
        .inputs = "data axes",
        .outputs = "reduced",
        .defaults = "noop_with_empty_axes=0",
        .family = Reduction,
        .rule = reduceWith<Binary::Multiply>,
        .summary = "Product over axes.",
    },
    {
        .name = "ReduceSum",
        .inputs = "data axes",
        .outputs = "reduced",
        .defaults = "noop_with_empty_axes=0",
        .family = Reduction,
        .rule = reduceWith<Binary::Add>,
        .summary = "Sum over axes.",
    },
    {
        .name = "ReduceSumSquare",
        .inputs = "data axes",
        .outputs = "reduced",
        .defaults = "noop_with_empty_axes=0",
        .family = Reduction,
        .rule = reduce,
        .summary = "Sum of squares over axes.",
    },
    {
        .name = "SoftmaxCrossEntropyLoss",
        .inputs = "scores labels weights",
        .outputs = "output log_prob",
        .family = Reduction,
        .rule = loss,
        .summary = "Cross-entropy of the scores' softmax with the labels.",
    },
});

constexpr auto kTraining = std::to_array<Operator>({
    {
        .name = "Adagrad",
        .inputs = "R T inputs*",
        .outputs = "outputs*:?",
        .family = Arithmetic,
        .rule = optimiserStep<1>,
        .summary = "One step of the Adagrad optimiser.",
    },
    {
        .name = "Adam",
        .inputs = "R T inputs*",
        .outputs = "outputs*:?",
        .family = Arithmetic,
        .rule = optimiserStep<2>,
        .summary = "One step of the Adam optimiser.",
    },
    {
        .name = "Gradient",
        .inputs = "Inputs*",
        .outputs = "Outputs*:?",
        .family = Arithmetic,
        .rule = gradient,
        .summary = "Derivatives of one value by others.",
    },
    {
        .name = "Momentum",
        .inputs = "R T inputs*",
        .outputs = "outputs*:?",
        .defaults = "alpha=1 beta=1",
        .family = Arithmetic,
        .rule = optimiserStep<1>,
        .summary = "One step of gradient descent with momentum.",
    },
});

} // namespace

void reduceAxes(RuleContext& node, const std::vector<Int>& axes) {
    const bool keep = node.flag("keepdims", true);
    if (axes.empty() && !keep) return node.setShape(0, {});
    const Shape& input = node.shape(0);
    const auto isFilled = [](const Dim& size) { return provablyAtLeast(size.size, 1); };
    const auto isPastRank = [&](Int axis) { return axis >= std::ssize(input); };
    if (std::ranges::any_of(axes, isPastRank) && !std::ranges::all_of(input, isFilled))
        throw Undetermined{"it names an axis that its input lacks, which ONNX Runtime overlooks if that is empty"};
    const std::vector<std::size_t> indices = axes.empty()
                                                 ? shapes::allAxes(input.size())
                                                 : shapes::distinctAxes(axes, std::max<std::size_t>(input.size(), 1));
    // ONNX Runtime leaves an axis of an empty tensor as it is, if that is counted from the end.
    const bool countsFromEnd = std::ranges::any_of(axes, [](Int axis) { return axis < 0; });
    if (!countsFromEnd || std::ranges::all_of(input, isFilled))
        return node.setShape(0, shapes::reduce(input, indices, keep));
    if (keep) {
        Shape kept = shapes::reduce(input, indices, true);
        for (const Int axis : axes) {
            const std::size_t index = axisIndex(axis, input.size());
            if (axis < 0 && !input[index].is(1)) kept[index] = {};
        }
        node.setShape(0, std::move(kept));
    }
    throw Undetermined{
        "its input may be empty, and then the specification and ONNX Runtime disagree on a negative axis"};
}

std::span<const Operator> reductionOperators() {
    return kReductions;
}

std::span<const Operator> trainingOperators() {
    return kTraining;
}

} // namespace shapescope::onnx
