#include "core/infer/rules/tensorflow/shared.h"
#include "core/infer/rules/tensorflow/tables.h"

namespace shapescope::tensorflow {
namespace {

void handOn(RuleContext& node) {
    setAll(node, allInputs(node));
}

void addBias(RuleContext& node) {
    const Shape& shape = node.shape(0, 2, SIZE_MAX);
    const std::size_t axis = node.text("data_format", "").starts_with("NC") ? 1 : shape.size() - 1;
    const Dim channels = node.ledger().requireEqual(shape[axis], node.shape(1, 1, 1)[0], "the channels and the bias");
    node.setShape(0, with(shape, axis, channels));
}

void addAll(RuleContext& node) {
    TensorType sum = node.input(0);
    for (std::size_t i = 1; i < node.inputCount(); ++i) {
        shapes::same(node.ledger(), tensors::shapeOf(sum), node.shape(i));
        sum = tensors::combined(node.ledger(), Binary::Add, sum, node.input(i), sum.dtype);
    }
    node.set(0, std::move(sum));
}

void broadcastEach(RuleContext& node) {
    Shape shape;
    for (std::size_t i = 0; i < node.inputCount(); ++i) shape = shapes::broadcast(node.ledger(), shape, node.shape(i));
    node.setShape(0, shape);
}

void ensureShape(RuleContext& node) {
    TensorType type = node.input(0);
    if (!std::get_if<std::string>(node.attribute("shape"))) {
        const std::vector<Int> stated = node.integers("shape");
        type.shape = node.shape(0, stated.size(), stated.size());
        for (std::size_t axis = 0; axis < stated.size(); ++axis) {
            Dim& size = (*type.shape)[axis];
            if (stated[axis] >= 0) size = node.ledger().requireEqual(size, stated[axis], "an axis and its stated size");
        }
    }
    node.set(0, std::move(type));
}

void quantiseWithRange(RuleContext& node) {
    likeInput(node);
    node.setShape(1, node.shape(1));
    node.setShape(2, node.shape(2));
}

void crossEntropy(RuleContext& node) {
    const Shape& scores = node.shape(0, 2, 2);
    const Shape shape = node.shape(1).size() == 1 ? scores : shapes::broadcast(node.ledger(), scores, node.shape(1));
    node.setShape(0, {shape[0]});
    node.setShape(1, shape);
}

void giveScalar(RuleContext& node) {
    node.setShape(0, {});
}

constexpr auto kElementwiseRows = std::to_array<Operator>({
    {
        .name = "Identity IdentityN RefIdentity StopGradient PreventGradient Snapshot DeepCopy GuaranteeConst "
                "CheckNumerics CheckNumericsV2",
        .inputs = "input*",
        .outputs = "output*:?",
        .family = Layout,
        .traits = {Trait::Forwards},
        .rule = handOn,
        .summary = "Gives its input unchanged.",
    },
    {
        .name = "EnsureShape",
        .inputs = "input",
        .outputs = "output",
        .family = Layout,
        .traits = {Trait::Forwards},
        .rule = ensureShape,
        .summary = "Gives its input, which must have the stated sizes.",
    },
    {
        .name = "Add AddV2",
        .inputs = "x y",
        .outputs = "z",
        .family = Arithmetic,
        .traits = {Trait::OneDType},
        .rule = binary<Binary::Add>,
        .summary = "Adds, element by element.",
    },
    {
        .name = "Sub",
        .inputs = "x y",
        .outputs = "z",
        .family = Arithmetic,
        .traits = {Trait::OneDType},
        .rule = binary<Binary::Subtract>,
        .summary = "Subtracts, element by element.",
    },
    {
        .name = "Mul MulNoNan",
        .inputs = "x y",
        .outputs = "z",
        .family = Arithmetic,
        .traits = {Trait::OneDType},
        .rule = binary<Binary::Multiply>,
        .summary = "Multiplies, element by element.",
    },
    {
        .name = "Div RealDiv TruncateDiv",
        .inputs = "x y",
        .outputs = "z",
        .family = Arithmetic,
        .traits = {Trait::OneDType},
        .rule = binary<Binary::Divide>,
        .summary = "Divides, element by element.",
    },
    {
        .name = "FloorDiv",
        .inputs = "x y",
        .outputs = "z",
        .family = Arithmetic,
        .traits = {Trait::OneDType},
        .rule = flooredQuotient,
        .summary = "Divides and rounds down.",
    },
    {
        .name = "FloorMod",
        .inputs = "x y",
        .outputs = "z",
        .family = Arithmetic,
        .traits = {Trait::OneDType},
        .rule = binary<Binary::Modulo>,
        .summary = "The remainder, with the sign of the divisor.",
    },
    {
        .name = "Mod TruncateMod",
        .inputs = "x y",
        .outputs = "z",
        .family = Arithmetic,
        .traits = {Trait::OneDType},
        .rule = binary<Binary::Remainder>,
        .summary = "The remainder, with the sign of the dividend.",
    },
    {
        .name = "Pow",
        .inputs = "x y",
        .outputs = "z",
        .family = Arithmetic,
        .traits = {Trait::OneDType},
        .rule = binary<Binary::Power>,
        .summary = "Raises to a power.",
    },
    {
        .name = "Minimum",
        .inputs = "x y",
        .outputs = "z",
        .family = Arithmetic,
        .traits = {Trait::OneDType},
        .rule = binary<Binary::Min>,
        .summary = "The smaller of each pair.",
    },
    {
        .name = "Maximum",
        .inputs = "x y",
        .outputs = "z",
        .family = Arithmetic,
        .traits = {Trait::OneDType},
        .rule = binary<Binary::Max>,
        .summary = "The larger of each pair.",
    },
    {
        .name = "Equal",
        .inputs = "x y",
        .outputs = "z:bool",
        .family = Arithmetic,
        .traits = {Trait::OneDType},
        .rule = binary<Binary::Equal>,
        .summary = "Where the two are equal.",
    },
    {
        .name = "NotEqual",
        .inputs = "x y",
        .outputs = "z:bool",
        .family = Arithmetic,
        .traits = {Trait::OneDType},
        .rule = notEqual,
        .summary = "Where the two differ.",
    },
    {
        .name = "Less",
        .inputs = "x y",
        .outputs = "z:bool",
        .family = Arithmetic,
        .traits = {Trait::OneDType},
        .rule = binary<Binary::Less>,
        .summary = "Where the first is smaller.",
    },
    {
        .name = "LessEqual",
        .inputs = "x y",
        .outputs = "z:bool",
        .family = Arithmetic,
        .traits = {Trait::OneDType},
        .rule = binary<Binary::LessOrEqual>,
        .summary = "Where the first is not larger.",
    },
    {
        .name = "Greater",
        .inputs = "x y",
        .outputs = "z:bool",
        .family = Arithmetic,
        .traits = {Trait::OneDType},
        .rule = binary<Binary::Greater>,
        .summary = "Where the first is larger.",
    },
    {
        .name = "GreaterEqual",
        .inputs = "x y",
        .outputs = "z:bool",
        .family = Arithmetic,
        .traits = {Trait::OneDType},
        .rule = binary<Binary::GreaterOrEqual>,
        .summary = "Where the first is not smaller.",
    },
    {
        .name = "LogicalAnd",
        .inputs = "x y",
        .outputs = "z",
        .family = Arithmetic,
        .rule = binary<Binary::And>,
        .summary = "Where both are true.",
    },
    {
        .name = "LogicalOr",
        .inputs = "x y",
        .outputs = "z",
        .family = Arithmetic,
        .rule = binary<Binary::Or>,
        .summary = "Where either is true.",
    },
    {
        .name = "ApproximateEqual",
        .inputs = "x y",
        .outputs = "z:bool",
        .family = Arithmetic,
        .rule = broadcastBoth,
        .summary = "Where the two are nearly equal.",
    },
    {
        .name = "Complex",
        .inputs = "real imag",
        .outputs = "out:@Tout=complex64",
        .family = Conversion,
        .rule = broadcastBoth,
        .summary = "Complex numbers from their parts.",
    },
    {
        .name = "SquaredDifference DivNoNan Atan2 Xlogy Xlog1py Xdivy Igamma Igammac Zeta Polygamma NextAfter "
                "BitwiseAnd BitwiseOr BitwiseXor LeftShift RightShift",
        .inputs = "x y",
        .outputs = "z",
        .family = Arithmetic,
        .traits = {Trait::OneDType},
        .rule = broadcastBoth,
        .summary = "Combines two tensors, element by element.",
    },
    {
        .name = "ClipByValue Betainc",
        .inputs = "t low high",
        .outputs = "output",
        .family = Arithmetic,
        .rule = broadcastEach,
        .summary = "Combines three tensors, element by element.",
    },
    {
        .name = "AddN AccumulateNV2",
        .inputs = "inputs*",
        .outputs = "sum",
        .family = Arithmetic,
        .traits = {Trait::OneDType},
        .rule = addAll,
        .summary = "Adds any number of tensors of one shape.",
    },
    {
        .name = "BiasAdd BiasAddV1",
        .inputs = "value bias",
        .outputs = "output",
        .family = Arithmetic,
        .traits = {Trait::OneDType},
        .rule = addBias,
        .summary = "Adds a number to each channel.",
    },
    {
        .name = "Neg",
        .inputs = "x",
        .outputs = "y",
        .family = Arithmetic,
        .rule = unary<Unary::Negate>,
        .summary = "Changes each sign.",
    },
    {
        .name = "Abs",
        .inputs = "x",
        .outputs = "y",
        .family = Arithmetic,
        .rule = unary<Unary::Absolute>,
        .summary = "Drops each sign.",
    },
    {
        .name = "Floor",
        .inputs = "x",
        .outputs = "y",
        .family = Arithmetic,
        .rule = unary<Unary::Floor>,
        .summary = "Rounds down.",
    },
    {
        .name = "Ceil",
        .inputs = "x",
        .outputs = "y",
        .family = Arithmetic,
        .rule = unary<Unary::Ceil>,
        .summary = "Rounds up.",
    },
    {
        .name = "Round Rint",
        .inputs = "x",
        .outputs = "y",
        .family = Arithmetic,
        .rule = unary<Unary::Round>,
        .summary = "Rounds to the nearest integer, and halves to an even one.",
    },
    {
        .name = "Sqrt",
        .inputs = "x",
        .outputs = "y",
        .family = Arithmetic,
        .rule = unary<Unary::Sqrt>,
        .summary = "The square root of each element.",
    },
    {
        .name = "Sign",
        .inputs = "x",
        .outputs = "y",
        .family = Arithmetic,
        .rule = unary<Unary::Sign>,
        .summary = "The sign of each element.",
    },
    {
        .name = "LogicalNot",
        .inputs = "x",
        .outputs = "y",
        .family = Arithmetic,
        .rule = unary<Unary::Not>,
        .summary = "Where it is false.",
    },
    {
        .name = "Exp Expm1 Log Log1p Sin Cos Tan Asin Acos Atan Sinh Cosh Asinh Acosh Atanh Rsqrt Square Reciprocal "
                "Inv Erf Erfc Erfinv Ndtri Lgamma Digamma BesselI0 BesselI1 BesselI0e BesselI1e Conj Invert",
        .inputs = "x",
        .outputs = "y",
        .family = Arithmetic,
        .rule = likeInput,
        .summary = "Applies this function to each element.",
    },
    {
        .name = "IsNan IsInf IsFinite",
        .inputs = "x",
        .outputs = "y:bool",
        .family = Arithmetic,
        .rule = likeInput,
        .summary = "Where an element is of this kind.",
    },
    {
        .name = "Real Imag Angle ComplexAbs",
        .inputs = "x",
        .outputs = "y:@Tout=float32",
        .family = Arithmetic,
        .rule = likeInput,
        .summary = "This part of each complex number.",
    },
    {
        .name = "Bucketize",
        .inputs = "input",
        .outputs = "output:int32",
        .family = Arithmetic,
        .rule = likeInput,
        .summary = "The interval that each element lies in.",
    },
    {
        .name = "Relu",
        .inputs = "features",
        .outputs = "activations",
        .family = Activation,
        .rule = unary<Unary::Relu>,
        .summary = "Sets what is negative to 0.",
    },
    {
        .name = "Relu6 LeakyRelu Elu Selu Softplus Softsign Sigmoid Tanh LogSoftmax",
        .inputs = "features",
        .outputs = "activations",
        .family = Activation,
        .rule = likeInput,
        .summary = "Applies this activation.",
    },
    {
        .name = "Softmax",
        .inputs = "logits",
        .outputs = "softmax",
        .family = Activation,
        .traits = {Trait::Softmax},
        .rule = likeInput,
        .summary = "Turns scores along the last axis into probabilities.",
    },
    {
        .name = "ReluGrad Relu6Grad LeakyReluGrad EluGrad SeluGrad SoftplusGrad SoftsignGrad SigmoidGrad TanhGrad "
                "SqrtGrad RsqrtGrad ReciprocalGrad",
        .inputs = "first second",
        .outputs = "backprops",
        .family = Arithmetic,
        .rule = likeInput,
        .summary = "The gradient of this function.",
    },
    {
        .name = "SoftmaxCrossEntropyWithLogits SparseSoftmaxCrossEntropyWithLogits",
        .inputs = "features labels",
        .outputs = "loss backprop",
        .family = Reduction,
        .rule = crossEntropy,
        .summary = "The loss of each row of scores, and its gradient.",
    },
    {
        .name = "Cast",
        .inputs = "x",
        .outputs = "y:@DstT",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = cast,
        .summary = "Converts to another dtype.",
    },
    {
        .name = "Bitcast",
        .inputs = "input",
        .outputs = "output:@type",
        .family = Conversion,
        .rule = bitcast,
        .summary = "Reads the same bytes as another dtype.",
    },
    {
        .name = "FakeQuantWithMinMaxArgs FakeQuantWithMinMaxVars FakeQuantWithMinMaxVarsPerChannel "
                "QuantizeAndDequantize QuantizeAndDequantizeV2 QuantizeAndDequantizeV3 QuantizeAndDequantizeV4",
        .inputs = "input min max bits",
        .outputs = "output",
        .family = Conversion,
        .rule = likeInput,
        .summary = "Rounds as quantising would, but stays float.",
    },
    {
        .name = "QuantizeV2",
        .inputs = "input min_range max_range",
        .outputs = "output:@T output_min output_max",
        .family = Conversion,
        .rule = quantiseWithRange,
        .summary = "To integers that span a range.",
    },
    {
        .name = "Dequantize",
        .inputs = "input min_range max_range",
        .outputs = "output:@dtype=float32",
        .family = Conversion,
        .rule = likeInput,
        .summary = "From integers that span a range.",
    },
    {
        .name = "Select",
        .inputs = "condition t e",
        .outputs = "output:1",
        .family = Indexing,
        .traits = {Trait::OneDTypeAfterFirst},
        .rule = selectAlike,
        .summary = "Takes each element, or each row, from one of two tensors.",
    },
    {
        .name = "SelectV2",
        .inputs = "condition t e",
        .outputs = "output:1",
        .family = Indexing,
        .traits = {Trait::OneDTypeAfterFirst},
        .rule = selectStretched,
        .summary = "Takes each element from one of two tensors.",
    },
    {
        .name = "Mean EuclideanNorm",
        .inputs = "input axes",
        .outputs = "output",
        .family = Reduction,
        .rule = reduce,
        .summary = "The mean or the norm over some axes.",
    },
    {
        .name = "Sum",
        .inputs = "input axes",
        .outputs = "output",
        .family = Reduction,
        .rule = reduceElements<Binary::Add>,
        .summary = "The sum over some axes.",
    },
    {
        .name = "Prod",
        .inputs = "input axes",
        .outputs = "output",
        .family = Reduction,
        .rule = reduceElements<Binary::Multiply>,
        .summary = "The product over some axes.",
    },
    {
        .name = "Max",
        .inputs = "input axes",
        .outputs = "output",
        .family = Reduction,
        .rule = reduceElements<Binary::Max>,
        .summary = "The largest along some axes.",
    },
    {
        .name = "Min",
        .inputs = "input axes",
        .outputs = "output",
        .family = Reduction,
        .rule = reduceElements<Binary::Min>,
        .summary = "The smallest along some axes.",
    },
    {
        .name = "Any",
        .inputs = "input axes",
        .outputs = "output",
        .family = Reduction,
        .rule = reduceElements<Binary::Or>,
        .summary = "Whether any is true along some axes.",
    },
    {
        .name = "All",
        .inputs = "input axes",
        .outputs = "output",
        .family = Reduction,
        .rule = reduceElements<Binary::And>,
        .summary = "Whether all are true along some axes.",
    },
    {
        .name = "ArgMax ArgMin",
        .inputs = "input axis",
        .outputs = "output:@output_type=int64",
        .family = Reduction,
        .rule = extremeIndex,
        .summary = "The position of the extreme along an axis.",
    },
    {
        .name = "Cumsum Cumprod CumulativeLogsumexp",
        .inputs = "x axis",
        .outputs = "out",
        .defaults = "exclusive=0 reverse=0",
        .family = Reduction,
        .rule = likeInput,
        .summary = "Running totals along an axis.",
    },
    {
        .name = "L2Loss",
        .inputs = "t",
        .outputs = "output",
        .family = Reduction,
        .rule = giveScalar,
        .summary = "Half the sum of the squares.",
    },
});

} // namespace

std::span<const Operator> elementwiseOperators() {
    return kElementwiseRows;
}

} // namespace shapescope::tensorflow
