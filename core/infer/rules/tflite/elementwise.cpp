#include "core/infer/rules/tflite/common.h"

namespace shapescope::tflite {
namespace {

void broadcastBoth(RuleContext& node) {
    node.setShape(0, shapes::broadcast(node.ledger(), node.shape(0), node.shape(1)));
}

/// Whether the stored numbers are the numbers meant, and nothing is done to the result.
bool isPlain(RuleContext& node) {
    const Model& model = node.engine().model();
    const auto isQuantised = [&](ValueId id) { return id && model.values[id].quantisation; };
    return node.text("fused_activation_function", "NONE") == "NONE" &&
           std::ranges::none_of(model.nodes[node.id()].inputs, isQuantised);
}

template <Binary Operation>
void binary(RuleContext& node) {
    if (!isPlain(node)) return broadcastBoth(node);
    node.set(0, tensors::combined(node.ledger(), Operation, node.input(0), node.input(1), node.input(0).dtype));
    node.output(0).dtype = node.declared(0).dtype;
}

void notEqual(RuleContext& node) {
    binary<Binary::Equal>(node);
    contents::negate(node.output(0));
}

void flooredQuotient(RuleContext& node) {
    broadcastBoth(node);
    if (!isPlain(node) || !isInteger(node.input(0).dtype) || !node.input(0).contents) return;
    node.output(0).dtype = node.input(0).dtype;
    contents::fill(node.output(0), [&](const contents::Index& index) {
        const Dim divisor = contents::at(node.input(1), index).value;
        return provablyAtLeast(divisor.size, 1) ? Element{floorDiv(contents::at(node.input(0), index).value, divisor)}
                                                : Element();
    });
}

template <elements::Unary Operation>
void unary(RuleContext& node) {
    likeInput(node);
    const TensorType& input = node.input(0);
    if (!input.contents || !isPlain(node)) return;
    node.output(0).dtype = input.dtype;
    contents::apply(node.output(0), Operation, input);
}

void cast(RuleContext& node) {
    node.set(0, tensors::converted(node.input(0), node.declared(0).dtype));
}

void bitcast(RuleContext& node) {
    const int from = infoOf(node.input(0).dtype).bits;
    const int to = infoOf(node.declared(0).dtype).bits;
    if (from == 0 || to == 0) throw Undetermined{"the width of an element is unknown"};
    if (from == to) return likeInput(node);
    if (from > to) return node.setShape(0, chain(node.shape(0), {from / to}));
    const Shape& shape = node.shape(0, 1, SIZE_MAX);
    node.setShape(0, part(shape, 0, shape.size() - 1));
}

void chooseElements(RuleContext& node) {
    node.output(0).dtype = node.input(1).dtype;
    contents::choose(node.output(0), node.input(0), node.input(1), node.input(2));
}

/// Its condition may also be one value for each row.
void selectAlike(RuleContext& node) {
    node.setShape(0, node.shape(1).size() == node.shape(2).size()
                         ? shapes::same(node.ledger(), node.shape(1), node.shape(2))
                         : node.shape(1));
    if (node.input(0).contents && (node.shape(0).empty() || node.shape(0).size() == node.shape(1).size()))
        chooseElements(node);
}

void selectStretched(RuleContext& node) {
    node.setShape(0, shapes::broadcast(node.ledger(), node.shape(0),
                                       shapes::broadcast(node.ledger(), node.shape(1), node.shape(2))));
    if (node.input(0).contents) chooseElements(node);
}

void reduce(RuleContext& node) {
    const Shape& shape = node.shape(0);
    if (shape.empty()) return likeInput(node);
    const std::vector<std::size_t> axes = shapes::distinctAxes(node.constants(1), shape.size());
    node.setShape(0, shapes::reduce(shape, axes, option(node, "keep_dims") != 0));
}

template <Binary Operation>
void reduceElements(RuleContext& node) {
    reduce(node);
    node.output(0).dtype = node.input(0).dtype;
    if (isPlain(node)) tensors::foldElements(node.output(0), node.input(0), Operation);
}

void extremeIndex(RuleContext& node) {
    node.setShape(0, shapes::without(node.shape(0), axisAt(node, 1)));
}

using elements::Unary;

constexpr auto kLiteElementwise = std::to_array<Operator>({
    {
        .name = "ADD STABLEHLO_ADD",
        .inputs = "lhs rhs",
        .outputs = "output:?",
        .family = Arithmetic,
        .rule = binary<Binary::Add>,
        .summary = "Adds, element by element.",
    },
    {
        .name = "SUB STABLEHLO_SUBTRACT",
        .inputs = "lhs rhs",
        .outputs = "output:?",
        .family = Arithmetic,
        .rule = binary<Binary::Subtract>,
        .summary = "Subtracts, element by element.",
    },
    {
        .name = "MUL STABLEHLO_MULTIPLY",
        .inputs = "lhs rhs",
        .outputs = "output:?",
        .family = Arithmetic,
        .rule = binary<Binary::Multiply>,
        .summary = "Multiplies, element by element.",
    },
    {
        .name = "DIV STABLEHLO_DIVIDE",
        .inputs = "lhs rhs",
        .outputs = "output:?",
        .family = Arithmetic,
        .rule = binary<Binary::Divide>,
        .summary = "Divides, element by element.",
    },
    {
        .name = "FLOOR_DIV",
        .inputs = "lhs rhs",
        .outputs = "output:?",
        .family = Arithmetic,
        .rule = flooredQuotient,
        .summary = "Divides and rounds down.",
    },
    {
        .name = "FLOOR_MOD",
        .inputs = "lhs rhs",
        .outputs = "output:?",
        .family = Arithmetic,
        .rule = binary<Binary::Modulo>,
        .summary = "The remainder, with the sign of the divisor.",
    },
    {
        .name = "POW STABLEHLO_POWER",
        .inputs = "lhs rhs",
        .outputs = "output:?",
        .family = Arithmetic,
        .rule = binary<Binary::Power>,
        .summary = "Raises to a power.",
    },
    {
        .name = "MINIMUM STABLEHLO_MINIMUM",
        .inputs = "lhs rhs",
        .outputs = "output:?",
        .family = Arithmetic,
        .rule = binary<Binary::Min>,
        .summary = "The smaller of each pair.",
    },
    {
        .name = "MAXIMUM STABLEHLO_MAXIMUM",
        .inputs = "lhs rhs",
        .outputs = "output:?",
        .family = Arithmetic,
        .rule = binary<Binary::Max>,
        .summary = "The larger of each pair.",
    },
    {
        .name = "EQUAL",
        .inputs = "lhs rhs",
        .outputs = "output:?",
        .family = Arithmetic,
        .rule = binary<Binary::Equal>,
        .summary = "Where the two are equal.",
    },
    {
        .name = "NOT_EQUAL",
        .inputs = "lhs rhs",
        .outputs = "output:?",
        .family = Arithmetic,
        .rule = notEqual,
        .summary = "Where the two differ.",
    },
    {
        .name = "LESS",
        .inputs = "lhs rhs",
        .outputs = "output:?",
        .family = Arithmetic,
        .rule = binary<Binary::Less>,
        .summary = "Where the first is smaller.",
    },
    {
        .name = "LESS_EQUAL",
        .inputs = "lhs rhs",
        .outputs = "output:?",
        .family = Arithmetic,
        .rule = binary<Binary::LessOrEqual>,
        .summary = "Where the first is not larger.",
    },
    {
        .name = "GREATER",
        .inputs = "lhs rhs",
        .outputs = "output:?",
        .family = Arithmetic,
        .rule = binary<Binary::Greater>,
        .summary = "Where the first is larger.",
    },
    {
        .name = "GREATER_EQUAL",
        .inputs = "lhs rhs",
        .outputs = "output:?",
        .family = Arithmetic,
        .rule = binary<Binary::GreaterOrEqual>,
        .summary = "Where the first is not smaller.",
    },
    {
        .name = "LOGICAL_AND",
        .inputs = "lhs rhs",
        .outputs = "output:?",
        .family = Arithmetic,
        .rule = binary<Binary::And>,
        .summary = "Where both are true.",
    },
    {
        .name = "LOGICAL_OR",
        .inputs = "lhs rhs",
        .outputs = "output:?",
        .family = Arithmetic,
        .rule = binary<Binary::Or>,
        .summary = "Where either is true.",
    },
    {
        .name = "SQUARED_DIFFERENCE ATAN2 BITWISE_XOR RIGHT_SHIFT STABLEHLO_AND STABLEHLO_OR STABLEHLO_REMAINDER "
                "STABLEHLO_SHIFT_LEFT STABLEHLO_COMPARE",
        .inputs = "lhs rhs",
        .outputs = "output:?",
        .family = Arithmetic,
        .rule = broadcastBoth,
        .summary = "Combines two tensors, element by element.",
    },
    {
        .name = "PRELU",
        .inputs = "input alpha",
        .outputs = "output:?",
        .family = Activation,
        .rule = broadcastBoth,
        .summary = "Scales what is negative by a learnt slope.",
    },
    {
        .name = "ADD_N",
        .inputs = "inputs*",
        .outputs = "output:?",
        .family = Arithmetic,
        .rule = likeInput,
        .summary = "Adds any number of tensors of one shape.",
    },
    {
        .name = "NEG STABLEHLO_NEGATE",
        .inputs = "input",
        .outputs = "output:?",
        .family = Arithmetic,
        .rule = unary<Unary::Negate>,
        .summary = "Changes each sign.",
    },
    {
        .name = "ABS STABLEHLO_ABS",
        .inputs = "input",
        .outputs = "output:?",
        .family = Arithmetic,
        .rule = unary<Unary::Absolute>,
        .summary = "Drops each sign.",
    },
    {
        .name = "FLOOR STABLEHLO_FLOOR",
        .inputs = "input",
        .outputs = "output:?",
        .family = Arithmetic,
        .rule = unary<Unary::Floor>,
        .summary = "Rounds down.",
    },
    {
        .name = "CEIL",
        .inputs = "input",
        .outputs = "output:?",
        .family = Arithmetic,
        .rule = unary<Unary::Ceil>,
        .summary = "Rounds up.",
    },
    {
        .name = "ROUND",
        .inputs = "input",
        .outputs = "output:?",
        .family = Arithmetic,
        .rule = unary<Unary::Round>,
        .summary = "Rounds to the nearest integer, and halves to an even one.",
    },
    {
        .name = "SQRT",
        .inputs = "input",
        .outputs = "output:?",
        .family = Arithmetic,
        .rule = unary<Unary::Sqrt>,
        .summary = "The square root of each element.",
    },
    {
        .name = "SIGN",
        .inputs = "input",
        .outputs = "output:?",
        .family = Arithmetic,
        .rule = unary<Unary::Sign>,
        .summary = "The sign of each element.",
    },
    {
        .name = "LOGICAL_NOT",
        .inputs = "input",
        .outputs = "output:?",
        .family = Arithmetic,
        .rule = unary<Unary::Not>,
        .summary = "Where it is false.",
    },
    {
        .name = "EXP LOG SIN COS RSQRT SQUARE REAL IMAG COMPLEX_ABS BUCKETIZE STABLEHLO_COSINE STABLEHLO_EXPONENTIAL "
                "STABLEHLO_LOG STABLEHLO_RSQRT STABLEHLO_CBRT",
        .inputs = "input",
        .outputs = "output:?",
        .family = Arithmetic,
        .rule = likeInput,
        .summary = "Applies this function to each element.",
    },
    {
        .name = "RELU",
        .inputs = "input",
        .outputs = "output:?",
        .family = Activation,
        .rule = unary<Unary::Relu>,
        .summary = "Sets what is negative to 0.",
    },
    {
        .name = "RELU6 RELU_N1_TO_1 RELU_0_TO_1",
        .inputs = "input",
        .outputs = "output:?",
        .family = Activation,
        .rule = likeInput,
        .summary = "Clamps to the range in its name.",
    },
    {
        .name = "LOGISTIC TANH ELU GELU LEAKY_RELU HARD_SWISH STABLEHLO_LOGISTIC STABLEHLO_TANH",
        .inputs = "input",
        .outputs = "output:?",
        .family = Activation,
        .rule = likeInput,
        .summary = "Applies this activation to each element.",
    },
    {
        .name = "SOFTMAX",
        .inputs = "input",
        .outputs = "output:?",
        .defaults = "beta=1",
        .family = Activation,
        .traits = {Trait::Softmax},
        .rule = likeInput,
        .summary = "Turns scores along the last axis into probabilities.",
    },
    {
        .name = "LOG_SOFTMAX",
        .inputs = "input",
        .outputs = "output:?",
        .family = Activation,
        .rule = likeInput,
        .summary = "The logarithm of a softmax.",
    },
    {
        .name = "L2_NORMALIZATION LOCAL_RESPONSE_NORMALIZATION",
        .inputs = "input",
        .outputs = "output:?",
        .family = Normalisation,
        .rule = likeInput,
        .summary = "Divides by a norm over the channels.",
    },
    {
        .name = "CAST STABLEHLO_CONVERT",
        .inputs = "input",
        .outputs = "output:?",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = cast,
        .summary = "Converts to another dtype.",
    },
    {
        .name = "BITCAST",
        .inputs = "input",
        .outputs = "output:?",
        .family = Conversion,
        .rule = bitcast,
        .summary = "Reads the same bytes as another dtype.",
    },
    {
        .name = "QUANTIZE",
        .inputs = "input",
        .outputs = "output:?",
        .family = Conversion,
        .rule = likeInput,
        .summary = "To integers with the output's scale and zero point.",
    },
    {
        .name = "DEQUANTIZE",
        .inputs = "input",
        .outputs = "output:?",
        .family = Conversion,
        .traits = {Trait::Casts, Trait::Dequantises},
        .rule = likeInput,
        .summary = "From quantised integers or float16 to float32.",
    },
    {
        .name = "FAKE_QUANT",
        .inputs = "input",
        .outputs = "output:?",
        .family = Conversion,
        .rule = likeInput,
        .summary = "Rounds as quantising would, but stays float.",
    },
    {
        .name = "DENSIFY",
        .inputs = "input",
        .outputs = "output:?",
        .family = Conversion,
        .rule = likeInput,
        .summary = "Writes a sparse weight out in full.",
    },
    {
        .name = "SELECT",
        .inputs = "condition x y",
        .outputs = "output:?",
        .family = Indexing,
        .rule = selectAlike,
        .summary = "Takes each element, or each row, from one of two tensors.",
    },
    {
        .name = "SELECT_V2 STABLEHLO_SELECT",
        .inputs = "condition x y",
        .outputs = "output:?",
        .family = Indexing,
        .rule = selectStretched,
        .summary = "Takes each element from one of two tensors.",
    },
    {
        .name = "MEAN",
        .inputs = "input axes",
        .outputs = "output:?",
        .family = Reduction,
        .rule = reduce,
        .summary = "The mean over some axes.",
    },
    {
        .name = "SUM",
        .inputs = "input axes",
        .outputs = "output:?",
        .family = Reduction,
        .rule = reduceElements<Binary::Add>,
        .summary = "The sum over some axes.",
    },
    {
        .name = "REDUCE_PROD",
        .inputs = "input axes",
        .outputs = "output:?",
        .family = Reduction,
        .rule = reduceElements<Binary::Multiply>,
        .summary = "The product over some axes.",
    },
    {
        .name = "REDUCE_MAX",
        .inputs = "input axes",
        .outputs = "output:?",
        .family = Reduction,
        .rule = reduceElements<Binary::Max>,
        .summary = "The largest along some axes.",
    },
    {
        .name = "REDUCE_MIN",
        .inputs = "input axes",
        .outputs = "output:?",
        .family = Reduction,
        .rule = reduceElements<Binary::Min>,
        .summary = "The smallest along some axes.",
    },
    {
        .name = "REDUCE_ANY",
        .inputs = "input axes",
        .outputs = "output:?",
        .family = Reduction,
        .rule = reduceElements<Binary::Or>,
        .summary = "Whether any is true along some axes.",
    },
    {
        .name = "REDUCE_ALL",
        .inputs = "input axes",
        .outputs = "output:?",
        .family = Reduction,
        .rule = reduceElements<Binary::And>,
        .summary = "Whether all are true along some axes.",
    },
    {
        .name = "ARG_MAX ARG_MIN",
        .inputs = "input axis",
        .outputs = "output:?",
        .family = Reduction,
        .rule = extremeIndex,
        .summary = "The position of the extreme along an axis.",
    },
    {
        .name = "CUMSUM",
        .inputs = "input axis",
        .outputs = "output:?",
        .family = Reduction,
        .rule = likeInput,
        .summary = "Running sums along an axis.",
    },
});

} // namespace

std::span<const Operator> elementwiseOperators() {
    return kLiteElementwise;
}

} // namespace shapescope::tflite
