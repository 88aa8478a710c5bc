#include "core/infer/rules/onnx/common.h"

namespace shapescope::onnx {
namespace {

using elements::Binary;
using elements::Unary;

void clip(RuleContext& node) {
    const TensorType& input = node.input(0);
    sameShape(node);
    if (!input.contents) return;
    contents::fill(node.output(0), [&](const contents::Index& index) {
        Element result = contents::at(input, index);
        for (const auto& [name, position, operation] : {std::tuple("min", 1U, Binary::Max), {"max", 2U, Binary::Min}}) {
            const std::vector<double> stated = node.reals(name);
            if (!node.has(position) && stated.empty()) continue;
            const Element limit = stated.empty() ? contents::at(node.input(position), contents::Index(1, 0))
                                                 : elements::real(stated[0], input.dtype);
            result = elements::apply(operation, result, limit, input.dtype);
        }
        return result;
    });
}

/// Before version 7 the slope was one for each channel, whatever its shape.
void parametricRelu(RuleContext& node) {
    if (node.version() < 7 || !node.input(1).shape) return sameShape(node);
    broadcastOf<0, 1>(node);
}

void swiGlu(RuleContext& node) {
    node.setShape(0, shapes::same(node.ledger(), node.shape(0), node.shape(1)));
}

constexpr auto kActivations = std::to_array<Operator>({
    {
        .name = "Celu",
        .inputs = "X",
        .outputs = "Y",
        .defaults = "alpha=1",
        .family = Activation,
        .rule = sameShape,
        .summary = "An ELU whose slope has no jump at zero.",
    },
    {
        .name = "Clip",
        .inputs = "input min max",
        .outputs = "output",
        .family = Activation,
        .traits = {Trait::OneDType},
        .rule = clip,
        .summary = "Keeps values between two limits.",
    },
    {
        .name = "Dropout",
        .inputs = "data",
        .outputs = "output mask",
        .family = Activation,
        .rule = sameShape,
        .summary = "Zeroes random elements, in training only.",
    },
    {
        .name = "Dropout",
        .since = 10,
        .inputs = "data ratio training_mode",
        .outputs = "output mask:bool",
        .family = Activation,
        .rule = sameShape,
        .summary = "Zeroes random elements, in training only.",
    },
    {
        .name = "Elu",
        .inputs = "X",
        .outputs = "Y",
        .defaults = "alpha=1",
        .family = Activation,
        .rule = sameShape,
        .summary = "x above zero, α(eˣ − 1) below.",
    },
    {
        .name = "Erf",
        .inputs = "input",
        .outputs = "output",
        .family = Activation,
        .rule = sameShape,
        .summary = "The error function.",
    },
    {
        .name = "Gelu",
        .inputs = "X",
        .outputs = "Y",
        .family = Activation,
        .rule = sameShape,
        .summary = "x times the normal distribution's probability of less than x.",
    },
    {
        .name = "HardSigmoid",
        .inputs = "X",
        .outputs = "Y",
        .family = Activation,
        .rule = sameShape,
        .summary = "A straight line, clipped to 0 and 1.",
    },
    {
        .name = "HardSwish",
        .inputs = "X",
        .outputs = "Y",
        .family = Activation,
        .rule = sameShape,
        .summary = "x times its hard sigmoid.",
    },
    {
        .name = "LeakyRelu",
        .inputs = "X",
        .outputs = "Y",
        .family = Activation,
        .rule = sameShape,
        .summary = "x above zero, αx below.",
    },
    {
        .name = "Mish",
        .inputs = "X",
        .outputs = "Y",
        .family = Activation,
        .rule = sameShape,
        .summary = "x × tanh(softplus(x)).",
    },
    {
        .name = "PRelu",
        .inputs = "X slope",
        .outputs = "Y",
        .family = Activation,
        .traits = {Trait::OneDType},
        .rule = parametricRelu,
        .summary = "x above zero, a learnt slope times x below.",
    },
    {
        .name = "Relu",
        .inputs = "X",
        .outputs = "Y",
        .family = Activation,
        .rule = unary<Unary::Relu>,
        .summary = "max(x, 0).",
    },
    {
        .name = "Selu",
        .inputs = "X",
        .outputs = "Y",
        .family = Activation,
        .rule = sameShape,
        .summary = "An ELU, scaled to keep the variance.",
    },
    {
        .name = "Shrink",
        .inputs = "input",
        .outputs = "output",
        .family = Activation,
        .rule = sameShape,
        .summary = "Zeroes small values and moves the others towards zero.",
    },
    {
        .name = "Sigmoid",
        .inputs = "X",
        .outputs = "Y",
        .family = Activation,
        .rule = sameShape,
        .summary = "1 / (1 + e⁻ˣ).",
    },
    {
        .name = "Softplus",
        .inputs = "X",
        .outputs = "Y",
        .family = Activation,
        .rule = sameShape,
        .summary = "ln(1 + eˣ).",
    },
    {
        .name = "Softsign",
        .inputs = "input",
        .outputs = "output",
        .family = Activation,
        .rule = sameShape,
        .summary = "x / (1 + |x|).",
    },
    {
        .name = "SwiGLU",
        .inputs = "A B",
        .outputs = "Y",
        .family = Activation,
        .rule = swiGlu,
        .summary = "swish(A) × B.",
    },
    {
        .name = "Swish",
        .inputs = "X",
        .outputs = "Y",
        .defaults = "alpha=1",
        .family = Activation,
        .rule = sameShape,
        .summary = "x × sigmoid(αx).",
    },
    {
        .name = "Tanh",
        .inputs = "input",
        .outputs = "output",
        .family = Activation,
        .rule = sameShape,
        .summary = "Hyperbolic tangent.",
    },
    {
        .name = "ThresholdedRelu",
        .inputs = "X",
        .outputs = "Y",
        .defaults = "alpha=1",
        .family = Activation,
        .rule = sameShape,
        .summary = "x above a threshold, else 0.",
    },
});

} // namespace

std::span<const Operator> activationOperators() {
    return kActivations;
}

} // namespace shapescope::onnx
