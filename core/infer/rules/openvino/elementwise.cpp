#include "core/infer/rules/openvino/common.h"

namespace shapescope::openvino {
namespace {

using elements::Binary;
using elements::Unary;

void stretchAll(RuleContext& node) {
    if (wordOf(node, "auto_broadcast", "") == "pdpd") return likeInput(node);
    Shape shape;
    for (std::size_t i = 0; i < node.inputCount(); ++i) shape = shapes::broadcast(node.ledger(), shape, node.shape(i));
    node.setShape(0, shape);
}

template <Binary Operation>
void combine(RuleContext& node) {
    if (wordOf(node, "auto_broadcast", "") == "pdpd") return likeInput(node);
    const DType dtype = node.output(0).dtype;
    node.set(0, tensors::combined(node.ledger(), Operation, node.input(0), node.input(1), node.input(0).dtype));
    node.output(0).dtype = dtype;
}

void differ(RuleContext& node) {
    combine<Binary::Equal>(node);
    contents::negate(node.output(0));
}

/// Integers round down, unless the layer says otherwise.
void divide(RuleContext& node) {
    if (!isInteger(node.input(0).dtype) || !node.flag("m_pythondiv", true)) return combine<Binary::Divide>(node);
    stretchAll(node);
    if (!node.input(0).contents) return;
    contents::fill(node.output(0), [&](const contents::Index& index) {
        const Dim divisor = contents::at(node.input(1), index).value;
        return provablyAtLeast(divisor.size, 1) ? Element{floorDiv(contents::at(node.input(0), index).value, divisor)}
                                                : Element();
    });
}

template <Unary Operation>
void applyEach(RuleContext& node) {
    likeInput(node);
    if (node.input(0).contents) contents::apply(node.output(0), Operation, node.input(0));
}

void roundEach(RuleContext& node) {
    if (wordOf(node, "mode", "half_to_even") != "half_to_even") return likeInput(node);
    applyEach<Unary::Round>(node);
}

void choose(RuleContext& node) {
    stretchAll(node);
    if (node.input(0).contents) contents::choose(node.output(0), node.input(0), node.input(1), node.input(2));
}

void convert(RuleContext& node) {
    node.set(0, tensors::converted(node.input(0), node.output(0).dtype));
}

void handOn(RuleContext& node) {
    node.set(0, node.input(0));
}

void reduce(RuleContext& node) {
    const Shape& shape = node.shape(0);
    node.setShape(0,
                  shapes::reduce(shape, shapes::distinctAxes(node.constants(1), shape.size()), node.flag("keep_dims")));
}

template <Binary Operation>
void reduceNumbers(RuleContext& node) {
    reduce(node);
    tensors::foldElements(node.output(0), node.input(0), Operation);
}

constexpr auto kElementwiseRows = std::to_array<Operator>({
    {
        .name = "Add",
        .inputs = "a b",
        .outputs = "y",
        .family = Arithmetic,
        .rule = combine<Binary::Add>,
        .summary = "Adds.",
    },
    {
        .name = "Subtract",
        .inputs = "a b",
        .outputs = "y",
        .family = Arithmetic,
        .rule = combine<Binary::Subtract>,
        .summary = "Subtracts.",
    },
    {
        .name = "Multiply",
        .inputs = "a b",
        .outputs = "y",
        .family = Arithmetic,
        .rule = combine<Binary::Multiply>,
        .summary = "Multiplies element by element.",
    },
    {
        .name = "Divide",
        .inputs = "a b",
        .outputs = "y",
        .family = Arithmetic,
        .rule = divide,
        .summary = "Divides.",
    },
    {
        .name = "FloorMod",
        .inputs = "a b",
        .outputs = "y",
        .family = Arithmetic,
        .rule = combine<Binary::Modulo>,
        .summary = "Gives the remainder, with the divisor's sign.",
    },
    {
        .name = "Mod",
        .inputs = "a b",
        .outputs = "y",
        .family = Arithmetic,
        .rule = combine<Binary::Remainder>,
        .summary = "Gives the remainder, with the dividend's sign.",
    },
    {
        .name = "Power",
        .inputs = "a b",
        .outputs = "y",
        .family = Arithmetic,
        .rule = combine<Binary::Power>,
        .summary = "Raises to a power.",
    },
    {
        .name = "Minimum",
        .inputs = "a b",
        .outputs = "y",
        .family = Arithmetic,
        .rule = combine<Binary::Min>,
        .summary = "Takes the smaller of each pair.",
    },
    {
        .name = "Maximum",
        .inputs = "a b",
        .outputs = "y",
        .family = Arithmetic,
        .rule = combine<Binary::Max>,
        .summary = "Takes the larger of each pair.",
    },
    {
        .name = "Equal",
        .inputs = "a b",
        .outputs = "y:bool",
        .family = Arithmetic,
        .rule = combine<Binary::Equal>,
        .summary = "Tests for equality.",
    },
    {
        .name = "NotEqual",
        .inputs = "a b",
        .outputs = "y:bool",
        .family = Arithmetic,
        .rule = differ,
        .summary = "Tests for inequality.",
    },
    {
        .name = "Less",
        .inputs = "a b",
        .outputs = "y:bool",
        .family = Arithmetic,
        .rule = combine<Binary::Less>,
        .summary = "Tests a < b.",
    },
    {
        .name = "LessEqual",
        .inputs = "a b",
        .outputs = "y:bool",
        .family = Arithmetic,
        .rule = combine<Binary::LessOrEqual>,
        .summary = "Tests a ≤ b.",
    },
    {
        .name = "Greater",
        .inputs = "a b",
        .outputs = "y:bool",
        .family = Arithmetic,
        .rule = combine<Binary::Greater>,
        .summary = "Tests a > b.",
    },
    {
        .name = "GreaterEqual",
        .inputs = "a b",
        .outputs = "y:bool",
        .family = Arithmetic,
        .rule = combine<Binary::GreaterOrEqual>,
        .summary = "Tests a ≥ b.",
    },
    {
        .name = "LogicalAnd",
        .inputs = "a b",
        .outputs = "y",
        .family = Arithmetic,
        .rule = combine<Binary::And>,
        .summary = "Holds where both do.",
    },
    {
        .name = "LogicalOr",
        .inputs = "a b",
        .outputs = "y",
        .family = Arithmetic,
        .rule = combine<Binary::Or>,
        .summary = "Holds where either does.",
    },
    {
        .name = "LogicalXor Xor",
        .inputs = "a b",
        .outputs = "y",
        .family = Arithmetic,
        .rule = combine<Binary::Xor>,
        .summary = "Holds where just one does.",
    },
    {
        .name = "SquaredDifference BitwiseAnd BitwiseOr BitwiseXor BitwiseLeftShift BitwiseRightShift",
        .inputs = "a b",
        .outputs = "y",
        .family = Arithmetic,
        .rule = stretchAll,
        .summary = "Combines two tensors element by element.",
    },
    {
        .name = "Negative",
        .inputs = "x",
        .outputs = "y",
        .family = Arithmetic,
        .rule = applyEach<Unary::Negate>,
        .summary = "Changes the sign.",
    },
    {
        .name = "Abs",
        .inputs = "x",
        .outputs = "y",
        .family = Arithmetic,
        .rule = applyEach<Unary::Absolute>,
        .summary = "Drops the sign.",
    },
    {
        .name = "Floor",
        .inputs = "x",
        .outputs = "y",
        .family = Arithmetic,
        .rule = applyEach<Unary::Floor>,
        .summary = "Rounds down.",
    },
    {
        .name = "Ceiling",
        .inputs = "x",
        .outputs = "y",
        .family = Arithmetic,
        .rule = applyEach<Unary::Ceil>,
        .summary = "Rounds up.",
    },
    {
        .name = "Round",
        .inputs = "x",
        .outputs = "y",
        .family = Arithmetic,
        .rule = roundEach,
        .summary = "Rounds to the nearest integer.",
    },
    {
        .name = "Sqrt",
        .inputs = "x",
        .outputs = "y",
        .family = Arithmetic,
        .rule = applyEach<Unary::Sqrt>,
        .summary = "Takes the square root.",
    },
    {
        .name = "Sign",
        .inputs = "x",
        .outputs = "y",
        .family = Arithmetic,
        .rule = applyEach<Unary::Sign>,
        .summary = "Gives -1, 0 or 1.",
    },
    {
        .name = "LogicalNot",
        .inputs = "x",
        .outputs = "y",
        .family = Arithmetic,
        .rule = applyEach<Unary::Not>,
        .summary = "Holds where its input does not.",
    },
    {
        .name = "Exp Log Sin Cos Tan Asin Acos Atan Sinh Cosh Asinh Acosh Atanh Erf BitwiseNot",
        .inputs = "x",
        .outputs = "y",
        .family = Arithmetic,
        .rule = likeInput,
        .summary = "Applies a function to each element.",
    },
    {
        .name = "IsNaN IsInf IsFinite",
        .inputs = "x",
        .outputs = "y:bool",
        .family = Arithmetic,
        .rule = likeInput,
        .summary = "Tests each element.",
    },
    {
        .name = "Bucketize",
        .inputs = "x buckets",
        .outputs = "y:@output_type=int64",
        .family = Arithmetic,
        .rule = likeInput,
        .summary = "Gives the bucket of each element.",
    },
    {
        .name = "Select",
        .inputs = "cond then else",
        .outputs = "y:1",
        .family = Indexing,
        .rule = choose,
        .summary = "Takes each element from one of two tensors.",
    },
    {
        .name = "ReLU Relu",
        .inputs = "x",
        .outputs = "y",
        .family = Activation,
        .rule = applyEach<Unary::Relu>,
        .summary = "Sets negative elements to 0.",
    },
    {
        .name = "PReLU PRelu",
        .inputs = "x slope",
        .outputs = "y",
        .family = Activation,
        .rule = likeInput,
        .summary = "Scales negative elements.",
    },
    {
        .name = "Sigmoid Tanh Clamp Elu Selu Gelu Swish HSwish HSigmoid HardSigmoid Mish SoftPlus SoftSign LogSoftmax",
        .inputs = "x settings*",
        .outputs = "y",
        .family = Activation,
        .rule = likeInput,
        .summary = "Applies an activation.",
    },
    {
        .name = "SoftMax Softmax",
        .inputs = "x",
        .outputs = "y",
        .family = Activation,
        .traits = {Trait::Softmax},
        .rule = likeInput,
        .summary = "Turns scores into weights that sum to 1.",
    },
    {
        .name = "Identity",
        .inputs = "x",
        .outputs = "y",
        .family = Layout,
        .traits = {Trait::Forwards},
        .rule = handOn,
        .summary = "Gives its input.",
    },
    {
        .name = "Convert",
        .inputs = "x",
        .outputs = "y:@destination_type",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = convert,
        .summary = "Changes the dtype.",
    },
    {
        .name = "ConvertLike",
        .inputs = "x like",
        .outputs = "y:1",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = convert,
        .summary = "Changes the dtype to that of another tensor.",
    },
    {
        .name = "FakeQuantize FakeConvert",
        .inputs = "x input_low input_high output_low output_high",
        .outputs = "y",
        .family = Conversion,
        .rule = likeInput,
        .summary = "Rounds to a few levels, and stays float.",
    },
    {
        .name = "ReduceSum",
        .inputs = "x axes",
        .outputs = "y",
        .family = Reduction,
        .rule = reduceNumbers<Binary::Add>,
        .summary = "Sums along axes.",
    },
    {
        .name = "ReduceProd",
        .inputs = "x axes",
        .outputs = "y",
        .family = Reduction,
        .rule = reduceNumbers<Binary::Multiply>,
        .summary = "Multiplies along axes.",
    },
    {
        .name = "ReduceMax",
        .inputs = "x axes",
        .outputs = "y",
        .family = Reduction,
        .rule = reduceNumbers<Binary::Max>,
        .summary = "Takes the largest along axes.",
    },
    {
        .name = "ReduceMin",
        .inputs = "x axes",
        .outputs = "y",
        .family = Reduction,
        .rule = reduceNumbers<Binary::Min>,
        .summary = "Takes the smallest along axes.",
    },
    {
        .name = "ReduceMean ReduceL1 ReduceL2 ReduceLogicalAnd ReduceLogicalOr",
        .inputs = "x axes",
        .outputs = "y",
        .family = Reduction,
        .rule = reduce,
        .summary = "Reduces along axes.",
    },
    {
        .name = "CumSum",
        .inputs = "x axis",
        .outputs = "y",
        .family = Reduction,
        .rule = likeInput,
        .summary = "Gives running totals.",
    },
});

} // namespace

std::span<const Operator> elementwiseOperators() {
    return kElementwiseRows;
}

} // namespace shapescope::openvino
