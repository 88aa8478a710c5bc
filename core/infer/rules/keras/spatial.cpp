#include "core/infer/rules/keras/common.h"

namespace shapescope::keras {
namespace {

/// The digit in a name such as Conv2DTranspose.
std::size_t spatialAxesOf(const Call& call) {
    const std::size_t at = call.name().find_first_of("123");
    return at == std::string_view::npos ? 2 : static_cast<std::size_t>(call.name()[at] - '0');
}

void convolve(Call& call) {
    const Shape image = imageOf(call, spatialAxesOf(call));
    const Shape kernel = call.perAxis("kernel_size", image.size() - 2, {});
    const bool isSeparable = call.name().starts_with("Separable");
    const bool isByChannel = isSeparable || call.name().starts_with("Depthwise");
    const Dim groups = isByChannel ? image[1] : call.number("groups", 1);
    if (call.has("kernel|depthwise_kernel")) {
        const Dim taken = call.shape("kernel|depthwise_kernel", image.size(), image.size())[image.size() - 2];
        call.ledger().requireEqual(image[1], isByChannel ? taken : taken * groups,
                                   "the channels of the input and of the weight");
    }
    const Dim given = isByChannel ? image[1] * call.number("depth_multiplier", 1) : call.number("filters");
    const Shape weight = chain({given, isByChannel ? 1 : floorDiv(image[1], groups)}, kernel);
    const auto [shape, macs] = shapes::convolution(call.ledger(), image, weight, windowsOver(call, kernel), groups);
    giveComputed(call, inOwnFormat(call, isSeparable ? with(shape, 1, call.number("filters")) : shape));
    call.setMacs(isSeparable ? macs + product(shape) * call.number("filters") : macs);
}

void convolveTransposed(Call& call) {
    Shape image = imageOf(call, spatialAxesOf(call));
    const Shape kernel = call.perAxis("kernel_size", image.size() - 2, {});
    call.setMacs(product(image) * product(kernel) * call.number("filters"));
    const Shape extra = call.perAxis("output_padding", kernel.size(), 0);
    for (std::size_t i = 0; const shapes::Window& window : windowsOver(call, kernel)) {
        const Dim extent = window.extent();
        Dim last = window.coversInput ? window.stride : maxOf(extent, window.stride);
        if (call.has("output_padding")) last = extent + extra[i] - (window.coversInput ? 2 * floorDiv(extent, 2) : 0);
        image[i + 2] = ((image[i + 2] - 1) * window.stride + last).because(Reason::Window);
        ++i;
    }
    giveComputed(call, inOwnFormat(call, with(image, 1, call.number("filters"))));
}

void poolWhole(Call& call) {
    const Shape image = imageOf(call, spatialAxesOf(call));
    const Shape pooled = part(image, 0, 2);
    giveMoved(call, call.flag("keepdims") ? inOwnFormat(call, chain(pooled, Shape(image.size() - 2, 1))) : pooled);
}

void poolToSize(Call& call) {
    const Shape image = imageOf(call, spatialAxesOf(call));
    giveMoved(call, inOwnFormat(call, chain(part(image, 0, 2), call.perAxis("output_size", image.size() - 2, {}))));
}

void upsample(Call& call) {
    Shape image = imageOf(call, spatialAxesOf(call));
    for (std::size_t axis = 2; const Dim& factor : call.perAxis("size", image.size() - 2, 2)) {
        image[axis] = (image[axis] * factor).because(Reason::Scaled);
        ++axis;
    }
    giveMoved(call, inOwnFormat(call, image));
}

/// One number is for all ends, one for each axis is for both of its ends, and otherwise each end has its own.
template <Int Sign>
void moveEdges(Call& call) {
    Shape image = imageOf(call, spatialAxesOf(call));
    const std::size_t count = image.size() - 2;
    const Shape edges = call.numbers("padding|cropping");
    if (edges.size() != 1 && edges.size() != count && edges.size() != 2 * count)
        throw Undetermined{"its edges cannot be read"};
    for (std::size_t i = 0; i < count; ++i) {
        const Dim both = edges.size() == 2 * count ? edges[2 * i] + edges[2 * i + 1] : 2 * edges[i % edges.size()];
        if (Sign < 0) call.ledger().requireAtLeast(image[i + 2], both + 1, "an axis and what is cropped from it");
        if (!both.is(0))
            image[i + 2] = (image[i + 2] + Sign * both).because(Sign < 0 ? Reason::Sliced : Reason::Padded);
    }
    giveMoved(call, inOwnFormat(call, image));
}

void augment(Call& call) {
    giveComputed(call, call.shape());
}

/// Frames, and then frequencies.
void spectrogram(Call& call) {
    const Shape sound = imageOf(call, 1);
    const Dim length = call.number("frame_length");
    const shapes::Window window{length, call.number("frame_step", floorDiv(length, 2))};
    const bool isPadded = call.text("padding", "valid") == "same";
    const Dim frames = shapes::window(call.ledger(), sound[2], isPadded ? shapes::paddedToSame(window) : window);
    const Dim bins = floorDiv(call.number("fft_length"), 2) + 1;
    if (call.flag("expand_dims")) return giveComputed(call, inOwnFormat(call, {sound[0], sound[1], frames, bins}));
    giveComputed(call, inOwnFormat(call, {sound[0], sound[1] * bins, frames}));
}

void melSpectrogram(Call& call) {
    const Shape& sound = call.shape(1, 2);
    const Dim frames = floorDiv(sound.back(), call.number("sequence_stride")) + 1;
    giveComputed(call, chain(part(sound, 0, sound.size() - 1), {call.number("num_mel_bins"), frames}));
}

constexpr auto kSpatialRows = std::to_array<Operator>({
    {
        .name = "Conv1D Conv2D Conv3D DepthwiseConv1D DepthwiseConv2D SeparableConv1D SeparableConv2D",
        .inputs = "inputs",
        .outputs = "output:?",
        .quiet = "filters",
        .family = Convolution,
        .rule = convolve,
        .summary = "Slides filters over all channels, or over each and then across them.",
    },
    {
        .name = "Conv1DTranspose Conv2DTranspose Conv3DTranspose",
        .inputs = "inputs",
        .outputs = "output:?",
        .quiet = "filters",
        .family = Convolution,
        .rule = convolveTransposed,
        .summary = "Spreads each position over a filter.",
    },
    {
        .name = "MaxPooling1D MaxPooling2D MaxPooling3D AveragePooling1D AveragePooling2D AveragePooling3D",
        .inputs = "inputs",
        .outputs = "output:?",
        .family = Pooling,
        .rule = poolWindows,
        .summary = "Reduces each window to one value.",
    },
    {
        .name = "GlobalMaxPooling1D GlobalMaxPooling2D GlobalMaxPooling3D GlobalAveragePooling1D "
                "GlobalAveragePooling2D GlobalAveragePooling3D",
        .inputs = "inputs mask",
        .outputs = "output:?",
        .family = Pooling,
        .rule = poolWhole,
        .summary = "Reduces each channel to one value.",
    },
    {
        .name = "AdaptiveMaxPooling1D AdaptiveMaxPooling2D AdaptiveMaxPooling3D AdaptiveAveragePooling1D "
                "AdaptiveAveragePooling2D AdaptiveAveragePooling3D",
        .inputs = "inputs",
        .outputs = "output:?",
        .family = Pooling,
        .rule = poolToSize,
        .summary = "Reduces windows whose size gives a stated result.",
    },
    {
        .name = "UpSampling1D UpSampling2D UpSampling3D",
        .inputs = "inputs",
        .outputs = "output:?",
        .family = Pooling,
        .rule = upsample,
        .summary = "Enlarges by whole factors.",
    },
    {
        .name = "ZeroPadding1D ZeroPadding2D ZeroPadding3D",
        .inputs = "inputs",
        .outputs = "output:?",
        .family = Layout,
        .rule = moveEdges<1>,
        .summary = "Adds zeros at the edges.",
    },
    {
        .name = "Cropping1D Cropping2D Cropping3D",
        .inputs = "inputs",
        .outputs = "output:?",
        .family = Indexing,
        .rule = moveEdges<-1>,
        .summary = "Takes the edges off.",
    },
    {
        .name = "Resizing CenterCrop RandomCrop",
        .inputs = "inputs",
        .outputs = "output:?",
        .family = Pooling,
        .rule = resizeImages,
        .summary = "Brings images to a given height and width.",
    },
    {
        .name = "RandomFlip RandomRotation RandomZoom RandomTranslation RandomShear RandomPerspective "
                "RandomElasticTransform RandomContrast RandomBrightness RandomHue RandomSaturation RandomSharpness "
                "RandomInvert RandomGrayscale RandomColorJitter RandomColorDegeneration RandomGaussianBlur "
                "RandomErasing RandomPosterization RandAugment AugMix CutMix MixUp AutoContrast Equalization "
                "Solarization",
        .inputs = "inputs training",
        .outputs = "output:?",
        .family = Arithmetic,
        .rule = augment,
        .summary = "Changes images, but not their size.",
    },
    {
        .name = "STFTSpectrogram",
        .inputs = "inputs",
        .outputs = "output:?",
        .family = Pooling,
        .rule = spectrogram,
        .summary = "The spectrum of each frame of a sound.",
    },
    {
        .name = "MelSpectrogram",
        .inputs = "inputs",
        .outputs = "output:?",
        .family = Pooling,
        .rule = melSpectrogram,
        .summary = "The mel spectrum of each frame of a sound.",
    },
});

} // namespace

std::vector<shapes::Window> windowsOver(Call& call, const Shape& kernel, const Shape& usualStrides) {
    const auto spatial = [&](std::string_view name) {
        const Shape all = call.numbers(name);
        // TensorFlow may also give those of the batch and the channels.
        if (all.size() != kernel.size() + 2) return call.perAxis(name, kernel.size(), 1);
        return part(startsWithChannels(call) ? all : shapes::channelsFirst(all), 2);
    };
    const Shape strides = call.has("strides") || usualStrides.empty() ? spatial("strides") : usualStrides;
    const Shape dilations = spatial("dilation_rate|dilations|rates");
    const std::string padding = asciiLower(call.text("padding", "valid"));
    std::vector<shapes::Window> windows;
    for (std::size_t i = 0; i < kernel.size(); ++i) {
        const shapes::Window window{kernel[i], strides[i], dilations[i]};
        windows.push_back(padding == "valid" ? window : shapes::paddedToSame(window));
    }
    return windows;
}

void poolWindows(Call& call) {
    const Shape image = imageOf(call, call.shape(3).size() - 2);
    const Shape stated = call.numbers("pool_size|ksize");
    const Shape kernel = stated.size() == image.size()
                             ? part(startsWithChannels(call) ? stated : shapes::channelsFirst(stated), 2)
                             : call.perAxis("pool_size|ksize", image.size() - 2, 2);
    giveMoved(call, inOwnFormat(call, shapes::slide(call.ledger(), image, windowsOver(call, kernel, kernel))));
}

void resizeImages(Call& call) {
    Shape shape = call.shape(3, 4);
    const Shape size = call.has("size") ? call.sizes("size") : Shape{call.number("height"), call.number("width")};
    const std::size_t first = shape.size() - (startsWithChannels(call) ? 2 : 3);
    for (const std::size_t i : {0U, 1U}) shape[first + i] = arguments::itemOf(size, i, "size").because(Reason::Scaled);
    giveComputed(call, shape);
    if (call.name() == "resize" && call.text("method", "") != "nearest") call.result().dtype = DType::Float32;
}

std::span<const Operator> spatialOperators() {
    return kSpatialRows;
}

} // namespace shapescope::keras
