#include <algorithm>
#include <cmath>

#include "core/infer/rules/onnx/common.h"
#include "core/symbolic/prove.h"

namespace shapescope::onnx {
namespace {

Shape toChannelsFirst(const Shape& shape, Channels channels) {
    return channels == Channels::First ? shape : shapes::channelsFirst(shape);
}

Shape fromChannelsFirst(const Shape& shape, Channels channels) {
    return channels == Channels::First ? shape : shapes::channelsLast(shape);
}

/// An attribute with `count` entries, or all `fallback` if it is absent.
Shape perAxis(const RuleContext& node, std::string_view name, std::size_t count, Int fallback) {
    const std::vector<Int> values = node.integers(name);
    if (!values.empty() && values.size() != count)
        throw CannotRun{std::string(name) + " has the wrong length for the input's rank"};
    return values.empty() ? Shape(count, fallback) : shapeOf(values);
}

std::vector<shapes::Window> windowsOf(const RuleContext& node, const Shape& kernel, Shape pads = {}) {
    const std::size_t count = kernel.size();
    const Shape strides = perAxis(node, "strides", count, 1);
    const Shape dilations = perAxis(node, "dilations", count, 1);
    if (pads.empty())
        pads = node.text("auto_pad", "") == "VALID" ? Shape(2 * count, 0) : perAxis(node, "pads", 2 * count, 0);
    if (pads.size() != 2 * count) throw CannotRun{"it has not two pads for each axis"};
    std::vector<shapes::Window> windows;
    for (std::size_t i = 0; i < count; ++i) {
        windows.push_back({kernel[i], strides[i], dilations[i], pads[i], pads[i + count], node.flag("ceil_mode")});
    }
    return windows;
}

bool padsToSame(const RuleContext& node) {
    return node.text("auto_pad", "").starts_with("SAME");
}

std::vector<shapes::Window> slidingWindowsOf(const RuleContext& node, const Shape& kernel) {
    std::vector<shapes::Window> windows = windowsOf(node, kernel);
    if (padsToSame(node)) std::ranges::transform(windows, windows.begin(), shapes::paddedToSame);
    return windows;
}

/// Under SAME, ONNX Runtime pads for the kernel without its dilation.
shapes::Window samePaddedByRuntime(shapes::Window window, const Dim& size) {
    window.padBefore = 0;
    window.padAfter = (ceilDiv(size, window.stride) - 1) * window.stride + window.kernel - size;
    return window;
}

/// Nothing where the specification and ONNX Runtime disagree.
std::optional<Dim> pooledSize(RuleContext& node, const Dim& size, shapes::Window window) {
    Ledger& ledger = node.ledger();
    window.mayOverhang = true;
    window.spellsOutOverhang = node.isInBody(); // a condition would bind the runs that never come here too
    shapes::Window specified = window;
    if (padsToSame(node)) {
        specified = shapes::paddedToSame(window);
        if (window.extent().size == window.kernel.size) return shapes::window(ledger, size, specified);
        if (!size.constant()) return std::nullopt;
        window = samePaddedByRuntime(window, size);
    } else if (window.roundUp && node.text("auto_pad", "") == "VALID") {
        specified.roundUp = false; // the specification ignores ceil_mode under VALID
    } else {
        return shapes::window(ledger, size, window);
    }
    const Dim run = shapes::window(ledger, size, window);
    if (run.size != shapes::window(ledger, size, specified).size) return std::nullopt;
    return run;
}

/// The spatial sizes that a transposed convolution gives.
Shape spreadSizes(RuleContext& node, const Shape& sizes, const std::vector<shapes::Window>& windows) {
    const std::size_t count = sizes.size();
    const Shape extra = perAxis(node, "output_padding", count, 0);
    const Shape stated = shapeOf(node.integers("output_shape")); // some exporters put batch and channels in it too
    if (stated.size() >= count) return part(stated, stated.size() - count);
    Shape result;
    for (std::size_t i = 0; i < count; ++i) {
        if (padsToSame(node)) {
            // Where the kernel is too short to fill that size, runtimes differ.
            const bool fills = (windows[i].extent() + extra[i] - windows[i].stride).constant().value_or(-1) >= 0;
            result.push_back(fills ? (sizes[i] * windows[i].stride).because(Reason::Window) : Dim());
        } else {
            result.push_back(shapes::transposedWindow(node.ledger(), sizes[i], windows[i], extra[i]));
        }
    }
    return result;
}

/// Both the input and the weights of a convolution, whichever of them tells the rank.
std::pair<Shape, Shape> convolutionOperands(RuleContext& node, std::size_t weightInput) {
    const std::size_t rank = node.shape(node.input(weightInput).shape ? weightInput : 0, 3, kAnyRank).size();
    Shape weights = node.shape(weightInput, rank, rank);
    if (!node.input(weightInput).shape && node.attribute("kernel_shape")) {
        weights = chain(part(weights, 0, 2), perAxis(node, "kernel_shape", rank - 2, 1));
    }
    return {node.shape(0, rank, rank), weights};
}

template <std::size_t WeightInput>
void conv(RuleContext& node) {
    convolve(node, WeightInput, Channels::First);
}

void convTranspose(RuleContext& node) {
    convolveTransposed(node, {});
}

void plainPool(RuleContext& node) {
    pool(node, Channels::First);
}

void globalPool(RuleContext& node) {
    poolGlobally(node, Channels::First);
}

void deformedConvolution(RuleContext& node) {
    conv<1>(node);
    const std::optional<Shape> result = node.output(0).shape;
    if (!result || !node.input(2).shape) return;
    const Shape& offsets = node.shape(2, result->size(), result->size());
    shapes::same(node.ledger(), shapes::without(*result, 1), shapes::without(offsets, 1));
}

void maxUnpool(RuleContext& node) {
    if (node.input(0).shape && node.input(1).shape) shapes::same(node.ledger(), node.shape(0), node.shape(1));
    if (node.has(2)) return node.setShape(0, node.sizes(2, "unpooled"));
    const Shape kernel = shapeOf(node.integers("kernel_shape"));
    Shape shape = node.shape(0, kernel.size() + 2, kernel.size() + 2);
    const std::vector<shapes::Window> windows = windowsOf(node, kernel);
    for (std::size_t i = 0; i < windows.size(); ++i)
        shape[i + 2] = shapes::transposedWindow(node.ledger(), shape[i + 2], windows[i], 0);
    node.setShape(0, std::move(shape));
}

void maxRoiPool(RuleContext& node) {
    node.setShape(0, chain({node.shape(1, 2, 2)[0], node.shape(0, 4, 4)[1]}, perAxis(node, "pooled_shape", 2, 1)));
}

void roiAlign(RuleContext& node) {
    const Dim regions = node.ledger().requireEqual(node.shape(1, 2, 2)[0], node.shape(2, 1, 1)[0],
                                                   "the numbers of regions and batch indices");
    node.setShape(0,
                  {regions, node.shape(0, 4, 4)[1], node.integer("output_height", 1), node.integer("output_width", 1)});
}

void affineGrid(RuleContext& node) {
    const Shape size = node.sizes(1, "grid");
    if (size.size() != 4 && size.size() != 5) throw CannotRun{"its size must have 4 or 5 elements"};
    node.setShape(0, shapes::gridFor(size));
    node.ledger().requireEqual(node.shape(0, 3, 3)[0], size[0], "the batches of the maps and the grid");
}

void col2Im(RuleContext& node) {
    const Shape& columns = node.shape(0, 3, 3);
    const Dim channels = node.ledger().requireDivisible(columns[1], product(node.dims(2)), "the columns and the block");
    node.setShape(0, chain({columns[0], channels}, node.sizes(1, "image")));
}

void scaleAxes(RuleContext& node, Shape shape, const std::vector<std::size_t>& axes, const Contents& scales) {
    if (scales.size() != axes.size()) throw CannotRun{"it has not one scale for each axis"};
    for (std::size_t i = 0; i < axes.size(); ++i) {
        if (scales[i].real == 1.0) continue;
        const Dim size = elements::scaled(shape[axes[i]], scales[i]).because(Reason::Scaled);
        if (size.size.isSymbolic()) {
            node.ledger().holdsOnlyWhere(elements::kLargestSafeNumerator,
                                         elements::numeratorOfScaled(shape[axes[i]], scales[i]), kFloatIsExact);
        }
        shape[axes[i]] = size.known() ? size : node.runTimeSize(1, "resized");
    }
    node.setShape(0, std::move(shape));
}

void upsample(RuleContext& node) {
    const Shape& x = node.shape(0);
    node.setShape(0, Shape(x.size()));
    std::vector<double> stated = node.reals("scales");
    if (node.attribute("height_scale")) {
        stated = {1, 1};
        for (const auto* name : {"height_scale", "width_scale"})
            std::ranges::copy(node.reals(name), std::back_inserter(stated));
    }
    Contents scales = node.has(1) ? node.contents(1) : Contents();
    for (const double scale : stated) scales.push_back(elements::real(scale, DType::Float32));
    scaleAxes(node, x, shapes::allAxes(x.size()), scales);
}

/// `size * to / from`, rounded to the nearest. The scale is a float32, so a tie may go either way.
Dim scaledToNearest(Ledger& ledger, const Dim& size, const Dim& from, const Dim& to) {
    const Dim top = 2 * size * to + from;
    Dim nearest = floorDiv(top, 2 * from);
    if (const auto numbers = constantsOf(Shape{size, from, to}); numbers && nearest.known()) {
        const float scale = static_cast<float>((*numbers)[2]) / static_cast<float>((*numbers)[1]);
        const float rounded = std::round(scale * static_cast<float>((*numbers)[0]));
        nearest.size = elements::toInteger(elements::real(rounded, DType::Float32)).size;
        return nearest;
    }
    if (size.known() && size.size == from.size) return to;
    constexpr Subject kHasScale{"the axis that sets a scale is not empty", true};
    if (!ledger.holdsOnlyWhere(from, 1, kHasScale)) return {};
    ledger.holdsOnlyWhere(elements::kLargestSafeNumerator, top, kFloatIsExact);
    if (!ledger.holdsOnlyWhere(top, 2 * from * nearest + 1, kFloatIsExact)) return {};
    return nearest;
}

/// One scale for all the axes, so that none is larger, or none smaller, than asked.
Shape keepingAspect(Ledger& ledger, const Shape& before, const Shape& asked, bool notLarger) {
    Shape sizes;
    for (const Dim& size : before) {
        const auto scaledAsAxis = [&](std::size_t i) { return scaledToNearest(ledger, size, before[i], asked[i]); };
        Dim best = scaledAsAxis(0);
        for (std::size_t i = 1; i < before.size(); ++i)
            best = notLarger ? minOf(best, scaledAsAxis(i)) : maxOf(best, scaledAsAxis(i));
        sizes.push_back(best.because(Reason::Scaled));
    }
    return sizes;
}

void resize(RuleContext& node) {
    constexpr std::size_t kScales = 2;
    constexpr std::size_t kSizes = 3;
    const bool bySizes = node.has(kSizes) && node.input(kSizes).smallCount() != 0;
    const std::string policy = node.text("keep_aspect_ratio_policy", "stretch");
    if (bySizes && !node.attribute("axes") && policy == "stretch")
        return node.setShape(0, node.sizes(kSizes, "resized"));

    Shape shape = node.shape(0);
    node.setShape(0, Shape(shape.size()));
    const auto axes = node.attribute("axes") ? shapes::axisIndices(node.integers("axes"), shape.size())
                                             : shapes::allAxes(shape.size());
    if (!bySizes) {
        if (node.text("coordinate_transformation_mode", "") == "tf_crop_and_resize") {
            throw Undetermined{"runtimes differ on whether the cropped region changes the size that scales give"};
        }
        return scaleAxes(node, shape, axes, node.contents(kScales));
    }
    Shape sizes =
        policy == "not_smaller" ? arguments::sizesOrZero(node, kSizes, "resized") : node.sizes(kSizes, "resized");
    if (sizes.size() != axes.size()) throw CannotRun{"it has not one size for each axis"};
    if (policy != "stretch") {
        Shape before;
        for (const std::size_t axis : axes) before.push_back(shape[axis]);
        sizes = keepingAspect(node.ledger(), before, sizes, policy == "not_larger");
    }
    for (std::size_t i = 0; i < axes.size(); ++i) shape[axes[i]] = sizes[i];
    node.setShape(0, std::move(shape));
}

constexpr auto kSpatial = std::to_array<Operator>({
    {
        .name = "AffineGrid",
        .inputs = "theta size",
        .outputs = "grid",
        .family = Pooling,
        .rule = affineGrid,
        .summary = "Sampling positions under an affine map.",
    },
    {
        .name = "AveragePool",
        .inputs = "X",
        .outputs = "Y",
        .defaults = "auto_pad=NOTSET ceil_mode=0 dilations=1 pads=0 strides=1",
        .family = Pooling,
        .rule = plainPool,
        .summary = "The average of each window.",
    },
    {
        .name = "CausalConvWithState",
        .inputs = "input weight bias past_state",
        .outputs = "output present_state",
        .family = Convolution,
        .rule = causalConvolution,
        .summary = "Convolves each channel over past steps only, and keeps the last of them.",
    },
    {
        .name = "Col2Im",
        .inputs = "input image_shape block_shape",
        .outputs = "output",
        .defaults = "dilations=1 pads=0 strides=1",
        .family = Layout,
        .rule = col2Im,
        .summary = "Adds columns of patches back into an image.",
    },
    {
        .name = "Conv",
        .inputs = "X W B",
        .outputs = "Y",
        .defaults = "auto_pad=NOTSET dilations=1 group=1 pads=0 strides=1",
        .quiet = "kernel_shape",
        .family = Convolution,
        .traits = {Trait::OneDType},
        .rule = conv<1>,
        .summary = "Slides learnt kernels over the input.",
    },
    {
        .name = "ConvInteger",
        .inputs = "x w x_zero_point w_zero_point",
        .outputs = "y:int32",
        .defaults = "auto_pad=NOTSET dilations=1 group=1 pads=0 strides=1",
        .quiet = "kernel_shape",
        .family = Convolution,
        .rule = conv<1>,
        .summary = "Convolution of 8-bit integers, summed in 32 bits.",
    },
    {
        .name = "ConvTranspose",
        .inputs = "X W B",
        .outputs = "Y",
        .defaults = "auto_pad=NOTSET dilations=1 group=1 output_padding=0 pads=0 strides=1",
        .quiet = "kernel_shape",
        .family = Convolution,
        .traits = {Trait::OneDType},
        .rule = convTranspose,
        .summary = "A convolution run backwards, which enlarges its input.",
    },
    {
        .name = "DeformConv",
        .inputs = "X W offset B mask",
        .outputs = "Y",
        .defaults = "dilations=1 group=1 pads=0 strides=1",
        .quiet = "kernel_shape",
        .family = Convolution,
        .rule = deformedConvolution,
        .summary = "A convolution whose taps move by given offsets.",
    },
    {
        .name = "GlobalAveragePool",
        .inputs = "X",
        .outputs = "Y",
        .family = Pooling,
        .rule = globalPool,
        .summary = "The average of each channel.",
    },
    {
        .name = "GlobalLpPool",
        .inputs = "X",
        .outputs = "Y",
        .family = Pooling,
        .rule = globalPool,
        .summary = "The p-norm of each channel.",
    },
    {
        .name = "GlobalMaxPool",
        .inputs = "X",
        .outputs = "Y",
        .family = Pooling,
        .rule = globalPool,
        .summary = "The largest element of each channel.",
    },
    {
        .name = "GridSample",
        .inputs = "X grid",
        .outputs = "Y",
        .family = Pooling,
        .rule = gridSample,
        .summary = "Interpolates the input at given positions.",
    },
    {
        .name = "LpPool",
        .inputs = "X",
        .outputs = "Y",
        .defaults = "auto_pad=NOTSET ceil_mode=0 dilations=1 pads=0 strides=1",
        .family = Pooling,
        .rule = plainPool,
        .summary = "The p-norm of each window.",
    },
    {
        .name = "MaxPool",
        .inputs = "X",
        .outputs = "Y Indices:int64",
        .defaults = "auto_pad=NOTSET ceil_mode=0 dilations=1 pads=0 storage_order=0 strides=1",
        .family = Pooling,
        .rule = plainPool,
        .summary = "The largest element of each window.",
    },
    {
        .name = "MaxRoiPool",
        .inputs = "X rois",
        .outputs = "Y",
        .family = Pooling,
        .rule = maxRoiPool,
        .summary = "Max-pools each region to a fixed size.",
    },
    {
        .name = "MaxUnpool",
        .inputs = "X I output_shape",
        .outputs = "output",
        .defaults = "pads=0 strides=1",
        .family = Pooling,
        .rule = maxUnpool,
        .summary = "Puts pooled maxima back where they came from.",
    },
    {
        .name = "QLinearConv",
        .inputs = "x x_scale x_zero_point w w_scale w_zero_point y_scale y_zero_point B",
        .outputs = "y:7",
        .defaults = "auto_pad=NOTSET dilations=1 group=1 pads=0 strides=1",
        .quiet = "kernel_shape",
        .family = Convolution,
        .rule = conv<3>,
        .summary = "Convolution, quantised on both sides.",
    },
    {
        .name = "Resize",
        .inputs = "X scales",
        .outputs = "Y",
        .family = Pooling,
        .rule = upsample,
        .summary = "Interpolates to another size.",
    },
    {
        .name = "Resize",
        .since = 11,
        .inputs = "X roi scales sizes",
        .outputs = "Y",
        .family = Pooling,
        .rule = resize,
        .summary = "Interpolates to another size.",
    },
    {
        .name = "RoiAlign",
        .inputs = "X rois batch_indices",
        .outputs = "Y",
        .family = Pooling,
        .rule = roiAlign,
        .summary = "Interpolates each region to a fixed size.",
    },
    {
        .name = "Upsample",
        .inputs = "X scales",
        .outputs = "Y",
        .family = Pooling,
        .rule = upsample,
        .summary = "Interpolates to a larger size.",
    },
});

} // namespace

void convolve(RuleContext& node, std::size_t weightInput, Channels channels) {
    const auto [input, weights] = convolutionOperands(node, weightInput);
    const shapes::Product result =
        shapes::convolution(node.ledger(), toChannelsFirst(input, channels), weights,
                            slidingWindowsOf(node, part(weights, 2)), node.integer("group", 1));
    node.setShape(0, fromChannelsFirst(result.shape, channels));
    node.setMacs(result.macs);
}

void convolveTransposed(RuleContext& node, const Shape& pads) {
    const auto [x, weights] = convolutionOperands(node, 1);
    const Shape sizes = spreadSizes(node, part(x, 2), windowsOf(node, part(weights, 2), pads));
    const shapes::Product result =
        shapes::transposedConvolutionTo(node.ledger(), x, weights, sizes, node.integer("group", 1));
    node.setShape(0, result.shape);
    node.setMacs(result.macs);
}

void causalConvolution(RuleContext& node) {
    node.setShape(0, node.shape(0));
    const Shape& weights = node.shape(1, 3, kAnyRank);
    const Shape& input = node.shape(0, 3, kAnyRank);
    const std::size_t time = input.size() - (channelsOf(node) == Channels::Last ? 2 : 1);
    const Dim remembered = (weights.back() - 1) * node.integer("dilation", 1);
    node.setShape(1, windowOfStates(node, with(input, time, remembered)));
    node.setMacs(product(node.shape(0)) * product(part(weights, 1)));
}

void pool(RuleContext& node, Channels channels) {
    const Shape kernel = shapeOf(node.integers("kernel_shape"));
    const Shape x = toChannelsFirst(node.shape(0, kernel.size() + 2, kernel.size() + 2), channels);
    const std::vector<shapes::Window> windows = windowsOf(node, kernel);
    Shape y = x;
    bool isDisputed = false;
    for (std::size_t i = 0; i < windows.size(); ++i) {
        const std::optional<Dim> size = pooledSize(node, x[i + 2], windows[i]);
        if (provablyAtLeast(x[0].size, 1)) node.ledger().requireAtLeast(x[i + 2], 1, {"a pooled axis", true});
        y[i + 2] = size.value_or(Dim());
        isDisputed = isDisputed || !size;
    }
    node.setShape(0, fromChannelsFirst(y, channels));
    node.setShape(1, fromChannelsFirst(y, channels));
    if (isDisputed) throw Undetermined{"the specification and ONNX Runtime disagree on its size under auto_pad"};
}

void poolGlobally(RuleContext& node, Channels channels) {
    const Shape x = toChannelsFirst(node.shape(0, 2, kAnyRank), channels);
    node.setShape(
        0, fromChannelsFirst(chain(part(x, 0, 2), Shape(x.size() - 2, Dim(1).because(Reason::Reduced))), channels));
}

void gridSample(RuleContext& node) {
    const Shape& grid = node.shape(1, 3, kAnyRank);
    node.setShape(0, shapes::sampledAtGrid(node.ledger(), node.shape(0, grid.size(), grid.size()), grid));
}

std::span<const Operator> spatialOperators() {
    return kSpatial;
}

} // namespace shapescope::onnx
