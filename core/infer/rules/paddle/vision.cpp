#include <algorithm>
#include <cmath>

#include "core/infer/rules/paddle/common.h"
#include "core/infer/shapes/join.h"

namespace shapescope::paddle {
namespace {

using shapes::Window;

/// With its channels before its spatial axes, whatever the operator's format.
Shape imageOf(Call& call) {
    return hasChannelsLast(call) ? shapes::channelsFirst(call.shape(3, 5)) : call.shape(3, 5);
}

void giveImage(Call& call, const Shape& shape) {
    call.give(hasChannelsLast(call) ? shapes::channelsLast(shape) : shape);
}

std::vector<Window> windowsFor(Call& call, const Shape& kernel) {
    const std::string algorithm = call.text("padding_algorithm", "EXPLICIT");
    const Shape strides = call.perAxis("strides", kernel.size(), 1);
    const Shape dilations = call.perAxis("dilations", kernel.size(), 1);
    const Shape pads = algorithm == "EXPLICIT" ? call.numbers("paddings") : Shape(kernel.size(), 0);
    const std::size_t each = pads.size() / std::max<std::size_t>(kernel.size(), 1);
    if ((each != 1 && each != 2) || pads.size() != each * kernel.size())
        throw CannotRun{"it has not one or two pads for each axis"};
    std::vector<Window> windows;
    for (std::size_t i = 0; i < kernel.size(); ++i) {
        const Window window{kernel[i], strides[i], dilations[i], pads[i * each], pads[i * each + each - 1]};
        windows.push_back(algorithm == "SAME" ? shapes::paddedToSame(window) : window);
    }
    return windows;
}

void convolution(Call& call) {
    const Shape& filter = call.shape("filter|Filter", 4, 5);
    const shapes::Product result = shapes::convolution(call.ledger(), imageOf(call), filter,
                                                       windowsFor(call, part(filter, 2)), call.number("groups", 1));
    giveImage(call, result.shape);
    call.setMacs(result.macs);
}

void transposedConvolution(Call& call) {
    const Shape& filter = call.shape("filter|Filter", 4, 5);
    if (call.text("padding_algorithm", "") == "SAME")
        throw Undetermined{"its padding is worked out from the input as for a plain convolution"};
    const auto windows = windowsFor(call, part(filter, 2));
    const shapes::Product result =
        shapes::transposedConvolution(call.ledger(), imageOf(call), filter, windows,
                                      call.perAxis("output_padding", windows.size(), 0), call.number("groups", 1));
    const Shape wanted = call.numbers("output_size");
    giveImage(call, wanted.empty() ? result.shape : chain(part(result.shape, 0, 2), wanted));
    call.setMacs(result.macs);
}

void pooling(Call& call) {
    Shape shape = imageOf(call);
    const Shape kernel = call.perAxis("kernel_size|ksize", shape.size() - 2, {});
    if (call.flag("global_pooling") || call.flag("adaptive"))
        return giveImage(call,
                         chain(part(shape, 0, 2), call.flag("global_pooling") ? Shape(kernel.size(), 1) : kernel));
    for (std::size_t axis = 2; const Window& window : windowsFor(call, kernel)) {
        // Paddle divides as C does, so a window that overhangs by less than a stride still counts as one.
        Dim room = shape[axis] + window.padBefore + window.padAfter - window.kernel;
        if (call.flag("ceil_mode") && !window.coversInput) room = room + window.stride - 1;
        // SAME pads until the last window fits exactly, so rounding up only adds one where windows leave gaps.
        if (call.flag("ceil_mode") && window.coversInput && !provablyAtLeast(window.kernel.size, window.stride.size))
            room = maxOf(room, shape[axis] - window.kernel + window.stride - 1);
        call.ledger().requireAtLeast(room + window.stride, 1, kKernelFits);
        const Dim count = maxOf(floorDiv(room, window.stride) + 1, 1);
        shape[axis] = count.size == shape[axis].size ? shape[axis] : count.because(Reason::Window);
        ++axis;
    }
    giveImage(call, shape);
}

void resample(Call& call) {
    static constexpr std::array<std::string_view, 3> kSizeNames{"out_d", "out_h", "out_w"};
    constexpr std::string_view kSizes = "size_tensor|SizeTensor|out_size|OutSize";
    constexpr std::string_view kScales = "scale_tensor|Scale|scale";
    Shape shape = imageOf(call);
    const std::size_t rank = shape.size() - 2;
    if (call.has(kSizes)) return giveImage(call, chain(part(shape, 0, 2), call.sizes(kSizes)));
    const Contents scales = call.has(kScales) ? call.elements(call.argument(kScales)) : Contents();
    for (std::size_t i = 0; i < rank; ++i) {
        const Element scale = scales.empty() ? Element() : scales[i % scales.size()];
        const bool byScale = !scales.empty() && scale.real.value_or(1) > 0;
        shape[i + 2] =
            byScale ? elements::scaled(shape[i + 2], scale.real ? elements::real(*scale.real, DType::Float32) : scale)
                          .because(Reason::Scaled)
                    : call.number(kSizeNames[kSizeNames.size() - rank + i]);
    }
    giveImage(call, shape);
}

void sampleGrid(Call& call) {
    const Shape& grid = call.shape("grid|Grid", 4, 5);
    call.give(shapes::sampledAtGrid(call.ledger(), call.shape(4, 5), grid));
}

void shufflePixels(Call& call) {
    const Shape image = imageOf(call);
    giveImage(call, shapes::depthToSpace(call.ledger(), image, call.number("upscale_factor")));
}

void gatherPixels(Call& call) {
    const Shape image = imageOf(call);
    giveImage(call, shapes::spaceToDepth(call.ledger(), image, call.number("downscale_factor")));
}

/// Its pads are top, left, bottom, right, unlike a convolution's.
void unfoldPatches(Call& call) {
    const Shape& image = call.shape(4, 4);
    const Shape kernel = call.perAxis("kernel_sizes", 2, {});
    const Shape strides = call.perAxis("strides", 2, 1);
    const Shape dilations = call.perAxis("dilations", 2, 1);
    const Shape pads = call.perAxis("paddings", 4, 0);
    std::vector<Window> windows;
    for (const std::size_t i : {0U, 1U}) windows.push_back({kernel[i], strides[i], dilations[i], pads[i], pads[i + 2]});
    call.give(shapes::patchesAsColumns(call.ledger(), image, windows));
}

void poolRegions(Call& call) {
    call.give({call.shape("boxes|ROIs", 2, 2)[0], call.shape(4, 4)[1], call.number("pooled_height"),
               call.number("pooled_width")});
}

/// Each ratio counts once, 1 always, and with `flip` its inverse too.
void priorBoxes(Call& call) {
    constexpr double kTolerance = 1e-6;
    std::vector<double> ratios{1};
    for (const Argument& ratio : call.argument("aspect_ratios").items | std::views::take(kMaxSmallElements)) {
        if (std::ranges::any_of(ratios, [&](double known) { return std::abs(known - ratio.asReal()) < kTolerance; }))
            continue;
        ratios.push_back(ratio.asReal());
        if (call.flag("flip")) ratios.push_back(1 / ratio.asReal());
    }
    const Dim count = std::ssize(ratios) * std::ssize(call.argument("min_sizes").items) +
                      std::ssize(call.argument("max_sizes").items);
    for (const std::size_t position : {0U, 1U}) call.give(position, chain(part(call.shape(4, 4), 2), {count, 4}));
}

void yoloBoxes(Call& call) {
    const Shape& x = call.shape(4, 4);
    const Dim boxes = x[2] * x[3] * (std::ssize(call.argument("anchors").items) / 2);
    call.give(0, {x[0], boxes, 4});
    call.give(1, {x[0], boxes, call.number("class_num")});
}

void proposals(Call& call) {
    const Dim batch = call.shape(4, 4)[0];
    const Dim kept = call.ledger().dataSize("kept", 0, {});
    call.give(0, {kept, 4});
    call.give(1, {kept, 1});
    call.give(2, {batch});
}

void distributeProposals(Call& call) {
    const Dim count = call.shape(2, 2)[0];
    const Int levels = (call.number("max_level") - call.number("min_level") + 1).constant().value_or(0);
    std::vector<TensorType> boxes;
    std::vector<TensorType> counts;
    for (Int level = 0; level < std::min(levels, kMaxSmallElements); ++level) {
        boxes.push_back({call.self().dtype, Shape{call.ledger().dataSize("level", 0, count), 4}});
        counts.push_back({DType::Int32, call.has("rois_num") ? call.tensor("rois_num").shape : Shape(1)});
    }
    call.result(0) = shapes::tupleOf(std::move(boxes));
    call.result(1) = shapes::tupleOf(std::move(counts));
    call.give(2, {count, 1});
}

void suppressBoxes(Call& call) {
    const Shape& boxes = call.shape(3, 3);
    const Dim kept = call.ledger().dataSize("kept", 0, {});
    call.give(0, {kept, boxes[2] + 2});
    call.give(1, {kept, 1});
    call.give(2, {boxes[0]});
}

constexpr auto kPaddleVision = std::to_array<Operator>({
    {
        .name = "conv2d",
        .inputs = "x filter strides paddings padding_algorithm dilations groups data_format",
        .outputs = "out",
        .defaults = "dilations=1 groups=1 padding_algorithm=EXPLICIT paddings=0 strides=1",
        .family = Convolution,
        .rule = convolution,
        .summary = "Slides learnt kernels over an image.",
    },
    {
        .name = "depthwise_conv2d conv3d",
        .inputs = "x filter strides paddings padding_algorithm groups dilations data_format",
        .outputs = "out",
        .defaults = "dilations=1 groups=1 padding_algorithm=EXPLICIT paddings=0 strides=1",
        .family = Convolution,
        .rule = convolution,
        .summary = "Slides a kernel over each channel, or over a volume.",
    },
    {
        .name = "deformable_conv",
        .inputs = "x offset filter mask strides paddings dilations deformable_groups groups im2col_step",
        .outputs = "out",
        .defaults = "dilations=1 groups=1 paddings=0 strides=1",
        .family = Convolution,
        .rule = convolution,
        .summary = "A convolution whose taps move by learnt offsets.",
    },
    {
        .name = "conv2d_transpose depthwise_conv2d_transpose conv3d_transpose",
        .inputs = "x filter strides paddings output_padding output_size padding_algorithm groups dilations data_format",
        .outputs = "out",
        .defaults = "dilations=1 groups=1 output_padding=0 padding_algorithm=EXPLICIT paddings=0 strides=1",
        .family = Convolution,
        .rule = transposedConvolution,
        .summary = "Spreads each element over a kernel, which enlarges the spatial axes.",
    },
    {
        .name = "pool2d pool3d",
        .inputs = "x kernel_size strides paddings ceil_mode exclusive data_format pooling_type global_pooling adaptive "
                  "padding_algorithm",
        .outputs = "out",
        .defaults = "ceil_mode=0 padding_algorithm=EXPLICIT paddings=0 strides=1",
        .family = Pooling,
        .rule = pooling,
        .summary = "The largest element or the average of each window.",
    },
    {
        .name = "nearest_interp linear_interp bilinear_interp bicubic_interp trilinear_interp nearest_interp_v2 "
                "linear_interp_v2 bilinear_interp_v2 bicubic_interp_v2 trilinear_interp_v2",
        .inputs = "x out_size size_tensor scale_tensor data_format out_d out_h out_w scale interp_method align_corners "
                  "align_mode",
        .outputs = "out",
        .family = Pooling,
        .rule = resample,
        .summary = "Resamples the spatial axes.",
    },
    {
        .name = "grid_sample grid_sampler",
        .inputs = "x grid mode padding_mode align_corners",
        .outputs = "out",
        .family = Indexing,
        .rule = sampleGrid,
        .summary = "Reads an image at given coordinates.",
    },
    {
        .name = "pixel_shuffle",
        .inputs = "x upscale_factor data_format",
        .outputs = "out",
        .family = Layout,
        .rule = shufflePixels,
        .summary = "Spreads channels out into blocks of pixels.",
    },
    {
        .name = "pixel_unshuffle",
        .inputs = "x downscale_factor data_format",
        .outputs = "out",
        .family = Layout,
        .rule = gatherPixels,
        .summary = "Gathers blocks of pixels into channels.",
    },
    {
        .name = "channel_shuffle shuffle_channel",
        .inputs = "x groups data_format",
        .outputs = "out",
        .family = Layout,
        .rule = likeInput,
        .summary = "Interleaves groups of channels.",
    },
    {
        .name = "temporal_shift",
        .inputs = "x seg_num shift_ratio data_format",
        .outputs = "out",
        .family = Layout,
        .rule = likeInput,
        .summary = "Moves some channels to the neighbouring frames.",
    },
    {
        .name = "unfold",
        .inputs = "x kernel_sizes strides paddings dilations",
        .outputs = "out",
        .defaults = "dilations=1 paddings=0 strides=1",
        .family = Layout,
        .rule = unfoldPatches,
        .summary = "Each patch of an image as a column.",
    },
    {
        .name = "roi_align",
        .inputs = "x boxes boxes_num pooled_height pooled_width spatial_scale sampling_ratio aligned",
        .outputs = "out",
        .family = Pooling,
        .rule = poolRegions,
        .summary = "Pools each region to one size.",
    },
    {
        .name = "prior_box",
        .inputs = "x image min_sizes max_sizes aspect_ratios variances flip clip step_w step_h offset "
                  "min_max_aspect_ratios_order",
        .outputs = "Boxes Variances",
        .family = Source,
        .rule = priorBoxes,
        .summary = "Anchor boxes for each position of a feature map.",
    },
    {
        .name = "yolo_box",
        .inputs =
            "x img_size anchors class_num conf_thresh downsample_ratio clip_bbox scale_x_y iou_aware iou_aware_factor",
        .outputs = "Boxes Scores",
        .family = Indexing,
        .rule = yoloBoxes,
        .summary = "Decodes a detector's feature map into boxes and scores.",
    },
    {
        .name = "generate_proposals",
        .inputs = "scores bbox_deltas im_shape anchors variances pre_nms_top_n post_nms_top_n nms_thresh min_size eta "
                  "pixel_offset",
        .outputs = "rois probabilities counts:?",
        .family = Indexing,
        .rule = proposals,
        .summary = "Picks the likeliest regions of each image.",
    },
    {
        .name = "distribute_fpn_proposals",
        .inputs = "fpn_rois rois_num min_level max_level refer_level refer_scale pixel_offset",
        .outputs = "rois:? counts:? restore_index:int32",
        .family = Indexing,
        .rule = distributeProposals,
        .summary = "Sorts regions into levels by their size.",
    },
    {
        .name = "multiclass_nms3",
        .inputs = "BBoxes scores rois_num",
        .outputs = "Out Index:int32 NmsRoisNum:int32",
        .family = Indexing,
        .rule = suppressBoxes,
        .summary = "Drops boxes that overlap a better one of their class.",
    },
});

} // namespace

std::span<const Operator> visionOperators() {
    return kPaddleVision;
}

} // namespace shapescope::paddle
