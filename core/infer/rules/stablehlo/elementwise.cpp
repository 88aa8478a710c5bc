#include "core/infer/rules/stablehlo/common.h"

namespace shapescope::stablehlo {
namespace {

using elements::Binary;
using elements::Unary;

void matchShapes(RuleContext& node) {
    node.setShape(0, shapes::same(node.ledger(), node.shape(0), node.shape(1)));
}

void combineAs(RuleContext& node, Binary operation) {
    matchShapes(node);
    const TensorType& first = node.input(0);
    // Logic on integers works on their bits, and arithmetic on truth values is logic.
    const bool isLogic = operation >= Binary::And;
    const bool isComparison = operation >= Binary::Equal && !isLogic;
    const bool isFollowed = isComparison || isLogic == (first.dtype == DType::Bool);
    if (!isFollowed || !first.contents || !node.input(1).contents) return;
    node.set(0, tensors::combined(node.ledger(), operation, first, node.input(1), first.dtype));
}

template <Binary Operation>
void combineBoth(RuleContext& node) {
    combineAs(node, Operation);
}

void compareBoth(RuleContext& node) {
    static const std::map<std::string, Binary> kDirections{{"EQ", Binary::Equal},   {"NE", Binary::Equal},
                                                           {"LT", Binary::Less},    {"LE", Binary::LessOrEqual},
                                                           {"GT", Binary::Greater}, {"GE", Binary::GreaterOrEqual}};
    const auto direction = kDirections.find(node.text("comparison_direction", ""));
    if (direction == kDirections.end()) return matchShapes(node);
    combineAs(node, direction->second);
    node.output(0).dtype = DType::Bool;
    if (direction->first == "NE") contents::negate(node.output(0));
}

template <Unary Operation>
void applyToEach(RuleContext& node) {
    likeFirst(node);
    const TensorType& input = node.input(0);
    if (!input.contents || (Operation == Unary::Not) != (input.dtype == DType::Bool)) return;
    node.output(0).dtype = input.dtype;
    contents::apply(node.output(0), Operation, input);
}

void stretchBoth(RuleContext& node) {
    Shape shape;
    for (std::size_t i = 0; i < node.inputCount(); ++i) shape = shapes::broadcast(node.ledger(), shape, node.shape(i));
    node.setShape(0, shape);
}

void selectEach(RuleContext& node) {
    node.setShape(0, shapes::same(node.ledger(), node.shape(1), node.shape(2)));
    if (node.input(0).contents) contents::choose(node.output(0), node.input(0), node.input(1), node.input(2));
}

void clampEach(RuleContext& node) {
    node.setShape(0, node.shape(1));
    if (!node.input(1).contents) return;
    const DType dtype = node.input(1).dtype;
    const TensorType raised = tensors::combined(node.ledger(), Binary::Max, node.input(1), node.input(0), dtype);
    node.set(0, tensors::combined(node.ledger(), Binary::Min, raised, node.input(2), dtype));
}

void convertEach(RuleContext& node) {
    node.set(0, tensors::converted(node.input(0), node.declared(0).dtype));
}

void reinterpret(RuleContext& node) {
    const int from = infoOf(node.input(0).dtype).bits;
    const int to = infoOf(node.declared(0).dtype).bits;
    if (from == 0 || to == 0) throw Undetermined{"the width of an element is unknown"};
    const Shape& shape = node.shape(0, from < to ? 1 : 0, SIZE_MAX);
    node.setShape(0, from > to ? chain(shape, {from / to}) : part(shape, 0, shape.size() - (from < to ? 1 : 0)));
}

void forwardAll(RuleContext& node) {
    for (std::size_t i = 0; i < node.outputCount(); ++i) node.set(i, node.input(i));
}

constexpr auto kElementwiseRows = std::to_array<Operator>({
    {
        .name = "add",
        .inputs = "lhs rhs",
        .outputs = "result:?",
        .family = Arithmetic,
        .rule = combineBoth<Binary::Add>,
        .summary = "Adds, element by element.",
    },
    {
        .name = "subtract",
        .inputs = "lhs rhs",
        .outputs = "result:?",
        .family = Arithmetic,
        .rule = combineBoth<Binary::Subtract>,
        .summary = "Subtracts, element by element.",
    },
    {
        .name = "multiply",
        .inputs = "lhs rhs",
        .outputs = "result:?",
        .family = Arithmetic,
        .rule = combineBoth<Binary::Multiply>,
        .summary = "Multiplies, element by element.",
    },
    {
        .name = "divide",
        .inputs = "lhs rhs",
        .outputs = "result:?",
        .family = Arithmetic,
        .rule = combineBoth<Binary::Divide>,
        .summary = "Divides, and rounds integers towards zero.",
    },
    {
        .name = "remainder",
        .inputs = "lhs rhs",
        .outputs = "result:?",
        .family = Arithmetic,
        .rule = combineBoth<Binary::Remainder>,
        .summary = "The remainder, with the sign of the dividend.",
    },
    {
        .name = "power",
        .inputs = "lhs rhs",
        .outputs = "result:?",
        .family = Arithmetic,
        .rule = combineBoth<Binary::Power>,
        .summary = "Raises to a power.",
    },
    {
        .name = "minimum",
        .inputs = "lhs rhs",
        .outputs = "result:?",
        .family = Arithmetic,
        .rule = combineBoth<Binary::Min>,
        .summary = "The smaller of each pair.",
    },
    {
        .name = "maximum",
        .inputs = "lhs rhs",
        .outputs = "result:?",
        .family = Arithmetic,
        .rule = combineBoth<Binary::Max>,
        .summary = "The larger of each pair.",
    },
    {
        .name = "and",
        .inputs = "lhs rhs",
        .outputs = "result",
        .family = Arithmetic,
        .rule = combineBoth<Binary::And>,
        .summary = "The bits that both have.",
    },
    {
        .name = "or",
        .inputs = "lhs rhs",
        .outputs = "result",
        .family = Arithmetic,
        .rule = combineBoth<Binary::Or>,
        .summary = "The bits that either has.",
    },
    {
        .name = "xor",
        .inputs = "lhs rhs",
        .outputs = "result",
        .family = Arithmetic,
        .rule = combineBoth<Binary::Xor>,
        .summary = "The bits that just one has.",
    },
    {
        .name = "compare",
        .inputs = "lhs rhs",
        .outputs = "result:bool",
        .family = Arithmetic,
        .rule = compareBoth,
        .summary = "Compares, element by element.",
    },
    {
        .name = "atan2 complex shift_left shift_right_arithmetic shift_right_logical next_after polygamma zeta",
        .inputs = "lhs rhs",
        .outputs = "result:?",
        .family = Arithmetic,
        .rule = matchShapes,
        .summary = "Combines two tensors, element by element.",
    },
    {
        .name = "broadcast_add broadcast_subtract broadcast_multiply broadcast_divide broadcast_remainder "
                "broadcast_power broadcast_minimum broadcast_maximum broadcast_and broadcast_or broadcast_xor "
                "broadcast_compare broadcast_select broadcast_atan2",
        .inputs = "operands*",
        .outputs = "result:?",
        .family = Arithmetic,
        .rule = stretchBoth,
        .summary = "Stretches tensors to one shape, and combines them.",
    },
    {
        .name = "negate",
        .inputs = "operand",
        .outputs = "result:?",
        .family = Arithmetic,
        .rule = applyToEach<Unary::Negate>,
        .summary = "Changes each sign.",
    },
    {
        .name = "abs",
        .inputs = "operand",
        .outputs = "result:?",
        .family = Arithmetic,
        .rule = applyToEach<Unary::Absolute>,
        .summary = "The magnitude of each element.",
    },
    {
        .name = "sign",
        .inputs = "operand",
        .outputs = "result:?",
        .family = Arithmetic,
        .rule = applyToEach<Unary::Sign>,
        .summary = "The sign of each element.",
    },
    {
        .name = "floor",
        .inputs = "operand",
        .outputs = "result:?",
        .family = Arithmetic,
        .rule = applyToEach<Unary::Floor>,
        .summary = "Rounds down.",
    },
    {
        .name = "ceil",
        .inputs = "operand",
        .outputs = "result:?",
        .family = Arithmetic,
        .rule = applyToEach<Unary::Ceil>,
        .summary = "Rounds up.",
    },
    {
        .name = "not",
        .inputs = "operand",
        .outputs = "result",
        .family = Arithmetic,
        .rule = applyToEach<Unary::Not>,
        .summary = "Turns each bit.",
    },
    {
        .name = "exponential exponential_minus_one log log_plus_one sqrt rsqrt cbrt square sine cosine tan asin acos "
                "atan sinh cosh asinh acosh atanh erf erfc erf_inv lgamma digamma bessel_i1e real imag conj is_finite "
                "is_inf is_pos_inf is_neg_inf popcnt count_leading_zeros round_nearest_afz round_nearest_even "
                "reduce_precision constant_like",
        .inputs = "operand",
        .outputs = "result:?",
        .family = Arithmetic,
        .rule = likeFirst,
        .summary = "Applies this function to each element.",
    },
    {
        .name = "logistic tanh",
        .inputs = "operand",
        .outputs = "result:?",
        .family = Activation,
        .rule = likeFirst,
        .summary = "Applies this activation to each element.",
    },
    {
        .name = "map",
        .inputs = "inputs*",
        .outputs = "result:?",
        .family = Arithmetic,
        .rule = likeFirst,
        .summary = "Applies its body to each element.",
    },
    {
        .name = "select",
        .inputs = "pred on_true on_false",
        .outputs = "result:1",
        .family = Indexing,
        .rule = selectEach,
        .summary = "Takes each element from one of two tensors.",
    },
    {
        .name = "clamp",
        .inputs = "min operand max",
        .outputs = "result:1",
        .family = Arithmetic,
        .rule = clampEach,
        .summary = "Keeps each element within limits.",
    },
    {
        .name = "convert",
        .inputs = "operand",
        .outputs = "result:?",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = convertEach,
        .summary = "Converts to another dtype.",
    },
    {
        .name = "bitcast_convert",
        .inputs = "operand",
        .outputs = "result:?",
        .family = Conversion,
        .rule = reinterpret,
        .summary = "Reads the same bytes as another dtype.",
    },
    {
        .name = "uniform_quantize",
        .inputs = "operand",
        .outputs = "result:?",
        .family = Conversion,
        .rule = likeFirst,
        .summary = "To integers with the scale and zero point of the result's type.",
    },
    {
        .name = "uniform_dequantize",
        .inputs = "operand",
        .outputs = "result:?",
        .family = Conversion,
        .traits = {Trait::Casts, Trait::Dequantises},
        .rule = likeFirst,
        .summary = "From quantised integers to floats.",
    },
    {
        .name = "optimization_barrier sdy.sharding_constraint",
        .inputs = "operands*",
        .outputs = "results*:?",
        .family = Layout,
        .traits = {Trait::Forwards},
        .rule = forwardAll,
        .summary = "Gives its inputs unchanged; it only directs the compiler.",
    },
    {
        .name = "all_reduce collective_permute collective_broadcast",
        .inputs = "operands*",
        .outputs = "results*:?",
        .family = Reduction,
        .rule = likeInputs,
        .summary = "Exchanges tensors between devices.",
    },
});

} // namespace

std::span<const Operator> elementwiseOperators() {
    return kElementwiseRows;
}

} // namespace shapescope::stablehlo
