#include "core/infer/rules/onnx/common.h"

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
    axes.empty() && node.flag("noop_with_empty_axes") ? sameShape(node) : reduceAxes(node, axes);
}

/// Exporters count elements with ReduceProd over a shape.
template <Binary Operation>
void reduceWith(RuleContext& node) {
    reduce(node);
    const TensorType& input = node.input(0);
    if (!input.contents || input.contents->empty() || node.output(0).smallCount() != 1) return;
    Element result = input.contents->front();
    for (std::size_t i = 1; i < input.contents->size(); ++i)
        result = elements::apply(Operation, result, (*input.contents)[i], input.dtype);
    node.output(0).contents = Contents{result};
}

void argExtreme(RuleContext& node) {
    reduceAxes(node, {node.integer("axis", 0)});
}

template <Binary Operation>
void accumulate(RuleContext& node) {
    sameShape(node);
    const TensorType& input = node.input(0);
    if (!input.contents || node.shape(0).size() != 1 || node.flag("exclusive") || node.flag("reverse")) return;
    Contents result = *input.contents;
    for (std::size_t i = 1; i < result.size(); ++i)
        result[i] = elements::apply(Operation, result[i - 1], result[i], input.dtype);
    node.output(0).contents = std::move(result);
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

// clang-format off
constexpr auto kReductions = std::to_array<Operator>({
    {"ArgMax", "data", "reduced:int64", Reduction, argExtreme, "Where the largest element is, along an axis."},
    {"ArgMin", "data", "reduced:int64", Reduction, argExtreme, "Where the smallest element is, along an axis."},
    {"CumProd", "x axis", "y", Reduction, accumulate<Binary::Multiply>, "Running product along an axis."},
    {"CumSum", "x axis", "y", Reduction, accumulate<Binary::Add>, "Running sum along an axis."},
    {"NegativeLogLikelihoodLoss", "input target weight", "loss", Reduction, loss, "Minus the log-probability of the true class."},
    {"ReduceL1", "data axes", "reduced", Reduction, reduce, "Sum of absolute values over axes."},
    {"ReduceL2", "data axes", "reduced", Reduction, reduce, "Euclidean length over axes."},
    {"ReduceLogSum", "data axes", "reduced", Reduction, reduce, "Logarithm of the sum over axes."},
    {"ReduceLogSumExp", "data axes", "reduced", Reduction, reduce, "Logarithm of the sum of exponentials over axes."},
    {"ReduceMax", "data axes", "reduced", Reduction, reduceWith<Binary::Max>, "Largest element over axes."},
    {"ReduceMean", "data axes", "reduced", Reduction, reduce, "Average over axes."},
    {"ReduceMin", "data axes", "reduced", Reduction, reduceWith<Binary::Min>, "Smallest element over axes."},
    {"ReduceProd", "data axes", "reduced", Reduction, reduceWith<Binary::Multiply>, "Product over axes."},
    {"ReduceSum", "data axes", "reduced", Reduction, reduceWith<Binary::Add>, "Sum over axes."},
    {"ReduceSumSquare", "data axes", "reduced", Reduction, reduce, "Sum of squares over axes."},
    {"SoftmaxCrossEntropyLoss", "scores labels weights", "output log_prob", Reduction, loss, "Cross-entropy of the scores' softmax with the labels."},
});

constexpr auto kTraining = std::to_array<Operator>({
    {"Adagrad", "R T inputs*", "outputs*:?", Arithmetic, optimiserStep<1>, "One step of the Adagrad optimiser."},
    {"Adam", "R T inputs*", "outputs*:?", Arithmetic, optimiserStep<2>, "One step of the Adam optimiser."},
    {"Gradient", "Inputs*", "Outputs*:?", Arithmetic, gradient, "Derivatives of one value by others."},
    {"Momentum", "R T inputs*", "outputs*:?", Arithmetic, optimiserStep<1>, "One step of gradient descent with momentum."},
});
// clang-format on

} // namespace

void reduceAxes(RuleContext& node, const std::vector<Int>& axes) {
    const bool keep = node.flag("keepdims", true);
    if (axes.empty() && !keep) return node.setShape(0, {});
    const Shape& input = node.shape(0);
    std::vector<std::size_t> indices = shapes::allAxes(axes.empty() ? input.size() : 0);
    for (const Int axis : axes) indices.push_back(axisIndex(axis, std::max<std::size_t>(input.size(), 1)));
    node.setShape(0, shapes::reduce(input, indices, keep));
}

std::span<const Operator> reductionOperators() {
    return kReductions;
}

std::span<const Operator> trainingOperators() {
    return kTraining;
}

} // namespace shapescope::onnx
