#include "core/infer/engine.h"
#include "core/infer/rules/aten/common.h"

namespace shapescope::aten {
namespace {

using shapes::Window;

/// The 2 of "max_pool2d".
std::size_t spatialRank(Call& call) {
    const std::size_t digit = call.name().find_first_of("123");
    return digit == std::string_view::npos ? 2 : static_cast<std::size_t>(call.name()[digit] - '0');
}

std::vector<Window> windowsOf(Call& call, const Shape& kernel, bool stridesByKernel) {
    const bool named = call.argument("padding").kind == Argument::Kind::Text;
    const Shape strides =
        stridesByKernel && call.numbers("stride").empty() ? kernel : call.perAxis("stride", kernel.size(), 1);
    const Shape pads = named ? Shape(kernel.size(), 0) : call.perAxis("padding", kernel.size(), 0);
    const Shape dilations = call.perAxis("dilation", kernel.size(), 1);
    std::vector<Window> windows;
    for (std::size_t i = 0; i < kernel.size(); ++i) {
        const Window window{kernel[i], strides[i], dilations[i], pads[i], pads[i], call.flag("ceil_mode")};
        windows.push_back(call.argument("padding").text == "same" ? shapes::paddedToSame(window) : window);
    }
    return windows;
}

void convolve(Call& call) {
    const Shape& weight = call.shape("weight", 3, 5);
    const std::vector<Window> windows = windowsOf(call, part(weight, 2), false);
    const Dim groups = call.number("groups", 1);
    const shapes::Product result =
        call.flag("transposed", call.name().starts_with("conv_transpose"))
            ? shapes::transposedConvolution(call.ledger(), call.shape(), weight, windows,
                                            call.perAxis("output_padding", windows.size(), 0), groups)
            : shapes::convolution(call.ledger(), call.shape(), weight, windows, groups);
    call.give(result.shape);
    call.setMacs(result.macs);
}

void givePooled(Call& call, const Shape& shape) {
    call.give(shape);
    const bool isPython = call.node().engine().model().nodes[call.node().id()].op.starts_with("torch.nn.functional");
    const bool hasIndices =
        call.name().ends_with("with_indices") || (call.name().starts_with("adaptive_max") && !isPython);
    if (hasIndices || call.flag("return_indices")) call.result(1) = {DType::Int64, shape};
}

void pool(Call& call) {
    const std::size_t rank = spatialRank(call);
    givePooled(call, shapes::slide(call.ledger(), call.shape(rank + 1, rank + 2),
                                   windowsOf(call, call.perAxis("kernel_size", rank, {}), true)));
}

void adaptivePool(Call& call) {
    const std::size_t rank = spatialRank(call);
    Shape shape = call.shape(rank);
    const Argument& sizes = call.argument("output_size");
    const bool hasGaps =
        std::ranges::count(sizes.items, Argument::Kind::None, &Argument::kind) > 0 && sizes.items.size() == rank;
    const Shape wanted = hasGaps ? Shape() : call.perAxis("output_size", rank, {});
    for (std::size_t i = 0; i < rank; ++i) {
        Dim& size = shape[shape.size() - rank + i];
        if (!hasGaps) {
            size = wanted[i];
        } else if (sizes.items[i].kind != Argument::Kind::None) {
            size = elements::toInteger(arguments::itemOf(call.elements(sizes.items[i]), 0, "output_size"));
        }
    }
    givePooled(call, shape);
}

void unpool(Call& call) {
    const std::size_t rank = spatialRank(call);
    Shape shape = call.shape(rank + 1, rank + 2);
    const Shape wanted = call.numbers("output_size");
    const auto windows =
        wanted.empty() ? windowsOf(call, call.perAxis("kernel_size", rank, {}), true) : std::vector<Window>();
    if (!wanted.empty() && wanted.size() < rank) throw CannotRun{"output_size is too short"};
    for (std::size_t i = 0; i < rank; ++i) {
        Dim& size = shape[shape.size() - rank + i];
        size = wanted.empty() ? shapes::transposedWindow(call.ledger(), size, windows[i], 0)
                              : wanted[wanted.size() - rank + i];
    }
    call.give(std::move(shape));
}

void interpolate(Call& call) {
    constexpr std::string_view kTarget = "size|output_size";
    Shape shape = call.shape(3, 5);
    const std::size_t rank = shape.size() - 2;
    if (call.has(kTarget)) return call.give(chain(part(shape, 0, 2), call.perAxis(kTarget, rank, {})));
    const Contents scales = call.elements(call.argument("scale_factor|scale_factors"));
    if (scales.size() != 1 && scales.size() != rank) throw CannotRun{"it has not one scale for each spatial axis"};
    for (std::size_t i = 0; i < rank; ++i)
        shape[i + 2] = shapes::scaledExactly(shape[i + 2], scales[i % scales.size()]);
    call.give(std::move(shape));
}

std::vector<Window> patchWindows(Call& call) {
    return windowsOf(call, call.perAxis("kernel_size", 2, {}), false);
}

void imageToColumns(Call& call) {
    const Shape& shape = call.shape(3, 4);
    call.give(shapes::patchesAsColumns(call.ledger(), shape, patchWindows(call)));
}

void columnsToImage(Call& call) {
    const Shape& shape = call.shape(2, 3);
    const Shape image = call.perAxis("output_size", 2, {});
    const Dim patches = product(shapes::slide(call.ledger(), image, patchWindows(call))).because(Reason::Window);
    call.ledger().requireEqual(shape.back(), patches, "the columns and the patches of the image");
    const Dim channels = call.ledger().requireDivisible(
        shape[shape.size() - 2], product(call.perAxis("kernel_size", 2, {})), "a column and the kernel");
    call.give(chain(chain(part(shape, 0, shape.size() - 2), {channels}), image));
}

void pixelShuffle(Call& call) {
    const Shape& shape = call.shape(3);
    call.give(shapes::depthToSpace(call.ledger(), shape, call.number("upscale_factor")));
}

void pixelUnshuffle(Call& call) {
    const Shape& shape = call.shape(3);
    call.give(shapes::spaceToDepth(call.ledger(), shape, call.number("downscale_factor")));
}

void gridSample(Call& call) {
    const Shape& input = call.shape(4, 5);
    call.give(shapes::sampledAtGrid(call.ledger(), input, call.shape("grid", input.size(), input.size())));
}

void affineGrid(Call& call) {
    const Shape size = call.sizes("size");
    if (size.size() < 4) throw CannotRun{"size is too short"};
    call.give(shapes::gridFor(size));
}

void alignRegions(Call& call) {
    call.give(
        {call.shape("rois", 2, 2)[0], call.shape(4, 4)[1], call.number("pooled_height"), call.number("pooled_width")});
}

void deformableConvolution(Call& call) {
    const Shape& weight = call.shape("weight", 4, 4);
    const Shape shape = with(call.shape("offset", 4, 4), 1, weight[0]);
    call.give(shape);
    call.setMacs(product(shape) * product(part(weight, 1)));
}

constexpr auto kSpatial = std::to_array<Operator>({
    {
        .name = "conv1d conv2d conv3d _convolution_mode",
        .inputs = "input weight bias stride padding dilation groups",
        .outputs = "out",
        .defaults = "dilation=1 groups=1 padding=0 stride=1",
        .family = Convolution,
        .rule = convolve,
        .summary = "Slides learnt kernels over the spatial axes.",
    },
    {
        .name = "conv_transpose1d conv_transpose2d conv_transpose3d",
        .inputs = "input weight bias stride padding output_padding groups dilation",
        .outputs = "out",
        .defaults = "dilation=1 groups=1 output_padding=0 padding=0 stride=1",
        .family = Convolution,
        .rule = convolve,
        .summary = "Spreads each element over a kernel, which enlarges the spatial axes.",
    },
    {
        .name = "convolution _convolution",
        .inputs = "input weight bias stride padding dilation transposed output_padding groups benchmark deterministic "
                  "cudnn_enabled allow_tf32",
        .outputs = "out",
        .defaults = "dilation=1 groups=1 output_padding=0 padding=0 stride=1",
        .family = Convolution,
        .rule = convolve,
        .summary = "A convolution of any rank, plain or transposed.",
    },
    {
        .name = "torchvision.deform_conv2d",
        .inputs = "input weight offset mask bias",
        .outputs = "out",
        .family = Convolution,
        .rule = deformableConvolution,
        .summary = "A convolution whose taps move by learnt offsets.",
    },
    {
        .name =
            "max_pool1d max_pool2d max_pool3d max_pool1d_with_indices max_pool2d_with_indices max_pool3d_with_indices",
        .inputs = "self kernel_size stride padding dilation ceil_mode return_indices",
        .outputs = "out indices:int64",
        .defaults = "ceil_mode=0 dilation=1 padding=0",
        .family = Pooling,
        .rule = pool,
        .summary = "The largest element of each window.",
    },
    {
        .name = "avg_pool1d avg_pool2d avg_pool3d",
        .inputs = "self kernel_size stride padding ceil_mode count_include_pad divisor_override",
        .outputs = "out",
        .defaults = "ceil_mode=0 padding=0",
        .family = Pooling,
        .rule = pool,
        .summary = "The average of each window.",
    },
    {
        .name = "lp_pool1d lp_pool2d lp_pool3d",
        .inputs = "input norm_type kernel_size stride ceil_mode",
        .outputs = "out",
        .defaults = "ceil_mode=0",
        .family = Pooling,
        .rule = pool,
        .summary = "A norm of each window.",
    },
    {
        .name = "adaptive_avg_pool1d adaptive_avg_pool2d adaptive_avg_pool3d _adaptive_avg_pool2d _adaptive_avg_pool3d",
        .inputs = "self output_size",
        .outputs = "out",
        .family = Pooling,
        .rule = adaptivePool,
        .summary = "Averages down to a given size.",
    },
    {
        .name = "adaptive_max_pool1d adaptive_max_pool2d adaptive_max_pool3d adaptive_max_pool1d_with_indices "
                "adaptive_max_pool2d_with_indices adaptive_max_pool3d_with_indices",
        .inputs = "self output_size return_indices",
        .outputs = "out indices:int64",
        .family = Pooling,
        .rule = adaptivePool,
        .summary = "Takes the largest down to a given size.",
    },
    {
        .name = "max_unpool2d max_unpool3d",
        .inputs = "self indices output_size",
        .outputs = "out",
        .family = Pooling,
        .rule = unpool,
        .summary = "Puts pooled elements back where they were.",
    },
    {
        .name = "F.max_unpool1d F.max_unpool2d F.max_unpool3d",
        .inputs = "input indices kernel_size stride padding output_size",
        .outputs = "out",
        .defaults = "padding=0",
        .family = Pooling,
        .rule = unpool,
        .summary = "Puts pooled elements back where they were.",
    },
    {
        .name = "interpolate upsample upsample_nearest upsample_bilinear __interpolate",
        .inputs = "input size scale_factor mode align_corners recompute_scale_factor antialias",
        .outputs = "out",
        .family = Pooling,
        .rule = interpolate,
        .summary = "Resamples the spatial axes.",
    },
    {
        .name = "upsample_nearest1d upsample_nearest2d upsample_nearest3d _upsample_nearest_exact1d "
                "_upsample_nearest_exact2d _upsample_nearest_exact3d",
        .inputs = "input output_size scale_factors",
        .outputs = "out",
        .family = Pooling,
        .rule = interpolate,
        .summary = "Resamples by taking the nearest element.",
    },
    {
        .name = "upsample_linear1d upsample_bilinear2d upsample_bicubic2d upsample_trilinear3d _upsample_bilinear2d_aa "
                "_upsample_bicubic2d_aa",
        .inputs = "input output_size align_corners scale_factors",
        .outputs = "out",
        .family = Pooling,
        .rule = interpolate,
        .summary = "Resamples by blending neighbours.",
    },
    {
        .name = "F.unfold im2col",
        .inputs = "self kernel_size dilation padding stride",
        .outputs = "out",
        .defaults = "dilation=1 padding=0 stride=1",
        .family = Layout,
        .rule = imageToColumns,
        .summary = "Each patch of an image as a column.",
    },
    {
        .name = "fold col2im",
        .inputs = "self output_size kernel_size dilation padding stride",
        .outputs = "out",
        .defaults = "dilation=1 padding=0 stride=1",
        .family = Layout,
        .rule = columnsToImage,
        .summary = "Adds columns back up into an image.",
    },
    {
        .name = "pixel_shuffle",
        .inputs = "self upscale_factor",
        .outputs = "out",
        .family = Layout,
        .rule = pixelShuffle,
        .summary = "Spreads channels out into blocks of pixels.",
    },
    {
        .name = "pixel_unshuffle",
        .inputs = "self downscale_factor",
        .outputs = "out",
        .family = Layout,
        .rule = pixelUnshuffle,
        .summary = "Stacks blocks of pixels into channels.",
    },
    {
        .name = "channel_shuffle",
        .inputs = "self groups",
        .outputs = "out",
        .defaults = "groups=1",
        .family = Layout,
        .rule = likeSelf,
        .summary = "Interleaves groups of channels.",
    },
    {
        .name = "grid_sample grid_sampler grid_sampler_2d grid_sampler_3d",
        .inputs = "input grid mode padding_mode align_corners",
        .outputs = "out",
        .family = Indexing,
        .rule = gridSample,
        .summary = "Reads an image at given coordinates.",
    },
    {
        .name = "affine_grid affine_grid_generator",
        .inputs = "theta size align_corners",
        .outputs = "out",
        .family = Source,
        .rule = affineGrid,
        .summary = "The coordinates that an affine map gives.",
    },
    {
        .name = "torchvision.roi_align",
        .inputs = "input rois spatial_scale pooled_height pooled_width sampling_ratio aligned",
        .outputs = "out",
        .family = Pooling,
        .rule = alignRegions,
        .summary = "Pools each region to one size.",
    },
});

} // namespace

std::span<const Operator> spatialOperators() {
    return kSpatial;
}

} // namespace shapescope::aten
