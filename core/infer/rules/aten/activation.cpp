#include "core/infer/rules/aten/common.h"

namespace shapescope::aten {
namespace {

void learntSlopes(Call& call) {
    likeSelf(call);
    const std::optional<Shape>& slopes = call.tensor("weight").shape;
    if (call.name() == "prelu" && slopes && call.shape().size() > 1 && product(*slopes).constant() > 1)
        call.ledger().requireEqual(call.shape()[1], product(*slopes), "the channels and their slopes");
}

void glu(Call& call) {
    const std::size_t axis = axisOf(call, -1);
    call.give(
        with(call.shape(1), axis, call.ledger().requireDivisible(call.shape()[axis], 2, "the axis that is halved")));
}

void softmax(Call& call) {
    call.result().dtype =
        call.argument("half_to_float").integer != 0 ? DType::Float32 : dtypeArgument(call, call.self().dtype);
    likeSelf(call);
}

void nativeDropout(Call& call) {
    call.give(0, call.shape());
    call.give(1, call.shape());
}

constexpr auto kActivations = std::to_array<Operator>({
    {
        .name = "relu relu6",
        .inputs = "self inplace",
        .outputs = "out",
        .family = Activation,
        .rule = likeSelf,
        .summary = "Zeroes what is negative; relu6 also caps at 6.",
    },
    {
        .name = "gelu",
        .inputs = "self approximate",
        .outputs = "out",
        .family = Activation,
        .rule = likeSelf,
        .summary = "Weights each element by the normal distribution's share below it.",
    },
    {
        .name = "silu mish hardswish",
        .inputs = "self inplace",
        .outputs = "out",
        .family = Activation,
        .rule = likeSelf,
        .summary = "Gates each element by a function of itself.",
    },
    {
        .name = "sigmoid special_expit tanh softsign tanhshrink",
        .inputs = "self",
        .outputs = "out:?",
        .family = Activation,
        .rule = toFloat,
        .summary = "Squashes each element into a bounded range.",
    },
    {
        .name = "hardsigmoid logsigmoid log_sigmoid selu",
        .inputs = "self inplace",
        .outputs = "out",
        .family = Activation,
        .rule = likeSelf,
        .summary = "An activation without parameters.",
    },
    {
        .name = "hardtanh",
        .inputs = "self min_val max_val inplace",
        .outputs = "out",
        .family = Activation,
        .rule = likeSelf,
        .summary = "Clips to a range.",
    },
    {
        .name = "leaky_relu",
        .inputs = "self negative_slope inplace",
        .outputs = "out",
        .family = Activation,
        .rule = likeSelf,
        .summary = "Scales down what is negative.",
    },
    {
        .name = "F.elu F.celu",
        .inputs = "input alpha inplace",
        .outputs = "out",
        .defaults = "alpha=1",
        .family = Activation,
        .rule = likeSelf,
        .summary = "Bends what is negative towards a limit.",
    },
    {
        .name = "elu celu",
        .inputs = "self alpha scale input_scale",
        .outputs = "out",
        .defaults = "alpha=1",
        .family = Activation,
        .rule = likeSelf,
        .summary = "Bends what is negative towards a limit.",
    },
    {
        .name = "prelu _prelu_kernel",
        .inputs = "self weight",
        .outputs = "out",
        .family = Activation,
        .rule = learntSlopes,
        .summary = "Scales what is negative by learnt slopes.",
    },
    {
        .name = "rrelu",
        .inputs = "self lower upper training",
        .outputs = "out",
        .family = Activation,
        .rule = likeSelf,
        .summary = "Scales what is negative by a random slope.",
    },
    {
        .name = "softplus",
        .inputs = "self beta threshold",
        .outputs = "out",
        .defaults = "beta=1",
        .family = Activation,
        .rule = likeSelf,
        .summary = "A smooth ReLU.",
    },
    {
        .name = "softshrink hardshrink",
        .inputs = "self lambd",
        .outputs = "out",
        .family = Activation,
        .rule = likeSelf,
        .summary = "Zeroes what is near zero.",
    },
    {
        .name = "threshold",
        .inputs = "self threshold value",
        .outputs = "out",
        .family = Activation,
        .rule = likeSelf,
        .summary = "Replaces what is not above a threshold.",
    },
    {
        .name = "glu",
        .inputs = "self dim",
        .outputs = "out",
        .family = Activation,
        .rule = glu,
        .summary = "Gates one half of an axis by the other.",
    },
    {
        .name = "softmax _safe_softmax special_softmax",
        .inputs = "self dim dtype",
        .outputs = "out:?",
        .family = Activation,
        .traits = {Trait::Softmax},
        .rule = softmax,
        .summary = "Turns scores along an axis into shares that sum to 1.",
    },
    {
        .name = "log_softmax",
        .inputs = "self dim dtype",
        .outputs = "out:?",
        .family = Activation,
        .rule = softmax,
        .summary = "The logarithm of a softmax.",
    },
    {
        .name = "F.softmax",
        .inputs = "input dim _stacklevel dtype",
        .outputs = "out:?",
        .family = Activation,
        .traits = {Trait::Softmax},
        .rule = softmax,
        .summary = "Turns scores along an axis into shares that sum to 1.",
    },
    {
        .name = "F.log_softmax F.softmin",
        .inputs = "input dim _stacklevel dtype",
        .outputs = "out:?",
        .family = Activation,
        .rule = softmax,
        .summary = "The logarithm of a softmax, or the softmax of the negated input.",
    },
    {
        .name = "_softmax",
        .inputs = "self dim half_to_float",
        .outputs = "out:?",
        .family = Activation,
        .traits = {Trait::Softmax},
        .rule = softmax,
        .summary = "Turns scores along an axis into shares that sum to 1.",
    },
    {
        .name = "_log_softmax",
        .inputs = "self dim half_to_float",
        .outputs = "out:?",
        .family = Activation,
        .rule = softmax,
        .summary = "The logarithm of a softmax.",
    },
    {
        .name = "gumbel_softmax",
        .inputs = "logits tau hard eps dim",
        .outputs = "out",
        .family = Activation,
        .rule = likeSelf,
        .summary = "Draws from the shares that the scores give.",
    },
    {
        .name = "dropout dropout1d dropout2d dropout3d feature_dropout alpha_dropout feature_alpha_dropout",
        .inputs = "input p training inplace",
        .outputs = "out",
        .family = Other,
        .rule = likeSelf,
        .summary = "Zeroes at random while training; otherwise does nothing.",
    },
    {
        .name = "native_dropout",
        .inputs = "input p train",
        .outputs = "out mask:bool",
        .family = Other,
        .rule = nativeDropout,
        .summary = "Zeroes at random while training, and says where.",
    },
});

} // namespace

std::span<const Operator> activationOperators() {
    return kActivations;
}

} // namespace shapescope::aten
