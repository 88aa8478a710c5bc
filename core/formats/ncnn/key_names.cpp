#include <fmt/format.h>
#include <array>

#include "core/base/text.h"
#include "core/formats/ncnn/layer_line.h"

namespace shapescope::ncnn {
namespace {

struct KeyNames {
    std::string_view types;
    std::string_view keys;
};

/// The first row that has a key names it.
constexpr auto kKeyNames = std::to_array<KeyNames>({
    {"Deconvolution DeconvolutionDepthWise Fold", "21=output_h"},
    {"Convolution Convolution1D Convolution3D ConvolutionDepthWise ConvolutionDepthWise1D ConvolutionDepthWise3D "
     "DeformableConv2D Deconvolution Deconvolution1D Deconvolution3D DeconvolutionDepthWise DeconvolutionDepthWise1D "
     "DeconvolutionDepthWise3D Fold Unfold",
     "1=kernel_w 11=kernel_h 21=kernel_d 2=dilation_w 12=dilation_h 22=dilation_d 3=stride_w 13=stride_h 23=stride_d "
     "4=pad_left 15=pad_right 14=pad_top 16=pad_bottom 24=pad_front 17=pad_behind"},
    {"Convolution Convolution1D Convolution3D ConvolutionDepthWise ConvolutionDepthWise1D ConvolutionDepthWise3D "
     "DeformableConv2D Deconvolution Deconvolution1D Deconvolution3D DeconvolutionDepthWise DeconvolutionDepthWise1D "
     "DeconvolutionDepthWise3D",
     "0=num_output 5=bias_term 6=weight_data_size 7=group 8=int8_scale_term 9=activation_type 10=activation_params"},
    {"Convolution Convolution1D Convolution3D ConvolutionDepthWise ConvolutionDepthWise1D ConvolutionDepthWise3D "
     "DeformableConv2D Unfold",
     "18=pad_value 19=dynamic_weight"},
    {"Deconvolution3D DeconvolutionDepthWise3D", "20=output_pad_behind 25=output_w 26=output_h 27=output_d"},
    {"Deconvolution Deconvolution1D Deconvolution3D DeconvolutionDepthWise DeconvolutionDepthWise1D "
     "DeconvolutionDepthWise3D Fold",
     "18=output_pad_right 19=output_pad_bottom 20=output_w 21=output_h 28=dynamic_weight"},
    {"Pooling Pooling1D Pooling3D",
     "0=pooling_type 1=kernel_w 11=kernel_h 21=kernel_d 2=stride_w 12=stride_h 22=stride_d 3=pad_left 14=pad_right "
     "13=pad_top 15=pad_bottom 23=pad_front 16=pad_behind 4=global_pooling 5=pad_mode 6=avgpool_count_include_pad "
     "7=adaptive_pooling 8=out_w 18=out_h 28=out_d"},
    {"ArgMax", "0=out_max_val 1=topk"},
    {"BatchNorm", "0=channels 1=eps"},
    {"Bias", "0=bias_data_size"},
    {"BinaryOp", "0=op_type 1=with_scalar 2=b"},
    {"Cast", "0=type_from 1=type_to"},
    {"CELU ELU HardSigmoid HardSwish SELU", "0=alpha 1=beta"},
    {"Clip", "0=min 1=max"},
    {"Concat CumulativeSum GLU Softmax", "0=axis 1=fixbug0"},
    {"CopyTo Crop",
     "0=woffset 1=hoffset 13=doffset 2=coffset 3=outw 4=outh 14=outd 5=outc 6=woffset2 7=hoffset2 15=doffset2 "
     "8=coffset2 9=starts 10=ends 11=axes 19=starts_expr 20=ends_expr 21=axes_expr"},
    {"Dequantize Quantize", "0=scale_data_size 1=bias_data_size"},
    {"DetectionOutput", "0=num_class 1=nms_threshold 2=nms_top_k 3=keep_top_k 4=confidence_threshold"},
    {"Diag", "0=diagonal"},
    {"Dropout", "0=scale"},
    {"Einsum", "0=equation"},
    {"Eltwise UnaryOp", "0=op_type 1=coeffs"},
    {"Embed", "0=num_output 1=input_dim 2=bias_term 3=weight_data_size 18=int8_scale_term"},
    {"Exp Log", "0=base 1=scale 2=shift"},
    {"ExpandDims", "0=expand_w 1=expand_h 11=expand_d 2=expand_c 3=axes"},
    {"Flip", "0=axes"},
    {"GELU", "0=fast_gelu"},
    {"Gemm",
     "0=alpha 1=beta 2=transA 3=transB 4=constantA 5=constantB 6=constantC 7=constantM 8=constantN 9=constantK "
     "10=constant_broadcast_type_C 11=output_N1M 14=output_transpose 18=int8_scale_term"},
    {"GridSample", "0=sample_type 1=padding_mode 2=align_corner 3=permute_fusion"},
    {"GroupNorm", "0=group 1=channels 2=eps 3=affine"},
    {"GRU LSTM RNN", "0=num_output 1=weight_data_size 2=direction 3=hidden_size 8=int8_scale_term"},
    {"InnerProduct",
     "0=num_output 1=bias_term 2=weight_data_size 8=int8_scale_term 9=activation_type 10=activation_params"},
    {"Input MemoryData Reshape",
     "0=w 1=h 11=d 2=c 3=permute 6=shape_expr 12=input_batch_axis 13=output_batch_axis 21=load_type"},
    {"InstanceNorm", "0=channels 1=eps 2=affine"},
    {"Interp",
     "0=resize_type 1=height_scale 2=width_scale 3=output_height 4=output_width 5=dynamic_target_size 6=align_corner "
     "9=size_expr"},
    {"InverseSpectrogram", "1=returns"},
    {"InverseSpectrogram Spectrogram",
     "0=n_fft 1=power 2=hoplen 3=winlen 4=window_type 5=center 6=pad_type 7=normalized 8=onesided"},
    {"LayerNorm RMSNorm", "0=affine_size 1=eps 2=affine"},
    {"LRN", "0=region_type 1=local_size 2=alpha 3=beta 4=bias"},
    {"MatMul", "0=transB"},
    {"MultiHeadAttention SDPA",
     "0=embed_dim 1=num_heads 2=weight_data_size 3=kdim 4=vdim 5=attn_mask 6=scale 7=kv_cache 18=int8_scale_term"},
    {"MVN", "0=normalize_variance 1=across_channels 2=eps"},
    {"Normalize", "0=across_spatial 1=channel_shared 2=eps 3=scale_data_size 4=across_channel 9=eps_mode"},
    {"Padding", "0=top 1=bottom 2=left 3=right 4=type 5=value 6=per_channel_pad_data_size 7=front 8=behind"},
    {"Permute", "0=order_type"},
    {"PixelShuffle", "0=upscale_factor 1=mode"},
    {"Power", "0=power 1=scale 2=shift"},
    {"PReLU", "0=num_slope"},
    {"PriorBox",
     "0=min_sizes 1=max_sizes 2=aspect_ratios 3=variance_x 4=variance_y 5=variance_w 6=variance_h 7=flip 8=clip "
     "9=image_width 10=image_height 11=step_width 12=step_height 13=offset"},
    {"Proposal", "0=feat_stride 1=base_size 2=pre_nms_topN 3=after_nms_topN 4=nms_thresh 5=min_size"},
    {"PSROIPooling", "3=output_dim"},
    {"PSROIPooling ROIAlign ROIPooling",
     "0=pooled_width 1=pooled_height 2=spatial_scale 3=sampling_ratio 4=aligned 5=version"},
    {"Reduction", "0=operation 1=reduce_all 2=coeff 3=axes 4=keepdims 5=fixbug0"},
    {"ReLU", "0=slope"},
    {"Reorg", "0=stride 1=mode"},
    {"Requantize", "0=scale_in_data_size 1=scale_out_data_size 2=bias_data_size 3=activation_type 4=activation_params"},
    {"Scale", "0=scale_data_size 1=bias_term"},
    {"ShuffleChannel", "0=group 1=reverse"},
    {"Slice", "0=slices 1=axis 2=indices"},
    {"Squeeze", "0=squeeze_w 1=squeeze_h 11=squeeze_d 2=squeeze_c 3=axes"},
    {"StatisticsPooling", "0=include_stddev"},
    {"Threshold", "0=threshold"},
    {"Tile", "0=axis 1=tiles 2=repeats"},
    {"YoloDetectionOutput Yolov3DetectionOutput",
     "0=num_class 1=num_box 2=confidence_threshold 3=nms_threshold 4=biases 5=mask 6=anchors_scale"},
});

using NamesByType = std::map<std::string_view, std::map<Int, std::string_view>>;

NamesByType indexOfKeys() {
    NamesByType names;
    for (const KeyNames& row : kKeyNames) {
        for (const std::string_view type : words(row.types)) {
            for (const std::string_view key : words(row.keys))
                names[type].try_emplace(parseInt(key.substr(0, key.find('='))).value_or(0),
                                        key.substr(key.find('=') + 1));
        }
    }
    return names;
}

} // namespace

std::string nameOfKey(std::string_view type, Int key) {
    constexpr Int kShapeHints = 30;
    static const NamesByType kNames = indexOfKeys();
    if (key == kShapeHints) return {};
    const auto keys = kNames.find(type);
    return keys != kNames.end() && keys->second.contains(key) ? std::string(keys->second.at(key))
                                                              : fmt::format("key{}", key);
}

} // namespace shapescope::ncnn
