#include <fmt/format.h>

#include "core/infer/rules/tflite/common.h"

namespace shapescope::tflite {
namespace {

/// `axes` has a letter for each spatial axis, as the options name them: "hw".
std::vector<shapes::Window> windowsOf(RuleContext& node, std::string_view axes, const Shape& kernel) {
    std::vector<shapes::Window> windows;
    for (const char axis : axes) {
        const shapes::Window window{arguments::itemOf(kernel, windows.size(), "filter"),
                                    option(node, fmt::format("stride_{}", axis)),
                                    option(node, fmt::format("dilation_{}_factor", axis), 1)};
        windows.push_back(node.text("padding", "SAME") == "SAME" ? shapes::paddedToSame(window) : window);
    }
    return windows;
}

/// `weight` is [out, in / groups, kernel…].
void convolve(RuleContext& node, std::string_view axes, const Shape& weight, const Dim& groups) {
    const Shape input = shapes::channelsFirst(node.shape(0, weight.size(), weight.size()));
    const auto [shape, macs] =
        shapes::convolution(node.ledger(), input, weight, windowsOf(node, axes, part(weight, 2)), groups);
    node.setShape(0, shapes::channelsLast(shape));
    node.setMacs(macs);
}

void convolve2d(RuleContext& node) {
    const Shape& filter = node.shape(1, 4, 4);
    // The number of groups is not stated: the kernel takes as many as the input has channels for.
    const Dim groups = node.ledger().requireDivisible(node.shape(0, 4, 4)[3], filter[3],
                                                      "the channels of the input and of the weight");
    convolve(node, "hw", shapes::channelsFirst(filter), groups);
}

void convolveEachChannel(RuleContext& node) {
    const Shape& filter = node.shape(1, 4, 4);
    const Dim channels = node.shape(0, 4, 4)[3];
    node.ledger().requireDivisible(filter[3], channels, "the channels of the weight and of the input");
    convolve(node, "hw", {filter[3], 1, filter[1], filter[2]}, channels);
}

void convolve3d(RuleContext& node) {
    const Shape& filter = node.shape(1, 5, 5);
    convolve(node, "dhw", {filter[4], filter[3], filter[0], filter[1], filter[2]}, 1);
}

void convolveTransposed(RuleContext& node) {
    node.setShape(0, node.sizes(0, "size"));
    const Shape& input = node.shape(2, 4, 5);
    const Shape& filter = node.shape(1, 4, 5);
    node.ledger().requireEqual(input.back(), filter.back(), "the channels of the input and of the weight");
    node.setMacs(product(input) * product(part(filter, 0, filter.size() - 1)));
}

void pool(RuleContext& node) {
    const auto windows = windowsOf(node, "hw", {option(node, "filter_height"), option(node, "filter_width")});
    node.setShape(
        0, shapes::channelsLast(shapes::slide(node.ledger(), shapes::channelsFirst(node.shape(0, 4, 4)), windows)));
}

void resize(RuleContext& node) {
    const Shape& shape = node.shape(0, 4, 4);
    const Shape size =
        node.has(1) ? node.sizes(1, "resized") : Shape{option(node, "new_height"), option(node, "new_width")};
    arguments::requireItems(size.size(), 2, "size");
    node.setShape(0, {shape[0], size[0].because(Reason::Scaled), size[1].because(Reason::Scaled), shape[3]});
}

void fullyConnected(RuleContext& node) {
    const Shape& weight = node.shape(1, 2, 2);
    const Shape input = option(node, "keep_num_dims") != 0
                            ? node.shape(0)
                            : shapes::reshape(node.ledger(), node.input(0).shape, {-1, weight[1]}, false);
    const auto [shape, macs] = shapes::linear(node.ledger(), input, weight);
    node.setShape(0, shape);
    node.setMacs(macs);
}

void multiplyBatches(RuleContext& node) {
    const auto operand = [&](std::size_t position, std::string_view turned) {
        const Shape& shape = node.shape(position, 2, SIZE_MAX);
        return option(node, turned) != 0 ? shapes::turned(shape) : shape;
    };
    const auto [shape, macs] = shapes::matmul(node.ledger(), operand(0, "adj_x"), operand(1, "adj_y"));
    node.setShape(0, shape);
    node.setMacs(macs);
}

/// Each weight of rank 2 multiplies one vector at each step. `widths` names, for each direction, an input whose last
/// axis is as wide as that direction's output.
void recur(RuleContext& node, std::initializer_list<std::size_t> widths) {
    const Shape& input = node.shape(0, 2, 3);
    const Shape steps = part(input, 0, input.size() - 1);
    if (steps.size() == 2) {
        const std::size_t time = option(node, "time_major") != 0 ? 0 : 1;
        node.engine().markRole(steps[time], AxisRole::Time);
        node.engine().markRole(steps[1 - time], AxisRole::Batch);
    }
    Dim weights = 0;
    for (std::size_t i = 1; i < node.inputCount(); ++i) {
        const ValueId operand = node.engine().model().nodes[node.id()].inputs[i];
        const bool isState = operand && node.engine().model().values[operand].isState();
        if (node.has(i) && !isState && node.shape(i).size() == 2) weights = weights + product(node.shape(i));
    }
    node.setMacs(product(steps) * weights);
    Shape each;
    // This kernel takes a vector for a diagonal matrix, whatever its options say.
    const std::size_t leastRank = node.engine().model().nodes[node.id()].op == "UNIDIRECTIONAL_SEQUENCE_LSTM" ? 1 : 2;
    for (const std::size_t position : widths) each.push_back(node.shape(position, leastRank, 2).back());
    if (each.size() == 2 && option(node, "merge_outputs") != 0) each = {each[0] + each[1]};
    for (std::size_t i = 0; i < each.size(); ++i) node.setShape(i, chain(steps, {each[i]}));
}

template <std::size_t... Widths>
void recurrent(RuleContext& node) {
    if (node.text("kernel_type", "FULL") != "FULL") throw Undetermined{"there is no rule for the basic LSTM kernel"};
    recur(node, {Widths...});
}

void lowRankFilter(RuleContext& node) {
    const Shape& features = node.shape(1, 2, 2);
    const Dim batch = node.shape(0, 2, 2)[0];
    node.setShape(
        0, {batch, node.ledger().requireDivisible(features[0], option(node, "rank"), "the filters and their rank")});
    node.setMacs(batch * (product(features) + product(node.shape(2))));
}

/// The kernel pads its results to the most that were asked for, and counts those that are real.
void suppressBoxes(RuleContext& node) {
    const Dim most = node.scalarSize(2, "boxes");
    for (std::size_t i = 0; i < node.outputCount(); ++i)
        node.setShape(i, i + 1 == node.outputCount() ? Shape() : Shape{most});
}

void decodeDetections(RuleContext& node) {
    const Dim boxes = Dim(node.integer("max_detections")) * node.integer("max_classes_per_detection");
    node.setShape(0, {1, boxes, 4});
    node.setShape(1, {1, boxes});
    node.setShape(2, {1, boxes});
    node.setShape(3, {1});
}

constexpr auto kLiteLayers = std::to_array<Operator>({
    {
        .name = "CONV_2D",
        .inputs = "input filter bias",
        .outputs = "output:?",
        .defaults = "dilation_h_factor=1 dilation_w_factor=1 stride_h=1 stride_w=1",
        .family = Convolution,
        .rule = convolve2d,
        .summary = "Slides filters [out, height, width, in] over an image with its channels last.",
    },
    {
        .name = "DEPTHWISE_CONV_2D",
        .inputs = "input filter bias",
        .outputs = "output:?",
        .defaults = "depth_multiplier=1 dilation_h_factor=1 dilation_w_factor=1 stride_h=1 stride_w=1",
        .family = Convolution,
        .rule = convolveEachChannel,
        .summary = "Slides its own filters over each channel.",
    },
    {
        .name = "CONV_3D",
        .inputs = "input filter bias",
        .outputs = "output:?",
        .defaults = "dilation_d_factor=1 stride_d=1 dilation_h_factor=1 dilation_w_factor=1 stride_h=1 stride_w=1",
        .family = Convolution,
        .rule = convolve3d,
        .summary = "Slides filters [depth, height, width, in, out] over a volume.",
    },
    {
        .name = "TRANSPOSE_CONV CONV_3D_TRANSPOSE",
        .inputs = "output_shape filter input bias",
        .outputs = "output:?",
        .defaults = "dilation_d_factor=1 stride_d=1 dilation_h_factor=1 dilation_w_factor=1 stride_h=1 stride_w=1",
        .family = Convolution,
        .rule = convolveTransposed,
        .summary = "Spreads each position over a filter, into a given shape.",
    },
    {
        .name = "AVERAGE_POOL_2D MAX_POOL_2D L2_POOL_2D",
        .inputs = "input",
        .outputs = "output:?",
        .defaults = "stride_h=1 stride_w=1",
        .family = Pooling,
        .rule = pool,
        .summary = "Reduces each window of an image to one value.",
    },
    {
        .name = "RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR",
        .inputs = "input size",
        .outputs = "output:?",
        .family = Pooling,
        .rule = resize,
        .summary = "Resamples an image to a given height and width.",
    },
    {
        .name = "FULLY_CONNECTED",
        .inputs = "input weights bias",
        .outputs = "output:?",
        .family = Matrix,
        .rule = fullyConnected,
        .summary = "Multiplies by a matrix [out, in], and adds a bias.",
    },
    {
        .name = "BATCH_MATMUL",
        .inputs = "lhs rhs",
        .outputs = "output:?",
        .family = Matrix,
        .rule = multiplyBatches,
        .summary = "Multiplies the matrices in the last two axes.",
    },
    {
        .name = "LSTM UNIDIRECTIONAL_SEQUENCE_LSTM",
        .inputs =
            "input input_to_input input_to_forget input_to_cell input_to_output recurrent_to_input recurrent_to_forget "
            "recurrent_to_cell recurrent_to_output cell_to_input cell_to_forget cell_to_output input_bias forget_bias "
            "cell_bias output_bias projection projection_bias output_state cell_state norms*",
        .outputs = "output:?",
        .family = Recurrent,
        .rule = recurrent<8>,
        .summary = "Long short-term memory, for one step or a whole sequence.",
    },
    {
        .name = "BIDIRECTIONAL_SEQUENCE_LSTM",
        .inputs = "input operands*",
        .outputs = "forward:? backward:?",
        .family = Recurrent,
        .rule = recurrent<8, 25>,
        .summary = "Long short-term memory in both directions.",
    },
    {
        .name = "RNN UNIDIRECTIONAL_SEQUENCE_RNN",
        .inputs = "input weights recurrent_weights bias state",
        .outputs = "output:?",
        .family = Recurrent,
        .rule = recurrent<2>,
        .summary = "A plain recurrent layer, for one step or a whole sequence.",
    },
    {
        .name = "BIDIRECTIONAL_SEQUENCE_RNN",
        .inputs = "input operands*",
        .outputs = "forward:? backward:?",
        .family = Recurrent,
        .rule = recurrent<2, 6>,
        .summary = "A plain recurrent layer in both directions.",
    },
    {
        .name = "SVDF",
        .inputs = "input feature_weights time_weights bias state",
        .outputs = "output:?",
        .family = Recurrent,
        .rule = lowRankFilter,
        .summary = "A low-rank filter over features and recent time.",
    },
    {
        .name = "NON_MAX_SUPPRESSION_V4 NON_MAX_SUPPRESSION_V5",
        .inputs = "boxes scores max_output_size iou_threshold score_threshold sigma",
        .outputs = "results*:?",
        .family = Indexing,
        .rule = suppressBoxes,
        .summary = "Keeps the best of boxes that overlap.",
    },
    {
        .name = "TFLite_Detection_PostProcess",
        .inputs = "box_encodings class_scores anchors",
        .outputs = "boxes:? classes:? scores:? count:?",
        .family = Indexing,
        .rule = decodeDetections,
        .summary = "Decodes boxes from anchors, and keeps the best.",
    },
});

} // namespace

std::span<const Operator> layerOperators() {
    return kLiteLayers;
}

} // namespace shapescope::tflite
