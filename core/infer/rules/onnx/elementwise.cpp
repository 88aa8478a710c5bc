#include <cmath>

#include "core/base/text.h"
#include "core/infer/rules/onnx/common.h"
#include "core/symbolic/prove.h"

namespace shapescope::onnx {
namespace {

using elements::Binary;
using elements::Unary;

void identity(RuleContext& node) {
    node.set(0, node.input(0));
}

template <Unary Operation>
void unary(RuleContext& node) {
    const TensorType& input = node.input(0);
    sameShape(node);
    if (!input.contents) return;
    contents::fill(node.output(0), [&](const contents::Index& index) {
        return elements::apply(Operation, contents::at(input, index), input.dtype);
    });
}

void broadcastAll(RuleContext& node) {
    if (node.flag("broadcast")) return sameShape(node); // before version 7, only the second operand stretched
    Shape shape = node.shape(0);
    for (std::size_t i = 1; i < node.inputCount(); ++i) shape = shapes::broadcast(node.ledger(), shape, node.shape(i));
    node.setShape(0, std::move(shape));
}

/// Positions are offset and scaled, and rows are added to columns; then the largest of each side meet somewhere.
void combineLargest(RuleContext& node, Binary operation) {
    const TensorType& a = node.input(0);
    const TensorType& b = node.input(1);
    const auto scales = [](const TensorType& type) {
        return type.smallCount() == 1 && provablyAtLeast(contents::largest(type).size, 0);
    };
    bool independent = true;
    for (auto x = node.shape(0).rbegin(), y = node.shape(1).rbegin();
         x != node.shape(0).rend() && y != node.shape(1).rend(); ++x, ++y) {
        independent = independent && (x->is(1) || y->is(1));
    }
    if (operation == Binary::Add && independent)
        contents::setLargest(node.output(0), contents::largest(a) + contents::largest(b));
    if (operation == Binary::Multiply && (scales(a) || scales(b)))
        contents::setLargest(node.output(0), contents::largest(a) * contents::largest(b));
}

void combine(RuleContext& node, Binary operation) {
    DType dtype = DType::Unknown;
    for (std::size_t i = 0; i < node.inputCount() && dtype == DType::Unknown; ++i) dtype = node.input(i).dtype;
    if (operation < Binary::Equal && operation != Binary::Power) node.output(0).dtype = dtype;
    broadcastAll(node);
    if (node.attribute("axis")) return;
    if (node.inputCount() == 2 && (node.input(0).largest || node.input(1).largest)) combineLargest(node, operation);
    if (!node.input(0).contents) return;
    contents::fill(node.output(0), [&](const contents::Index& index) {
        Element result = contents::at(node.input(0), index);
        for (std::size_t i = 1; i < node.inputCount(); ++i) {
            const TensorType& other = node.input(i);
            const Element left = result;
            const Element right = contents::at(other, index);
            // Only Pow may mix dtypes, and a whole exponent loses nothing in the cast.
            if (other.dtype != dtype && right.real && *right.real != std::trunc(*right.real) && !isFloat(dtype))
                return Element();
            result = elements::apply(operation, left, elements::cast(right, other.dtype, dtype), dtype);
            if (!isFloat(dtype))
                tensors::explainComparison(node.ledger(), operation, result.value.size, left.value, right.value);
        }
        return result;
    });
}

template <Binary Operation>
void binary(RuleContext& node) {
    combine(node, Operation);
}

void modulo(RuleContext& node) {
    combine(node, node.flag("fmod") ? Binary::Remainder : Binary::Modulo);
}

void where(RuleContext& node) {
    if (node.output(0).dtype == DType::Unknown) node.output(0).dtype = node.input(2).dtype;
    broadcastAll(node);
    contents::fill(node.output(0), [&](const contents::Index& index) {
        return elements::choose(contents::at(node.input(0), index), contents::at(node.input(1), index),
                                contents::at(node.input(2), index));
    });
}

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

void castTo(RuleContext& node, DType dtype) {
    const TensorType& input = node.input(0);
    node.output(0).dtype = dtype;
    sameShape(node);
    if (dtype == DType::Int64 || dtype == DType::Int32) keepLargest(node);
    node.output(0).allNonZero = input.allNonZero && dtype == DType::Bool;
    if (!input.contents) return;
    contents::fill(node.output(0), [&](const contents::Index& index) {
        return elements::cast(contents::at(input, index), input.dtype, dtype);
    });
}

void cast(RuleContext& node) {
    castTo(node, dtypeFromOnnx(node.integer("to")));
}

void castByName(RuleContext& node) {
    if (!std::holds_alternative<std::string>(node.attribute("to") ? *node.attribute("to") : Attribute::Data()))
        return cast(node);
    const std::string name = asciiLower(node.text("to", ""));
    castTo(node, name == "float" ? DType::Float32 : name == "double" ? DType::Float64 : findDType(name));
}

void castLike(RuleContext& node) {
    castTo(node, node.input(1).dtype);
}

void bitCast(RuleContext& node) {
    dtypeFromAttribute(node, "to");
    sameShape(node);
}

/// Before version 7 the slope was one for each channel, whatever its shape.
void parametricRelu(RuleContext& node) {
    node.version() >= 7 && node.input(1).shape ? broadcastOf<0, 1>(node) : sameShape(node);
}

/// A vector of several scales has one for each position of an axis.
void rescaled(RuleContext& node) {
    sameShape(node);
    const std::optional<Shape>& scale = node.input(1).shape;
    if (!scale || scale->size() != 1 || scale->front().constant() <= 1 || node.integer("block_size", 0) != 0) return;
    const Shape& x = node.shape(0);
    node.ledger().requireEqual(x[axisIndex(node.integer("axis", x.size() > 1 ? 1 : 0), x.size())], scale->front(),
                               "the axis and its scales");
}

void dequantise(RuleContext& node) {
    dtypeFromAttribute(node, "output_dtype");
    if (node.output(0).dtype == DType::Float8E8M0) node.output(0).dtype = DType::Unknown; // only a scale can be that
    rescaled(node);
}

void dynamicQuantise(RuleContext& node) {
    node.setShape(1, {});
    node.setShape(2, {});
    node.setShape(0, node.shape(0));
}

void swiGlu(RuleContext& node) {
    node.setShape(0, shapes::same(node.ledger(), node.shape(0), node.shape(1)));
}

constexpr auto kElementwise = std::to_array<Operator>({
    {
        .name = "Abs",
        .inputs = "X",
        .outputs = "Y",
        .family = Arithmetic,
        .rule = unary<Unary::Absolute>,
        .summary = "Absolute value.",
    },
    {
        .name = "Acos",
        .inputs = "input",
        .outputs = "output",
        .family = Arithmetic,
        .rule = sameShape,
        .summary = "Inverse cosine.",
    },
    {
        .name = "Acosh",
        .inputs = "input",
        .outputs = "output",
        .family = Arithmetic,
        .rule = sameShape,
        .summary = "Inverse hyperbolic cosine.",
    },
    {
        .name = "Add",
        .inputs = "A B",
        .outputs = "C",
        .family = Arithmetic,
        .traits = {Trait::OneDType},
        .rule = binary<Binary::Add>,
        .summary = "A + B, with broadcasting.",
    },
    {
        .name = "And",
        .inputs = "A B",
        .outputs = "C:bool",
        .family = Arithmetic,
        .rule = binary<Binary::And>,
        .summary = "True where both are true.",
    },
    {
        .name = "Asin",
        .inputs = "input",
        .outputs = "output",
        .family = Arithmetic,
        .rule = sameShape,
        .summary = "Inverse sine.",
    },
    {
        .name = "Asinh",
        .inputs = "input",
        .outputs = "output",
        .family = Arithmetic,
        .rule = sameShape,
        .summary = "Inverse hyperbolic sine.",
    },
    {
        .name = "Atan",
        .inputs = "input",
        .outputs = "output",
        .family = Arithmetic,
        .rule = sameShape,
        .summary = "Inverse tangent.",
    },
    {
        .name = "Atanh",
        .inputs = "input",
        .outputs = "output",
        .family = Arithmetic,
        .rule = sameShape,
        .summary = "Inverse hyperbolic tangent.",
    },
    {
        .name = "BitCast",
        .inputs = "input",
        .outputs = "output:?",
        .family = Conversion,
        .rule = bitCast,
        .summary = "The same bits, read as another dtype.",
    },
    {
        .name = "BitShift",
        .inputs = "X Y",
        .outputs = "Z",
        .family = Arithmetic,
        .rule = broadcastAll,
        .summary = "Shifts the bits of X by Y places.",
    },
    {
        .name = "BitwiseAnd",
        .inputs = "A B",
        .outputs = "C",
        .family = Arithmetic,
        .rule = broadcastAll,
        .summary = "The bits that are set in both.",
    },
    {
        .name = "BitwiseNot",
        .inputs = "X",
        .outputs = "Y",
        .family = Arithmetic,
        .rule = sameShape,
        .summary = "Flips every bit.",
    },
    {
        .name = "BitwiseOr",
        .inputs = "A B",
        .outputs = "C",
        .family = Arithmetic,
        .rule = broadcastAll,
        .summary = "The bits that are set in either.",
    },
    {
        .name = "BitwiseXor",
        .inputs = "A B",
        .outputs = "C",
        .family = Arithmetic,
        .rule = broadcastAll,
        .summary = "The bits that are set in exactly one.",
    },
    {
        .name = "Cast",
        .inputs = "input",
        .outputs = "output:?",
        .defaults = "saturate=1",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = castByName,
        .summary = "Converts to another dtype.",
    },
    {
        .name = "Cast",
        .since = 6,
        .inputs = "input",
        .outputs = "output:?",
        .defaults = "saturate=1",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = cast,
        .summary = "Converts to another dtype.",
    },
    {
        .name = "CastLike",
        .inputs = "input target_type",
        .outputs = "output:1",
        .defaults = "saturate=1",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = castLike,
        .summary = "Converts to the dtype of another tensor.",
    },
    {
        .name = "Ceil",
        .inputs = "X",
        .outputs = "Y",
        .family = Arithmetic,
        .rule = unary<Unary::Ceil>,
        .summary = "Rounds up.",
    },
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
        .name = "Cos",
        .inputs = "input",
        .outputs = "output",
        .family = Arithmetic,
        .rule = sameShape,
        .summary = "Cosine.",
    },
    {
        .name = "Cosh",
        .inputs = "input",
        .outputs = "output",
        .family = Arithmetic,
        .rule = sameShape,
        .summary = "Hyperbolic cosine.",
    },
    {
        .name = "DequantizeLinear",
        .inputs = "x x_scale x_zero_point",
        .outputs = "y:1",
        .family = Conversion,
        .traits = {Trait::Dequantises},
        .rule = dequantise,
        .summary = "(x − zero point) × scale.",
    },
    {
        .name = "Div",
        .inputs = "A B",
        .outputs = "C",
        .family = Arithmetic,
        .traits = {Trait::OneDType},
        .rule = binary<Binary::Divide>,
        .summary = "A / B; integers round towards zero.",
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
        .name = "DynamicQuantizeLinear",
        .inputs = "x",
        .outputs = "y:uint8 y_scale:float32 y_zero_point:uint8",
        .family = Conversion,
        .rule = dynamicQuantise,
        .summary = "Quantises with a scale taken from the tensor's own range.",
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
        .name = "Equal",
        .inputs = "A B",
        .outputs = "C:bool",
        .family = Arithmetic,
        .traits = {Trait::OneDType},
        .rule = binary<Binary::Equal>,
        .summary = "True where A = B.",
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
        .name = "Exp",
        .inputs = "input",
        .outputs = "output",
        .family = Arithmetic,
        .rule = sameShape,
        .summary = "eˣ.",
    },
    {
        .name = "Floor",
        .inputs = "X",
        .outputs = "Y",
        .family = Arithmetic,
        .rule = unary<Unary::Floor>,
        .summary = "Rounds down.",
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
        .name = "Greater",
        .inputs = "A B",
        .outputs = "C:bool",
        .family = Arithmetic,
        .traits = {Trait::OneDType},
        .rule = binary<Binary::Greater>,
        .summary = "True where A > B.",
    },
    {
        .name = "GreaterOrEqual",
        .inputs = "A B",
        .outputs = "C:bool",
        .family = Arithmetic,
        .traits = {Trait::OneDType},
        .rule = binary<Binary::GreaterOrEqual>,
        .summary = "True where A ≥ B.",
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
        .name = "Identity",
        .inputs = "input",
        .outputs = "output",
        .family = Layout,
        .traits = {Trait::Forwards},
        .rule = identity,
        .summary = "Passes its input on.",
    },
    {
        .name = "IsInf",
        .inputs = "X",
        .outputs = "Y:bool",
        .family = Arithmetic,
        .rule = sameShape,
        .summary = "True where X is infinite.",
    },
    {
        .name = "IsNaN",
        .inputs = "X",
        .outputs = "Y:bool",
        .family = Arithmetic,
        .rule = sameShape,
        .summary = "True where X is not a number.",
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
        .name = "Less",
        .inputs = "A B",
        .outputs = "C:bool",
        .family = Arithmetic,
        .traits = {Trait::OneDType},
        .rule = binary<Binary::Less>,
        .summary = "True where A < B.",
    },
    {
        .name = "LessOrEqual",
        .inputs = "A B",
        .outputs = "C:bool",
        .family = Arithmetic,
        .traits = {Trait::OneDType},
        .rule = binary<Binary::LessOrEqual>,
        .summary = "True where A ≤ B.",
    },
    {
        .name = "Log",
        .inputs = "input",
        .outputs = "output",
        .family = Arithmetic,
        .rule = sameShape,
        .summary = "Natural logarithm.",
    },
    {
        .name = "Max",
        .inputs = "data*",
        .outputs = "max",
        .family = Arithmetic,
        .traits = {Trait::OneDType},
        .rule = binary<Binary::Max>,
        .summary = "The largest of the inputs, element by element.",
    },
    {
        .name = "Mean",
        .inputs = "data*",
        .outputs = "mean",
        .family = Arithmetic,
        .traits = {Trait::OneDType},
        .rule = broadcastAll,
        .summary = "The average of the inputs, element by element.",
    },
    {
        .name = "Min",
        .inputs = "data*",
        .outputs = "min",
        .family = Arithmetic,
        .traits = {Trait::OneDType},
        .rule = binary<Binary::Min>,
        .summary = "The smallest of the inputs, element by element.",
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
        .name = "Mod",
        .inputs = "A B",
        .outputs = "C",
        .defaults = "fmod=0",
        .family = Arithmetic,
        .traits = {Trait::OneDType},
        .rule = modulo,
        .summary = "What is left of A after dividing by B.",
    },
    {
        .name = "Mul",
        .inputs = "A B",
        .outputs = "C",
        .family = Arithmetic,
        .traits = {Trait::OneDType},
        .rule = binary<Binary::Multiply>,
        .summary = "A × B, with broadcasting.",
    },
    {
        .name = "Neg",
        .inputs = "X",
        .outputs = "Y",
        .family = Arithmetic,
        .rule = unary<Unary::Negate>,
        .summary = "−x.",
    },
    {
        .name = "Not",
        .inputs = "X",
        .outputs = "Y:bool",
        .family = Arithmetic,
        .rule = unary<Unary::Not>,
        .summary = "True where X is false.",
    },
    {
        .name = "Or",
        .inputs = "A B",
        .outputs = "C:bool",
        .family = Arithmetic,
        .rule = binary<Binary::Or>,
        .summary = "True where either is true.",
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
        .name = "Pow",
        .inputs = "X Y",
        .outputs = "Z",
        .family = Arithmetic,
        .rule = binary<Binary::Power>,
        .summary = "X to the power Y.",
    },
    {
        .name = "QuantizeLinear",
        .inputs = "x y_scale y_zero_point",
        .outputs = "y:2",
        .defaults = "saturate=1",
        .family = Conversion,
        .traits = {Trait::Quantises},
        .rule = quantise,
        .summary = "x / scale + zero point, rounded and saturated.",
    },
    {
        .name = "Reciprocal",
        .inputs = "X",
        .outputs = "Y",
        .family = Arithmetic,
        .rule = unary<Unary::Reciprocal>,
        .summary = "1 / x.",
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
        .name = "Round",
        .inputs = "X",
        .outputs = "Y",
        .family = Arithmetic,
        .rule = unary<Unary::Round>,
        .summary = "Rounds to the nearest integer, halves to the even one.",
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
        .name = "Sign",
        .inputs = "input",
        .outputs = "output",
        .family = Arithmetic,
        .rule = unary<Unary::Sign>,
        .summary = "−1, 0 or 1.",
    },
    {
        .name = "Sin",
        .inputs = "input",
        .outputs = "output",
        .family = Arithmetic,
        .rule = sameShape,
        .summary = "Sine.",
    },
    {
        .name = "Sinh",
        .inputs = "input",
        .outputs = "output",
        .family = Arithmetic,
        .rule = sameShape,
        .summary = "Hyperbolic sine.",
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
        .name = "Sqrt",
        .inputs = "X",
        .outputs = "Y",
        .family = Arithmetic,
        .rule = unary<Unary::Sqrt>,
        .summary = "Square root.",
    },
    {
        .name = "Sub",
        .inputs = "A B",
        .outputs = "C",
        .family = Arithmetic,
        .traits = {Trait::OneDType},
        .rule = binary<Binary::Subtract>,
        .summary = "A − B, with broadcasting.",
    },
    {
        .name = "Sum",
        .inputs = "data*",
        .outputs = "sum",
        .family = Arithmetic,
        .traits = {Trait::OneDType},
        .rule = binary<Binary::Add>,
        .summary = "Adds the inputs, element by element.",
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
        .name = "Tan",
        .inputs = "input",
        .outputs = "output",
        .family = Arithmetic,
        .rule = sameShape,
        .summary = "Tangent.",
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
    {
        .name = "Where",
        .inputs = "condition X Y",
        .outputs = "output:1",
        .family = Arithmetic,
        .traits = {Trait::OneDTypeAfterFirst},
        .rule = where,
        .summary = "X where the condition holds, else Y.",
    },
    {
        .name = "Xor",
        .inputs = "A B",
        .outputs = "C:bool",
        .family = Arithmetic,
        .rule = binary<Binary::Xor>,
        .summary = "True where exactly one is true.",
    },
});

} // namespace

void quantise(RuleContext& node) {
    if (!node.has(2)) node.output(0).dtype = DType::UInt8;
    dtypeFromAttribute(node, "output_dtype");
    rescaled(node);
}

std::span<const Operator> elementwiseOperators() {
    return kElementwise;
}

} // namespace shapescope::onnx
