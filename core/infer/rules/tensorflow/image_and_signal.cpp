#include <bit>

#include "core/infer/rules/tensorflow/shared.h"
#include "core/infer/rules/tensorflow/tables.h"

namespace shapescope::tensorflow {
namespace {

Shape heightAndWidthAt(RuleContext& node, std::size_t position) {
    const Shape size = node.sizes(position, "resized");
    arguments::requireItems(size.size(), 2, "size");
    return {size[0].because(Reason::Scaled), size[1].because(Reason::Scaled)};
}

/// The size of the result is at `Size`, and there is an image for each row of the input at `Batch`.
template <std::size_t Size, std::size_t Batch = 0>
void resample(RuleContext& node) {
    const Shape& image = node.shape(0, 4, 4);
    const Shape size = heightAndWidthAt(node, Size);
    node.setShape(0, {node.shape(Batch, 1, SIZE_MAX)[0], size[0], size[1], image[3]});
}

void decodeImage(RuleContext& node) {
    const Int stated = option(node, "channels");
    Ledger& ledger = node.ledger();
    const Dim height = ledger.dataSize("decoded_height", 1, {});
    const Dim width = ledger.dataSize("decoded_width", 1, {});
    const bool mayHaveFrames = node.engine().model().nodes[node.id()].op == "DecodeImage";
    if (mayHaveFrames && option(node, "expand_animations", 1) != 0)
        throw Undetermined{"an animation has one more axis than an image"};
    node.setShape(0, {height, width, stated > 0 ? Dim(stated) : ledger.dataSize("channels", 1, 4)});
}

void suppressOverlaps(RuleContext& node) {
    const Dim most = node.has(2) ? node.scalar(2) : Dim();
    const bool isPadded = option(node, "pad_to_max_output_size") != 0;
    const Dim limit = most.known() ? minOf(most, node.shape(1, 1, 1)[0]) : node.shape(1, 1, 1)[0];
    const Dim count = isPadded ? most : node.ledger().dataSize("boxes", 0, limit);
    const std::size_t last = node.outputCount() - 1;
    for (std::size_t i = 0; i <= last && i < 3; ++i) {
        const bool isCount = i > 0 && i == last;
        node.set(i, {i == 0 || isCount ? DType::Int32 : node.input(1).dtype, isCount ? Shape() : Shape{count}});
    }
}

void suppressByClass(RuleContext& node) {
    const Shape& scores = node.shape(1, 3, 3);
    Dim count = node.scalarSize(3, "boxes");
    if (option(node, "pad_per_class") != 0) count = minOf(count, node.scalar(2) * scores[2]);
    node.setShape(0, {scores[0], count, 4});
    node.setShape(1, {scores[0], count});
    node.setShape(2, {scores[0], count});
    node.setShape(3, {scores[0]});
}

template <bool IsInverse>
void transformReals(RuleContext& node) {
    Shape length = node.sizes(1, "length");
    arguments::requireItems(length.size(), 1, "fft_length");
    const Shape& shape = node.shape(0, length.size(), SIZE_MAX);
    if (!IsInverse) length.back() = floorDiv(length.back(), 2) + 1;
    node.setShape(0, chain(part(shape, 0, shape.size() - length.size()), length));
}

void spectrogram(RuleContext& node) {
    constexpr Int kLongestWindow = Int{1} << 32;
    const Shape& audio = node.shape(0, 2, 2);
    const Int window = std::clamp<Int>(node.integer("window_size"), 1, kLongestWindow);
    const Dim frames = maxOf(floorDiv(audio[0] - window, node.integer("stride")) + 1, 0);
    const auto padded = static_cast<Int>(std::bit_ceil(static_cast<std::uint64_t>(window)));
    node.setShape(0, {audio[1], frames, padded / 2 + 1});
}

void cepstrum(RuleContext& node) {
    node.setShape(0, with(node.shape(0, 3, 3), 2, node.integer("dct_coefficient_count", 13)));
}

void decodeSound(RuleContext& node) {
    const auto sizeOf = [&](std::string_view attribute, std::string_view name) {
        const Int stated = node.integer(attribute, -1);
        return stated >= 0 ? Dim(stated) : node.ledger().dataSize(name, 0, {});
    };
    node.setShape(0, {sizeOf("desired_samples", "samples"), sizeOf("desired_channels", "channels")});
    node.setShape(1, {});
}

constexpr auto kImageAndSignalRows = std::to_array<Operator>({
    {
        .name = "ResizeBilinear ResizeBicubic ResizeArea ScaleAndTranslate",
        .inputs = "images size how*",
        .outputs = "resized_images:float32",
        .defaults = "align_corners=0",
        .family = Pooling,
        .rule = resample<1>,
        .summary = "Resamples images to a given height and width.",
    },
    {
        .name = "ResizeNearestNeighbor",
        .inputs = "images size",
        .outputs = "resized_images",
        .defaults = "align_corners=0",
        .family = Pooling,
        .rule = resample<1>,
        .summary = "Resamples images by taking the nearest pixel.",
    },
    {
        .name = "ImageProjectiveTransformV2 ImageProjectiveTransformV3",
        .inputs = "images transforms size fill",
        .outputs = "transformed_images",
        .family = Pooling,
        .rule = resample<2>,
        .summary = "Warps each image.",
    },
    {
        .name = "CropAndResize",
        .inputs = "image boxes box_ind crop_size",
        .outputs = "crops:float32",
        .family = Pooling,
        .rule = resample<3, 1>,
        .summary = "Resamples each box of an image to one size.",
    },
    {
        .name = "RGBToHSV HSVToRGB AdjustContrastv2 AdjustHue AdjustSaturation DrawBoundingBoxes DrawBoundingBoxesV2",
        .inputs = "images how*",
        .outputs = "output",
        .family = Arithmetic,
        .rule = likeInput,
        .summary = "Changes the colours of images.",
    },
    {
        .name = "DecodeJpeg DecodePng DecodeBmp DecodeImage",
        .inputs = "contents",
        .outputs = "image:@dtype=uint8",
        .family = Conversion,
        .rule = decodeImage,
        .summary = "The pixels of an image file.",
    },
    {
        .name = "NonMaxSuppression NonMaxSuppressionV2 NonMaxSuppressionV3 NonMaxSuppressionV4 NonMaxSuppressionV5",
        .inputs = "boxes scores max_output_size thresholds*",
        .outputs = "results*:?",
        .family = Indexing,
        .rule = suppressOverlaps,
        .summary = "Keeps the best of boxes that overlap.",
    },
    {
        .name = "CombinedNonMaxSuppression",
        .inputs = "boxes scores max_per_class max_total iou_threshold score_threshold",
        .outputs = "nmsed_boxes nmsed_scores nmsed_classes valid_detections:int32",
        .family = Indexing,
        .rule = suppressByClass,
        .summary = "Keeps the best boxes of each class, for each image.",
    },
    {
        .name = "FFT FFT2D FFT3D IFFT IFFT2D IFFT3D",
        .inputs = "input",
        .outputs = "output",
        .family = Arithmetic,
        .rule = likeInput,
        .summary = "The Fourier transform of complex numbers, or its inverse.",
    },
    {
        .name = "RFFT RFFT2D RFFT3D",
        .inputs = "input fft_length",
        .outputs = "output:@Tcomplex=complex64",
        .family = Arithmetic,
        .rule = transformReals<false>,
        .summary = "The Fourier transform of real numbers over the last axes.",
    },
    {
        .name = "IRFFT IRFFT2D IRFFT3D",
        .inputs = "input fft_length",
        .outputs = "output:@Treal=float32",
        .family = Arithmetic,
        .rule = transformReals<true>,
        .summary = "The real numbers that have this Fourier transform.",
    },
    {
        .name = "AudioSpectrogram",
        .inputs = "input",
        .outputs = "spectrogram",
        .family = Pooling,
        .rule = spectrogram,
        .summary = "The spectrum of each window of a sound.",
    },
    {
        .name = "Mfcc",
        .inputs = "spectrogram sample_rate",
        .outputs = "output",
        .family = Reduction,
        .rule = cepstrum,
        .summary = "The mel cepstrum of each spectrum.",
    },
    {
        .name = "DecodeWav",
        .inputs = "contents",
        .outputs = "audio:float32 sample_rate:int32",
        .family = Conversion,
        .rule = decodeSound,
        .summary = "The samples of a sound file.",
    },
});

} // namespace

std::span<const Operator> imageAndSignalOperators() {
    return kImageAndSignalRows;
}

} // namespace shapescope::tensorflow
