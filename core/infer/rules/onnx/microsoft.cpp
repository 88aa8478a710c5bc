#include <algorithm>

#include "core/infer/rules/onnx/common.h"

namespace shapescope::onnx {
namespace {

template <Channels Order>
void fusedConv(RuleContext& node) {
    convolve(node, 1, Order);
}

void nhwcConv(RuleContext& node) {
    // Unlike the other channels-last convolutions, this one keeps its weights channels-last too.
    const Shape& weights = node.shape(1, 4, 4);
    const Shape& x = node.shape(0, 4, 4);
    if (!node.attribute("kernel_shape") || node.integers("kernel_shape") != constantsOf(part(weights, 1, 3))) {
        return node.setShape(0, {x[0], {}, {}, weights[0]});
    }
    pool(node, Channels::Last);
    const Shape y = with(node.output(0).shape.value_or(x), 3, weights[0]);
    node.setShape(0, y);
    node.setMacs(product(y) * product(part(weights, 1)));
}

void quantisedConv(RuleContext& node) {
    convolve(node, 3, channelsOf(node));
}

void convTransposeWithPads(RuleContext& node) {
    convolveTransposed(node, node.has(2) ? node.dims(2) : Shape());
}

template <Channels Order>
void plainPooling(RuleContext& node) {
    pool(node, Order);
}

void quantisedPool(RuleContext& node) {
    pool(node, channelsOf(node));
}

void quantisedGlobalPool(RuleContext& node) {
    poolGlobally(node, channelsOf(node));
}

void quantisedConcat(RuleContext& node) {
    concatEvery(node, 2, 3);
}

void reduceByAttribute(RuleContext& node) {
    reduceAxes(node, node.integers("axes"));
}

void reduceSumInteger(RuleContext& node) {
    node.output(0).dtype = node.input(0).dtype == DType::UInt8 ? DType::UInt32 : DType::Int32;
    reduceByAttribute(node);
}

void fusedGemm(RuleContext& node) {
    gemmOf(node, 1, 2);
}

void gemmFloat8(RuleContext& node) {
    dtypeFromAttribute(node, "dtype");
    gemmOf(node, 1, 2);
}

void quantisedGemm(RuleContext& node) {
    if (!node.has(8)) node.output(0).dtype = DType::Float32;
    gemmOf(node, 3, 6);
}

void fusedMatMul(RuleContext& node) {
    const auto operand = [&](std::size_t input, std::string_view transposed, std::string_view batchTransposed) {
        Shape shape = node.shape(input);
        if (shape.size() < 2) return shape;
        if (node.flag(batchTransposed)) std::rotate(shape.begin(), shape.begin() + 1, shape.end() - 1);
        if (node.flag(transposed)) std::swap(shape.back(), shape[shape.size() - 2]);
        return shape;
    };
    const shapes::Product result =
        shapes::matmul(node.ledger(), operand(0, "transA", "transBatchA"), operand(1, "transB", "transBatchB"));
    node.setShape(0, result.shape);
    node.setMacs(result.macs);
}

/// The weights are packed, so attributes give their true shape.
void packedMatMul(RuleContext& node) {
    Shape weights{node.integer("K"), node.integer("N")};
    if (!node.flag("transB", true)) std::swap(weights[0], weights[1]);
    const shapes::Product result = shapes::matmul(node.ledger(), node.shape(0), weights);
    node.setShape(0, result.shape);
    node.setMacs(result.macs);
}

void matMulInteger16(RuleContext& node) {
    const bool bothUnsigned = node.input(0).dtype == DType::UInt16 && node.input(1).dtype == DType::UInt16;
    node.output(0).dtype = bothUnsigned ? DType::UInt32 : DType::Int32;
    matmulOf<0, 1>(node);
}

void quantisedLstm(RuleContext& node) {
    recur(node, 4);
}

void gatherBlockQuantised(RuleContext& node) {
    Shape data = node.shape(0, 1, kAnyRank);
    const Int bits = node.integer("bits", 4);
    if (node.input(0).dtype == DType::UInt8 && bits > 0 && bits <= 8)
        data.back() = data.back() * (8 / bits); // several to a byte
    node.setShape(0, shapes::gather(data, node.shape(1), axisIndex(node.integer("gather_axis", 0), data.size())));
}

void torchEmbedding(RuleContext& node) {
    node.setShape(0, shapes::gather(node.shape(0, 2, 2), node.shape(1), 0));
}

void embedLayerNormalisation(RuleContext& node) {
    constexpr std::size_t kMask = 7;
    constexpr std::size_t kPositionIds = 8;
    Shape ids = node.shape(0, 2, 2);
    for (const std::size_t other : {std::size_t{1}, kMask}) {
        if (node.has(other)) ids = shapes::same(node.ledger(), ids, node.shape(other, 2, 2));
    }
    if (!node.has(kPositionIds))
        node.ledger().requireAtLeast(node.shape(3, 2, 2)[0], ids[1], "the table of positions and the sequence");
    const Shape result = chain(ids, {node.shape(2, 2, 2)[1]});
    node.setShape(0, result);
    node.setShape(1, {ids[0]});
    node.setShape(2, result);
}

void skipLayerNormalisation(RuleContext& node) {
    const Shape& input = node.shape(0, 1, kAnyRank);
    node.setShape(0, input);
    node.setShape(3, input);
    node.setShape(1, with(input, input.size() - 1, 1));
    node.setShape(2, with(input, input.size() - 1, 1));
}

void biasSplitGelu(RuleContext& node) {
    const Shape& x = node.shape(0, 3, 3);
    node.setShape(0, with(x, 2, node.ledger().requireDivisible(x[2], 2, "the features and their two halves")));
}

void expandDims(RuleContext& node) {
    const MaybeInt axis = node.scalar(1).constant();
    const Shape& x = node.shape(0);
    node.setShape(0, axis ? shapes::inserted(x, axisIndex(*axis, x.size() + 1), 1) : Shape(x.size() + 1));
}

void pairwiseDistance(RuleContext& node) {
    node.setShape(0, {node.shape(0, 2, 2)[0], node.shape(1, 2, 2)[0]});
}

void cropAndResize(RuleContext& node) {
    node.setShape(0, chain({node.shape(1, 2, 2)[0], node.shape(0, 4, 4)[1]}, node.sizes(3, "crop")));
}

void murmurHash(RuleContext& node) {
    node.output(0).dtype = node.flag("positive", true) ? DType::UInt32 : DType::Int32;
    sameShape(node);
}

void uniqueInOrder(RuleContext& node) {
    const Dim& length = node.shape(0, 1, 1)[0];
    const Dim count = node.ledger().dataSize("unique", 0, length);
    node.setShape(0, {count});
    node.setShape(1, {length});
    node.setShape(2, {count});
}

void tokenizer(RuleContext& node) {
    node.setShape(0, chain(node.shape(0), {node.ledger().dataSize("tokens", 0, {})}));
}

void unfold(RuleContext& node) {
    const Shape& x = node.shape(0);
    const std::size_t axis = axisIndex(node.integer("dim", -1), x.size());
    const Dim size = node.integer("size");
    node.setShape(
        0, chain(with(x, axis, shapes::window(node.ledger(), x[axis], {size, node.integer("step", 1)})), {size}));
}

void mixtureOfExperts(RuleContext& node) {
    sameShape(node);
    node.setMacs({}); // which experts run, and how wide they are, depends on the packing
}

// clang-format off
constexpr auto kMicrosoft = std::to_array<Operator>({
    {"BiasAdd", "X bias skip", "Y", Arithmetic, sameShape, "Adds a bias and a skip connection."},
    {"BiasDropout", "data bias residual ratio training_mode", "output mask:bool", Activation, sameShape, "Bias, dropout and a skip connection in one."},
    {"BiasGelu", "A B", "C", Activation, sameShape, "GELU of the input plus a bias."},
    {"BiasSoftmax", "data bias", "output", Activation, sameShape, "Softmax of the input plus a bias."},
    {"BiasSplitGelu", "X bias", "Y", Activation, biasSplitGelu, "Adds a bias, then gates one half by the GELU of the other."},
    {"CDist", "A B", "C", Reduction, pairwiseDistance, "The distance between each row of A and each of B."},
    {"CausalConvWithState", "input weight bias past_state", "output present_state", Convolution, causalConvolution, "Convolves each channel over past steps only, and keeps the last of them."},
    {"ComplexMul", "A B", "C", Arithmetic, broadcastOf<0, 1>, "Product of complex numbers."},
    {"ComplexMulConj", "A B", "C", Arithmetic, broadcastOf<0, 1>, "Product of A and the conjugate of B."},
    {"ConvTransposeWithDynamicPads", "X W Pads B", "Y", Convolution, convTransposeWithPads, "A transposed convolution whose pads are an input."},
    {"CropAndResize", "X rois batch_indices crop_size", "Y", Pooling, cropAndResize, "Interpolates each region to a given size."},
    {"DequantizeLinear", "x x_scale x_zero_point", "y:1", Conversion, sameShape, "(x − zero point) × scale."},
    {"DynamicQuantizeLSTM", "X W R B sequence_lens initial_h initial_c P W_scale W_zero_point R_scale R_zero_point", "Y Y_h Y_c", Recurrent, quantisedLstm, "An LSTM with 8-bit weights."},
    {"DynamicQuantizeMatMul", "A B b_scale b_zero_point bias", "Y", Matrix, matmulOf<0, 1>, "Quantises A, then multiplies by 8-bit weights."},
    {"EmbedLayerNormalization", "input_ids segment_ids word_embedding position_embedding segment_embedding gamma beta mask position_ids", "output:2 mask_index:int32 embedding_sum:2", Normalisation, embedLayerNormalisation, "Sums word, position and segment embeddings, and normalises."},
    {"ExpandDims", "X axis", "Y", Layout, expandDims, "Adds an axis of size 1."},
    {"FastGelu", "X bias", "Y", Activation, sameShape, "GELU by way of tanh, after an optional bias."},
    {"FusedConv", "X W B Z", "Y", Convolution, fusedConv<Channels::First>, "A convolution with its activation."},
    {"FusedGemm", "A B C", "Y", Matrix, fusedGemm, "A Gemm with its activation."},
    {"FusedMatMul", "A B", "Y", Matrix, fusedMatMul, "A matrix product with transposes and a scale."},
    {"FusedMatMulActivation", "A B", "Y", Matrix, fusedMatMul, "A matrix product with transposes, a scale and an activation."},
    {"GatherBlockQuantized", "data indices scales zero_points", "output:2", Indexing, gatherBlockQuantised, "Picks rows of a block-quantised table, and dequantises them."},
    {"GatherND", "data indices", "output", Indexing, gatherNd, "Picks slices by tuples of indices."},
    {"Gelu", "X", "Y", Activation, sameShape, "x times the normal distribution's probability of less than x."},
    {"GemmFastGelu", "X W bias", "Y", Matrix, matmulOf<0, 1>, "A matrix product followed by FastGelu."},
    {"GemmFloat8", "A B C scaleA scaleB scaleY", "Y:float32", Matrix, gemmFloat8, "A Gemm that also takes 8-bit floats."},
    {"GridSample", "X Grid", "Y", Pooling, gridSample, "Interpolates the input at given positions."},
    {"GroupNorm", "X gamma beta", "Y", Normalisation, sameShape, "Group normalisation, with an optional SiLU."},
    {"Inverse", "X", "Y", Arithmetic, sameShape, "The inverse of each matrix."},
    {"MatMulBnb4", "A B absmax", "Y", Matrix, packedMatMul, "A matrix product with bitsandbytes' 4-bit weights."},
    {"MatMulInteger16", "A B", "Y:?", Matrix, matMulInteger16, "Matrix product of 16-bit integers."},
    {"MatMulIntegerToFloat", "A B a_scale b_scale a_zero_point b_zero_point bias", "Y:2", Matrix, matmulOf<0, 1>, "Matrix product of 8-bit integers, scaled to floats."},
    {"MatMulNBits", "A B scales zero_points g_idx bias", "Y", Matrix, packedMatMul, "A matrix product with block-quantised weights of a few bits."},
    {"MaxpoolWithMask", "X M", "Y", Pooling, plainPooling<Channels::First>, "The largest unmasked element of each window."},
    {"MoE", "input router_probs fc1_experts_weights fc1_experts_bias fc2_experts_weights fc2_experts_bias fc3_experts_weights fc3_experts_bias", "output", Matrix, mixtureOfExperts, "Sends each token through its best experts."},
    {"MulInteger", "A A_zero_point B B_zero_point", "C:int32", Arithmetic, broadcastOf<0, 2>, "Product of 8-bit integers, in 32 bits."},
    {"MurmurHash3", "X", "Y:?", Conversion, murmurHash, "A 32-bit hash of each element."},
    {"NGramRepeatBlock", "input_ids scores", "scores_out:1", Indexing, sameShape<1>, "Forbids tokens that would repeat an n-gram."},
    {"NhwcConv", "X W B", "Y", Convolution, nhwcConv, "A convolution with channels last."},
    {"NhwcFusedConv", "X W B Z", "Y", Convolution, fusedConv<Channels::Last>, "A convolution with channels last, and its activation."},
    {"NhwcMaxPool", "x", "y", Pooling, plainPooling<Channels::Last>, "Max pooling with channels last."},
    {"Pad", "data pads value", "output", Layout, pad, "Adds elements at the ends of axes."},
    {"QEmbedLayerNormalization", "input_ids segment_ids word_embedding_quant position_embedding_quant segment_embedding gamma_quant beta_quant mask quantisation*", "layernorm_out:float32 mask_index_out:int32", Normalisation, embedLayerNormalisation, "EmbedLayerNormalization with 8-bit tables."},
    {"QGemm", "A a_scale a_zero_point B b_scale b_zero_point C y_scale y_zero_point", "Y:8", Matrix, quantisedGemm, "A quantised Gemm."},
    {"QLinearAdd", "A A_scale A_zero_point B B_scale B_zero_point C_scale C_zero_point", "C", Arithmetic, broadcastOf<0, 3>, "A quantised sum."},
    {"QLinearAveragePool", "X x_scale x_zero_point y_scale y_zero_point", "Y", Pooling, quantisedPool, "Quantised average pooling."},
    {"QLinearConcat", "Y_scale Y_zero_point inputs*", "Y:1", Layout, quantisedConcat, "Joins quantised tensors along an axis."},
    {"QLinearConv", "x x_scale x_zero_point w w_scale w_zero_point y_scale y_zero_point B", "y:7", Convolution, quantisedConv, "A quantised convolution, with channels first or last."},
    {"QLinearGlobalAveragePool", "X x_scale x_zero_point y_scale y_zero_point", "Y", Pooling, quantisedGlobalPool, "The quantised average of each channel."},
    {"QLinearLeakyRelu", "X X_scale X_zero_point Y_scale Y_zero_point", "Y", Activation, sameShape, "A quantised leaky ReLU."},
    {"QLinearMul", "A A_scale A_zero_point B B_scale B_zero_point C_scale C_zero_point", "C", Arithmetic, broadcastOf<0, 3>, "A quantised product."},
    {"QLinearReduceMean", "data data_scale data_zero_point reduced_scale reduced_zero_point", "reduced", Reduction, reduceByAttribute, "A quantised average over axes."},
    {"QLinearSigmoid", "X X_scale X_zero_point Y_scale Y_zero_point", "Y", Activation, sameShape, "A quantised sigmoid."},
    {"QLinearSoftmax", "X X_scale x_zero_point y_scale y_zero_point", "Y", Activation, sameShape, "A quantised softmax."},
    {"QLinearWhere", "condition X x_scale x_zero_point Y y_scale y_zero_point z_scale z_zero_point", "Z:1", Arithmetic, broadcastOf<0, 1, 4>, "A quantised Where."},
    {"QMoE", "input router_probs experts*", "output", Matrix, mixtureOfExperts, "Sends each token through its best quantised experts."},
    {"QuantizeLinear", "x y_scale y_zero_point", "y:2", Conversion, quantise, "x / scale + zero point, rounded and saturated."},
    {"QuickGelu", "X", "Y", Activation, sameShape, "x × sigmoid(αx)."},
    {"Range", "start limit delta", "Y", Source, range, "Numbers from start up to limit, delta apart."},
    {"ReduceSumInteger", "data", "reduced:?", Reduction, reduceSumInteger, "Sum of 8-bit integers over axes, in 32 bits."},
    {"SkipGroupNorm", "X gamma beta skip bias", "Y S", Normalisation, sameShape, "Adds a skip connection and a bias, then normalises groups."},
    {"SkipLayerNormalization", "input skip gamma beta bias", "output mean:float32 inv_std_var:float32 input_skip_bias_sum", Normalisation, skipLayerNormalisation, "Adds a skip connection and a bias, then normalises."},
    {"SkipSimplifiedLayerNormalization", "input skip gamma bias", "output mean:float32 inv_std_var:float32 input_skip_bias_sum", Normalisation, skipLayerNormalisation, "Adds a skip connection and a bias, then normalises by the RMS."},
    {"Tokenizer", "X", "Y:string", Conversion, tokenizer, "Cuts each string into tokens."},
    {"TorchEmbedding", "weight indices padding_idx scale_grad_by_freq", "Y", Indexing, torchEmbedding, "Picks rows of a table."},
    {"TransposeMatMul", "A B", "Y", Matrix, fusedMatMul, "A matrix product with transposes and a scale."},
    {"Trilu", "X k", "Y", Indexing, sameShape, "Zeroes all but one triangle of each matrix."},
    {"UnfoldTensor", "input", "output", Layout, unfold, "Every window along an axis, on a new last axis."},
    {"Unique", "x", "y idx:int64 counts:int64", Indexing, uniqueInOrder, "Each distinct element, in order of appearance."},
});
// clang-format on

} // namespace

std::span<const Operator> microsoftOperators() {
    return kMicrosoft;
}

} // namespace shapescope::onnx
