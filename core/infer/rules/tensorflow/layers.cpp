#include "core/infer/rules/tensorflow/shared.h"
#include "core/infer/rules/tensorflow/tables.h"

namespace shapescope::tensorflow {
namespace {

/// From a list with a number for every axis of the input.
Shape spatialNumbers(const RuleContext& node, const Shape& all, std::size_t count) {
    if (all.empty()) return Shape(count, 1);
    if (all.size() != count + 2) throw CannotRun{"it has not a window and a stride for each axis"};
    return part(withChannelsFirst(node, all), 2);
}

std::vector<shapes::Window> slidingWindows(RuleContext& node, const Shape& kernel, const Shape& allStrides) {
    const Shape strides = spatialNumbers(node, allStrides, kernel.size());
    const std::string_view spacing = node.attribute("rates") ? "rates" : "dilations";
    const Shape dilations = spatialNumbers(node, shapeOf(node.integers(spacing)), kernel.size());
    const std::string padding = node.text("padding", "VALID");
    const std::vector<Int> pads = node.integers("explicit_paddings");
    const std::size_t firstAxis = node.text("data_format", "").starts_with("NC") ? 2 : 1;
    std::vector<shapes::Window> windows;
    for (std::size_t i = 0; i < kernel.size(); ++i) {
        shapes::Window window{kernel[i], strides[i], dilations[i]};
        if (padding == "EXPLICIT") {
            window.padBefore = arguments::itemOf(pads, 2 * (firstAxis + i), "explicit_paddings");
            window.padAfter = arguments::itemOf(pads, 2 * (firstAxis + i) + 1, "explicit_paddings");
        }
        windows.push_back(padding == "SAME" ? shapes::paddedToSame(window) : window);
    }
    return windows;
}

/// `filter` is [kernel…, in, out], or with `isByChannel` [kernel…, in, multiplier]. The result has its channels first.
shapes::Product convolved(RuleContext& node, const Shape& input, const Shape& filter, bool isByChannel) {
    const Shape image = withChannelsFirst(node, input);
    const Shape kernel = part(filter, 0, filter.size() - 2);
    const Dim& taken = filter[filter.size() - 2];
    const auto windows = slidingWindows(node, kernel, shapeOf(node.integers("strides")));
    if (isByChannel)
        return shapes::convolution(node.ledger(), image, chain({taken * filter.back(), 1}, kernel), windows, taken);
    const Dim groups = node.ledger().requireDivisible(image[1], taken, "the channels of the input and of the weight");
    return shapes::convolution(node.ledger(), image, chain({filter.back(), taken}, kernel), windows, groups);
}

bool isDepthwise(RuleContext& node) {
    return node.engine().model().nodes[node.id()].op.find("Depthwise") != std::string::npos;
}

template <std::size_t Rank>
void convolveImage(RuleContext& node) {
    const auto [shape, macs] = convolved(node, node.shape(0, Rank, Rank), node.shape(1, Rank, Rank), isDepthwise(node));
    node.setShape(0, inOwnOrder(node, shape));
    node.setMacs(macs);
}

/// The stated shape must be one that the convolution would take to its input.
void convolveBackwards(RuleContext& node) {
    const Shape& filter = node.shape(1, 4, 5);
    const Shape given = withChannelsFirst(node, node.shape(2, filter.size(), filter.size()));
    Shape shape = node.sizes(0, "size");
    if (shape.size() == 2) shape = inOwnOrder(node, chain({given[0], filter[filter.size() - 2]}, shape));
    if (shape.size() != filter.size()) throw CannotRun{"its sizes are not one for each axis"};
    node.setShape(0, shape);
    shapes::same(node.ledger(), convolved(node, shape, filter, isDepthwise(node)).shape, given);
    node.setMacs(product(shapes::without(given, 1)) * product(filter));
}

void gradientOfFilter(RuleContext& node) {
    node.setShape(0, node.sizes(1, "size"));
    const Shape given = withChannelsFirst(node, node.shape(2, 4, 5));
    node.setMacs(product(shapes::without(given, 1)) * product(*node.output(0).shape));
}

Shape slidOver(RuleContext& node, const Shape& kernel, const Shape& allStrides) {
    const Shape image = withChannelsFirst(node, node.shape(0, kernel.size() + 2, kernel.size() + 2));
    return shapes::slide(node.ledger(), image, slidingWindows(node, kernel, allStrides));
}

void poolWindows(RuleContext& node) {
    const Shape window = node.has(1) ? node.dims(1) : shapeOf(node.integers("ksize"));
    const Shape strides = node.has(2) ? node.dims(2) : shapeOf(node.integers("strides"));
    arguments::requireItems(window.size(), 4, "ksize");
    Shape shape = slidOver(node, spatialNumbers(node, window, window.size() - 2), strides);
    const Dim across = withChannelsFirst(node, window)[1];
    shape[1] = node.ledger().requireDivisible(shape[1], across, "the channels and their window");
    node.setShape(0, inOwnOrder(node, shape));
    node.setShape(1, inOwnOrder(node, shape));
}

void dilate(RuleContext& node) {
    const Shape kernel = part(node.shape(1, 3, 3), 0, 2);
    node.setShape(0, inOwnOrder(node, slidOver(node, kernel, shapeOf(node.integers("strides")))));
}

void extractPatches(RuleContext& node) {
    const Shape window = shapeOf(node.integers("ksizes"));
    arguments::requireItems(window.size(), 4, "ksizes");
    const Shape kernel = spatialNumbers(node, window, window.size() - 2);
    const Shape shape = slidOver(node, kernel, shapeOf(node.integers("strides")));
    node.setShape(0, inOwnOrder(node, with(shape, 1, shape[1] * product(kernel))));
}

/// What it reserves for the gradient depends on the device, and is left unknown.
void normaliseBatch(RuleContext& node) {
    likeInput(node);
    const Dim channels = withChannelsFirst(node, node.shape(0, 4, 5))[1];
    node.ledger().requireEqual(channels, node.shape(1, 1, 1)[0], "the channels and their scales");
    for (std::size_t i = 1; i <= 4; ++i) node.setShape(i, {channels});
    node.setShape(5, {});
}

void sumOverChannels(RuleContext& node) {
    node.setShape(0, {withChannelsFirst(node, node.shape(0, 2, SIZE_MAX))[1]});
}

/// Every result is like the state, for each of `steps`.
template <std::size_t Input, std::size_t State, std::size_t... Weights>
void stepCell(RuleContext& node) {
    const Shape& input = node.shape(Input, 2, 3);
    const Shape steps = part(input, 0, input.size() - 1);
    for (std::size_t i = 0; i < node.outputCount(); ++i) node.setShape(i, chain(steps, {node.shape(State, 2, 2)[1]}));
    node.setMacs(product(steps) * (product(node.shape(Weights)) + ...));
}

constexpr auto kLayerRows = std::to_array<Operator>({
    {
        .name = "Conv2D",
        .inputs = "input filter",
        .outputs = "output",
        .family = Convolution,
        .traits = {Trait::OneDType},
        .rule = convolveImage<4>,
        .summary = "Slides filters [height, width, in, out] over an image.",
    },
    {
        .name = "DepthwiseConv2dNative",
        .inputs = "input filter",
        .outputs = "output",
        .family = Convolution,
        .traits = {Trait::OneDType},
        .rule = convolveImage<4>,
        .summary = "Slides its own filters over each channel.",
    },
    {
        .name = "Conv3D",
        .inputs = "input filter",
        .outputs = "output",
        .defaults = "data_format=NDHWC",
        .family = Convolution,
        .traits = {Trait::OneDType},
        .rule = convolveImage<5>,
        .summary = "Slides filters [depth, height, width, in, out] over a volume.",
    },
    {
        .name = "Conv2DBackpropInput Conv3DBackpropInputV2 DepthwiseConv2dNativeBackpropInput",
        .inputs = "sizes filter input",
        .outputs = "output:1",
        .family = Convolution,
        .rule = convolveBackwards,
        .summary = "A transposed convolution, into a given shape.",
    },
    {
        .name = "Conv2DBackpropFilter Conv3DBackpropFilterV2 DepthwiseConv2dNativeBackpropFilter",
        .inputs = "input sizes gradient",
        .outputs = "output",
        .family = Convolution,
        .rule = gradientOfFilter,
        .summary = "The gradient of a convolution's filter.",
    },
    {
        .name = "MaxPool MaxPoolV2 AvgPool MaxPool3D AvgPool3D MaxPoolWithArgmax",
        .inputs = "input ksize strides",
        .outputs = "output argmax:@Targmax=int64",
        .family = Pooling,
        .rule = poolWindows,
        .summary = "Reduces each window to one value.",
    },
    {
        .name = "MaxPoolGrad MaxPoolGradV2 MaxPool3DGrad",
        .inputs = "input others*",
        .outputs = "output",
        .family = Pooling,
        .rule = likeInput,
        .summary = "The gradient of taking the largest of each window.",
    },
    {
        .name = "AvgPoolGrad AvgPool3DGrad",
        .inputs = "shape gradient",
        .outputs = "output:1",
        .family = Pooling,
        .rule = shapedAsInputSays<0>,
        .summary = "The gradient of taking the mean of each window.",
    },
    {
        .name = "Dilation2D",
        .inputs = "input filter",
        .outputs = "output",
        .family = Pooling,
        .rule = dilate,
        .summary = "The largest sum of each window and a filter.",
    },
    {
        .name = "ExtractImagePatches ExtractVolumePatches",
        .inputs = "images",
        .outputs = "patches",
        .family = Layout,
        .rule = extractPatches,
        .summary = "Moves each window into the channels.",
    },
    {
        .name = "FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3",
        .inputs = "x scale offset mean variance",
        .outputs = "y batch_mean:1 batch_variance:1 reserve_space_1:1 reserve_space_2:1 reserve_space_3:1",
        .quiet = "epsilon exponential_avg_factor",
        .family = Normalisation,
        .rule = normaliseBatch,
        .summary = "Normalises each channel, then scales and shifts it.",
    },
    {
        .name = "LRN BatchNormWithGlobalNormalization",
        .inputs = "input mean variance beta gamma",
        .outputs = "output",
        .family = Normalisation,
        .rule = likeInput,
        .summary = "Normalises the channels.",
    },
    {
        .name = "BiasAddGrad",
        .inputs = "gradient",
        .outputs = "output",
        .family = Reduction,
        .rule = sumOverChannels,
        .summary = "The sum for each channel.",
    },
    {
        .name = "BlockLSTM BlockLSTMV2",
        .inputs = "steps x cell_state output_state w wci wcf wco b",
        .outputs = "results*:1",
        .family = Recurrent,
        .rule = stepCell<1, 2, 4>,
        .summary = "Long short-term memory over a sequence, with all its gates.",
    },
    {
        .name = "LSTMBlockCell",
        .inputs = "x cell_state output_state w wci wcf wco b",
        .outputs = "results*",
        .family = Recurrent,
        .rule = stepCell<0, 1, 3>,
        .summary = "One step of long short-term memory, with all its gates.",
    },
    {
        .name = "GRUBlockCell",
        .inputs = "x state w_ru w_c b_ru b_c",
        .outputs = "results*",
        .family = Recurrent,
        .rule = stepCell<0, 1, 2, 3>,
        .summary = "One step of a gated recurrent unit, with all its gates.",
    },
});

} // namespace

std::span<const Operator> layerOperators() {
    return kLayerRows;
}

} // namespace shapescope::tensorflow
