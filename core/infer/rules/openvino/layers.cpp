#include "core/infer/rules/openvino/common.h"

namespace shapescope::openvino {
namespace {

bool padsToSame(const RuleContext& node) {
    return wordOf(node, "auto_pad", "").starts_with("same");
}

std::vector<shapes::Window> windowsOf(const RuleContext& node, const Shape& kernel) {
    const bool isPadded = wordOf(node, "auto_pad", "") != "valid";
    std::vector<shapes::Window> windows;
    for (std::size_t i = 0; i < kernel.size(); ++i) {
        const shapes::Window window{kernel[i], itemOr(node, "strides", i, 1),
                                    itemOr(node, node.attribute("rates") ? "rates" : "dilations", i, 1),
                                    isPadded ? itemOr(node, "pads_begin", i, 0) : 0,
                                    isPadded ? itemOr(node, "pads_end", i, 0) : 0};
        windows.push_back(padsToSame(node) ? shapes::paddedToSame(window) : window);
    }
    return windows;
}

void giveProduct(RuleContext& node, const shapes::Product& result) {
    node.setShape(0, result.shape);
    node.setMacs(result.macs);
}

/// A grouped weight has an axis for its groups in front.
std::pair<Shape, Dim> weightAndGroups(RuleContext& node, std::size_t position) {
    const std::size_t rank = imageAt(node, 0).size();
    const Shape& weight = node.shape(position, rank, rank + 1);
    if (weight.size() == rank) return {weight, node.integer("group", 1)};
    return {chain({weight[0] * weight[1]}, part(weight, 2)), weight[0]};
}

template <std::size_t Weight>
void convolve(RuleContext& node) {
    const auto [weight, groups] = weightAndGroups(node, Weight);
    giveProduct(node,
                shapes::convolution(node.ledger(), node.shape(0), weight, windowsOf(node, part(weight, 2)), groups));
}

void convolveTransposed(RuleContext& node) {
    const auto [weight, groups] = weightAndGroups(node, 1);
    const Shape& input = node.shape(0);
    Shape sizes = node.has(2) ? node.sizes(2, "size") : Shape();
    if (node.has(2) && sizes.size() != input.size() - 2) throw CannotRun{"it has not a size for each spatial axis"};
    // Without stated sizes, only explicit pads count.
    const bool isPadded = !padsToSame(node) && wordOf(node, "auto_pad", "") != "valid";
    for (std::size_t i = 0; i + 2 < input.size() && !node.has(2); ++i) {
        const shapes::Window window{weight[i + 2], itemOr(node, "strides", i, 1), itemOr(node, "dilations", i, 1),
                                    isPadded ? itemOr(node, "pads_begin", i, 0) : 0,
                                    isPadded ? itemOr(node, "pads_end", i, 0) : 0};
        sizes.push_back(
            shapes::transposedWindow(node.ledger(), input[i + 2], window, itemOr(node, "output_padding", i, 0)));
    }
    giveProduct(node, shapes::transposedConvolutionTo(node.ledger(), input, weight, sizes, groups));
}

void pool(RuleContext& node) {
    const std::string rounding = wordOf(node, "rounding_type", "floor");
    const Shape kernel = shapeOf(listOf(node, "kernel"));
    std::vector<shapes::Window> windows = windowsOf(node, kernel);
    for (shapes::Window& window : windows) {
        // Only PyTorch's way drops a last window that starts in the padding.
        if (rounding == "ceil" && !padsToSame(node)) window.padAfter = window.padAfter + window.stride - 1;
        window.roundUp = rounding == "ceil_torch" && !padsToSame(node);
    }
    shapeAll(node, shapes::slide(node.ledger(), node.shape(0, kernel.size() + 2, kernel.size() + 2), windows));
}

void poolToSize(RuleContext& node) {
    shapeAll(node, chain(part(imageAt(node, 0), 0, 2), node.sizes(1, "size")));
}

void extractPatches(RuleContext& node) {
    const Shape kernel{itemOr(node, "sizes", 0, 1), itemOr(node, "sizes", 1, 1)};
    const Shape slid = shapes::slide(node.ledger(), node.shape(0, 4, 4), windowsOf(node, kernel));
    node.setShape(0, with(slid, 1, slid[1] * product(kernel)));
}

/// The runtime adds a little to each scale, so that a third of 9 is 3.
Dim scaledSize(const Dim& size, const Element& scale) {
    constexpr float kNudge = 1e-6F;
    constexpr float kLargest = 1e9F;
    if (!size.constant() || !scale.real) return elements::scaled(size, scale).because(Reason::Scaled);
    const float scaled = static_cast<float>(size.constant().value_or(0)) * (static_cast<float>(*scale.real) + kNudge);
    return scaled >= 0 && scaled < kLargest ? derived(static_cast<Int>(scaled), size, {}).because(Reason::Scaled)
                                            : Dim();
}

void interpolate(RuleContext& node) {
    Shape shape = node.shape(0);
    const bool hasBoth = opsetOf(node) > 3 && opsetOf(node) < 11;
    const std::size_t axesAt = hasBoth ? 3 : 2;
    std::vector<std::size_t> axes = shapes::allAxes(shape.size());
    if (node.attribute("axes")) axes = shapes::axisIndices(listOf(node, "axes"), shape.size());
    if (node.has(axesAt)) axes = shapes::axisIndices(node.constants(axesAt), shape.size());
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        const Dim pads = Dim(itemOr(node, "pads_begin", axis, 0)) + itemOr(node, "pads_end", axis, 0);
        if (!pads.is(0)) shape[axis] = shape[axis] + pads;
    }
    if (wordOf(node, "shape_calculation_mode", "sizes") == "scales") {
        const Contents scales = node.contents(hasBoth ? 2 : 1);
        for (std::size_t i = 0; const std::size_t axis : axes)
            shape[axis] = scaledSize(shape[axis], arguments::itemOf(scales, i++, "scales"));
    } else {
        const Shape sizes = node.sizes(1, "size");
        for (std::size_t i = 0; const std::size_t axis : axes) shape[axis] = arguments::itemOf(sizes, i++, "sizes");
    }
    node.setShape(0, shape);
}

void sampleGrid(RuleContext& node) {
    node.setShape(0, shapes::sampledAtGrid(node.ledger(), node.shape(0, 4, 4), node.shape(1, 4, 4)));
}

void multiply(RuleContext& node) {
    const auto side = [&](std::size_t position, std::string_view flag) {
        return node.flag(flag) ? shapes::turned(node.shape(position)) : node.shape(position);
    };
    giveProduct(node, shapes::matmul(node.ledger(), side(0, "transpose_a"), side(1, "transpose_b")));
}

void contract(RuleContext& node) {
    std::vector<Shape> operands;
    for (std::size_t i = 0; i < node.inputCount(); ++i) operands.push_back(node.shape(i));
    giveProduct(node, shapes::einsum(node.ledger(), node.text("equation", ""), operands));
}

void attend(RuleContext& node) {
    const shapes::Product scores = shapes::matmul(node.ledger(), imageAt(node, 0), shapes::turned(imageAt(node, 1)));
    const shapes::Product mixed = shapes::matmul(node.ledger(), scores.shape, imageAt(node, 2));
    giveProduct(node, {mixed.shape, scores.macs + mixed.macs});
}

/// The weights W and R follow the input, its `States` states, and in a sequence its lengths.
template <std::size_t States>
void stepCell(RuleContext& node) {
    const Shape& input = node.shape(0, 2, 2);
    shapeAll(node, {input[0], node.shape(States + 2, 2, 2)[1]});
    node.setMacs(input[0] * (product(node.shape(States + 1)) + product(node.shape(States + 2))));
}

template <std::size_t States>
void runSequence(RuleContext& node) {
    const Shape& input = node.shape(0, 3, 3);
    const Shape& recurrence = node.shape(States + 3, 3, 3);
    node.engine().markRole(input[0], AxisRole::Batch);
    node.engine().markRole(input[1], AxisRole::Time);
    shapeAll(node, {input[0], recurrence[0], recurrence[2]});
    node.setShape(0, {input[0], recurrence[0], input[1], recurrence[2]});
    node.setMacs(input[0] * input[1] * (product(node.shape(States + 2)) + product(recurrence)));
}

/// A complex tensor has a last axis of 2, which the axes do not count.
template <bool TakesReals, bool GivesReals>
void transform(RuleContext& node) {
    const Shape& input = node.shape(0, TakesReals ? 1 : 2, SIZE_MAX);
    Shape shape = part(input, 0, input.size() - (TakesReals ? 0 : 1));
    const std::vector<std::size_t> axes = shapes::axisIndices(node.constants(1), shape.size());
    arguments::requireItems(axes.size(), 1, "axes");
    if (GivesReals) shape[axes.back()] = 2 * (shape[axes.back()] - 1);
    for (std::size_t i = 0; i < axes.size() && node.has(2); ++i) {
        const Dim size = arguments::itemOf(node.dims(2), i, "signal_size");
        if (!size.is(-1)) shape[axes[i]] = size;
    }
    if (TakesReals) shape[axes.back()] = floorDiv(shape[axes.back()], 2) + 1;
    node.setShape(0, GivesReals ? shape : chain(shape, {2}));
}

void transformFrames(RuleContext& node) {
    const Shape& signal = node.shape(0, 1, 2);
    const Dim frames = shapes::window(node.ledger(), signal.back(), {node.scalar(2), node.scalar(3)});
    const Dim bins = floorDiv(node.scalar(2), 2) + 1;
    node.setShape(0, chain(part(signal, 0, signal.size() - 1),
                           node.flag("transpose_frames") ? Shape{bins, frames, 2} : Shape{frames, bins, 2}));
}

constexpr auto kLayerRows = std::to_array<Operator>({
    {
        .name = "Convolution GroupConvolution BinaryConvolution",
        .inputs = "data weight",
        .outputs = "y",
        .family = Convolution,
        .rule = convolve<1>,
        .summary = "Slides learned kernels over its input.",
    },
    {
        .name = "DeformableConvolution",
        .inputs = "data offsets weight mask",
        .outputs = "y",
        .family = Convolution,
        .rule = convolve<2>,
        .summary = "Slides kernels whose positions are shifted.",
    },
    {
        .name = "ConvolutionBackpropData GroupConvolutionBackpropData",
        .inputs = "data weight output_shape",
        .outputs = "y",
        .family = Convolution,
        .rule = convolveTransposed,
        .summary = "Spreads each position through a kernel.",
    },
    {
        .name = "MaxPool AvgPool",
        .inputs = "data",
        .outputs = "y indices:@index_element_type=int64",
        .defaults = "axis=0",
        .family = Pooling,
        .rule = pool,
        .summary = "Takes the largest or the mean of each window.",
    },
    {
        .name = "AdaptiveAvgPool AdaptiveMaxPool",
        .inputs = "data size",
        .outputs = "y indices:@index_element_type=int64",
        .family = Pooling,
        .rule = poolToSize,
        .summary = "Pools to a given size.",
    },
    {
        .name = "ExtractImagePatches",
        .inputs = "data",
        .outputs = "y",
        .family = Layout,
        .rule = extractPatches,
        .summary = "Moves each window into the channels.",
    },
    {
        .name = "Interpolate",
        .inputs = "data target*",
        .outputs = "y",
        .family = Pooling,
        .rule = interpolate,
        .summary = "Resizes.",
    },
    {
        .name = "GridSample",
        .inputs = "data grid",
        .outputs = "y",
        .family = Pooling,
        .rule = sampleGrid,
        .summary = "Reads an image at given coordinates.",
    },
    {
        .name = "MatMul",
        .inputs = "a b",
        .outputs = "y",
        .family = Matrix,
        .rule = multiply,
        .summary = "Multiplies matrices.",
    },
    {
        .name = "Einsum",
        .inputs = "operands*",
        .outputs = "y",
        .family = Matrix,
        .rule = contract,
        .summary = "Multiplies and sums as an equation says.",
    },
    {
        .name = "Inverse",
        .inputs = "data",
        .outputs = "y",
        .family = Arithmetic,
        .rule = likeInput,
        .summary = "Inverts matrices.",
    },
    {
        .name = "ScaledDotProductAttention",
        .inputs = "query key value attention_mask scale",
        .outputs = "y",
        .family = Attention,
        .rule = attend,
        .summary = "Mixes values by how well their keys fit each query.",
    },
    {
        .name = "BatchNormInference",
        .inputs = "data gamma beta mean variance",
        .outputs = "y",
        .family = Normalisation,
        .rule = likeInput,
        .summary = "Normalises by stored statistics.",
    },
    {
        .name = "GroupNormalization",
        .inputs = "data scale bias",
        .outputs = "y",
        .family = Normalisation,
        .rule = likeInput,
        .summary = "Normalises groups of channels.",
    },
    {
        .name = "MVN NormalizeL2 LRN GRN",
        .inputs = "data axes",
        .outputs = "y",
        .family = Normalisation,
        .rule = likeInput,
        .summary = "Normalises along axes.",
    },
    {
        .name = "RNNCell GRUCell",
        .inputs = "x initial_h w r b",
        .outputs = "h",
        .family = Recurrent,
        .rule = stepCell<1>,
        .summary = "Takes one step of a recurrent layer.",
    },
    {
        .name = "LSTMCell",
        .inputs = "x initial_h initial_c w r b",
        .outputs = "h c",
        .family = Recurrent,
        .rule = stepCell<2>,
        .summary = "Takes one step of an LSTM.",
    },
    {
        .name = "RNNSequence GRUSequence",
        .inputs = "x initial_h lengths w r b",
        .outputs = "y h",
        .family = Recurrent,
        .rule = runSequence<1>,
        .summary = "Runs a recurrent layer over a sequence.",
    },
    {
        .name = "LSTMSequence",
        .inputs = "x initial_h initial_c lengths w r b",
        .outputs = "y h c",
        .family = Recurrent,
        .rule = runSequence<2>,
        .summary = "Runs an LSTM over a sequence.",
    },
    {
        .name = "DFT IDFT",
        .inputs = "data axes signal_size",
        .outputs = "y",
        .family = Arithmetic,
        .rule = transform<false, false>,
        .summary = "Takes a Fourier transform of complex numbers.",
    },
    {
        .name = "RDFT",
        .inputs = "data axes signal_size",
        .outputs = "y",
        .family = Arithmetic,
        .rule = transform<true, false>,
        .summary = "Takes the Fourier transform of real numbers.",
    },
    {
        .name = "IRDFT",
        .inputs = "data axes signal_size",
        .outputs = "y",
        .family = Arithmetic,
        .rule = transform<false, true>,
        .summary = "Gives the real numbers that have this transform.",
    },
    {
        .name = "STFT",
        .inputs = "signal window frame_size frame_step",
        .outputs = "y",
        .family = Arithmetic,
        .rule = transformFrames,
        .summary = "Takes the Fourier transform of each frame.",
    },
});

} // namespace

std::span<const Operator> layerOperators() {
    return kLayerRows;
}

} // namespace shapescope::openvino
