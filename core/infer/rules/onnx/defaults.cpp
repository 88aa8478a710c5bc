#include "core/infer/rules/onnx/defaults.h"

#include <array>

#include "core/base/text.h"

namespace shapescope::onnx {
namespace {

struct SpecifiedDefaults {
    std::string_view operators;
    Int since;
    std::string_view defaults;
};

constexpr auto kSpecifiedDefaults = std::to_array<SpecifiedDefaults>({
    {"AffineGrid", 1, "align_corners=0"},
    {"ArgMax ArgMin SplitToSequence", 1, "axis=0 keepdims=1"},
    {"ArgMax ArgMin", 12, "axis=0 keepdims=1 select_last_index=0"},
    {"Attention", 1, "is_causal=0 qk_matmul_output_mode=0 softcap=0"},
    {"AveragePool", 7, "count_include_pad=0"},
    {"BatchNormalization", 1, "epsilon=1e-5 momentum=0.9 spatial=1"},
    {"BatchNormalization", 14, "epsilon=1e-5 momentum=0.9 training_mode=0"},
    {"BlackmanWindow HammingWindow HannWindow", 1, "output_datatype=1 periodic=1"},
    {"Cast CastLike", 24, "round_mode=up"},
    {"Celu Elu Swish ThresholdedRelu", 1, "alpha=1"},
    {"ConcatFromSequence", 1, "new_axis=0"},
    {"CumProd CumSum", 1, "reverse=0"},
    {"DFT", 1, "axis=1 inverse=0 onesided=0"},
    {"DeformConv", 1, "offset_group=1"},
    {"DepthToSpace", 11, "mode=DCR"},
    {"DequantizeLinear QuantizeLinear", 13, "axis=1"},
    {"DequantizeLinear", 21, "axis=1 block_size=0"},
    {"DequantizeLinear", 23, "axis=1 block_size=0 output_dtype=0"},
    {"Dropout", 1, "ratio=0.5"},
    {"EyeLike", 1, "k=0"},
    {"Flatten Hardmax LogSoftmax Softmax", 1, "axis=1"},
    {"GRU RNN", 1, "direction=forward"},
    {"GRU", 3, "direction=forward linear_before_reset=0"},
    {"Gather GatherElements Scatter ScatterElements", 1, "axis=0"},
    {"Gelu", 1, "approximate=none"},
    {"GlobalLpPool LpPool", 1, "p=2"},
    {"GridSample", 1, "align_corners=0 mode=bilinear padding_mode=zeros"},
    {"GridSample", 20, "align_corners=0 mode=linear padding_mode=zeros"},
    {"GroupNormalization InstanceNormalization", 1, "epsilon=1e-5"},
    {"HardSigmoid", 1, "alpha=0.2 beta=0.5"},
    {"Hardmax LogSoftmax Softmax", 13, "axis=-1"},
    {"ImageDecoder", 1, "pixel_format=RGB"},
    {"IsInf", 1, "detect_negative=1 detect_positive=1"},
    {"LRN", 1, "alpha=0.0001 beta=0.75 bias=1"},
    {"LSTM", 1, "direction=forward input_forget=0"},
    {"LayerNormalization RMSNormalization", 1, "axis=-1 epsilon=1e-5"},
    {"LeakyRelu", 1, "alpha=0.01"},
    {"LpNormalization", 1, "axis=-1 p=2"},
    {"MaxRoiPool", 1, "spatial_scale=1"},
    {"MelWeightMatrix", 1, "output_datatype=1"},
    {"Multinomial", 1, "dtype=6 sample_size=1"},
    {"NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss", 1, "reduction=mean"},
    {"NonMaxSuppression", 1, "center_point_box=0"},
    {"OneHot TopK", 1, "axis=-1"},
    {"Pad", 1, "mode=constant value=0"},
    {"QuantizeLinear", 21, "axis=1 block_size=0 output_dtype=0"},
    {"QuantizeLinear", 23, "axis=1 block_size=0 output_dtype=0 precision=0"},
    {"RandomNormal", 1, "dtype=1 mean=0 scale=1"},
    {"RandomNormalLike", 1, "mean=0 scale=1"},
    {"RandomUniform", 1, "dtype=1 high=1 low=0"},
    {"RandomUniformLike", 1, "high=1 low=0"},
    {"ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum "
     "ReduceSumSquare",
     1, "keepdims=1"},
    {"Resize Upsample", 1, "mode=nearest"},
    {"Resize", 11,
     "coordinate_transformation_mode=half_pixel cubic_coeff_a=-0.75 exclude_outside=0 "
     "extrapolation_value=0 mode=nearest nearest_mode=round_prefer_floor"},
    {"Resize", 18,
     "antialias=0 coordinate_transformation_mode=half_pixel cubic_coeff_a=-0.75 exclude_outside=0 "
     "extrapolation_value=0 keep_aspect_ratio_policy=stretch mode=nearest nearest_mode=round_prefer_floor"},
    {"ReverseSequence", 1, "batch_axis=1 time_axis=0"},
    {"RoiAlign", 1, "mode=avg output_height=1 output_width=1 sampling_ratio=0 spatial_scale=1"},
    {"RoiAlign", 16,
     "coordinate_transformation_mode=half_pixel mode=avg output_height=1 output_width=1 sampling_ratio=0 "
     "spatial_scale=1"},
    {"RotaryEmbedding", 1, "interleaved=0 rotary_embedding_dim=0"},
    {"STFT", 1, "onesided=1"},
    {"ScatterElements", 16, "axis=0 reduction=none"},
    {"ScatterND", 16, "reduction=none"},
    {"Selu", 1, "alpha=1.6732 gamma=1.0507"},
    {"Selu", 6, "alpha=1.6732632 gamma=1.050701"},
    {"Shape", 15, "start=0"},
    {"Shrink", 1, "bias=0 lambd=0.5"},
    {"Split", 2, "axis=0"},
    {"StringNormalizer", 1, "case_change_action=NONE is_case_sensitive=0"},
    {"TensorScatter", 1, "axis=-2 mode=linear"},
    {"TopK", 11, "axis=-1 largest=1 sorted=1"},
    {"Trilu", 1, "upper=1"},
    {"Unique", 1, "sorted=1"},
});

} // namespace

std::string_view specifiedDefaults(const Node& node) {
    if (!node.domain->empty()) return {};
    const SpecifiedDefaults* best = nullptr;
    for (const SpecifiedDefaults& row : kSpecifiedDefaults) {
        const bool isTooNew = node.version > 0 && row.since > node.version;
        if (isTooNew || !hasWord(row.operators, node.op)) continue;
        if (!best || row.since > best->since) best = &row;
    }
    return best ? best->defaults : std::string_view();
}

} // namespace shapescope::onnx
