#include <cmath>

#include "core/infer/rules/onnx/common.h"
#include "core/infer/shapes/facts.h"

namespace shapescope::onnx {
namespace {

using elements::Binary;
using elements::Unary;

void identity(RuleContext& node) {
    node.set(0, node.input(0));
}

void broadcastAll(RuleContext& node) {
    if (node.flag("broadcast")) return sameShape(node); // before version 7, only the second operand stretched
    Shape shape = node.shape(0);
    for (std::size_t i = 1; i < node.inputCount(); ++i) shape = shapes::broadcast(node.ledger(), shape, node.shape(i));
    node.setShape(0, std::move(shape));
}

void combine(RuleContext& node, Binary operation) {
    DType dtype = DType::Unknown;
    for (std::size_t i = 0; i < node.inputCount() && dtype == DType::Unknown; ++i) dtype = node.input(i).dtype;
    if (operation < Binary::Equal && operation != Binary::Power) node.output(0).dtype = dtype;
    broadcastAll(node);
    if (node.attribute("axis")) return;
    if (node.inputCount() == 2) node.output(0).facts = facts::afterCombining(operation, node.input(0), node.input(1));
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
    contents::choose(node.output(0), node.input(0), node.input(1), node.input(2));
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
        .name = "Ceil",
        .inputs = "X",
        .outputs = "Y",
        .family = Arithmetic,
        .rule = unary<Unary::Ceil>,
        .summary = "Rounds up.",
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
        .name = "Div",
        .inputs = "A B",
        .outputs = "C",
        .family = Arithmetic,
        .traits = {Trait::OneDType},
        .rule = binary<Binary::Divide>,
        .summary = "A / B; integers round towards zero.",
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
        .name = "Pow",
        .inputs = "X Y",
        .outputs = "Z",
        .family = Arithmetic,
        .rule = binary<Binary::Power>,
        .summary = "X to the power Y.",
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
        .name = "Round",
        .inputs = "X",
        .outputs = "Y",
        .family = Arithmetic,
        .rule = unary<Unary::Round>,
        .summary = "Rounds to the nearest integer, halves to the even one.",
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
        .name = "Tan",
        .inputs = "input",
        .outputs = "output",
        .family = Arithmetic,
        .rule = sameShape,
        .summary = "Tangent.",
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

std::span<const Operator> elementwiseOperators() {
    return kElementwise;
}

} // namespace shapescope::onnx
