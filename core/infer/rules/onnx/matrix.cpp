#include "core/infer/engine.h"
#include "core/infer/rules/onnx/common.h"

namespace shapescope::onnx {
namespace {

void gemm(RuleContext& node) {
    gemmOf(node, 1, 2);
}

void einsum(RuleContext& node) {
    std::vector<Shape> operands;
    for (std::size_t i = 0; i < node.inputCount(); ++i) operands.push_back(node.shape(i));
    const shapes::Product result = shapes::einsum(node.ledger(), node.text("equation", ""), operands);
    node.setShape(0, result.shape);
    node.setMacs(result.macs);
}

void determinant(RuleContext& node) {
    const Shape& x = node.shape(0, 2, kAnyRank);
    node.ledger().requireEqual(x.back(), x[x.size() - 2], "the rows and columns");
    node.setShape(0, part(x, 0, x.size() - 2));
}

template <Int Gates>
void recurrent(RuleContext& node) {
    const Shape& weights = node.shape(1, 3, 3);
    node.ledger().requireEqual(node.shape(0, 3, 3)[2], weights[2], "the features and the weights' input size");
    recur(node, Gates);
}

constexpr auto kMatrices = std::to_array<Operator>({
    {
        .name = "Det",
        .inputs = "X",
        .outputs = "Y",
        .family = Reduction,
        .rule = determinant,
        .summary = "The determinant of each matrix.",
    },
    {
        .name = "Einsum",
        .inputs = "Inputs*",
        .outputs = "Output",
        .family = Matrix,
        .traits = {Trait::OneDType},
        .rule = einsum,
        .summary = "Products and sums, as an equation over named axes says.",
    },
    {
        .name = "GRU",
        .inputs = "X W R B sequence_lens initial_h",
        .outputs = "Y Y_h",
        .defaults = "layout=0",
        .family = Recurrent,
        .rule = recurrent<3>,
        .summary = "A layer of gated recurrent units.",
    },
    {
        .name = "Gemm",
        .inputs = "A B C",
        .outputs = "Y",
        .defaults = "alpha=1 beta=1 transA=0 transB=0",
        .family = Matrix,
        .traits = {Trait::OneDType},
        .rule = gemm,
        .summary = "αAB + βC, with either matrix transposed if asked.",
    },
    {
        .name = "LSTM",
        .inputs = "X W R B sequence_lens initial_h initial_c P",
        .outputs = "Y Y_h Y_c",
        .defaults = "layout=0",
        .family = Recurrent,
        .rule = recurrent<4>,
        .summary = "A long short-term memory layer.",
    },
    {
        .name = "MatMul",
        .inputs = "A B",
        .outputs = "Y",
        .family = Matrix,
        .traits = {Trait::OneDType},
        .rule = matmulOf<0, 1>,
        .summary = "Matrix product over the last two axes.",
    },
    {
        .name = "MatMulInteger",
        .inputs = "A B a_zero_point b_zero_point",
        .outputs = "Y:int32",
        .family = Matrix,
        .rule = matmulOf<0, 1>,
        .summary = "Matrix product of 8-bit integers, summed in 32 bits.",
    },
    {
        .name = "QLinearMatMul",
        .inputs = "a a_scale a_zero_point b b_scale b_zero_point y_scale y_zero_point",
        .outputs = "y:7",
        .family = Matrix,
        .rule = matmulOf<0, 3>,
        .summary = "Matrix product, quantised on both sides.",
    },
    {
        .name = "RNN",
        .inputs = "X W R B sequence_lens initial_h",
        .outputs = "Y Y_h",
        .defaults = "layout=0",
        .family = Recurrent,
        .rule = recurrent<1>,
        .summary = "A plain recurrent layer.",
    },
});

} // namespace

void gemmOf(RuleContext& node, std::size_t b, std::size_t bias) {
    const auto matrix = [&](std::size_t input, std::string_view transposed) {
        const Shape& shape = node.shape(input, 2, 2);
        return node.flag(transposed) ? shapes::turned(shape) : shape;
    };
    const shapes::Product result = shapes::matmul(node.ledger(), matrix(0, "transA"), matrix(b, "transB"));
    if (node.has(bias) && node.input(bias).shape) shapes::stretch(node.ledger(), node.shape(bias), result.shape);
    node.setShape(0, result.shape);
    node.setMacs(result.macs);
}

void recur(RuleContext& node, Int gates) {
    constexpr std::size_t kLengths = 4;
    constexpr std::size_t kFirstState = 5;
    Ledger& ledger = node.ledger();
    const bool batchFirst = node.flag("layout");
    const Shape& x = node.shape(0, 3, 3);
    const Dim& time = x[batchFirst ? 1 : 0];
    const Dim& batch = x[batchFirst ? 0 : 1];
    node.engine().markRole(time, AxisRole::Time);
    node.engine().markRole(batch, AxisRole::Batch);

    const Dim directions = node.text("direction", "forward") == "bidirectional" ? 2 : 1;
    const Dim hidden = node.attribute("hidden_size") ? node.integer("hidden_size") : node.shape(2, 3, 3)[2];
    const Shape state = batchFirst ? Shape{batch, directions, hidden} : Shape{directions, batch, hidden};
    if (node.has(kLengths))
        ledger.requireEqual(batch, node.shape(kLengths, 1, 1)[0], "the batch and the number of lengths");
    for (const std::size_t initial : {kFirstState, kFirstState + 1}) {
        if (node.has(initial)) shapes::same(ledger, state, node.shape(initial, 3, 3));
    }
    node.setShape(0, batchFirst ? Shape{batch, time, directions, hidden} : Shape{time, directions, batch, hidden});
    node.setShape(1, state);
    node.setShape(2, state);
    node.setMacs(time * batch * directions * gates * hidden * (x[2] + hidden));
}

std::span<const Operator> matrixOperators() {
    return kMatrices;
}

} // namespace shapescope::onnx
