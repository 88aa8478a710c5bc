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

void cropAndResize(RuleContext& node) {
    node.setShape(0, chain({node.shape(1, 2, 2)[0], node.shape(0, 4, 4)[1]}, node.sizes(3, "crop")));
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
        return node.flag(transposed) ? shapes::turned(shape) : shape;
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

void mixtureOfExperts(RuleContext& node) {
    sameShape(node);
    node.setMacs({}); // which experts run, and how wide they are, depends on the packing
}

void quantisedLstm(RuleContext& node) {
    recur(node, 4);
}

constexpr auto kMicrosoftLayers = std::to_array<Operator>({
    {
        .name = "CausalConvWithState",
        .inputs = "input weight bias past_state",
        .outputs = "output present_state",
        .family = Convolution,
        .rule = causalConvolution,
        .summary = "Convolves each channel over past steps only, and keeps the last of them.",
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
        .name = "QGemm",
        .inputs = "A a_scale a_zero_point B b_scale b_zero_point C y_scale y_zero_point",
        .outputs = "Y:8",
        .defaults = "alpha=1 transA=0 transB=0",
        .family = Matrix,
        .rule = quantisedGemm,
        .summary = "A quantised Gemm.",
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
        .name = "QMoE",
        .inputs = "input router_probs experts*",
        .outputs = "output",
        .family = Matrix,
        .rule = mixtureOfExperts,
        .summary = "Sends each token through its best quantised experts.",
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
});

} // namespace

std::span<const Operator> microsoftLayerOperators() {
    return kMicrosoftLayers;
}

} // namespace shapescope::onnx
