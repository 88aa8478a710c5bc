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

constexpr auto kMicrosoft = std::to_array<Operator>({
    {
        .name = "BiasAdd",
        .inputs = "X bias skip",
        .outputs = "Y",
        .family = Arithmetic,
        .rule = sameShape,
        .summary = "Adds a bias and a skip connection.",
    },
    {
        .name = "BiasDropout",
        .inputs = "data bias residual ratio training_mode",
        .outputs = "output mask:bool",
        .family = Activation,
        .rule = sameShape,
        .summary = "Bias, dropout and a skip connection in one.",
    },
    {
        .name = "BiasGelu",
        .inputs = "A B",
        .outputs = "C",
        .family = Activation,
        .rule = sameShape,
        .summary = "GELU of the input plus a bias.",
    },
    {
        .name = "BiasSoftmax",
        .inputs = "data bias",
        .outputs = "output",
        .family = Activation,
        .rule = sameShape,
        .summary = "Softmax of the input plus a bias.",
    },
    {
        .name = "BiasSplitGelu",
        .inputs = "X bias",
        .outputs = "Y",
        .family = Activation,
        .rule = biasSplitGelu,
        .summary = "Adds a bias, then gates one half by the GELU of the other.",
    },
    {
        .name = "CDist",
        .inputs = "A B",
        .outputs = "C",
        .family = Reduction,
        .rule = pairwiseDistance,
        .summary = "The distance between each row of A and each of B.",
    },
    {
        .name = "CausalConvWithState",
        .inputs = "input weight bias past_state",
        .outputs = "output present_state",
        .family = Convolution,
        .rule = causalConvolution,
        .summary = "Convolves each channel over past steps only, and keeps the last of them.",
    },
    {
        .name = "ComplexMul",
        .inputs = "A B",
        .outputs = "C",
        .family = Arithmetic,
        .rule = broadcastOf<0, 1>,
        .summary = "Product of complex numbers.",
    },
    {
        .name = "ComplexMulConj",
        .inputs = "A B",
        .outputs = "C",
        .family = Arithmetic,
        .rule = broadcastOf<0, 1>,
        .summary = "Product of A and the conjugate of B.",
    },
    {
        .name = "ConvTransposeWithDynamicPads",
        .inputs = "X W Pads B",
        .outputs = "Y",
        .defaults = "auto_pad=NOTSET dilations=1 group=1 output_padding=0 strides=1",
        .quiet = "kernel_shape",
        .family = Convolution,
        .rule = convTransposeWithPads,
        .summary = "A transposed convolution whose pads are an input.",
    },
    {
        .name = "CropAndResize",
        .inputs = "X rois batch_indices crop_size",
        .outputs = "Y",
        .family = Pooling,
        .rule = cropAndResize,
        .summary = "Interpolates each region to a given size.",
    },
    {
        .name = "DequantizeLinear",
        .inputs = "x x_scale x_zero_point",
        .outputs = "y:1",
        .family = Conversion,
        .traits = {Trait::Dequantises},
        .rule = sameShape,
        .summary = "(x − zero point) × scale.",
    },
    {
        .name = "DynamicQuantizeLSTM",
        .inputs = "X W R B sequence_lens initial_h initial_c P W_scale W_zero_point R_scale R_zero_point",
        .outputs = "Y Y_h Y_c",
        .family = Recurrent,
        .rule = quantisedLstm,
        .summary = "An LSTM with 8-bit weights.",
    },
    {
        .name = "DynamicQuantizeMatMul",
        .inputs = "A B b_scale b_zero_point bias",
        .outputs = "Y",
        .family = Matrix,
        .rule = matmulOf<0, 1>,
        .summary = "Quantises A, then multiplies by 8-bit weights.",
    },
    {
        .name = "EmbedLayerNormalization",
        .inputs =
            "input_ids segment_ids word_embedding position_embedding segment_embedding gamma beta mask position_ids",
        .outputs = "output:2 mask_index:int32 embedding_sum:2",
        .family = Normalisation,
        .rule = embedLayerNormalisation,
        .summary = "Sums word, position and segment embeddings, and normalises.",
    },
    {
        .name = "ExpandDims",
        .inputs = "X axis",
        .outputs = "Y",
        .family = Layout,
        .rule = expandDims,
        .summary = "Adds an axis of size 1.",
    },
    {
        .name = "FastGelu",
        .inputs = "X bias",
        .outputs = "Y",
        .family = Activation,
        .rule = sameShape,
        .summary = "GELU by way of tanh, after an optional bias.",
    },
    {
        .name = "FusedConv",
        .inputs = "X W B Z",
        .outputs = "Y",
        .defaults = "auto_pad=NOTSET dilations=1 group=1 pads=0 strides=1",
        .quiet = "kernel_shape",
        .family = Convolution,
        .rule = fusedConv<Channels::First>,
        .summary = "A convolution with its activation.",
    },
    {
        .name = "FusedGemm",
        .inputs = "A B C",
        .outputs = "Y",
        .defaults = "alpha=1 beta=1 transA=0 transB=0",
        .family = Matrix,
        .rule = fusedGemm,
        .summary = "A Gemm with its activation.",
    },
    {
        .name = "FusedMatMul",
        .inputs = "A B",
        .outputs = "Y",
        .defaults = "alpha=1 transA=0 transB=0",
        .family = Matrix,
        .rule = fusedMatMul,
        .summary = "A matrix product with transposes and a scale.",
    },
    {
        .name = "FusedMatMulActivation",
        .inputs = "A B",
        .outputs = "Y",
        .defaults = "alpha=1 transA=0 transB=0",
        .family = Matrix,
        .rule = fusedMatMul,
        .summary = "A matrix product with transposes, a scale and an activation.",
    },
    {
        .name = "GatherBlockQuantized",
        .inputs = "data indices scales zero_points",
        .outputs = "output:2",
        .family = Indexing,
        .rule = gatherBlockQuantised,
        .summary = "Picks rows of a block-quantised table, and dequantises them.",
    },
    {
        .name = "GatherND",
        .inputs = "data indices",
        .outputs = "output",
        .defaults = "batch_dims=0",
        .family = Indexing,
        .rule = gatherNd,
        .summary = "Picks slices by tuples of indices.",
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
        .name = "GemmFastGelu",
        .inputs = "X W bias",
        .outputs = "Y",
        .family = Matrix,
        .rule = matmulOf<0, 1>,
        .summary = "A matrix product followed by FastGelu.",
    },
    {
        .name = "GemmFloat8",
        .inputs = "A B C scaleA scaleB scaleY",
        .outputs = "Y:float32",
        .defaults = "alpha=1 transA=0 transB=0",
        .family = Matrix,
        .rule = gemmFloat8,
        .summary = "A Gemm that also takes 8-bit floats.",
    },
    {
        .name = "GridSample",
        .inputs = "X Grid",
        .outputs = "Y",
        .family = Pooling,
        .rule = gridSample,
        .summary = "Interpolates the input at given positions.",
    },
    {
        .name = "GroupNorm",
        .inputs = "X gamma beta",
        .outputs = "Y",
        .defaults = "groups=1",
        .family = Normalisation,
        .rule = sameShape,
        .summary = "Group normalisation, with an optional SiLU.",
    },
    {
        .name = "Inverse",
        .inputs = "X",
        .outputs = "Y",
        .family = Arithmetic,
        .rule = sameShape,
        .summary = "The inverse of each matrix.",
    },
    {
        .name = "MatMulBnb4",
        .inputs = "A B absmax",
        .outputs = "Y",
        .defaults = "training_mode=0",
        .family = Matrix,
        .rule = packedMatMul,
        .summary = "A matrix product with bitsandbytes' 4-bit weights.",
    },
    {
        .name = "MatMulInteger16",
        .inputs = "A B",
        .outputs = "Y:?",
        .family = Matrix,
        .rule = matMulInteger16,
        .summary = "Matrix product of 16-bit integers.",
    },
    {
        .name = "MatMulIntegerToFloat",
        .inputs = "A B a_scale b_scale a_zero_point b_zero_point bias",
        .outputs = "Y:2",
        .family = Matrix,
        .rule = matmulOf<0, 1>,
        .summary = "Matrix product of 8-bit integers, scaled to floats.",
    },
    {
        .name = "MatMulNBits",
        .inputs = "A B scales zero_points g_idx bias",
        .outputs = "Y",
        .family = Matrix,
        .rule = packedMatMul,
        .summary = "A matrix product with block-quantised weights of a few bits.",
    },
    {
        .name = "MaxpoolWithMask",
        .inputs = "X M",
        .outputs = "Y",
        .defaults = "auto_pad=NOTSET pads=0 storage_order=0 strides=1",
        .family = Pooling,
        .rule = plainPooling<Channels::First>,
        .summary = "The largest unmasked element of each window.",
    },
    {
        .name = "MoE",
        .inputs = "input router_probs fc1_experts_weights fc1_experts_bias fc2_experts_weights fc2_experts_bias "
                  "fc3_experts_weights fc3_experts_bias",
        .outputs = "output",
        .family = Matrix,
        .rule = mixtureOfExperts,
        .summary = "Sends each token through its best experts.",
    },
    {
        .name = "MulInteger",
        .inputs = "A A_zero_point B B_zero_point",
        .outputs = "C:int32",
        .family = Arithmetic,
        .rule = broadcastOf<0, 2>,
        .summary = "Product of 8-bit integers, in 32 bits.",
    },
    {
        .name = "MurmurHash3",
        .inputs = "X",
        .outputs = "Y:?",
        .family = Conversion,
        .rule = murmurHash,
        .summary = "A 32-bit hash of each element.",
    },
    {
        .name = "NGramRepeatBlock",
        .inputs = "input_ids scores",
        .outputs = "scores_out:1",
        .family = Indexing,
        .rule = sameShape<1>,
        .summary = "Forbids tokens that would repeat an n-gram.",
    },
    {
        .name = "NhwcConv",
        .inputs = "X W B",
        .outputs = "Y",
        .defaults = "auto_pad=NOTSET dilations=1 group=1 pads=0 strides=1",
        .quiet = "kernel_shape",
        .family = Convolution,
        .rule = nhwcConv,
        .summary = "A convolution with channels last.",
    },
    {
        .name = "NhwcFusedConv",
        .inputs = "X W B Z",
        .outputs = "Y",
        .defaults = "auto_pad=NOTSET dilations=1 group=1 pads=0 strides=1",
        .quiet = "kernel_shape",
        .family = Convolution,
        .rule = fusedConv<Channels::Last>,
        .summary = "A convolution with channels last, and its activation.",
    },
    {
        .name = "NhwcMaxPool",
        .inputs = "x",
        .outputs = "y",
        .defaults = "auto_pad=NOTSET ceil_mode=0 dilations=1 pads=0 strides=1",
        .family = Pooling,
        .rule = plainPooling<Channels::Last>,
        .summary = "Max pooling with channels last.",
    },
    {
        .name = "Pad",
        .inputs = "data pads value",
        .outputs = "output",
        .defaults = "pads=0",
        .family = Layout,
        .rule = pad,
        .summary = "Adds elements at the ends of axes.",
    },
    {
        .name = "QEmbedLayerNormalization",
        .inputs = "input_ids segment_ids word_embedding_quant position_embedding_quant segment_embedding gamma_quant "
                  "beta_quant mask quantisation*",
        .outputs = "layernorm_out:float32 mask_index_out:int32",
        .family = Normalisation,
        .rule = embedLayerNormalisation,
        .summary = "EmbedLayerNormalization with 8-bit tables.",
    },
    {
        .name = "QGemm",
        .inputs = "A a_scale a_zero_point B b_scale b_zero_point C y_scale y_zero_point",
        .outputs = "Y:8",
        .defaults = "alpha=1 transA=0 transB=0",
        .family = Matrix,
        .rule = quantisedGemm,
        .summary = "A quantised Gemm.",
    },
    {
        .name = "QLinearAdd",
        .inputs = "A A_scale A_zero_point B B_scale B_zero_point C_scale C_zero_point",
        .outputs = "C",
        .family = Arithmetic,
        .rule = broadcastOf<0, 3>,
        .summary = "A quantised sum.",
    },
    {
        .name = "QLinearAveragePool",
        .inputs = "X x_scale x_zero_point y_scale y_zero_point",
        .outputs = "Y",
        .defaults = "auto_pad=NOTSET ceil_mode=0 pads=0 strides=1",
        .family = Pooling,
        .rule = quantisedPool,
        .summary = "Quantised average pooling.",
    },
    {
        .name = "QLinearConcat",
        .inputs = "Y_scale Y_zero_point inputs*",
        .outputs = "Y:1",
        .family = Layout,
        .rule = quantisedConcat,
        .summary = "Joins quantised tensors along an axis.",
    },
    {
        .name = "QLinearConv",
        .inputs = "x x_scale x_zero_point w w_scale w_zero_point y_scale y_zero_point B",
        .outputs = "y:7",
        .defaults = "auto_pad=NOTSET dilations=1 group=1 pads=0 strides=1",
        .quiet = "kernel_shape",
        .family = Convolution,
        .rule = quantisedConv,
        .summary = "A quantised convolution, with channels first or last.",
    },
    {
        .name = "QLinearGlobalAveragePool",
        .inputs = "X x_scale x_zero_point y_scale y_zero_point",
        .outputs = "Y",
        .family = Pooling,
        .rule = quantisedGlobalPool,
        .summary = "The quantised average of each channel.",
    },
    {
        .name = "QLinearLeakyRelu",
        .inputs = "X X_scale X_zero_point Y_scale Y_zero_point",
        .outputs = "Y",
        .family = Activation,
        .rule = sameShape,
        .summary = "A quantised leaky ReLU.",
    },
    {
        .name = "QLinearMul",
        .inputs = "A A_scale A_zero_point B B_scale B_zero_point C_scale C_zero_point",
        .outputs = "C",
        .family = Arithmetic,
        .rule = broadcastOf<0, 3>,
        .summary = "A quantised product.",
    },
    {
        .name = "QLinearReduceMean",
        .inputs = "data data_scale data_zero_point reduced_scale reduced_zero_point",
        .outputs = "reduced",
        .family = Reduction,
        .rule = reduceByAttribute,
        .summary = "A quantised average over axes.",
    },
    {
        .name = "QLinearSigmoid",
        .inputs = "X X_scale X_zero_point Y_scale Y_zero_point",
        .outputs = "Y",
        .family = Activation,
        .rule = sameShape,
        .summary = "A quantised sigmoid.",
    },
    {
        .name = "QLinearSoftmax",
        .inputs = "X X_scale x_zero_point y_scale y_zero_point",
        .outputs = "Y",
        .family = Activation,
        .rule = sameShape,
        .summary = "A quantised softmax.",
    },
    {
        .name = "QLinearWhere",
        .inputs = "condition X x_scale x_zero_point Y y_scale y_zero_point z_scale z_zero_point",
        .outputs = "Z:1",
        .family = Arithmetic,
        .rule = broadcastOf<0, 1, 4>,
        .summary = "A quantised Where.",
    },
    {
        .name = "QMoE",
        .inputs = "input router_probs experts*",
        .outputs = "output",
        .family = Matrix,
        .rule = mixtureOfExperts,
        .summary = "Sends each token through its best quantised experts.",
    },
    {
        .name = "QuantizeLinear",
        .inputs = "x y_scale y_zero_point",
        .outputs = "y:2",
        .family = Conversion,
        .traits = {Trait::Quantises},
        .rule = quantise,
        .summary = "x / scale + zero point, rounded and saturated.",
    },
    {
        .name = "QuickGelu",
        .inputs = "X",
        .outputs = "Y",
        .family = Activation,
        .rule = sameShape,
        .summary = "x × sigmoid(αx).",
    },
    {
        .name = "Range",
        .inputs = "start limit delta",
        .outputs = "Y",
        .family = Source,
        .rule = range,
        .summary = "Numbers from start up to limit, delta apart.",
    },
    {
        .name = "ReduceSumInteger",
        .inputs = "data",
        .outputs = "reduced:?",
        .family = Reduction,
        .rule = reduceSumInteger,
        .summary = "Sum of 8-bit integers over axes, in 32 bits.",
    },
    {
        .name = "SkipGroupNorm",
        .inputs = "X gamma beta skip bias",
        .outputs = "Y S",
        .defaults = "groups=1",
        .family = Normalisation,
        .rule = sameShape,
        .summary = "Adds a skip connection and a bias, then normalises groups.",
    },
    {
        .name = "SkipLayerNormalization",
        .inputs = "input skip gamma beta bias",
        .outputs = "output mean:float32 inv_std_var:float32 input_skip_bias_sum",
        .family = Normalisation,
        .rule = skipLayerNormalisation,
        .summary = "Adds a skip connection and a bias, then normalises.",
    },
    {
        .name = "SkipSimplifiedLayerNormalization",
        .inputs = "input skip gamma bias",
        .outputs = "output mean:float32 inv_std_var:float32 input_skip_bias_sum",
        .family = Normalisation,
        .rule = skipLayerNormalisation,
        .summary = "Adds a skip connection and a bias, then normalises by the RMS.",
    },
    {
        .name = "Tokenizer",
        .inputs = "X",
        .outputs = "Y:string",
        .family = Conversion,
        .rule = tokenizer,
        .summary = "Cuts each string into tokens.",
    },
    {
        .name = "TorchEmbedding",
        .inputs = "weight indices padding_idx scale_grad_by_freq",
        .outputs = "Y",
        .family = Indexing,
        .rule = torchEmbedding,
        .summary = "Picks rows of a table.",
    },
    {
        .name = "TransposeMatMul",
        .inputs = "A B",
        .outputs = "Y",
        .defaults = "alpha=1 transA=0 transB=0",
        .family = Matrix,
        .rule = fusedMatMul,
        .summary = "A matrix product with transposes and a scale.",
    },
    {
        .name = "Trilu",
        .inputs = "X k",
        .outputs = "Y",
        .family = Indexing,
        .rule = sameShape,
        .summary = "Zeroes all but one triangle of each matrix.",
    },
    {
        .name = "UnfoldTensor",
        .inputs = "input",
        .outputs = "output",
        .family = Layout,
        .rule = unfold,
        .summary = "Every window along an axis, on a new last axis.",
    },
    {
        .name = "Unique",
        .inputs = "x",
        .outputs = "y idx:int64 counts:int64",
        .family = Indexing,
        .rule = uniqueInOrder,
        .summary = "Each distinct element, in order of appearance.",
    },
});

} // namespace

std::span<const Operator> microsoftOperators() {
    return kMicrosoft;
}

} // namespace shapescope::onnx
