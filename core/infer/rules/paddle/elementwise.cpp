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
    if (call.self().contents)
        contents::fill(call.result(), [&](const contents::Index& index) {
            return elements::apply(Operation, contents::at(call.self(), index), call.self().dtype);
        });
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
    const TensorType first = call.tensors("inputs|X").at(0);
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
    const std::vector<Int> axes = call.integers("axis|dims|dim");
    const bool all = axes.empty() || shape.empty() || call.flag("reduce_all|asvector|flatten");
    const std::vector<std::size_t> reduced =
        all ? shapes::allAxes(shape.size()) : shapes::axisIndices(axes, shape.size());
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

// clang-format off
constexpr auto kPaddleElementwise = std::to_array<Operator>({
    {"add elementwise_add", "x y", "out", Arithmetic, binary<Binary::Add>, "Adds, with broadcasting."},
    {"subtract elementwise_sub", "x y", "out", Arithmetic, binary<Binary::Subtract>, "Subtracts, with broadcasting."},
    {"multiply elementwise_mul", "x y", "out", Arithmetic, binary<Binary::Multiply>, "Multiplies, with broadcasting."},
    {"divide elementwise_div", "x y", "out", Arithmetic, binary<Binary::Divide>, "Divides, with broadcasting."},
    {"floor_divide elementwise_floordiv", "x y", "out", Arithmetic, flooredQuotient, "Divides to a whole number."},
    {"remainder elementwise_mod", "x y", "out", Arithmetic, binary<Binary::Modulo>, "The remainder, with the sign of the divisor."},
    {"elementwise_pow", "x y", "out", Arithmetic, binary<Binary::Power>, "Raises each element to that of another tensor."},
    {"maximum fmax elementwise_max", "x y", "out", Arithmetic, binary<Binary::Max>, "The larger of each pair."},
    {"minimum fmin elementwise_min", "x y", "out", Arithmetic, binary<Binary::Min>, "The smaller of each pair."},
    {"atan2", "x y", "out", Arithmetic, withoutElements, "The angle of each pair."},
    {"equal", "x y", "out:bool", Arithmetic, binary<Binary::Equal>, "Where the operands are equal."},
    {"not_equal", "x y", "out:bool", Arithmetic, withoutElements, "Where the operands differ."},
    {"less_than", "x y", "out:bool", Arithmetic, binary<Binary::Less>, "Where the first operand is smaller."},
    {"less_equal", "x y", "out:bool", Arithmetic, binary<Binary::LessOrEqual>, "Where the first operand is not larger."},
    {"greater_than", "x y", "out:bool", Arithmetic, binary<Binary::Greater>, "Where the first operand is larger."},
    {"greater_equal", "x y", "out:bool", Arithmetic, binary<Binary::GreaterOrEqual>, "Where the first operand is not smaller."},
    {"logical_and", "x y", "out:bool", Arithmetic, binary<Binary::And>, "Where both are true."},
    {"logical_or", "x y", "out:bool", Arithmetic, binary<Binary::Or>, "Where either is true."},
    {"logical_xor", "x y", "out:bool", Arithmetic, binary<Binary::Xor>, "Where exactly one is true."},
    {"bitwise_and bitwise_or bitwise_xor", "x y", "out", Arithmetic, withoutElements, "Combines bit by bit."},
    {"logical_not isnan isinf isfinite isnan_v2 isinf_v2 isfinite_v2", "x", "out:bool", Arithmetic, likeInput, "A test of each element."},
    {"scale", "x scale bias bias_after_scale", "out", Arithmetic, scale, "Multiplies by one number and adds another."},
    {"increment", "x value", "out", Arithmetic, likeInput, "Adds a step to a counter."},
    {"pow", "x y", "out", Arithmetic, likeInput, "Raises each element to one power."},
    {"abs", "x", "out:?", Arithmetic, magnitude, "The magnitude of each element."},
    {"floor", "x", "out", Arithmetic, unaryOf<elements::Unary::Floor>, "Rounds down."},
    {"ceil", "x", "out", Arithmetic, unaryOf<elements::Unary::Ceil>, "Rounds up."},
    {"sqrt", "x", "out", Arithmetic, unaryOf<elements::Unary::Sqrt>, "The square root."},
    {"exp expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh erf rsqrt square reciprocal sign round trunc bitwise_not", "x", "out", Arithmetic, likeInput, "A function of each element."},
    {"real imag", "x", "out:?", Conversion, realPart, "One part of each complex number."},
    {"cast", "x dtype", "out:?", Conversion, cast, "Converts to another dtype."},
    {"quantize_linear dequantize_linear", "x scale zero_point", "Y:?", Conversion, likeInput, "Scales to whole numbers, or back from them."},
    {"assign assign_out share_data memcpy memcpy_d2h memcpy_h2d shadow_feed", "x", "out", Conversion, unchanged, "The same tensor under another name."},
    {"clip", "x min max", "out", Activation, likeInput, "Keeps each element within bounds."},
    {"relu relu6 sigmoid tanh silu swish hardswish hard_swish mish logsigmoid softsign selu tanh_shrink", "x", "out", Activation, likeInput, "An activation without learnt parameters."},
    {"gelu", "x approximate", "out", Activation, likeInput, "Weights each element by the normal distribution's share below it."},
    {"hardsigmoid hard_sigmoid", "x slope offset", "out", Activation, likeInput, "A straight line, clipped to between 0 and 1."},
    {"leaky_relu elu celu softplus hardtanh brelu", "x alpha", "out", Activation, likeInput, "Scales, bends or clips what is negative."},
    {"softshrink hardshrink hard_shrink thresholded_relu", "x threshold", "out", Activation, likeInput, "Zeroes what is small."},
    {"prelu", "x alpha data_format mode", "out", Activation, likeInput, "Scales what is negative by learnt slopes."},
    {"softmax log_softmax", "x axis", "out", Activation, likeInput, "Turns scores along an axis into shares, or their logarithms."},
    {"swiglu", "x y", "out", Activation, gated, "Gates one tensor, or one half, by the other."},
    {"dropout", "x seed_tensor p is_test mode seed fix_seed", "Out Mask:uint8", Other, twoAlike, "Zeroes at random while training."},
    {"where", "condition x y", "out:?", Indexing, choose, "Takes from one operand or the other, by a condition."},
    {"masked_fill", "x mask value", "out", Indexing, fillMasked, "Sets the masked elements to one value."},
    {"add_n legacy.sum", "inputs", "out:?", Arithmetic, sumOfAll, "Adds up several tensors."},
    {"sum reduce_sum", "x axis dtype keepdim", "out:?", Reduction, total, "Adds up along axes."},
    {"prod reduce_prod", "x axis keepdim reduce_all", "out", Reduction, fold<Binary::Multiply>, "Multiplies along axes."},
    {"max amax reduce_max", "x axis keepdim", "out", Reduction, fold<Binary::Max>, "The largest along axes."},
    {"min amin reduce_min", "x axis keepdim", "out", Reduction, fold<Binary::Min>, "The smallest along axes."},
    {"mean mean_all reduce_mean logsumexp frobenius_norm", "x axis keepdim", "out", Reduction, reduceOver, "The average, or another summary, along axes."},
    {"any all reduce_any reduce_all", "x axis keepdim", "out:bool", Reduction, reduceOver, "Whether any, or all, are true along axes."},
    {"p_norm", "x porder axis epsilon keepdim asvector", "out", Reduction, reduceOver, "A norm along an axis."},
    {"argmax argmin arg_max arg_min", "x axis keepdims flatten dtype", "out:?", Reduction, positionOfExtreme, "The position of an extreme along an axis."},
    {"cumsum", "x axis flatten exclusive reverse", "out", Reduction, runningTotal, "A running total along an axis."},
    {"bce_loss sigmoid_cross_entropy_with_logits", "x label pos_weight normalize ignore_index", "out", Reduction, likeInput, "The loss of each yes-or-no prediction."},
    {"huber_loss", "x label delta", "Out Residual", Reduction, twoAlike, "A loss that is square near zero and straight beyond."},
    {"cross_entropy_with_softmax", "x label soft_label use_softmax numeric_stable_mode ignore_index axis", "softmax loss", Reduction, softmaxLoss, "The loss of scores for classes."},
});
// clang-format on

} // namespace

std::span<const Operator> elementwiseOperators() {
    return kPaddleElementwise;
}

} // namespace shapescope::paddle
