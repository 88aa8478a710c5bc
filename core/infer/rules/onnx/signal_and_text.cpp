#include <algorithm>

#include "core/infer/rules/onnx/common.h"

namespace shapescope::onnx {
namespace {

void windowFunction(RuleContext& node) {
    dtypeFromAttribute(node, "output_datatype");
    node.setShape(0, {node.scalarSize(0, "window")});
}

void melWeightMatrix(RuleContext& node) {
    dtypeFromAttribute(node, "output_datatype");
    node.setShape(0, {floorDiv(node.scalarSize(1, "dft_length"), 2) + 1, node.scalarSize(0, "mel_bins")});
}

void dft(RuleContext& node) {
    constexpr Int kAxisIsInputSince = 20;
    Shape shape = node.shape(0, 2, kAnyRank);
    node.setShape(0, Shape(shape.size()));
    const MaybeInt named =
        node.has(2) ? node.scalar(2).constant() : node.integer("axis", node.version() < kAxisIsInputSince ? 1 : -2);
    if (!named) throw Undetermined{node.whyIncomplete()};
    Dim& size = shape[axisIndex(*named, shape.size())];
    const bool toReal = node.flag("onesided") && node.flag("inverse");
    size = node.has(1) ? node.scalarSize(1, "dft_length") : toReal ? 2 * (size - 1) : size;
    if (node.flag("onesided") && !toReal) size = floorDiv(size, 2) + 1;
    shape.back() = toReal ? 1 : 2;
    node.setShape(0, std::move(shape));
}

void stft(RuleContext& node) {
    const Shape& signal = node.shape(0, 2, 3);
    const Dim length = node.has(3)   ? node.scalarSize(3, "frame_length")
                       : node.has(2) ? node.shape(2, 1, 1)[0]
                                     : signal[1];
    const Dim frames = shapes::window(node.ledger(), signal[1], {length, node.scalarSize(1, "frame_step")});
    node.setShape(0, {signal[0], frames, node.flag("onesided", true) ? floorDiv(length, 2) + 1 : length, 2});
}

void imageDecoder(RuleContext& node) {
    const Dim height = node.ledger().dataSize("image_height", 0, {});
    node.setShape(0, {height, node.ledger().dataSize("image_width", 0, {}),
                      node.text("pixel_format", "RGB") == "Grayscale" ? 1 : 3});
}

void stringNormalizer(RuleContext& node) {
    Shape shape = node.shape(0, 1, 2);
    if (node.length("stopwords") > 0) shape.back() = node.ledger().dataSize("words", 1, maxOf(shape.back(), 1));
    node.setShape(0, std::move(shape));
}

void stringSplit(RuleContext& node) {
    const Dim limit = node.integer("maxsplit", -1) >= 0 ? Dim(node.integer("maxsplit")) + 1 : Dim();
    node.setShape(1, node.shape(0));
    node.setShape(0, chain(node.shape(0), {node.ledger().dataSize("pieces", 0, limit)}));
}

void tfIdfVectorizer(RuleContext& node) {
    Shape shape = node.shape(0, 1, 2);
    const std::vector<Int> places = node.integers("ngram_indexes");
    shape.back() = places.empty() ? Dim(0) : Dim(std::ranges::max(places)) + 1;
    node.setShape(0, std::move(shape));
}

constexpr auto kSignalAndText = std::to_array<Operator>({
    {
        .name = "BlackmanWindow",
        .inputs = "size",
        .outputs = "output:float32",
        .family = Source,
        .rule = windowFunction,
        .summary = "A Blackman window of a given length.",
    },
    {
        .name = "DFT",
        .inputs = "input dft_length axis",
        .outputs = "output",
        .family = Reduction,
        .rule = dft,
        .summary = "Discrete Fourier transform along an axis.",
    },
    {
        .name = "HammingWindow",
        .inputs = "size",
        .outputs = "output:float32",
        .family = Source,
        .rule = windowFunction,
        .summary = "A Hamming window of a given length.",
    },
    {
        .name = "HannWindow",
        .inputs = "size",
        .outputs = "output:float32",
        .family = Source,
        .rule = windowFunction,
        .summary = "A Hann window of a given length.",
    },
    {
        .name = "ImageDecoder",
        .inputs = "encoded_stream",
        .outputs = "image:uint8",
        .family = Conversion,
        .rule = imageDecoder,
        .summary = "Pixels from the bytes of an image file.",
    },
    {
        .name = "MelWeightMatrix",
        .inputs = "num_mel_bins dft_length sample_rate lower_edge_hertz upper_edge_hertz",
        .outputs = "output:float32",
        .family = Source,
        .rule = melWeightMatrix,
        .summary = "The matrix that maps a spectrum to mel bands.",
    },
    {
        .name = "RegexFullMatch",
        .inputs = "X",
        .outputs = "Y:bool",
        .family = Conversion,
        .rule = sameShape,
        .summary = "True where a whole string matches a pattern.",
    },
    {
        .name = "STFT",
        .inputs = "signal frame_step window frame_length",
        .outputs = "output",
        .family = Reduction,
        .rule = stft,
        .summary = "Fourier transform of each frame of a signal.",
    },
    {
        .name = "StringConcat",
        .inputs = "X Y",
        .outputs = "Z:string",
        .family = Conversion,
        .rule = broadcastOf<0, 1>,
        .summary = "Joins strings in pairs.",
    },
    {
        .name = "StringNormalizer",
        .inputs = "X",
        .outputs = "Y:string",
        .defaults = "case_change_action=NONE",
        .family = Conversion,
        .rule = stringNormalizer,
        .summary = "Drops stop words and changes case.",
    },
    {
        .name = "StringSplit",
        .inputs = "X",
        .outputs = "Y:string Z:int64",
        .family = Conversion,
        .rule = stringSplit,
        .summary = "Cuts each string at a delimiter.",
    },
    {
        .name = "TfIdfVectorizer",
        .inputs = "X",
        .outputs = "Y:float32",
        .family = Conversion,
        .rule = tfIdfVectorizer,
        .summary = "Counts or weighs the n-grams of each sequence.",
    },
});

} // namespace

std::span<const Operator> signalAndTextOperators() {
    return kSignalAndText;
}

} // namespace shapescope::onnx
