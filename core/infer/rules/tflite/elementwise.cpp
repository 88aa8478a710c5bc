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
    if (!node.output(0).contents) return;
    for (Element& element : *node.output(0).contents)
        element = elements::apply(elements::Unary::Not, element, DType::Bool);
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
    contents::fill(node.output(0), [&](const contents::Index& index) {
        return elements::apply(Operation, contents::at(input, index), input.dtype);
    });
}

void cast(RuleContext& node) {
    node.set(0, tensors::converted(node.input(0), node.declared(0).dtype));
}

void bitcast(RuleContext& node) {
    const int from = infoOf(node.input(0).dtype).bits;
    const int to = infoOf(node.declared(0).dtype).bits;
    if (from == 0 || to == 0) throw Undetermined{"the width of an element is unknown"};
    node.setShape(0, from > to   ? chain(node.shape(0), {from / to})
                     : from < to ? part(node.shape(0, 1, SIZE_MAX), 0, node.shape(0).size() - 1)
                                 : node.shape(0));
}

void chooseElements(RuleContext& node) {
    node.output(0).dtype = node.input(1).dtype;
    contents::fill(node.output(0), [&](const contents::Index& index) {
        return elements::choose(contents::at(node.input(0), index), contents::at(node.input(1), index),
                                contents::at(node.input(2), index));
    });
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
    std::vector<std::size_t> axes;
    for (const Int axis : node.shape(0).empty() ? std::vector<Int>() : node.constants(1)) {
        // An axis may be named twice.
        if (const std::size_t index = axisIndex(axis, node.shape(0).size()); std::ranges::count(axes, index) == 0)
            axes.push_back(index);
    }
    node.setShape(0, shapes::reduce(node.shape(0), axes, option(node, "keep_dims") != 0));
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

// clang-format off
constexpr auto kLiteElementwise = std::to_array<Operator>({
    {"ADD STABLEHLO_ADD", "lhs rhs", "output:?", Arithmetic, binary<Binary::Add>, "Adds, element by element."},
    {"SUB STABLEHLO_SUBTRACT", "lhs rhs", "output:?", Arithmetic, binary<Binary::Subtract>, "Subtracts, element by element."},
    {"MUL STABLEHLO_MULTIPLY", "lhs rhs", "output:?", Arithmetic, binary<Binary::Multiply>, "Multiplies, element by element."},
    {"DIV STABLEHLO_DIVIDE", "lhs rhs", "output:?", Arithmetic, binary<Binary::Divide>, "Divides, element by element."},
    {"FLOOR_DIV", "lhs rhs", "output:?", Arithmetic, flooredQuotient, "Divides and rounds down."},
    {"FLOOR_MOD", "lhs rhs", "output:?", Arithmetic, binary<Binary::Modulo>, "The remainder, with the sign of the divisor."},
    {"POW STABLEHLO_POWER", "lhs rhs", "output:?", Arithmetic, binary<Binary::Power>, "Raises to a power."},
    {"MINIMUM STABLEHLO_MINIMUM", "lhs rhs", "output:?", Arithmetic, binary<Binary::Min>, "The smaller of each pair."},
    {"MAXIMUM STABLEHLO_MAXIMUM", "lhs rhs", "output:?", Arithmetic, binary<Binary::Max>, "The larger of each pair."},
    {"EQUAL", "lhs rhs", "output:?", Arithmetic, binary<Binary::Equal>, "Where the two are equal."},
    {"NOT_EQUAL", "lhs rhs", "output:?", Arithmetic, notEqual, "Where the two differ."},
    {"LESS", "lhs rhs", "output:?", Arithmetic, binary<Binary::Less>, "Where the first is smaller."},
    {"LESS_EQUAL", "lhs rhs", "output:?", Arithmetic, binary<Binary::LessOrEqual>, "Where the first is not larger."},
    {"GREATER", "lhs rhs", "output:?", Arithmetic, binary<Binary::Greater>, "Where the first is larger."},
    {"GREATER_EQUAL", "lhs rhs", "output:?", Arithmetic, binary<Binary::GreaterOrEqual>, "Where the first is not smaller."},
    {"LOGICAL_AND", "lhs rhs", "output:?", Arithmetic, binary<Binary::And>, "Where both are true."},
    {"LOGICAL_OR", "lhs rhs", "output:?", Arithmetic, binary<Binary::Or>, "Where either is true."},
    {"SQUARED_DIFFERENCE ATAN2 BITWISE_XOR RIGHT_SHIFT STABLEHLO_AND STABLEHLO_OR STABLEHLO_REMAINDER STABLEHLO_SHIFT_LEFT STABLEHLO_COMPARE", "lhs rhs", "output:?", Arithmetic, broadcastBoth, "Combines two tensors, element by element."},
    {"PRELU", "input alpha", "output:?", Activation, broadcastBoth, "Scales what is negative by a learnt slope."},
    {"ADD_N", "inputs*", "output:?", Arithmetic, likeInput, "Adds any number of tensors of one shape."},
    {"NEG STABLEHLO_NEGATE", "input", "output:?", Arithmetic, unary<Unary::Negate>, "Changes each sign."},
    {"ABS STABLEHLO_ABS", "input", "output:?", Arithmetic, unary<Unary::Absolute>, "Drops each sign."},
    {"FLOOR STABLEHLO_FLOOR", "input", "output:?", Arithmetic, unary<Unary::Floor>, "Rounds down."},
    {"CEIL", "input", "output:?", Arithmetic, unary<Unary::Ceil>, "Rounds up."},
    {"ROUND", "input", "output:?", Arithmetic, unary<Unary::Round>, "Rounds to the nearest integer, and halves to an even one."},
    {"SQRT", "input", "output:?", Arithmetic, unary<Unary::Sqrt>, "The square root of each element."},
    {"SIGN", "input", "output:?", Arithmetic, unary<Unary::Sign>, "The sign of each element."},
    {"LOGICAL_NOT", "input", "output:?", Arithmetic, unary<Unary::Not>, "Where it is false."},
    {"EXP LOG SIN COS RSQRT SQUARE REAL IMAG COMPLEX_ABS BUCKETIZE STABLEHLO_COSINE STABLEHLO_EXPONENTIAL STABLEHLO_LOG STABLEHLO_RSQRT STABLEHLO_CBRT", "input", "output:?", Arithmetic, likeInput, "Applies this function to each element."},
    {"RELU", "input", "output:?", Activation, unary<Unary::Relu>, "Sets what is negative to 0."},
    {"RELU6 RELU_N1_TO_1 RELU_0_TO_1", "input", "output:?", Activation, likeInput, "Clamps to the range in its name."},
    {"LOGISTIC TANH ELU GELU LEAKY_RELU HARD_SWISH STABLEHLO_LOGISTIC STABLEHLO_TANH", "input", "output:?", Activation, likeInput, "Applies this activation to each element."},
    {"SOFTMAX LOG_SOFTMAX", "input", "output:?", Activation, likeInput, "Turns scores along the last axis into probabilities, or their logarithms."},
    {"L2_NORMALIZATION LOCAL_RESPONSE_NORMALIZATION", "input", "output:?", Normalisation, likeInput, "Divides by a norm over the channels."},
    {"CAST STABLEHLO_CONVERT", "input", "output:?", Conversion, cast, "Converts to another dtype."},
    {"BITCAST", "input", "output:?", Conversion, bitcast, "Reads the same bytes as another dtype."},
    {"QUANTIZE", "input", "output:?", Conversion, likeInput, "To integers with the output's scale and zero point."},
    {"DEQUANTIZE", "input", "output:?", Conversion, likeInput, "From quantised integers or float16 to float32."},
    {"FAKE_QUANT", "input", "output:?", Conversion, likeInput, "Rounds as quantising would, but stays float."},
    {"DENSIFY", "input", "output:?", Conversion, likeInput, "Writes a sparse weight out in full."},
    {"SELECT", "condition x y", "output:?", Indexing, selectAlike, "Takes each element, or each row, from one of two tensors."},
    {"SELECT_V2 STABLEHLO_SELECT", "condition x y", "output:?", Indexing, selectStretched, "Takes each element from one of two tensors."},
    {"MEAN", "input axes", "output:?", Reduction, reduce, "The mean over some axes."},
    {"SUM", "input axes", "output:?", Reduction, reduceElements<Binary::Add>, "The sum over some axes."},
    {"REDUCE_PROD", "input axes", "output:?", Reduction, reduceElements<Binary::Multiply>, "The product over some axes."},
    {"REDUCE_MAX", "input axes", "output:?", Reduction, reduceElements<Binary::Max>, "The largest along some axes."},
    {"REDUCE_MIN", "input axes", "output:?", Reduction, reduceElements<Binary::Min>, "The smallest along some axes."},
    {"REDUCE_ANY", "input axes", "output:?", Reduction, reduceElements<Binary::Or>, "Whether any is true along some axes."},
    {"REDUCE_ALL", "input axes", "output:?", Reduction, reduceElements<Binary::And>, "Whether all are true along some axes."},
    {"ARG_MAX ARG_MIN", "input axis", "output:?", Reduction, extremeIndex, "The position of the extreme along an axis."},
    {"CUMSUM", "input axis", "output:?", Reduction, likeInput, "Running sums along an axis."},
});
// clang-format on

} // namespace

std::span<const Operator> elementwiseOperators() {
    return kLiteElementwise;
}

} // namespace shapescope::tflite
