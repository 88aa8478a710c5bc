#include "core/infer/engine.h"
#include "core/infer/rules/aten/common.h"

namespace shapescope::aten {
namespace {

using elements::Unary;

constexpr std::string_view kOther = "other|b|exponent";

/// Python's own rules: a number has no width, and a boolean counts as an integer in arithmetic.
DType numberResult(const TensorType& a, const TensorType& b, Binary operation) {
    if (isFloat(a.dtype) || isFloat(b.dtype)) return DType::Float64;
    return operation >= Binary::And && a.dtype == DType::Bool && b.dtype == DType::Bool ? DType::Bool : DType::Int64;
}

/// `adjust` turns the promoted dtype into the one that the operation works in.
void combine(Call& call, Binary operation, DType (*adjust)(DType) = nullptr) {
    const TensorType& a = call.self();
    const TensorType& b = call.tensor(kOther);
    if (combinesLists(call, operation, a, b)) return;
    const bool numbers = a.isNumber && b.isNumber;
    DType dtype = numbers ? numberResult(a, b, operation) : resultType({&a, &b});
    if (adjust) dtype = numbers ? DType::Float64 : adjust(dtype);
    const bool bitwise = operation >= Binary::And && dtype != DType::Bool;
    call.result().dtype = operation >= Binary::Equal && !bitwise ? DType::Bool : dtype;
    if (bitwise || (call.has("alpha") && call.argument("alpha").asReal() != 1)) {
        call.give(shapes::broadcast(call.ledger(), call.shape(), call.shape(kOther)));
    } else {
        call.give(tensors::combined(call.ledger(), operation, a, b, dtype));
    }
    call.result().isNumber = numbers;
}

template <Binary Operation>
void arithmetic(Call& call) {
    combine(call, Operation);
}

void negateElements(TensorType& type) {
    if (!type.contents) return;
    for (Element& element : *type.contents) element = elements::apply(Unary::Not, element, DType::Bool);
}

void notEqual(Call& call) {
    combine(call, Binary::Equal);
    negateElements(call.result());
}

/// The shape and dtype of arithmetic, with nothing known of the elements.
void promoting(Call& call) {
    combine(call, Binary::Min);
    call.result().forgetElements();
}

void subtractFromOther(Call& call) {
    promoting(call);
    if (!call.has("alpha") || call.argument("alpha").asReal() == 1)
        call.give(
            tensors::combined(call.ledger(), Binary::Subtract, call.tensor(kOther), call.self(), call.result().dtype));
}

void promotingToFloat(Call& call) {
    promoting(call);
    call.result().dtype = asFloat(call.result().dtype);
}

void floorDivide(Call& call) {
    promoting(call);
    const TensorType& a = call.self();
    const TensorType& b = call.tensor(kOther);
    if (!a.contents || !b.contents) return;
    const DType dtype = call.result().dtype;
    contents::fill(call.result(), [&](const contents::Index& index) {
        const Element x = elements::cast(contents::at(a, index), a.dtype, dtype);
        const Element y = elements::cast(contents::at(b, index), b.dtype, dtype);
        return isFloat(dtype) ? elements::apply(Unary::Floor, elements::apply(Binary::Divide, x, y, dtype), dtype)
                              : Element{floorDiv(x.value, y.value)};
    });
}

void divide(Call& call) {
    const std::string rounding = call.text("rounding_mode", "");
    if (rounding == "floor") return floorDivide(call);
    combine(call, Binary::Divide, rounding.empty() ? asFloat : nullptr);
    if (!rounding.empty() && isFloat(call.result().dtype)) call.result().forgetElements();
}

void logical(Call& call) {
    call.give(shapes::broadcast(call.ledger(), call.shape(), call.shape(kOther)));
}

template <Unary Operation>
void unary(Call& call) {
    const TensorType& input = call.self();
    if (Operation == Unary::Absolute) call.result().dtype = asReal(input.dtype);
    if (Operation == Unary::Sqrt) call.result().dtype = input.isNumber ? DType::Float64 : asFloat(input.dtype);
    likeSelf(call);
    TensorType& result = call.result();
    if (Operation != Unary::Sqrt && Operation != Unary::Absolute) result.dtype = input.dtype;
    result.isNumber = input.isNumber;
    if (!input.contents || (Operation == Unary::Not && input.dtype != DType::Bool)) return;
    contents::fill(result, [&](const contents::Index& index) {
        return elements::apply(Operation, elements::cast(contents::at(input, index), input.dtype, result.dtype),
                               result.dtype);
    });
}

/// Python's ceil, floor and round give integers.
template <Unary Operation>
void rounding(Call& call) {
    if (call.has("decimals")) return likeSelf(call);
    unary<Operation>(call);
    if (!call.self().isNumber || (Operation == Unary::Round && call.node().engine().model().format == "torchscript"))
        return;
    call.give(tensors::converted(call.result(), DType::Int64));
    call.result().isNumber = true;
}

void toFloat(Call& call) {
    call.result().dtype = call.self().isNumber ? DType::Float64 : asFloat(call.self().dtype);
    call.result().isNumber = call.self().isNumber;
    likeSelf(call);
}

void toReal(Call& call) {
    call.result().dtype = asReal(asFloat(call.self().dtype));
    likeSelf(call);
}

void realPart(Call& call) {
    call.result().dtype = asReal(call.self().dtype);
    likeSelf(call);
}

void square(Call& call) {
    if (call.self().dtype == DType::Bool) call.result().dtype = DType::Int64;
    likeSelf(call);
}

void complexOf(Call& call) {
    call.result().dtype = asComplex(call.self().dtype);
    logical(call);
}

/// Broadcasts whichever of these arguments are there, and promotes their dtypes.
void combineAll(Call& call, std::initializer_list<std::string_view> names) {
    static const TensorType kNeutral = numberType(DType::Bool, {});
    std::array<const TensorType*, 2> others{&kNeutral, &kNeutral};
    for (std::size_t i = 0; const std::string_view name : names)
        others.at(i++) = call.has(name) ? &call.tensor(name) : &kNeutral;
    call.result().dtype = resultType({&call.self(), others[0], others[1]});
    Shape shape = call.shape();
    for (const TensorType* other : others) shape = shapes::broadcast(call.ledger(), shape, tensors::shapeOf(*other));
    call.give(std::move(shape));
}

void clamp(Call& call) {
    combineAll(call, {"min", "max"});
    if (!call.self().contents) return;
    TensorType result = tensors::converted(call.self(), call.result().dtype);
    for (const auto& [bound, operation] : {std::pair("min", Binary::Max), {"max", Binary::Min}}) {
        if (call.has(bound))
            result = tensors::combined(call.ledger(), operation, result, call.tensor(bound), result.dtype);
    }
    call.give(std::move(result));
}

void threeOperands(Call& call) {
    combineAll(call, {"tensor1|end", "tensor2|weight"});
}

void where(Call& call) {
    const Shape& condition = call.shape("condition");
    if (!call.has("other")) {
        const Dim count = call.ledger().dataSize("nonzero", 0, product(condition));
        return call.giveList(
            std::vector(std::max<std::size_t>(condition.size(), 1), TensorType{DType::Int64, Shape{count}}));
    }
    const TensorType& a = call.tensor("self|input");
    const TensorType& b = call.tensor("other");
    call.result().dtype = resultType({&a, &b});
    call.give(shapes::broadcast(call.ledger(), condition,
                                shapes::broadcast(call.ledger(), tensors::shapeOf(a), tensors::shapeOf(b))));
    const TensorType& choices = call.tensor("condition");
    if (!choices.contents || !isInteger(a.dtype) || !isInteger(b.dtype)) return;
    contents::fill(call.result(), [&](const contents::Index& index) {
        return elements::choose(contents::at(choices, index), contents::at(a, index), contents::at(b, index));
    });
}

void maskedFill(Call& call) {
    call.give(shapes::broadcast(call.ledger(), call.shape(), call.shape("mask")));
}

void copyInto(Call& call) {
    likeSelf(call);
    if (call.tensor("src|other").shape) shapes::stretch(call.ledger(), call.shape("src|other"), call.shape());
}

void softmax(Call& call) {
    call.result().dtype =
        call.argument("half_to_float").integer != 0 ? DType::Float32 : dtypeArgument(call, call.self().dtype);
    likeSelf(call);
}

void glu(Call& call) {
    const std::size_t axis = axisOf(call, -1);
    call.give(
        with(call.shape(1), axis, call.ledger().requireDivisible(call.shape()[axis], 2, "the axis that is halved")));
}

void nativeDropout(Call& call) {
    call.give(0, call.shape());
    call.give(1, call.shape());
}

void convert(Call& call, DType dtype) {
    call.give(tensors::converted(call.self(), dtype));
}

void to(Call& call) {
    DType dtype = call.self().dtype;
    if (const std::string_view name = "other|tensor"; call.has(name)) {
        const TensorType& other = call.tensor(name);
        if (other.isTensor()) dtype = other.isNumber ? dtypeArgument(call, dtype, name) : other.dtype;
    }
    convert(call, dtypeArgument(call, dtype));
}

/// A kernel that writes into a given tensor converts to that tensor's dtype.
void copyAs(Call& call) {
    const bool writesOut = call.node().engine().model().format == "executorch";
    writesOut ? convert(call, call.node().declared(0).dtype) : to(call);
}

template <DType Target>
void castTo(Call& call) {
    convert(call, Target);
}

void typeOrItsName(Call& call) {
    call.has("dtype") ? to(call) : call.give(opaqueType());
}

void quantise(Call& call) {
    call.result().dtype = dtypeArgument(call, DType::Unknown);
    likeSelf(call);
}

void dequantise(Call& call) {
    call.result().dtype = dtypeArgument(call, DType::Float32, "out_dtype");
    likeSelf(call);
}

void learntSlopes(Call& call) {
    likeSelf(call);
    const std::optional<Shape>& slopes = call.tensor("weight").shape;
    if (call.name() == "prelu" && slopes && call.shape().size() > 1 && product(*slopes).constant() > 1)
        call.ledger().requireEqual(call.shape()[1], product(*slopes), "the channels and their slopes");
}

// clang-format off
constexpr auto kElementwise = std::to_array<Operator>({
    {"add", "self other alpha", "out:?", Arithmetic, arithmetic<Binary::Add>, "Adds, with broadcasting."},
    {"sub subtract", "self other alpha", "out:?", Arithmetic, arithmetic<Binary::Subtract>, "Subtracts, with broadcasting."},
    {"rsub", "self other alpha", "out:?", Arithmetic, subtractFromOther, "Subtracts the first operand from the second."},
    {"mul multiply", "self other", "out:?", Arithmetic, arithmetic<Binary::Multiply>, "Multiplies, with broadcasting."},
    {"div divide true_divide truediv", "self other rounding_mode", "out:?", Arithmetic, divide, "Divides, with broadcasting."},
    {"floor_divide floordiv", "self other", "out:?", Arithmetic, floorDivide, "Divides and rounds down."},
    {"remainder mod", "self other", "out:?", Arithmetic, arithmetic<Binary::Modulo>, "The remainder, with the sign of the divisor."},
    {"fmod", "self other", "out:?", Arithmetic, arithmetic<Binary::Remainder>, "The remainder, with the sign of the dividend."},
    {"pow", "self exponent", "out:?", Arithmetic, arithmetic<Binary::Power>, "Raises to a power."},
    {"minimum fmin sym_min", "self other", "out:?", Arithmetic, arithmetic<Binary::Min>, "The smaller of each pair."},
    {"maximum fmax sym_max", "self other", "out:?", Arithmetic, arithmetic<Binary::Max>, "The larger of each pair."},
    {"eq", "self other", "out:bool", Arithmetic, arithmetic<Binary::Equal>, "Where the operands are equal."},
    {"ne not_equal", "self other", "out:bool", Arithmetic, notEqual, "Where the operands differ."},
    {"lt less", "self other", "out:bool", Arithmetic, arithmetic<Binary::Less>, "Where the first operand is smaller."},
    {"le less_equal", "self other", "out:bool", Arithmetic, arithmetic<Binary::LessOrEqual>, "Where the first operand is not larger."},
    {"gt greater", "self other", "out:bool", Arithmetic, arithmetic<Binary::Greater>, "Where the first operand is larger."},
    {"ge greater_equal", "self other", "out:bool", Arithmetic, arithmetic<Binary::GreaterOrEqual>, "Where the first operand is not smaller."},
    {"and bitwise_and", "self other", "out:?", Arithmetic, arithmetic<Binary::And>, "And, bit by bit."},
    {"or bitwise_or", "self other", "out:?", Arithmetic, arithmetic<Binary::Or>, "Or, bit by bit."},
    {"xor bitwise_xor", "self other", "out:?", Arithmetic, arithmetic<Binary::Xor>, "Exclusive or, bit by bit."},
    {"lshift rshift bitwise_left_shift bitwise_right_shift", "self other", "out:?", Arithmetic, promoting, "Shifts the bits."},
    {"gcd lcm heaviside nextafter", "self other", "out:?", Arithmetic, promoting, "A function of each pair of elements."},
    {"atan2 arctan2 hypot logaddexp logaddexp2 xlogy special_xlogy special_xlog1py copysign ldexp", "self other", "out:?", Arithmetic, promotingToFloat, "A real function of each pair of elements."},
    {"logical_and logical_or logical_xor", "self other", "out:bool", Arithmetic, logical, "Combines truth values."},
    {"isclose", "self other rtol atol equal_nan", "out:bool", Arithmetic, logical, "Where the operands are nearly equal."},
    {"complex polar", "self other", "out:?", Conversion, complexOf, "Makes complex numbers from two real parts."},
    {"neg negative", "self", "out", Arithmetic, unary<Unary::Negate>, "Changes the sign."},
    {"abs absolute", "self", "out:?", Arithmetic, unary<Unary::Absolute>, "The magnitude of each element."},
    {"sign sgn", "self", "out", Arithmetic, unary<Unary::Sign>, "-1, 0 or 1, by the sign."},
    {"invert bitwise_not not sym_not", "self", "out", Arithmetic, unary<Unary::Not>, "Flips each bit, or each truth value."},
    {"sqrt sym_sqrt _sym_sqrt", "self", "out:?", Arithmetic, unary<Unary::Sqrt>, "The square root."},
    {"floor", "self", "out", Arithmetic, rounding<Unary::Floor>, "Rounds down."},
    {"ceil", "self", "out", Arithmetic, rounding<Unary::Ceil>, "Rounds up."},
    {"round", "self decimals", "out", Arithmetic, rounding<Unary::Round>, "Rounds to the nearest, halves to even."},
    {"trunc fix frac", "self", "out", Arithmetic, likeSelf, "The whole part, or the rest."},
    {"square", "self", "out", Arithmetic, square, "Multiplies each element by itself."},
    {"exp exp2 expm1 special_expm1 special_exp2", "self", "out:?", Arithmetic, toFloat, "An exponential of each element."},
    {"log log2 log10 log1p special_log1p", "self", "out:?", Arithmetic, toFloat, "A logarithm of each element."},
    {"sin cos tan asin acos atan arcsin arccos arctan sinc special_sinc deg2rad rad2deg", "self", "out:?", Arithmetic, toFloat, "A trigonometric function of each element."},
    {"sinh cosh asinh acosh atanh arcsinh arccosh arctanh", "self", "out:?", Arithmetic, toFloat, "A hyperbolic function of each element."},
    {"erf erfc erfinv special_erf special_erfc special_erfinv special_ndtr special_ndtri lgamma special_gammaln digamma i0 special_i0", "self", "out:?", Arithmetic, toFloat, "A special function of each element."},
    {"rsqrt", "self", "out:?", Arithmetic, toFloat, "One over the square root."},
    {"reciprocal", "self", "out:?", Arithmetic, toFloat, "One over each element."},
    {"logit special_logit", "self eps", "out:?", Arithmetic, toFloat, "The inverse of the sigmoid."},
    {"angle imag", "self", "out:?", Conversion, toReal, "The phase, or the imaginary part."},
    {"real", "self", "out:?", Conversion, realPart, "The real part."},
    {"logical_not isnan isinf isfinite isneginf isposinf isreal signbit", "self", "out:bool", Arithmetic, likeSelf, "A test of each element."},
    {"isin", "elements test_elements", "out:bool", Arithmetic, likeSelf, "Where an element is one of those given."},
    {"nan_to_num", "self nan posinf neginf", "out", Arithmetic, likeSelf, "Replaces what is not finite."},
    {"clamp clip clamp_min", "self min max", "out:?", Activation, clamp, "Keeps each element within bounds."},
    {"clamp_max", "self max", "out:?", Activation, clamp, "Keeps each element under a bound."},
    {"addcmul addcdiv", "self tensor1 tensor2 value", "out:?", Arithmetic, threeOperands, "Adds a scaled product or quotient."},
    {"lerp", "self end weight", "out:?", Arithmetic, threeOperands, "Blends two tensors."},
    {"where", "condition self other", "out*:?", Indexing, where, "Takes from one operand or the other, by a condition."},
    {"Tensor.where", "self condition other", "out:?", Indexing, where, "Takes from this tensor or the other, by a condition."},
    {"masked_fill", "self mask value", "out", Indexing, maskedFill, "Sets the masked elements to one value."},
    {"masked_scatter", "self mask source", "out", Indexing, maskedFill, "Fills the masked elements from another tensor."},
    {"copy", "self src non_blocking", "out", Conversion, copyInto, "Overwrites a tensor with another."},
    {"fill zero fill_diagonal", "self value", "out", Source, likeSelf, "Overwrites elements with one value."},
    {"relu relu6", "self inplace", "out", Activation, likeSelf, "Zeroes what is negative; relu6 also caps at 6."},
    {"gelu", "self approximate", "out", Activation, likeSelf, "Weights each element by the normal distribution's share below it."},
    {"silu mish hardswish", "self inplace", "out", Activation, likeSelf, "Gates each element by a function of itself."},
    {"sigmoid special_expit tanh softsign tanhshrink", "self", "out:?", Activation, toFloat, "Squashes each element into a bounded range."},
    {"hardsigmoid logsigmoid log_sigmoid selu", "self inplace", "out", Activation, likeSelf, "An activation without parameters."},
    {"hardtanh", "self min_val max_val inplace", "out", Activation, likeSelf, "Clips to a range."},
    {"leaky_relu", "self negative_slope inplace", "out", Activation, likeSelf, "Scales down what is negative."},
    {"F.elu F.celu", "input alpha inplace", "out", Activation, likeSelf, "Bends what is negative towards a limit."},
    {"elu celu", "self alpha scale input_scale", "out", Activation, likeSelf, "Bends what is negative towards a limit."},
    {"prelu _prelu_kernel", "self weight", "out", Activation, learntSlopes, "Scales what is negative by learnt slopes."},
    {"rrelu", "self lower upper training", "out", Activation, likeSelf, "Scales what is negative by a random slope."},
    {"softplus", "self beta threshold", "out", Activation, likeSelf, "A smooth ReLU."},
    {"softshrink hardshrink", "self lambd", "out", Activation, likeSelf, "Zeroes what is near zero."},
    {"threshold", "self threshold value", "out", Activation, likeSelf, "Replaces what is not above a threshold."},
    {"glu", "self dim", "out", Activation, glu, "Gates one half of an axis by the other."},
    {"softmax log_softmax _safe_softmax special_softmax", "self dim dtype", "out:?", Activation, softmax, "Turns scores along an axis into shares, or their logarithms."},
    {"F.softmax F.log_softmax F.softmin", "input dim _stacklevel dtype", "out:?", Activation, softmax, "Turns scores along an axis into shares, or their logarithms."},
    {"_softmax _log_softmax", "self dim half_to_float", "out:?", Activation, softmax, "Turns scores along an axis into shares, or their logarithms."},
    {"gumbel_softmax", "logits tau hard eps dim", "out", Activation, likeSelf, "Draws from the shares that the scores give."},
    {"dropout dropout1d dropout2d dropout3d feature_dropout alpha_dropout feature_alpha_dropout", "input p training inplace", "out", Other, likeSelf, "Zeroes at random while training; otherwise does nothing."},
    {"native_dropout", "input p train", "out mask:bool", Other, nativeDropout, "Zeroes at random while training, and says where."},
    {"bernoulli uniform normal_functional exponential random poisson", "self", "out", Source, likeSelf, "Random numbers in the shape of a tensor."},
    {"clone contiguous detach alias data lift_fresh positive pos conj _conj resolve_conj resolve_neg conj_physical requires_grad pin_memory cpu cuda to_dense", "self", "out", Conversion, identical, "The same tensor; at most its place in memory changes."},
    {"to", "self other:v dtype:dinv non_blocking copy memory_format|self other:v non_blocking copy memory_format|self dtype:di non_blocking copy memory_format|self device dtype non_blocking copy memory_format", "out:?", Conversion, to, "Converts to another dtype or device, or to those of another tensor."},
    {"convert_element_type", "self dtype", "out:?", Conversion, to, "Converts to another dtype."},
    {"_to_copy", "self non_blocking memory_format", "out:?", Conversion, copyAs, "Copies to another dtype, device or order in memory."},
    {"_to_dim_order_copy _clone_dim_order", "self non_blocking dim_order", "out:?", Conversion, copyAs, "Copies to another dtype or order in memory."},
    {"type_as", "self other", "out:?", Conversion, to, "Converts to the dtype of another tensor."},
    {"Tensor.type", "self dtype non_blocking", "out:?", Conversion, typeOrItsName, "Converts to another dtype."},
    {"Tensor.float", "self", "out:float32", Conversion, castTo<DType::Float32>, "Converts to float32."},
    {"Tensor.double", "self", "out:float64", Conversion, castTo<DType::Float64>, "Converts to float64."},
    {"Tensor.half", "self", "out:float16", Conversion, castTo<DType::Float16>, "Converts to float16."},
    {"Tensor.bfloat16", "self", "out:bfloat16", Conversion, castTo<DType::BFloat16>, "Converts to bfloat16."},
    {"Tensor.long", "self", "out:int64", Conversion, castTo<DType::Int64>, "Converts to int64."},
    {"Tensor.int", "self", "out:int32", Conversion, castTo<DType::Int32>, "Converts to int32."},
    {"Tensor.short", "self", "out:int16", Conversion, castTo<DType::Int16>, "Converts to int16."},
    {"Tensor.char", "self", "out:int8", Conversion, castTo<DType::Int8>, "Converts to int8."},
    {"Tensor.byte", "self", "out:uint8", Conversion, castTo<DType::UInt8>, "Converts to uint8."},
    {"Tensor.bool", "self", "out:bool", Conversion, castTo<DType::Bool>, "Converts to bool."},
    {"Tensor.cfloat", "self", "out:complex64", Conversion, castTo<DType::Complex64>, "Converts to complex64."},
    {"quantize_per_tensor", "self scale zero_point dtype", "out:?", Conversion, quantise, "Stores as integers with one scale."},
    {"quantize_per_channel", "self scales zero_points axis dtype", "out:?", Conversion, quantise, "Stores as integers with a scale for each channel."},
    {"dequantize", "self", "out:float32", Conversion, likeSelf, "Turns quantised integers back into real numbers."},
    {"fake_quantize_per_tensor_affine fake_quantize_per_channel_affine", "self scale zero_point", "out", Conversion, likeSelf, "Rounds as quantising would, but stays real."},
    {"quantized_decomposed.quantize_per_tensor", "input scale zero_point quant_min quant_max dtype", "out:?", Conversion, quantise, "Stores as integers with one scale."},
    {"quantized_decomposed.quantize_per_channel", "input scales zero_points axis quant_min quant_max dtype", "out:?", Conversion, quantise, "Stores as integers with a scale for each channel."},
    {"quantized_decomposed.dequantize_per_tensor", "input scale zero_point quant_min quant_max dtype out_dtype", "out:?", Conversion, dequantise, "Turns integers with one scale back into real numbers."},
    {"quantized_decomposed.dequantize_per_channel", "input scales zero_points axis quant_min quant_max dtype out_dtype", "out:?", Conversion, dequantise, "Turns integers with a scale for each channel back into real numbers."},
});
// clang-format on

} // namespace

void extremeOfPair(Call& call, Binary operation) {
    combine(call, operation);
}

std::span<const Operator> elementwiseOperators() {
    return kElementwise;
}

} // namespace shapescope::aten
