#include "core/infer/rules/paddle/common.h"

namespace shapescope::paddle {
namespace {

constexpr std::string_view kSecond = "y|Y";

/// An older operator says at which axis of the first operand the second begins.
TensorType aligned(Call& call, const TensorType& operand, const TensorType& other) {
    const Int axis = call.integer("axis", -1);
    const Int spare = std::ssize(tensors::shapeOf(other)) - std::ssize(tensors::shapeOf(operand)) - axis;
    return axis < 0 || spare <= 0 ? operand
                                  : tensors::reshaped(operand, chain(tensors::shapeOf(operand),
                                                                     Shape(static_cast<std::size_t>(spare), 1)));
}

template <Binary Operation>
void binary(Call& call) {
    const TensorType& a = call.self();
    const TensorType& b = call.tensor(kSecond);
    // Which mixtures are promoted, and to what, has changed between versions.
    const DType dtype = a.dtype == b.dtype ? a.dtype : DType::Unknown;
    if (Operation < Binary::Equal) call.result().dtype = dtype;
    const DType stated = call.result().dtype;
    call.give(tensors::combined(call.ledger(), Operation, aligned(call, a, b), aligned(call, b, a), dtype));
    if (Operation >= Binary::And && dtype != DType::Bool) call.result().forgetElements();
    call.result().dtype = stated;
}

void withoutElements(Call& call) {
    binary<Binary::Equal>(call);
    call.result().forgetElements();
}

void flooredQuotient(Call& call) {
    binary<Binary::Divide>(call);
    if (!call.result().contents) return;
    contents::fill(call.result(), [&](const contents::Index& index) {
        const Dim a = contents::at(call.self(), index).value;
        const Dim b = contents::at(call.tensor(kSecond), index).value;
        // Versions differ on which way a negative quotient rounds.
        return provablyAtLeast(a.size, 0) && provablyAtLeast(b.size, 1) && isInteger(call.result().dtype)
                   ? Element{floorDiv(a, b)}
                   : Element();
    });
    if (!isInteger(call.result().dtype)) call.result().forgetElements();
}

template <elements::Unary Operation>
void unaryOf(Call& call) {
    likeInput(call);
    contents::apply(call.result(), Operation, call.self());
}

void scale(Call& call) {
    likeInput(call);
    const TensorType& input = call.self();
    if (!input.contents) return;
    // The kernel converts both numbers to the tensor's own dtype first.
    const auto constant = [&](std::string_view name, Int fallback) {
        if (!call.has(name)) return elements::cast({fallback}, DType::Int64, input.dtype);
        const TensorType& given = call.tensor(name);
        return given.contents && given.contents->size() == 1
                   ? elements::cast(given.contents->front(), given.dtype, input.dtype)
                   : Element();
    };
    const Element factor = constant("ScaleTensor|scale", 1);
    const Element bias = constant("bias", 0);
    const bool biasLast = call.flag("bias_after_scale", true);
    contents::fill(call.result(), [&](const contents::Index& index) {
        const Element first = elements::apply(biasLast ? Binary::Multiply : Binary::Add, contents::at(input, index),
                                              biasLast ? factor : bias, input.dtype);
        return elements::apply(biasLast ? Binary::Add : Binary::Multiply, first, biasLast ? bias : factor, input.dtype);
    });
}

void cast(Call& call) {
    call.give(tensors::converted(call.self(), dtypeIn(call, DType::Unknown, "out_dtype|dtype")));
}

void choose(Call& call) {
    call.result().dtype = call.tensor("x|X").dtype;
    call.give(shapes::broadcast(call.ledger(), call.shape("condition|Condition"),
                                shapes::broadcast(call.ledger(), call.shape("x|X"), call.shape(kSecond))));
}

void fillMasked(Call& call) {
    call.give(shapes::broadcast(call.ledger(), call.shape(), call.shape("mask")));
}

void sumOfAll(Call& call) {
    const TensorType first = arguments::itemOf(call.tensors("inputs|X"), 0, "inputs");
    call.give({first.dtype, first.shape});
}

void realPart(Call& call) {
    const DType dtype = call.self().dtype;
    call.result().dtype = dtype == DType::Complex64    ? DType::Float32
                          : dtype == DType::Complex128 ? DType::Float64
                                                       : dtype;
    likeInput(call);
}

void magnitude(Call& call) {
    realPart(call);
    unaryOf<elements::Unary::Absolute>(call);
}

void twoAlike(Call& call) {
    call.give(0, call.shape());
    call.give(1, call.shape());
}

void gated(Call& call) {
    const Shape& shape = call.shape(1);
    call.give(call.has("y") ? shape
                            : with(shape, shape.size() - 1,
                                   call.ledger().requireDivisible(shape.back(), 2, "the axis that is halved")));
}

/// No axes mean all.
void reduceOver(Call& call) {
    const Shape& shape = call.shape();
    std::vector<Int> axes = call.integers("axis|dims|dim");
    if (call.flag("reduce_all|asvector|flatten")) axes.clear();
    const std::vector<std::size_t> reduced = shapes::namedOrAllAxes(axes, shape.size());
    call.give(inItsVersion(call, shapes::reduce(shape, reduced, call.flag("keepdim|keep_dim|keepdims"))));
}

template <Binary Operation>
void fold(Call& call) {
    reduceOver(call);
    tensors::foldElements(call.result(), call.self(), Operation);
}

void total(Call& call) {
    const DType dtype = call.self().dtype;
    call.result().dtype = dtypeIn(call, dtype == DType::Bool || dtype == DType::Int32 ? DType::Int64 : dtype);
    fold<Binary::Add>(call);
}

void positionOfExtreme(Call& call) {
    call.result().dtype = dtypeIn(call, DType::Int64);
    reduceOver(call);
}

void runningTotal(Call& call) {
    call.give(call.flag("flatten") ? Shape{product(call.shape())} : call.shape());
}

void softmaxLoss(Call& call) {
    likeInput(call);
    call.give(1, with(call.shape(1), axisIn(call, -1), 1));
}

constexpr auto kPaddleElementwise = std::to_array<Operator>({
    {
        .name = "add elementwise_add",
        .inputs = "x y",
        .outputs = "out",
        .family = Arithmetic,
        .rule = binary<Binary::Add>,
        .summary = "Adds, with broadcasting.",
    },
    {
        .name = "subtract elementwise_sub",
        .inputs = "x y",
        .outputs = "out",
        .family = Arithmetic,
        .rule = binary<Binary::Subtract>,
        .summary = "Subtracts, with broadcasting.",
    },
    {
        .name = "multiply elementwise_mul",
        .inputs = "x y",
        .outputs = "out",
        .family = Arithmetic,
        .rule = binary<Binary::Multiply>,
        .summary = "Multiplies, with broadcasting.",
    },
    {
        .name = "divide elementwise_div",
        .inputs = "x y",
        .outputs = "out",
        .family = Arithmetic,
        .rule = binary<Binary::Divide>,
        .summary = "Divides, with broadcasting.",
    },
    {
        .name = "floor_divide elementwise_floordiv",
        .inputs = "x y",
        .outputs = "out",
        .family = Arithmetic,
        .rule = flooredQuotient,
        .summary = "Divides to a whole number.",
    },
    {
        .name = "remainder elementwise_mod",
        .inputs = "x y",
        .outputs = "out",
        .family = Arithmetic,
        .rule = binary<Binary::Modulo>,
        .summary = "The remainder, with the sign of the divisor.",
    },
    {
        .name = "elementwise_pow",
        .inputs = "x y",
        .outputs = "out",
        .family = Arithmetic,
        .rule = binary<Binary::Power>,
        .summary = "Raises each element to that of another tensor.",
    },
    {
        .name = "maximum fmax elementwise_max",
        .inputs = "x y",
        .outputs = "out",
        .family = Arithmetic,
        .rule = binary<Binary::Max>,
        .summary = "The larger of each pair.",
    },
    {
        .name = "minimum fmin elementwise_min",
        .inputs = "x y",
        .outputs = "out",
        .family = Arithmetic,
        .rule = binary<Binary::Min>,
        .summary = "The smaller of each pair.",
    },
    {
        .name = "atan2",
        .inputs = "x y",
        .outputs = "out",
        .family = Arithmetic,
        .rule = withoutElements,
        .summary = "The angle of each pair.",
    },
    {
        .name = "equal",
        .inputs = "x y",
        .outputs = "out:bool",
        .family = Arithmetic,
        .rule = binary<Binary::Equal>,
        .summary = "Where the operands are equal.",
    },
    {
        .name = "not_equal",
        .inputs = "x y",
        .outputs = "out:bool",
        .family = Arithmetic,
        .rule = withoutElements,
        .summary = "Where the operands differ.",
    },
    {
        .name = "less_than",
        .inputs = "x y",
        .outputs = "out:bool",
        .family = Arithmetic,
        .rule = binary<Binary::Less>,
        .summary = "Where the first operand is smaller.",
    },
    {
        .name = "less_equal",
        .inputs = "x y",
        .outputs = "out:bool",
        .family = Arithmetic,
        .rule = binary<Binary::LessOrEqual>,
        .summary = "Where the first operand is not larger.",
    },
    {
        .name = "greater_than",
        .inputs = "x y",
        .outputs = "out:bool",
        .family = Arithmetic,
        .rule = binary<Binary::Greater>,
        .summary = "Where the first operand is larger.",
    },
    {
        .name = "greater_equal",
        .inputs = "x y",
        .outputs = "out:bool",
        .family = Arithmetic,
        .rule = binary<Binary::GreaterOrEqual>,
        .summary = "Where the first operand is not smaller.",
    },
    {
        .name = "logical_and",
        .inputs = "x y",
        .outputs = "out:bool",
        .family = Arithmetic,
        .rule = binary<Binary::And>,
        .summary = "Where both are true.",
    },
    {
        .name = "logical_or",
        .inputs = "x y",
        .outputs = "out:bool",
        .family = Arithmetic,
        .rule = binary<Binary::Or>,
        .summary = "Where either is true.",
    },
    {
        .name = "logical_xor",
        .inputs = "x y",
        .outputs = "out:bool",
        .family = Arithmetic,
        .rule = binary<Binary::Xor>,
        .summary = "Where exactly one is true.",
    },
    {
        .name = "bitwise_and bitwise_or bitwise_xor",
        .inputs = "x y",
        .outputs = "out",
        .family = Arithmetic,
        .rule = withoutElements,
        .summary = "Combines bit by bit.",
    },
    {
        .name = "logical_not isnan isinf isfinite isnan_v2 isinf_v2 isfinite_v2",
        .inputs = "x",
        .outputs = "out:bool",
        .family = Arithmetic,
        .rule = likeInput,
        .summary = "A test of each element.",
    },
    {
        .name = "scale",
        .inputs = "x scale bias bias_after_scale",
        .outputs = "out",
        .family = Arithmetic,
        .rule = scale,
        .summary = "Multiplies by one number and adds another.",
    },
    {
        .name = "increment",
        .inputs = "x value",
        .outputs = "out",
        .family = Arithmetic,
        .rule = likeInput,
        .summary = "Adds a step to a counter.",
    },
    {
        .name = "pow",
        .inputs = "x y",
        .outputs = "out",
        .family = Arithmetic,
        .rule = likeInput,
        .summary = "Raises each element to one power.",
    },
    {
        .name = "abs",
        .inputs = "x",
        .outputs = "out:?",
        .family = Arithmetic,
        .rule = magnitude,
        .summary = "The magnitude of each element.",
    },
    {
        .name = "floor",
        .inputs = "x",
        .outputs = "out",
        .family = Arithmetic,
        .rule = unaryOf<elements::Unary::Floor>,
        .summary = "Rounds down.",
    },
    {
        .name = "ceil",
        .inputs = "x",
        .outputs = "out",
        .family = Arithmetic,
        .rule = unaryOf<elements::Unary::Ceil>,
        .summary = "Rounds up.",
    },
    {
        .name = "sqrt",
        .inputs = "x",
        .outputs = "out",
        .family = Arithmetic,
        .rule = unaryOf<elements::Unary::Sqrt>,
        .summary = "The square root.",
    },
    {
        .name = "exp expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh erf rsqrt square reciprocal sign "
                "round trunc bitwise_not",
        .inputs = "x",
        .outputs = "out",
        .family = Arithmetic,
        .rule = likeInput,
        .summary = "A function of each element.",
    },
    {
        .name = "real imag",
        .inputs = "x",
        .outputs = "out:?",
        .family = Conversion,
        .rule = realPart,
        .summary = "One part of each complex number.",
    },
    {
        .name = "cast",
        .inputs = "x dtype",
        .outputs = "out:?",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = cast,
        .summary = "Converts to another dtype.",
    },
    {
        .name = "quantize_linear dequantize_linear",
        .inputs = "x scale zero_point",
        .outputs = "Y:?",
        .family = Conversion,
        .rule = likeInput,
        .summary = "Scales to whole numbers, or back from them.",
    },
    {
        .name = "assign assign_out share_data memcpy memcpy_d2h memcpy_h2d shadow_feed",
        .inputs = "x",
        .outputs = "out",
        .family = Conversion,
        .rule = unchanged,
        .summary = "The same tensor under another name.",
    },
    {
        .name = "clip",
        .inputs = "x min max",
        .outputs = "out",
        .family = Activation,
        .rule = likeInput,
        .summary = "Keeps each element within bounds.",
    },
    {
        .name = "relu relu6 sigmoid tanh silu swish hardswish hard_swish mish logsigmoid softsign selu tanh_shrink",
        .inputs = "x",
        .outputs = "out",
        .defaults = "beta=1",
        .family = Activation,
        .rule = likeInput,
        .summary = "An activation without learnt parameters.",
    },
    {
        .name = "gelu",
        .inputs = "x approximate",
        .outputs = "out",
        .family = Activation,
        .rule = likeInput,
        .summary = "Weights each element by the normal distribution's share below it.",
    },
    {
        .name = "hardsigmoid hard_sigmoid",
        .inputs = "x slope offset",
        .outputs = "out",
        .family = Activation,
        .rule = likeInput,
        .summary = "A straight line, clipped to between 0 and 1.",
    },
    {
        .name = "leaky_relu elu celu softplus hardtanh brelu",
        .inputs = "x alpha",
        .outputs = "out",
        .defaults = "alpha=1",
        .family = Activation,
        .rule = likeInput,
        .summary = "Scales, bends or clips what is negative.",
    },
    {
        .name = "softshrink hardshrink hard_shrink thresholded_relu",
        .inputs = "x threshold",
        .outputs = "out",
        .family = Activation,
        .rule = likeInput,
        .summary = "Zeroes what is small.",
    },
    {
        .name = "prelu",
        .inputs = "x alpha data_format mode",
        .outputs = "out",
        .family = Activation,
        .rule = likeInput,
        .summary = "Scales what is negative by learnt slopes.",
    },
    {
        .name = "softmax",
        .inputs = "x axis",
        .outputs = "out",
        .family = Activation,
        .traits = {Trait::Softmax},
        .rule = likeInput,
        .summary = "Turns scores along an axis into shares that sum to 1.",
    },
    {
        .name = "log_softmax",
        .inputs = "x axis",
        .outputs = "out",
        .family = Activation,
        .rule = likeInput,
        .summary = "The logarithm of a softmax.",
    },
    {
        .name = "swiglu",
        .inputs = "x y",
        .outputs = "out",
        .family = Activation,
        .rule = gated,
        .summary = "Gates one tensor, or one half, by the other.",
    },
    {
        .name = "dropout",
        .inputs = "x seed_tensor p is_test mode seed fix_seed",
        .outputs = "Out Mask:uint8",
        .family = Other,
        .rule = twoAlike,
        .summary = "Zeroes at random while training.",
    },
    {
        .name = "where",
        .inputs = "condition x y",
        .outputs = "out:?",
        .family = Indexing,
        .rule = choose,
        .summary = "Takes from one operand or the other, by a condition.",
    },
    {
        .name = "masked_fill",
        .inputs = "x mask value",
        .outputs = "out",
        .family = Indexing,
        .rule = fillMasked,
        .summary = "Sets the masked elements to one value.",
    },
    {
        .name = "add_n legacy.sum",
        .inputs = "inputs",
        .outputs = "out:?",
        .family = Arithmetic,
        .rule = sumOfAll,
        .summary = "Adds up several tensors.",
    },
    {
        .name = "sum reduce_sum",
        .inputs = "x axis dtype keepdim",
        .outputs = "out:?",
        .family = Reduction,
        .rule = total,
        .summary = "Adds up along axes.",
    },
    {
        .name = "prod reduce_prod",
        .inputs = "x axis keepdim reduce_all",
        .outputs = "out",
        .family = Reduction,
        .rule = fold<Binary::Multiply>,
        .summary = "Multiplies along axes.",
    },
    {
        .name = "max amax reduce_max",
        .inputs = "x axis keepdim",
        .outputs = "out",
        .family = Reduction,
        .rule = fold<Binary::Max>,
        .summary = "The largest along axes.",
    },
    {
        .name = "min amin reduce_min",
        .inputs = "x axis keepdim",
        .outputs = "out",
        .family = Reduction,
        .rule = fold<Binary::Min>,
        .summary = "The smallest along axes.",
    },
    {
        .name = "mean mean_all reduce_mean logsumexp frobenius_norm",
        .inputs = "x axis keepdim",
        .outputs = "out",
        .family = Reduction,
        .rule = reduceOver,
        .summary = "The average, or another summary, along axes.",
    },
    {
        .name = "any all reduce_any reduce_all",
        .inputs = "x axis keepdim",
        .outputs = "out:bool",
        .family = Reduction,
        .rule = reduceOver,
        .summary = "Whether any, or all, are true along axes.",
    },
    {
        .name = "p_norm",
        .inputs = "x porder axis epsilon keepdim asvector",
        .outputs = "out",
        .family = Reduction,
        .rule = reduceOver,
        .summary = "A norm along an axis.",
    },
    {
        .name = "argmax argmin arg_max arg_min",
        .inputs = "x axis keepdims flatten dtype",
        .outputs = "out:?",
        .family = Reduction,
        .rule = positionOfExtreme,
        .summary = "The position of an extreme along an axis.",
    },
    {
        .name = "cumsum",
        .inputs = "x axis flatten exclusive reverse",
        .outputs = "out",
        .family = Reduction,
        .rule = runningTotal,
        .summary = "A running total along an axis.",
    },
    {
        .name = "bce_loss sigmoid_cross_entropy_with_logits",
        .inputs = "x label pos_weight normalize ignore_index",
        .outputs = "out",
        .family = Reduction,
        .rule = likeInput,
        .summary = "The loss of each yes-or-no prediction.",
    },
    {
        .name = "huber_loss",
        .inputs = "x label delta",
        .outputs = "Out Residual",
        .family = Reduction,
        .rule = twoAlike,
        .summary = "A loss that is square near zero and straight beyond.",
    },
    {
        .name = "cross_entropy_with_softmax",
        .inputs = "x label soft_label use_softmax numeric_stable_mode ignore_index axis",
        .outputs = "softmax loss",
        .family = Reduction,
        .rule = softmaxLoss,
        .summary = "The loss of scores for classes.",
    },
});

} // namespace

std::span<const Operator> elementwiseOperators() {
    return kPaddleElementwise;
}

} // namespace shapescope::paddle
