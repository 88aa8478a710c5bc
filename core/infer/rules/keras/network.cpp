#include "core/infer/rules/keras/common.h"

namespace shapescope::keras {
namespace {

void convolveWith(Call& call) {
    const Shape& kernel = call.shape("kernel|filters|filter", 3);
    const std::size_t count = kernel.size() - 2;
    const Shape image = imageOf(call, count);
    const bool isByChannel = asciiLower(call.name()).starts_with("depthwise");
    const Dim groups = call.ledger().requireDivisible(image[1], isByChannel ? 1 : kernel[count],
                                                      "the channels of the input and of the weight");
    const Shape channels = isByChannel ? Shape{kernel[count] * kernel.back(), 1} : Shape{kernel.back(), kernel[count]};
    const Shape window = part(kernel, 0, count);
    const auto [shape, macs] =
        shapes::convolution(call.ledger(), image, chain(channels, window), windowsOver(call, window), groups);
    call.give(inOwnFormat(call, shape));
    call.setMacs(macs);
}

void cutPatches(Call& call) {
    const Shape image = imageOf(call, 2);
    const Shape sizes = call.numbers("sizes");
    const Shape kernel = sizes.size() == 4 ? part(sizes, 1, 3) : call.perAxis("size", 2, {});
    const Shape slid = shapes::slide(call.ledger(), image, windowsOver(call, kernel, kernel));
    call.give(inOwnFormat(call, with(slid, 1, image[1] * product(kernel))));
}

void moveBlocks(Call& call) {
    const bool spreads = asciiLower(call.name()).starts_with("depth");
    const auto move = spreads ? shapes::depthToSpace : shapes::spaceToDepth;
    call.give(inOwnFormat(call, move(call.ledger(), imageOf(call, 2), call.number("block_size"))));
}

void toGrey(Call& call) {
    const Shape& shape = call.shape(3, 4);
    call.give(with(shape, shape.size() - (startsWithChannels(call) ? 3 : 1), 1));
}

void gateHalves(Call& call) {
    const std::size_t axis = axisIndex(call.integer("axis", -1), call.shape().size());
    call.give(
        with(call.shape(), axis, call.ledger().requireDivisible(call.shape()[axis], 2, "the axis and its halves")));
}

void attend(Call& call) {
    const Shape& query = call.shape("query", 4, 4);
    const Shape& value = call.shape("value", 4, 4);
    call.ledger().requireEqual(call.shape("key", 4, 4)[1], value[1], "the lengths of the keys and the values");
    call.give(with(query, 3, value[3]));
    call.setMacs(product(part(query, 0, 3)) * value[1] * (query[3] + value[3]));
}

void frameSequences(Call& call) {
    const Shape& shape = call.shape(1);
    const Dim length = call.number("sequence_length|frame_length");
    const Dim step = call.number("sequence_stride|frame_step");
    const Dim frames =
        call.flag("pad_end") ? ceilDiv(shape.back(), step) : maxOf(floorDiv(shape.back() - length, step) + 1, 0);
    if (call.integer("axis", -1) != -1) throw Undetermined{"it frames another axis than the last"};
    call.give(chain(with(shape, shape.size() - 1, frames), {length}));
}

/// Keras gives the real and the imaginary parts apart.
void transformReals(Call& call) {
    const Shape& shape = call.shape(1);
    const Dim bins = floorDiv(call.number("fft_length", shape.back()), 2) + 1;
    for (const std::size_t i : {0U, 1U}) call.give(i, with(shape, shape.size() - 1, bins));
}

void transformPairs(Call& call) {
    const TensorType real = arguments::itemOf(call.tensors("x"), 0, "parts");
    for (const std::size_t i : {0U, 1U}) call.result(i) = {real.dtype, real.shape};
}

constexpr auto kNetworkRows = std::to_array<Operator>({
    {
        .name = "Conv DepthwiseConv conv1d conv2d conv3d depthwise_conv2d",
        .inputs = "x kernel",
        .outputs = "output",
        .family = Convolution,
        .rule = convolveWith,
        .summary = "Slides filters [kernel, in, out] over all channels, or over each.",
    },
    {
        .name = "MaxPool AveragePool max_pool max_pool2d avg_pool avg_pool2d",
        .inputs = "x",
        .outputs = "output",
        .family = Pooling,
        .rule = poolWindows,
        .summary = "Reduces each window to one value.",
    },
    {
        .name = "Resize resize",
        .inputs = "x",
        .outputs = "output",
        .family = Pooling,
        .rule = resizeImages,
        .summary = "Resamples images to a given height and width.",
    },
    {
        .name = "ExtractPatches extract_patches",
        .inputs = "x",
        .outputs = "output",
        .family = Layout,
        .rule = cutPatches,
        .summary = "Moves each window into the channels.",
    },
    {
        .name = "DepthToSpace SpaceToDepth depth_to_space space_to_depth",
        .inputs = "x",
        .outputs = "output",
        .family = Layout,
        .rule = moveBlocks,
        .summary = "Moves between channels and blocks of positions.",
    },
    {
        .name = "RGBToGrayscale rgb_to_grayscale",
        .inputs = "x",
        .outputs = "output",
        .family = Reduction,
        .rule = toGrey,
        .summary = "One channel of brightness.",
    },
    {
        .name = "Normalize BatchNorm LayerNorm RMSNorm l2_normalize",
        .inputs = "x weights*",
        .outputs = "output",
        .family = Normalisation,
        .rule = keepShape,
        .summary = "Normalises along some axes.",
    },
    {
        .name = "Glu",
        .inputs = "x",
        .outputs = "output",
        .family = Activation,
        .rule = gateHalves,
        .summary = "One half of an axis, gated by the other.",
    },
    {
        .name = "DotProductAttention",
        .inputs = "query key value bias mask",
        .outputs = "output",
        .family = Attention,
        .rule = attend,
        .summary = "Attention on [batch, length, heads, width].",
    },
    {
        .name = "ExtractSequences frame",
        .inputs = "x",
        .outputs = "output",
        .family = Layout,
        .rule = frameSequences,
        .summary = "Overlapping frames of the last axis.",
    },
    {
        .name = "RFFT",
        .inputs = "x",
        .outputs = "real imaginary",
        .family = Arithmetic,
        .rule = transformReals,
        .summary = "The Fourier transform of real numbers.",
    },
    {
        .name = "FFT FFT2 IFFT2",
        .inputs = "x",
        .outputs = "real:? imaginary:?",
        .family = Arithmetic,
        .rule = transformPairs,
        .summary = "The Fourier transform of a real and an imaginary part, or its inverse.",
    },
});

} // namespace

std::span<const Operator> networkOperators() {
    return kNetworkRows;
}

} // namespace shapescope::keras
