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

// clang-format off
constexpr auto kElementwise = std::to_array<Operator>({
    {"Abs", "X", "Y", Arithmetic, unary<Unary::Absolute>, "Absolute value."},
    {"Acos", "input", "output", Arithmetic, sameShape, "Inverse cosine."},
    {"Acosh", "input", "output", Arithmetic, sameShape, "Inverse hyperbolic cosine."},
    {"Add", "A B", "C", Arithmetic, binary<Binary::Add>, "A + B, with broadcasting."},
    {"And", "A B", "C:bool", Arithmetic, binary<Binary::And>, "True where both are true."},
    {"Asin", "input", "output", Arithmetic, sameShape, "Inverse sine."},
    {"Asinh", "input", "output", Arithmetic, sameShape, "Inverse hyperbolic sine."},
    {"Atan", "input", "output", Arithmetic, sameShape, "Inverse tangent."},
    {"Atanh", "input", "output", Arithmetic, sameShape, "Inverse hyperbolic tangent."},
    {"BitCast", "input", "output:?", Conversion, bitCast, "The same bits, read as another dtype."},
    {"BitShift", "X Y", "Z", Arithmetic, broadcastAll, "Shifts the bits of X by Y places."},
    {"BitwiseAnd", "A B", "C", Arithmetic, broadcastAll, "The bits that are set in both."},
    {"BitwiseNot", "X", "Y", Arithmetic, sameShape, "Flips every bit."},
    {"BitwiseOr", "A B", "C", Arithmetic, broadcastAll, "The bits that are set in either."},
    {"BitwiseXor", "A B", "C", Arithmetic, broadcastAll, "The bits that are set in exactly one."},
    {"Cast", "input", "output:?", Conversion, castByName, "Converts to another dtype."},
    {"Cast", "input", "output:?", Conversion, cast, "Converts to another dtype.", 6},
    {"CastLike", "input target_type", "output:1", Conversion, castLike, "Converts to the dtype of another tensor."},
    {"Ceil", "X", "Y", Arithmetic, unary<Unary::Ceil>, "Rounds up."},
    {"Celu", "X", "Y", Activation, sameShape, "An ELU whose slope has no jump at zero."},
    {"Clip", "input min max", "output", Activation, clip, "Keeps values between two limits."},
    {"Cos", "input", "output", Arithmetic, sameShape, "Cosine."},
    {"Cosh", "input", "output", Arithmetic, sameShape, "Hyperbolic cosine."},
    {"DequantizeLinear", "x x_scale x_zero_point", "y:1", Conversion, dequantise, "(x − zero point) × scale."},
    {"Div", "A B", "C", Arithmetic, binary<Binary::Divide>, "A / B; integers round towards zero."},
    {"Dropout", "data", "output mask", Activation, sameShape, "Zeroes random elements, in training only."},
    {"Dropout", "data ratio training_mode", "output mask:bool", Activation, sameShape, "Zeroes random elements, in training only.", 10},
    {"DynamicQuantizeLinear", "x", "y:uint8 y_scale:float32 y_zero_point:uint8", Conversion, dynamicQuantise, "Quantises with a scale taken from the tensor's own range."},
    {"Elu", "X", "Y", Activation, sameShape, "x above zero, α(eˣ − 1) below."},
    {"Equal", "A B", "C:bool", Arithmetic, binary<Binary::Equal>, "True where A = B."},
    {"Erf", "input", "output", Activation, sameShape, "The error function."},
    {"Exp", "input", "output", Arithmetic, sameShape, "eˣ."},
    {"Floor", "X", "Y", Arithmetic, unary<Unary::Floor>, "Rounds down."},
    {"Gelu", "X", "Y", Activation, sameShape, "x times the normal distribution's probability of less than x."},
    {"Greater", "A B", "C:bool", Arithmetic, binary<Binary::Greater>, "True where A > B."},
    {"GreaterOrEqual", "A B", "C:bool", Arithmetic, binary<Binary::GreaterOrEqual>, "True where A ≥ B."},
    {"HardSigmoid", "X", "Y", Activation, sameShape, "A straight line, clipped to 0 and 1."},
    {"HardSwish", "X", "Y", Activation, sameShape, "x times its hard sigmoid."},
    {"Identity", "input", "output", Layout, identity, "Passes its input on."},
    {"IsInf", "X", "Y:bool", Arithmetic, sameShape, "True where X is infinite."},
    {"IsNaN", "X", "Y:bool", Arithmetic, sameShape, "True where X is not a number."},
    {"LeakyRelu", "X", "Y", Activation, sameShape, "x above zero, αx below."},
    {"Less", "A B", "C:bool", Arithmetic, binary<Binary::Less>, "True where A < B."},
    {"LessOrEqual", "A B", "C:bool", Arithmetic, binary<Binary::LessOrEqual>, "True where A ≤ B."},
    {"Log", "input", "output", Arithmetic, sameShape, "Natural logarithm."},
    {"Max", "data*", "max", Arithmetic, binary<Binary::Max>, "The largest of the inputs, element by element."},
    {"Mean", "data*", "mean", Arithmetic, broadcastAll, "The average of the inputs, element by element."},
    {"Min", "data*", "min", Arithmetic, binary<Binary::Min>, "The smallest of the inputs, element by element."},
    {"Mish", "X", "Y", Activation, sameShape, "x × tanh(softplus(x))."},
    {"Mod", "A B", "C", Arithmetic, modulo, "What is left of A after dividing by B."},
    {"Mul", "A B", "C", Arithmetic, binary<Binary::Multiply>, "A × B, with broadcasting."},
    {"Neg", "X", "Y", Arithmetic, unary<Unary::Negate>, "−x."},
    {"Not", "X", "Y:bool", Arithmetic, unary<Unary::Not>, "True where X is false."},
    {"Or", "A B", "C:bool", Arithmetic, binary<Binary::Or>, "True where either is true."},
    {"PRelu", "X slope", "Y", Activation, parametricRelu, "x above zero, a learnt slope times x below."},
    {"Pow", "X Y", "Z", Arithmetic, binary<Binary::Power>, "X to the power Y."},
    {"QuantizeLinear", "x y_scale y_zero_point", "y:2", Conversion, quantise, "x / scale + zero point, rounded and saturated."},
    {"Reciprocal", "X", "Y", Arithmetic, unary<Unary::Reciprocal>, "1 / x."},
    {"Relu", "X", "Y", Activation, unary<Unary::Relu>, "max(x, 0)."},
    {"Round", "X", "Y", Arithmetic, unary<Unary::Round>, "Rounds to the nearest integer, halves to the even one."},
    {"Selu", "X", "Y", Activation, sameShape, "An ELU, scaled to keep the variance."},
    {"Shrink", "input", "output", Activation, sameShape, "Zeroes small values and moves the others towards zero."},
    {"Sigmoid", "X", "Y", Activation, sameShape, "1 / (1 + e⁻ˣ)."},
    {"Sign", "input", "output", Arithmetic, unary<Unary::Sign>, "−1, 0 or 1."},
    {"Sin", "input", "output", Arithmetic, sameShape, "Sine."},
    {"Sinh", "input", "output", Arithmetic, sameShape, "Hyperbolic sine."},
    {"Softplus", "X", "Y", Activation, sameShape, "ln(1 + eˣ)."},
    {"Softsign", "input", "output", Activation, sameShape, "x / (1 + |x|)."},
    {"Sqrt", "X", "Y", Arithmetic, unary<Unary::Sqrt>, "Square root."},
    {"Sub", "A B", "C", Arithmetic, binary<Binary::Subtract>, "A − B, with broadcasting."},
    {"Sum", "data*", "sum", Arithmetic, binary<Binary::Add>, "Adds the inputs, element by element."},
    {"SwiGLU", "A B", "Y", Activation, swiGlu, "swish(A) × B."},
    {"Swish", "X", "Y", Activation, sameShape, "x × sigmoid(αx)."},
    {"Tan", "input", "output", Arithmetic, sameShape, "Tangent."},
    {"Tanh", "input", "output", Activation, sameShape, "Hyperbolic tangent."},
    {"ThresholdedRelu", "X", "Y", Activation, sameShape, "x above a threshold, else 0."},
    {"Where", "condition X Y", "output:1", Arithmetic, where, "X where the condition holds, else Y."},
    {"Xor", "A B", "C:bool", Arithmetic, binary<Binary::Xor>, "True where exactly one is true."},
});
// clang-format on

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
