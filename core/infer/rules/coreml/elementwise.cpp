#include "core/infer/rules/coreml/common.h"

namespace shapescope::coreml {
namespace {

template <Binary Operation>
void combine(Call& call) {
    combineAs(call, Operation, call.self(), call.tensor("y"));
}

void differ(Call& call) {
    combine<Binary::Equal>(call);
    contents::negate(call.result());
}

void quotientDown(Call& call) {
    divideDown(call, call.self(), call.tensor("y"));
}

/// Integers are divided as floats, so what remains of that is not followed.
void quotient(Call& call) {
    if (isFloat(call.self().dtype)) return combine<Binary::Divide>(call);
    call.give(shapes::broadcast(call.ledger(), call.shape(), call.shape("y")));
}

template <Unary Operation>
void applyEach(Call& call) {
    applyTo(call, Operation, call.self());
}

void choose(Call& call) {
    chooseBetween(call, call.self(), call.tensor("a"), call.tensor("b"));
}

DType dtypeCalled(std::string name) {
    if (name.starts_with("fp")) name.erase(1, 1);
    return findDType(name);
}

/// A converter narrows sizes to 16 bits only where it takes them to fit.
void cast(Call& call) {
    const DType dtype = dtypeCalled(call.text("dtype", ""));
    const TensorType& input = call.self();
    call.give(tensors::converted(input, dtype));
    if (!input.contents || !isInteger(input.dtype) || !isInteger(dtype) || infoOf(dtype).bits != 16) return;
    const Int largest = dtype == DType::Int16 ? INT16_MAX : UINT16_MAX;
    const auto fits = [&](const Element& size) {
        return provablyAtLeast(size.value.size, 0) &&
               call.ledger().holdsOnlyWhere(largest, size.value, "16 bits and a size");
    };
    if (std::ranges::all_of(*input.contents, fits)) call.result().contents = input.contents;
}

void quantise(Call& call) {
    call.give({dtypeCalled(call.text("output_dtype", "")), call.self().shape});
}

void dequantise(Call& call) {
    call.give({call.tensor("scale").dtype, call.self().shape});
}

void findExtreme(Call& call) {
    const std::array axes{axisIndex(call.integer("axis", -1), call.shape().size())};
    call.result().dtype = findDType(call.text("output_dtype", "int32"));
    call.give(shapes::reduce(call.shape(), axes, call.flag("keep_dims")));
}

constexpr auto kElementwiseRows = std::to_array<Operator>({
    {
        .name = "add",
        .inputs = "x y",
        .outputs = "z",
        .family = Arithmetic,
        .rule = combine<Binary::Add>,
        .summary = "Adds.",
    },
    {
        .name = "sub",
        .inputs = "x y",
        .outputs = "z",
        .family = Arithmetic,
        .rule = combine<Binary::Subtract>,
        .summary = "Subtracts.",
    },
    {
        .name = "mul",
        .inputs = "x y",
        .outputs = "z",
        .family = Arithmetic,
        .rule = combine<Binary::Multiply>,
        .summary = "Multiplies element by element.",
    },
    {
        .name = "real_div",
        .inputs = "x y",
        .outputs = "z:?",
        .family = Arithmetic,
        .rule = quotient,
        .summary = "Divides.",
    },
    {
        .name = "floor_div",
        .inputs = "x y",
        .outputs = "z",
        .family = Arithmetic,
        .rule = quotientDown,
        .summary = "Divides, and rounds down.",
    },
    {
        .name = "mod",
        .inputs = "x y",
        .outputs = "z",
        .family = Arithmetic,
        .rule = combine<Binary::Modulo>,
        .summary = "Gives the remainder.",
    },
    {
        .name = "pow",
        .inputs = "x y",
        .outputs = "z",
        .family = Arithmetic,
        .rule = combine<Binary::Power>,
        .summary = "Raises to a power.",
    },
    {
        .name = "minimum",
        .inputs = "x y",
        .outputs = "z",
        .family = Arithmetic,
        .rule = combine<Binary::Min>,
        .summary = "Takes the smaller of each pair.",
    },
    {
        .name = "maximum",
        .inputs = "x y",
        .outputs = "z",
        .family = Arithmetic,
        .rule = combine<Binary::Max>,
        .summary = "Takes the larger of each pair.",
    },
    {
        .name = "equal",
        .inputs = "x y",
        .outputs = "z:bool",
        .family = Arithmetic,
        .rule = combine<Binary::Equal>,
        .summary = "Tests for equality.",
    },
    {
        .name = "not_equal",
        .inputs = "x y",
        .outputs = "z:bool",
        .family = Arithmetic,
        .rule = differ,
        .summary = "Tests for inequality.",
    },
    {
        .name = "less",
        .inputs = "x y",
        .outputs = "z:bool",
        .family = Arithmetic,
        .rule = combine<Binary::Less>,
        .summary = "Tests x < y.",
    },
    {
        .name = "less_equal",
        .inputs = "x y",
        .outputs = "z:bool",
        .family = Arithmetic,
        .rule = combine<Binary::LessOrEqual>,
        .summary = "Tests x ≤ y.",
    },
    {
        .name = "greater",
        .inputs = "x y",
        .outputs = "z:bool",
        .family = Arithmetic,
        .rule = combine<Binary::Greater>,
        .summary = "Tests x > y.",
    },
    {
        .name = "greater_equal",
        .inputs = "x y",
        .outputs = "z:bool",
        .family = Arithmetic,
        .rule = combine<Binary::GreaterOrEqual>,
        .summary = "Tests x ≥ y.",
    },
    {
        .name = "logical_and",
        .inputs = "x y",
        .outputs = "z",
        .family = Arithmetic,
        .rule = combine<Binary::And>,
        .summary = "Holds where both do.",
    },
    {
        .name = "logical_or",
        .inputs = "x y",
        .outputs = "z",
        .family = Arithmetic,
        .rule = combine<Binary::Or>,
        .summary = "Holds where either does.",
    },
    {
        .name = "logical_xor",
        .inputs = "x y",
        .outputs = "z",
        .family = Arithmetic,
        .rule = combine<Binary::Xor>,
        .summary = "Holds where just one does.",
    },
    {
        .name = "abs",
        .inputs = "x",
        .outputs = "y",
        .family = Arithmetic,
        .rule = applyEach<Unary::Absolute>,
        .summary = "Drops the sign.",
    },
    {
        .name = "floor",
        .inputs = "x",
        .outputs = "y",
        .family = Arithmetic,
        .rule = applyEach<Unary::Floor>,
        .summary = "Rounds down.",
    },
    {
        .name = "ceil",
        .inputs = "x",
        .outputs = "y",
        .family = Arithmetic,
        .rule = applyEach<Unary::Ceil>,
        .summary = "Rounds up.",
    },
    {
        .name = "sqrt",
        .inputs = "x",
        .outputs = "y",
        .family = Arithmetic,
        .rule = applyEach<Unary::Sqrt>,
        .summary = "Takes the square root.",
    },
    {
        .name = "logical_not",
        .inputs = "x",
        .outputs = "y",
        .family = Arithmetic,
        .rule = applyEach<Unary::Not>,
        .summary = "Holds where its input does not.",
    },
    {
        .name = "acos asin atan atanh clip cos cosh erf exp exp2 inverse log round rsqrt sign sin sinh square tan "
                "threshold",
        .inputs = "x",
        .outputs = "y",
        .family = Arithmetic,
        .rule = keepShape,
        .summary = "Applies a function to each element.",
    },
    {
        .name = "clamped_relu elu gelu leaky_relu linear_activation prelu relu relu6 scaled_tanh sigmoid sigmoid_hard "
                "silu softplus softplus_parametric softsign tanh thresholded_relu",
        .inputs = "x",
        .outputs = "y",
        .family = Activation,
        .rule = keepShape,
        .summary = "Applies an activation.",
    },
    {
        .name = "softmax",
        .inputs = "x",
        .outputs = "y",
        .family = Activation,
        .traits = {Trait::Softmax},
        .rule = keepShape,
        .summary = "Turns scores into weights that sum to 1.",
    },
    {
        .name = "select",
        .inputs = "cond a b",
        .outputs = "y:?",
        .family = Indexing,
        .rule = choose,
        .summary = "Takes each element from one of two tensors.",
    },
    {
        .name = "cast",
        .inputs = "x",
        .outputs = "y:?",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = cast,
        .summary = "Changes the dtype.",
    },
    {
        .name = "quantize",
        .inputs = "input scale zero_point",
        .outputs = "y:?",
        .family = Conversion,
        .traits = {Trait::Quantises},
        .rule = quantise,
        .summary = "Scales, and rounds to integers.",
    },
    {
        .name = "dequantize",
        .inputs = "input scale zero_point",
        .outputs = "y:?",
        .family = Conversion,
        .traits = {Trait::Dequantises},
        .rule = dequantise,
        .summary = "Scales integers to floats.",
    },
    {
        .name = "reduce_sum reduce_prod reduce_max reduce_min reduce_mean reduce_l1_norm reduce_l2_norm reduce_log_sum "
                "reduce_log_sum_exp reduce_sum_square",
        .inputs = "x",
        .outputs = "y",
        .family = Reduction,
        .rule = reduceAxes,
        .summary = "Reduces along axes.",
    },
    {
        .name = "reduce_argmax reduce_argmin",
        .inputs = "x",
        .outputs = "y:?",
        .family = Reduction,
        .rule = findExtreme,
        .summary = "Gives the position of the largest or the smallest.",
    },
    {
        .name = "cumsum",
        .inputs = "x",
        .outputs = "y",
        .family = Reduction,
        .rule = keepShape,
        .summary = "Gives running totals.",
    },
});

} // namespace

std::span<const Operator> elementwiseOperators() {
    return kElementwiseRows;
}

} // namespace shapescope::coreml
