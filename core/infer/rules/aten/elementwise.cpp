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

constexpr auto kElementwise = std::to_array<Operator>({
    {
        .name = "add",
        .inputs = "self other alpha",
        .outputs = "out:?",
        .defaults = "alpha=1",
        .family = Arithmetic,
        .rule = arithmetic<Binary::Add>,
        .summary = "Adds, with broadcasting.",
    },
    {
        .name = "sub subtract",
        .inputs = "self other alpha",
        .outputs = "out:?",
        .defaults = "alpha=1",
        .family = Arithmetic,
        .rule = arithmetic<Binary::Subtract>,
        .summary = "Subtracts, with broadcasting.",
    },
    {
        .name = "rsub",
        .inputs = "self other alpha",
        .outputs = "out:?",
        .defaults = "alpha=1",
        .family = Arithmetic,
        .rule = subtractFromOther,
        .summary = "Subtracts the first operand from the second.",
    },
    {
        .name = "mul multiply",
        .inputs = "self other",
        .outputs = "out:?",
        .family = Arithmetic,
        .rule = arithmetic<Binary::Multiply>,
        .summary = "Multiplies, with broadcasting.",
    },
    {
        .name = "div divide true_divide truediv",
        .inputs = "self other rounding_mode",
        .outputs = "out:?",
        .family = Arithmetic,
        .rule = divide,
        .summary = "Divides, with broadcasting.",
    },
    {
        .name = "floor_divide floordiv",
        .inputs = "self other",
        .outputs = "out:?",
        .family = Arithmetic,
        .rule = floorDivide,
        .summary = "Divides and rounds down.",
    },
    {
        .name = "remainder mod",
        .inputs = "self other",
        .outputs = "out:?",
        .family = Arithmetic,
        .rule = arithmetic<Binary::Modulo>,
        .summary = "The remainder, with the sign of the divisor.",
    },
    {
        .name = "fmod",
        .inputs = "self other",
        .outputs = "out:?",
        .family = Arithmetic,
        .rule = arithmetic<Binary::Remainder>,
        .summary = "The remainder, with the sign of the dividend.",
    },
    {
        .name = "pow",
        .inputs = "self exponent",
        .outputs = "out:?",
        .family = Arithmetic,
        .rule = arithmetic<Binary::Power>,
        .summary = "Raises to a power.",
    },
    {
        .name = "minimum fmin sym_min",
        .inputs = "self other",
        .outputs = "out:?",
        .family = Arithmetic,
        .rule = arithmetic<Binary::Min>,
        .summary = "The smaller of each pair.",
    },
    {
        .name = "maximum fmax sym_max",
        .inputs = "self other",
        .outputs = "out:?",
        .family = Arithmetic,
        .rule = arithmetic<Binary::Max>,
        .summary = "The larger of each pair.",
    },
    {
        .name = "eq",
        .inputs = "self other",
        .outputs = "out:bool",
        .family = Arithmetic,
        .rule = arithmetic<Binary::Equal>,
        .summary = "Where the operands are equal.",
    },
    {
        .name = "ne not_equal",
        .inputs = "self other",
        .outputs = "out:bool",
        .family = Arithmetic,
        .rule = notEqual,
        .summary = "Where the operands differ.",
    },
    {
        .name = "lt less",
        .inputs = "self other",
        .outputs = "out:bool",
        .family = Arithmetic,
        .rule = arithmetic<Binary::Less>,
        .summary = "Where the first operand is smaller.",
    },
    {
        .name = "le less_equal",
        .inputs = "self other",
        .outputs = "out:bool",
        .family = Arithmetic,
        .rule = arithmetic<Binary::LessOrEqual>,
        .summary = "Where the first operand is not larger.",
    },
    {
        .name = "gt greater",
        .inputs = "self other",
        .outputs = "out:bool",
        .family = Arithmetic,
        .rule = arithmetic<Binary::Greater>,
        .summary = "Where the first operand is larger.",
    },
    {
        .name = "ge greater_equal",
        .inputs = "self other",
        .outputs = "out:bool",
        .family = Arithmetic,
        .rule = arithmetic<Binary::GreaterOrEqual>,
        .summary = "Where the first operand is not smaller.",
    },
    {
        .name = "and bitwise_and",
        .inputs = "self other",
        .outputs = "out:?",
        .family = Arithmetic,
        .rule = arithmetic<Binary::And>,
        .summary = "And, bit by bit.",
    },
    {
        .name = "or bitwise_or",
        .inputs = "self other",
        .outputs = "out:?",
        .family = Arithmetic,
        .rule = arithmetic<Binary::Or>,
        .summary = "Or, bit by bit.",
    },
    {
        .name = "xor bitwise_xor",
        .inputs = "self other",
        .outputs = "out:?",
        .family = Arithmetic,
        .rule = arithmetic<Binary::Xor>,
        .summary = "Exclusive or, bit by bit.",
    },
    {
        .name = "lshift rshift bitwise_left_shift bitwise_right_shift",
        .inputs = "self other",
        .outputs = "out:?",
        .family = Arithmetic,
        .rule = promoting,
        .summary = "Shifts the bits.",
    },
    {
        .name = "gcd lcm heaviside nextafter",
        .inputs = "self other",
        .outputs = "out:?",
        .family = Arithmetic,
        .rule = promoting,
        .summary = "A function of each pair of elements.",
    },
    {
        .name = "atan2 arctan2 hypot logaddexp logaddexp2 xlogy special_xlogy special_xlog1py copysign ldexp",
        .inputs = "self other",
        .outputs = "out:?",
        .family = Arithmetic,
        .rule = promotingToFloat,
        .summary = "A real function of each pair of elements.",
    },
    {
        .name = "logical_and logical_or logical_xor",
        .inputs = "self other",
        .outputs = "out:bool",
        .family = Arithmetic,
        .rule = logical,
        .summary = "Combines truth values.",
    },
    {
        .name = "isclose",
        .inputs = "self other rtol atol equal_nan",
        .outputs = "out:bool",
        .family = Arithmetic,
        .rule = logical,
        .summary = "Where the operands are nearly equal.",
    },
    {
        .name = "complex polar",
        .inputs = "self other",
        .outputs = "out:?",
        .family = Conversion,
        .rule = complexOf,
        .summary = "Makes complex numbers from two real parts.",
    },
    {
        .name = "neg negative",
        .inputs = "self",
        .outputs = "out",
        .family = Arithmetic,
        .rule = unary<Unary::Negate>,
        .summary = "Changes the sign.",
    },
    {
        .name = "abs absolute",
        .inputs = "self",
        .outputs = "out:?",
        .family = Arithmetic,
        .rule = unary<Unary::Absolute>,
        .summary = "The magnitude of each element.",
    },
    {
        .name = "sign sgn",
        .inputs = "self",
        .outputs = "out",
        .family = Arithmetic,
        .rule = unary<Unary::Sign>,
        .summary = "-1, 0 or 1, by the sign.",
    },
    {
        .name = "invert bitwise_not not sym_not",
        .inputs = "self",
        .outputs = "out",
        .family = Arithmetic,
        .rule = unary<Unary::Not>,
        .summary = "Flips each bit, or each truth value.",
    },
    {
        .name = "sqrt sym_sqrt _sym_sqrt",
        .inputs = "self",
        .outputs = "out:?",
        .family = Arithmetic,
        .rule = unary<Unary::Sqrt>,
        .summary = "The square root.",
    },
    {
        .name = "floor",
        .inputs = "self",
        .outputs = "out",
        .family = Arithmetic,
        .rule = rounding<Unary::Floor>,
        .summary = "Rounds down.",
    },
    {
        .name = "ceil",
        .inputs = "self",
        .outputs = "out",
        .family = Arithmetic,
        .rule = rounding<Unary::Ceil>,
        .summary = "Rounds up.",
    },
    {
        .name = "round",
        .inputs = "self decimals",
        .outputs = "out",
        .family = Arithmetic,
        .rule = rounding<Unary::Round>,
        .summary = "Rounds to the nearest, halves to even.",
    },
    {
        .name = "trunc fix frac",
        .inputs = "self",
        .outputs = "out",
        .family = Arithmetic,
        .rule = likeSelf,
        .summary = "The whole part, or the rest.",
    },
    {
        .name = "square",
        .inputs = "self",
        .outputs = "out",
        .family = Arithmetic,
        .rule = square,
        .summary = "Multiplies each element by itself.",
    },
    {
        .name = "exp exp2 expm1 special_expm1 special_exp2",
        .inputs = "self",
        .outputs = "out:?",
        .family = Arithmetic,
        .rule = toFloat,
        .summary = "An exponential of each element.",
    },
    {
        .name = "log log2 log10 log1p special_log1p",
        .inputs = "self",
        .outputs = "out:?",
        .family = Arithmetic,
        .rule = toFloat,
        .summary = "A logarithm of each element.",
    },
    {
        .name = "sin cos tan asin acos atan arcsin arccos arctan sinc special_sinc deg2rad rad2deg",
        .inputs = "self",
        .outputs = "out:?",
        .family = Arithmetic,
        .rule = toFloat,
        .summary = "A trigonometric function of each element.",
    },
    {
        .name = "sinh cosh asinh acosh atanh arcsinh arccosh arctanh",
        .inputs = "self",
        .outputs = "out:?",
        .family = Arithmetic,
        .rule = toFloat,
        .summary = "A hyperbolic function of each element.",
    },
    {
        .name = "erf erfc erfinv special_erf special_erfc special_erfinv special_ndtr special_ndtri lgamma "
                "special_gammaln digamma i0 special_i0",
        .inputs = "self",
        .outputs = "out:?",
        .family = Arithmetic,
        .rule = toFloat,
        .summary = "A special function of each element.",
    },
    {
        .name = "rsqrt",
        .inputs = "self",
        .outputs = "out:?",
        .family = Arithmetic,
        .rule = toFloat,
        .summary = "One over the square root.",
    },
    {
        .name = "reciprocal",
        .inputs = "self",
        .outputs = "out:?",
        .family = Arithmetic,
        .rule = toFloat,
        .summary = "One over each element.",
    },
    {
        .name = "logit special_logit",
        .inputs = "self eps",
        .outputs = "out:?",
        .family = Arithmetic,
        .rule = toFloat,
        .summary = "The inverse of the sigmoid.",
    },
    {
        .name = "angle imag",
        .inputs = "self",
        .outputs = "out:?",
        .family = Conversion,
        .rule = toReal,
        .summary = "The phase, or the imaginary part.",
    },
    {
        .name = "real",
        .inputs = "self",
        .outputs = "out:?",
        .family = Conversion,
        .rule = realPart,
        .summary = "The real part.",
    },
    {
        .name = "logical_not isnan isinf isfinite isneginf isposinf isreal signbit",
        .inputs = "self",
        .outputs = "out:bool",
        .family = Arithmetic,
        .rule = likeSelf,
        .summary = "A test of each element.",
    },
    {
        .name = "isin",
        .inputs = "elements test_elements",
        .outputs = "out:bool",
        .family = Arithmetic,
        .rule = likeSelf,
        .summary = "Where an element is one of those given.",
    },
    {
        .name = "nan_to_num",
        .inputs = "self nan posinf neginf",
        .outputs = "out",
        .family = Arithmetic,
        .rule = likeSelf,
        .summary = "Replaces what is not finite.",
    },
    {
        .name = "clamp clip clamp_min",
        .inputs = "self min max",
        .outputs = "out:?",
        .family = Activation,
        .rule = clamp,
        .summary = "Keeps each element within bounds.",
    },
    {
        .name = "clamp_max",
        .inputs = "self max",
        .outputs = "out:?",
        .family = Activation,
        .rule = clamp,
        .summary = "Keeps each element under a bound.",
    },
    {
        .name = "addcmul addcdiv",
        .inputs = "self tensor1 tensor2 value",
        .outputs = "out:?",
        .family = Arithmetic,
        .rule = threeOperands,
        .summary = "Adds a scaled product or quotient.",
    },
    {
        .name = "lerp",
        .inputs = "self end weight",
        .outputs = "out:?",
        .family = Arithmetic,
        .rule = threeOperands,
        .summary = "Blends two tensors.",
    },
    {
        .name = "where",
        .inputs = "condition self other",
        .outputs = "out*:?",
        .family = Indexing,
        .rule = where,
        .summary = "Takes from one operand or the other, by a condition.",
    },
    {
        .name = "Tensor.where",
        .inputs = "self condition other",
        .outputs = "out:?",
        .family = Indexing,
        .rule = where,
        .summary = "Takes from this tensor or the other, by a condition.",
    },
    {
        .name = "masked_fill",
        .inputs = "self mask value",
        .outputs = "out",
        .family = Indexing,
        .rule = maskedFill,
        .summary = "Sets the masked elements to one value.",
    },
    {
        .name = "masked_scatter",
        .inputs = "self mask source",
        .outputs = "out",
        .family = Indexing,
        .rule = maskedFill,
        .summary = "Fills the masked elements from another tensor.",
    },
    {
        .name = "copy",
        .inputs = "self src non_blocking",
        .outputs = "out",
        .family = Conversion,
        .rule = copyInto,
        .summary = "Overwrites a tensor with another.",
    },
    {
        .name = "fill zero fill_diagonal",
        .inputs = "self value",
        .outputs = "out",
        .family = Source,
        .rule = likeSelf,
        .summary = "Overwrites elements with one value.",
    },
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
        .summary = "Turns scores along an axis into shares, or their logarithms.",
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
        .summary = "Turns scores along an axis into shares, or their logarithms.",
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
        .summary = "Turns scores along an axis into shares, or their logarithms.",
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
    {
        .name = "bernoulli uniform normal_functional exponential random poisson",
        .inputs = "self",
        .outputs = "out",
        .family = Source,
        .rule = likeSelf,
        .summary = "Random numbers in the shape of a tensor.",
    },
    {
        .name = "clone contiguous detach alias data lift_fresh positive pos conj _conj resolve_conj resolve_neg "
                "conj_physical requires_grad pin_memory cpu cuda to_dense",
        .inputs = "self",
        .outputs = "out",
        .family = Conversion,
        .rule = identical,
        .summary = "The same tensor; at most its place in memory changes.",
    },
    {
        .name = "to",
        .inputs =
            "self other:v dtype:dinv non_blocking copy memory_format|self other:v non_blocking copy memory_format|self "
            "dtype:di non_blocking copy memory_format|self device dtype non_blocking copy memory_format",
        .outputs = "out:?",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = to,
        .summary = "Converts to another dtype or device, or to those of another tensor.",
    },
    {
        .name = "convert_element_type",
        .inputs = "self dtype",
        .outputs = "out:?",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = to,
        .summary = "Converts to another dtype.",
    },
    {
        .name = "_to_copy",
        .inputs = "self non_blocking memory_format",
        .outputs = "out:?",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = copyAs,
        .summary = "Copies to another dtype, device or order in memory.",
    },
    {
        .name = "_to_dim_order_copy _clone_dim_order",
        .inputs = "self non_blocking dim_order",
        .outputs = "out:?",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = copyAs,
        .summary = "Copies to another dtype or order in memory.",
    },
    {
        .name = "type_as",
        .inputs = "self other",
        .outputs = "out:?",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = to,
        .summary = "Converts to the dtype of another tensor.",
    },
    {
        .name = "Tensor.type",
        .inputs = "self dtype non_blocking",
        .outputs = "out:?",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = typeOrItsName,
        .summary = "Converts to another dtype.",
    },
    {
        .name = "Tensor.float",
        .inputs = "self",
        .outputs = "out:float32",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = castTo<DType::Float32>,
        .summary = "Converts to float32.",
    },
    {
        .name = "Tensor.double",
        .inputs = "self",
        .outputs = "out:float64",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = castTo<DType::Float64>,
        .summary = "Converts to float64.",
    },
    {
        .name = "Tensor.half",
        .inputs = "self",
        .outputs = "out:float16",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = castTo<DType::Float16>,
        .summary = "Converts to float16.",
    },
    {
        .name = "Tensor.bfloat16",
        .inputs = "self",
        .outputs = "out:bfloat16",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = castTo<DType::BFloat16>,
        .summary = "Converts to bfloat16.",
    },
    {
        .name = "Tensor.long",
        .inputs = "self",
        .outputs = "out:int64",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = castTo<DType::Int64>,
        .summary = "Converts to int64.",
    },
    {
        .name = "Tensor.int",
        .inputs = "self",
        .outputs = "out:int32",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = castTo<DType::Int32>,
        .summary = "Converts to int32.",
    },
    {
        .name = "Tensor.short",
        .inputs = "self",
        .outputs = "out:int16",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = castTo<DType::Int16>,
        .summary = "Converts to int16.",
    },
    {
        .name = "Tensor.char",
        .inputs = "self",
        .outputs = "out:int8",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = castTo<DType::Int8>,
        .summary = "Converts to int8.",
    },
    {
        .name = "Tensor.byte",
        .inputs = "self",
        .outputs = "out:uint8",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = castTo<DType::UInt8>,
        .summary = "Converts to uint8.",
    },
    {
        .name = "Tensor.bool",
        .inputs = "self",
        .outputs = "out:bool",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = castTo<DType::Bool>,
        .summary = "Converts to bool.",
    },
    {
        .name = "Tensor.cfloat",
        .inputs = "self",
        .outputs = "out:complex64",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = castTo<DType::Complex64>,
        .summary = "Converts to complex64.",
    },
    {
        .name = "quantize_per_tensor",
        .inputs = "self scale zero_point dtype",
        .outputs = "out:?",
        .family = Conversion,
        .rule = quantise,
        .summary = "Stores as integers with one scale.",
    },
    {
        .name = "quantize_per_channel",
        .inputs = "self scales zero_points axis dtype",
        .outputs = "out:?",
        .family = Conversion,
        .rule = quantise,
        .summary = "Stores as integers with a scale for each channel.",
    },
    {
        .name = "dequantize",
        .inputs = "self",
        .outputs = "out:float32",
        .family = Conversion,
        .rule = likeSelf,
        .summary = "Turns quantised integers back into real numbers.",
    },
    {
        .name = "fake_quantize_per_tensor_affine fake_quantize_per_channel_affine",
        .inputs = "self scale zero_point",
        .outputs = "out",
        .family = Conversion,
        .rule = likeSelf,
        .summary = "Rounds as quantising would, but stays real.",
    },
    {
        .name = "quantized_decomposed.quantize_per_tensor",
        .inputs = "input scale zero_point quant_min quant_max dtype",
        .outputs = "out:?",
        .family = Conversion,
        .rule = quantise,
        .summary = "Stores as integers with one scale.",
    },
    {
        .name = "quantized_decomposed.quantize_per_channel",
        .inputs = "input scales zero_points axis quant_min quant_max dtype",
        .outputs = "out:?",
        .family = Conversion,
        .rule = quantise,
        .summary = "Stores as integers with a scale for each channel.",
    },
    {
        .name = "quantized_decomposed.dequantize_per_tensor",
        .inputs = "input scale zero_point quant_min quant_max dtype out_dtype",
        .outputs = "out:?",
        .family = Conversion,
        .rule = dequantise,
        .summary = "Turns integers with one scale back into real numbers.",
    },
    {
        .name = "quantized_decomposed.dequantize_per_channel",
        .inputs = "input scales zero_points axis quant_min quant_max dtype out_dtype",
        .outputs = "out:?",
        .family = Conversion,
        .rule = dequantise,
        .summary = "Turns integers with a scale for each channel back into real numbers.",
    },
});

} // namespace

void extremeOfPair(Call& call, Binary operation) {
    combine(call, operation);
}

std::span<const Operator> elementwiseOperators() {
    return kElementwise;
}

} // namespace shapescope::aten
