#include "core/infer/rules/keras/common.h"

namespace shapescope::keras {
namespace {

using elements::Binary;

/// A constant in nested lists is a tensor without a dtype of its own, as a plain number is.
TensorType operand(Call& call, std::string_view name) {
    const Argument* item = &call.argument(name);
    if (item->items.empty() || item->items.front().kind != Argument::Kind::List) return call.tensor(name);
    Shape shape;
    for (; !item->items.empty(); item = &item->items.front()) shape.emplace_back(std::ssize(item->items));
    TensorType type = call.value(*item);
    if (!type.isNumber) throw Undetermined{"a list of lists of tensors is not followed"};
    return {.dtype = type.dtype, .shape = shape, .isNumber = true};
}

std::array<TensorType, 2> bothOperands(Call& call) {
    return {operand(call, "x"), operand(call, "y|x2")};
}

void giveStretched(Call& call, const std::array<TensorType, 2>& both, DType dtype) {
    call.result().dtype = dtype;
    call.give(shapes::broadcast(call.ledger(), tensors::shapeOf(both[0]), tensors::shapeOf(both[1])));
}

void combineAny(Call& call) {
    const auto both = bothOperands(call);
    giveStretched(call, both, promoted(both[0], both[1]));
}

template <Binary Operation>
void combineNumbers(Call& call) {
    combineAny(call);
    const auto [first, second] = bothOperands(call);
    if (first.contents && second.contents && call.result().dtype != DType::Unknown)
        call.give(tensors::combined(call.ledger(), Operation, first, second, call.result().dtype));
}

void divideDown(Call& call) {
    combineAny(call);
    const auto both = bothOperands(call);
    if (!isInteger(call.result().dtype) || !both[0].contents) return;
    contents::fill(call.result(), [&](const contents::Index& index) {
        const Dim divisor = contents::at(both[1], index).value;
        return provablyAtLeast(divisor.size, 1) ? Element{floorDiv(contents::at(both[0], index).value, divisor)}
                                                : Element();
    });
}

/// Integers become floats of a width that the back end decides.
DType asFloat(DType dtype) {
    return isFloat(dtype) ? dtype : DType::Unknown;
}

void combineToFloat(Call& call) {
    const auto both = bothOperands(call);
    giveStretched(call, both, asFloat(promoted(both[0], both[1])));
}

void compareAny(Call& call) {
    giveStretched(call, bothOperands(call), DType::Bool);
}

void applyToFloat(Call& call) {
    call.result().dtype = asFloat(call.self().dtype);
    keepShape(call);
}

void castTo(Call& call) {
    call.give(
        tensors::converted(call.self(), call.has("dtype") ? findDType(call.text("dtype", "")) : call.self().dtype));
}

void chooseWhere(Call& call) {
    const std::array both{operand(call, "x1|x"), operand(call, "x2|y")};
    giveStretched(call, both, promoted(both[0], both[1]));
    call.give(shapes::broadcast(call.ledger(), *call.result().shape, call.shape()));
}

void reduceShape(Call& call) {
    const Shape& shape = call.shape();
    const std::vector<Int> named = call.integers("axis|axes");
    const auto axes = call.has("axis|axes") ? shapes::distinctAxes(named, shape.size()) : shapes::allAxes(shape.size());
    call.give(shapes::reduce(shape, axes, call.flag("keepdims")));
}

void reduceToFloat(Call& call) {
    call.result().dtype = call.name() == "reduce_mean" ? call.self().dtype : asFloat(call.self().dtype);
    reduceShape(call);
}

/// Keras widens what is narrower than 32 bits.
DType totalDType(Call& call) {
    const DType own = call.self().dtype;
    const bool isOfKeras = std::isupper(static_cast<unsigned char>(call.name().front())) != 0;
    if (isOfKeras && call.has("dtype")) return findDType(call.text("dtype", ""));
    return isFloat(own) || infoOf(own).bits >= 32 || !isOfKeras ? own : DType::Unknown;
}

template <Binary Operation>
void reduceToTotal(Call& call) {
    call.result().dtype = totalDType(call);
    reduceShape(call);
    tensors::foldElements(call.result(), call.self(), Operation);
}

void reduceToPosition(Call& call) {
    const bool isOfKeras = call.name().starts_with('A');
    call.result().dtype = isOfKeras ? DType::Int32 : findDType(call.text("output_type", "int64"));
    if (isOfKeras || call.has("axis")) return reduceShape(call);
    call.give(part(call.shape(1), 1));
}

void meanAndVariance(Call& call) {
    reduceShape(call);
    call.give(1, *call.result().shape);
}

void accumulate(Call& call) {
    call.result().dtype = totalDType(call);
    call.give(call.has("axis") ? call.shape() : Shape{shapes::merged(call.shape())});
}

void multiplyMatrices(Call& call) {
    const std::array both{operand(call, "x"), operand(call, "x2|b")};
    const auto turnedIf = [&](const TensorType& type, bool isTurned) {
        return isTurned ? shapes::turned(tensors::shapeOf(type)) : tensors::shapeOf(type);
    };
    const DType dtype = promoted(both[0], both[1]);
    call.result().dtype = dtype == DType::Int8 ? DType::Unknown : dtype;
    const auto [shape, macs] =
        shapes::matmul(call.ledger(), turnedIf(both[0], call.flag("transpose_a") || call.flag("adjoint_a")),
                       turnedIf(both[1], call.flag("transpose_b") || call.flag("adjoint_b")));
    call.give(shape);
    call.setMacs(macs);
}

/// Dot, Inner, Outer and Tensordot differ in the axes that they pair.
void contractPairs(Call& call) {
    const std::array both{operand(call, "x"), operand(call, "x2|b")};
    call.result().dtype = promoted(both[0], both[1]);
    std::array sides{tensors::shapeOf(both[0]), tensors::shapeOf(both[1])};
    std::array<std::vector<Int>, 2> paired;
    const Argument& stated = call.argument("axes");
    if (call.name() == "Outer") sides = {Shape{shapes::merged(sides[0])}, Shape{shapes::merged(sides[1])}};
    if (hasWord("Dot Inner", call.name()) && !sides[0].empty() && !sides[1].empty())
        paired = {{{-1}, {call.name() == "Dot" && sides[1].size() > 1 ? -2 : -1}}};
    for (Int axis = 0; axis < std::min(stated.integer, std::ssize(sides[0])) && stated.isNumber(); ++axis) {
        paired[0].push_back(axis - stated.integer);
        paired[1].push_back(axis);
    }
    for (std::size_t side = 0; side < 2 && stated.items.size() == 2; ++side) {
        for (const Element& axis : call.elements(stated.items[side]))
            paired.at(side).push_back(axis.value.constant().value_or(kMaxInt));
    }
    const std::array axes{shapes::axisIndices(paired[0], sides[0].size()),
                          shapes::axisIndices(paired[1], sides[1].size())};
    Dim inner = 1;
    for (std::size_t i = 0; i < axes[0].size(); ++i)
        inner =
            inner * call.ledger().requireEqual(sides[0][axes[0][i]], sides[1][arguments::itemOf(axes[1], i, "axes")],
                                               "the inner sizes of the product");
    call.give(chain(shapes::reduce(sides[0], axes[0], false), shapes::reduce(sides[1], axes[1], false)));
    call.setMacs(product(*call.result().shape) * inner);
}

void contractByEquation(Call& call) {
    std::vector<Argument> items = call.argument("operands").items;
    if (items.empty()) items.push_back(call.argument("operands"));
    const std::string equation = call.text("subscripts", "");
    std::vector<Shape> operands;
    std::optional<TensorType> common;
    for (const Argument& item : items) {
        common = {promoted(common.value_or(call.value(item)), call.value(item))};
        operands.push_back(tensors::shapeOf(call.value(item)));
    }
    if (equation.empty() || !common) throw Undetermined{"its equation or its operands cannot be read"};
    call.result().dtype = common->dtype;
    const auto [shape, macs] = shapes::einsum(call.ledger(), equation, operands);
    call.give(shape);
    call.setMacs(macs);
}

constexpr auto kArithmeticRows = std::to_array<Operator>({
    {
        .name = "Add add",
        .inputs = "x y",
        .outputs = "output:?",
        .family = Arithmetic,
        .rule = combineNumbers<Binary::Add>,
        .summary = "Adds, element by element.",
    },
    {
        .name = "Subtract subtract",
        .inputs = "x y",
        .outputs = "output:?",
        .family = Arithmetic,
        .rule = combineNumbers<Binary::Subtract>,
        .summary = "Subtracts, element by element.",
    },
    {
        .name = "Multiply multiply",
        .inputs = "x y",
        .outputs = "output:?",
        .family = Arithmetic,
        .rule = combineNumbers<Binary::Multiply>,
        .summary = "Multiplies, element by element.",
    },
    {
        .name = "Maximum maximum",
        .inputs = "x y",
        .outputs = "output:?",
        .family = Arithmetic,
        .rule = combineNumbers<Binary::Max>,
        .summary = "The larger of each pair.",
    },
    {
        .name = "Minimum minimum",
        .inputs = "x y",
        .outputs = "output:?",
        .family = Arithmetic,
        .rule = combineNumbers<Binary::Min>,
        .summary = "The smaller of each pair.",
    },
    {
        .name = "Mod floormod mod",
        .inputs = "x y",
        .outputs = "output:?",
        .family = Arithmetic,
        .rule = combineNumbers<Binary::Modulo>,
        .summary = "The remainder, with the sign of the divisor.",
    },
    {
        .name = "FloorDivide floor_div floordiv",
        .inputs = "x y",
        .outputs = "output:?",
        .family = Arithmetic,
        .rule = divideDown,
        .summary = "Divides and rounds down.",
    },
    {
        .name = "Power Fmod Fmax Fmin BitwiseAnd BitwiseOr BitwiseXor LeftShift RightShift BitwiseLeftShift "
                "BitwiseRightShift pow squared_difference",
        .inputs = "x y",
        .outputs = "output:?",
        .family = Arithmetic,
        .rule = combineAny,
        .summary = "Combines two tensors, element by element.",
    },
    {
        .name = "Divide TrueDivide DivideNoNan Arctan2 Logaddexp Logaddexp2 Hypot truediv divide divide_no_nan "
                "realdiv atan2",
        .inputs = "x y",
        .outputs = "output:?",
        .family = Arithmetic,
        .rule = combineToFloat,
        .summary = "Combines two tensors into floats, element by element.",
    },
    {
        .name = "Equal NotEqual Less LessEqual Greater GreaterEqual LogicalAnd LogicalOr LogicalXor Isclose equal "
                "not_equal less less_equal greater greater_equal logical_and logical_or logical_xor",
        .inputs = "x y",
        .outputs = "output:bool",
        .family = Arithmetic,
        .rule = compareAny,
        .summary = "Compares or combines two tensors into truth values.",
    },
    {
        .name = "Absolute Abs Negative Square Sign Round Trunc Copy StopGradient NanToNum BitwiseInvert BitwiseNot "
                "abs negative square sign round floor ceil identity stop_gradient clip_by_value bias_add",
        .inputs = "x",
        .outputs = "output",
        .family = Arithmetic,
        .rule = keepShape,
        .summary = "Applies this function to each element.",
    },
    {
        .name = "Exp Exp2 Expm1 Log Log2 Log10 Log1p Sqrt Rsqrt Cbrt Reciprocal Sin Cos Tan Sinh Cosh Arcsin Arccos "
                "Arctan Arcsinh Arccosh Arctanh Erf Erfc Erfinv Floor Ceil Clip Deg2rad Rad2deg exp log log1p sqrt "
                "rsqrt reciprocal sin cos tan erf",
        .inputs = "x",
        .outputs = "output:?",
        .family = Arithmetic,
        .rule = applyToFloat,
        .summary = "Applies this function to each element, as a float.",
    },
    {
        .name = "LogicalNot Isnan Isinf Isfinite Signbit logical_not is_nan is_inf is_finite",
        .inputs = "x",
        .outputs = "output:bool",
        .family = Arithmetic,
        .rule = keepShape,
        .summary = "Where an element is of this kind.",
    },
    {
        .name = "Relu Relu6 LeakyRelu Sigmoid HardSigmoid LogSigmoid SparseSigmoid Tanh HardTanh TanhShrink Silu "
                "HardSilu Elu Selu Celu Gelu Softplus Softsign SoftShrink HardShrink SparsePlus Squareplus Threshold "
                "LogSoftmax Sparsemax relu relu6 leaky_relu sigmoid tanh silu swish elu selu gelu softplus softsign "
                "log_softmax dropout",
        .inputs = "x",
        .outputs = "output:?",
        .family = Activation,
        .rule = applyToFloat,
        .summary = "Applies this activation.",
    },
    {
        .name = "Softmax softmax",
        .inputs = "x",
        .outputs = "output",
        .defaults = "axis=-1",
        .family = Activation,
        .traits = {Trait::Softmax},
        .rule = keepShape,
        .summary = "Turns scores along an axis into probabilities.",
    },
    {
        .name = "Cast SaturateCast ConvertToTensor Array cast convert_to_tensor",
        .inputs = "x dtype",
        .outputs = "output:?",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = castTo,
        .summary = "Converts to another dtype.",
    },
    {
        .name = "Where where",
        .inputs = "condition x1 x2",
        .outputs = "output:?",
        .family = Indexing,
        .rule = chooseWhere,
        .summary = "Takes each element from one of two tensors.",
    },
    {
        .name = "Max Min Amax Amin Nanmax Nanmin Ptp reduce_max reduce_min",
        .inputs = "x",
        .outputs = "output",
        .family = Reduction,
        .rule = reduceShape,
        .summary = "The extreme along some axes.",
    },
    {
        .name = "Mean Average Std Var Median Logsumexp Norm Nanmean Nanstd Nanvar Nanmedian reduce_mean reduce_std "
                "reduce_variance reduce_logsumexp norm",
        .inputs = "x",
        .outputs = "output:?",
        .family = Reduction,
        .rule = reduceToFloat,
        .summary = "This statistic over some axes.",
    },
    {
        .name = "Sum Nansum reduce_sum",
        .inputs = "x",
        .outputs = "output:?",
        .family = Reduction,
        .rule = reduceToTotal<Binary::Add>,
        .summary = "The sum over some axes.",
    },
    {
        .name = "Prod Nanprod reduce_prod",
        .inputs = "x",
        .outputs = "output:?",
        .family = Reduction,
        .rule = reduceToTotal<Binary::Multiply>,
        .summary = "The product over some axes.",
    },
    {
        .name = "All Any reduce_all reduce_any",
        .inputs = "x",
        .outputs = "output:bool",
        .family = Reduction,
        .rule = reduceShape,
        .summary = "Whether all or any are true along some axes.",
    },
    {
        .name = "CountNonzero",
        .inputs = "x",
        .outputs = "output:int32",
        .family = Reduction,
        .rule = reduceShape,
        .summary = "How many are not zero along some axes.",
    },
    {
        .name = "Argmax Argmin argmax argmin",
        .inputs = "x",
        .outputs = "output:?",
        .family = Reduction,
        .rule = reduceToPosition,
        .summary = "The position of the extreme along an axis.",
    },
    {
        .name = "Moments moments",
        .inputs = "x",
        .outputs = "mean variance",
        .family = Reduction,
        .rule = meanAndVariance,
        .summary = "The mean and the variance over some axes.",
    },
    {
        .name = "Cumsum Cumprod cumsum cumprod",
        .inputs = "x",
        .outputs = "output:?",
        .family = Reduction,
        .rule = accumulate,
        .summary = "Running totals along an axis.",
    },
    {
        .name = "Matmul matmul",
        .inputs = "x x2",
        .outputs = "output:?",
        .family = Matrix,
        .rule = multiplyMatrices,
        .summary = "Multiplies the matrices in the last two axes.",
    },
    {
        .name = "Dot Inner Outer Tensordot tensordot",
        .inputs = "x x2",
        .outputs = "output:?",
        .family = Matrix,
        .rule = contractPairs,
        .summary = "Multiplies two tensors, and sums over paired axes.",
    },
    {
        .name = "Einsum",
        .inputs = "operands*",
        .outputs = "output:?",
        .family = Matrix,
        .rule = contractByEquation,
        .summary = "Multiplies and sums as its equation says.",
    },
});

} // namespace

DType promoted(const TensorType& a, const TensorType& b) {
    const auto rankOf = [](DType dtype) { return isFloat(dtype) ? 2 : static_cast<int>(isInteger(dtype)); };
    const auto isReal = [](DType dtype) { return isFloat(dtype) || isInteger(dtype) || dtype == DType::Bool; };
    if (!isReal(a.dtype) || !isReal(b.dtype)) return a.dtype == b.dtype ? a.dtype : DType::Unknown;
    if (a.isNumber != b.isNumber) {
        const DType tensor = a.isNumber ? b.dtype : a.dtype;
        const DType number = a.isNumber ? a.dtype : b.dtype;
        if (rankOf(number) <= rankOf(tensor)) return tensor;
        return isFloat(number) ? DType::Float32 : DType::Int32;
    }
    if (a.isNumber) return isFloat(a.dtype) || isFloat(b.dtype) ? DType::Float32 : DType::Int32;
    if (a.dtype == b.dtype) return a.dtype;
    if (rankOf(a.dtype) != rankOf(b.dtype)) return rankOf(a.dtype) > rankOf(b.dtype) ? a.dtype : b.dtype;
    const int bits = std::max(infoOf(a.dtype).bits, infoOf(b.dtype).bits);
    if (infoOf(a.dtype).kind != infoOf(b.dtype).kind || bits > 32) return DType::Unknown;
    if (infoOf(a.dtype).bits == infoOf(b.dtype).bits) return DType::Float32;
    return infoOf(a.dtype).bits == bits ? a.dtype : b.dtype;
}

std::span<const Operator> arithmeticOperators() {
    return kArithmeticRows;
}

} // namespace shapescope::keras
