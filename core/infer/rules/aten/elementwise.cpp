#include "core/infer/rules/aten/common.h"
#include "core/infer/rules/aten/dialect.h"
#include "core/infer/shapes/selection.h"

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

void notEqual(Call& call) {
    combine(call, Binary::Equal);
    contents::negate(call.result());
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
    if (Operation != Unary::Not || input.dtype == DType::Bool) contents::apply(result, Operation, input);
}

/// Python's ceil, floor and round give integers.
template <Unary Operation>
void rounding(Call& call) {
    if (call.has("decimals")) return likeSelf(call);
    unary<Operation>(call);
    if (!call.self().isNumber || (Operation == Unary::Round && isFromScript(call))) return;
    call.give(tensors::converted(call.result(), DType::Int64));
    call.result().isNumber = true;
}

void reciprocalOf(Call& call) {
    toFloat(call);
    contents::apply(call.result(), Unary::Reciprocal, call.self());
}

void square(Call& call) {
    if (call.self().dtype == DType::Bool) call.result().dtype = DType::Int64;
    likeSelf(call);
}

void complexOf(Call& call) {
    call.result().dtype = asComplex(call.self().dtype);
    logical(call);
}

/// Broadcasts the first argument with whichever of these two are there, and promotes their dtypes.
void combineAll(Call& call, std::string_view second, std::string_view third) {
    static const TensorType kNeutral = numberType(DType::Bool, {});
    const auto operand = [&](std::string_view name) { return call.has(name) ? &call.tensor(name) : &kNeutral; };
    const std::array others{operand(second), operand(third)};
    call.result().dtype = resultType({&call.self(), others[0], others[1]});
    Shape shape = call.shape();
    for (const TensorType* other : others) shape = shapes::broadcast(call.ledger(), shape, tensors::shapeOf(*other));
    call.give(std::move(shape));
}

void clamp(Call& call) {
    combineAll(call, "min", "max");
    if (!call.self().contents) return;
    TensorType result = tensors::converted(call.self(), call.result().dtype);
    for (const auto& [bound, operation] : {std::pair("min", Binary::Max), {"max", Binary::Min}}) {
        if (call.has(bound))
            result = tensors::combined(call.ledger(), operation, result, call.tensor(bound), result.dtype);
    }
    call.give(std::move(result));
}

void threeOperands(Call& call) {
    combineAll(call, "tensor1|end", "tensor2|weight");
}

void where(Call& call) {
    const Shape& condition = call.shape("condition");
    if (!call.has("other")) {
        const Dim count = shapes::nonZeroCount(call.ledger(), condition);
        return call.giveList(
            std::vector(std::max<std::size_t>(condition.size(), 1), TensorType{DType::Int64, Shape{count}}));
    }
    const TensorType& a = call.tensor("self|input");
    const TensorType& b = call.tensor("other");
    call.result().dtype = resultType({&a, &b});
    call.give(shapes::broadcast(call.ledger(), condition,
                                shapes::broadcast(call.ledger(), tensors::shapeOf(a), tensors::shapeOf(b))));
    const TensorType& choices = call.tensor("condition");
    if (choices.contents && isInteger(a.dtype) && isInteger(b.dtype)) contents::choose(call.result(), choices, a, b);
}

void maskedFill(Call& call) {
    call.give(shapes::broadcast(call.ledger(), call.shape(), call.shape("mask")));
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
        .rule = reciprocalOf,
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
        .name = "fill zero fill_diagonal",
        .inputs = "self value",
        .outputs = "out",
        .family = Source,
        .rule = likeSelf,
        .summary = "Overwrites elements with one value.",
    },
    {
        .name = "bernoulli uniform normal_functional exponential random poisson",
        .inputs = "self",
        .outputs = "out",
        .family = Source,
        .rule = likeSelf,
        .summary = "Random numbers in the shape of a tensor.",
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
