#include "core/infer/engine.h"
#include "core/infer/rules/onnx/common.h"

// com.microsoft.nchwc: what ONNX Runtime rewrites convolutions to on a CPU. The shapes stay channels-first, with the
// channels rounded up to whole blocks of 8 or 16, as the machine that saved the model had them.

namespace shapescope::onnx {
namespace {

void blockedConvolution(RuleContext& node) {
    convolve(node, 1, Channels::First);
}

void blockedPool(RuleContext& node) {
    pool(node, Channels::First);
}

void blockedGlobalPool(RuleContext& node) {
    poolGlobally(node, Channels::First);
}

/// The channels that a convolution of the node's result was saved for; unknown if there is none.
Dim channelsExpectedOf(RuleContext& node) {
    const Model& model = node.engine().model();
    const Node& own = model.nodes[node.id()];
    if (own.outputs.empty() || !own.outputs[0]) return {};
    for (const NodeId id : model.values[own.outputs[0]].consumers) {
        const Node& user = model.nodes[id];
        if (user.domain != own.domain || user.op != "Conv" || user.inputs.size() < 2) continue;
        if (user.inputs[0] != own.outputs[0] || !user.inputs[1]) continue;
        const TensorPtr& weights = model.values[user.inputs[1]].constant;
        const Attribute* group = user.attribute("group");
        const Int* groups = group ? std::get_if<Int>(&group->data) : nullptr;
        if (weights && weights->dims.size() > 1) return Dim(weights->dims[1]) * (groups ? *groups : 1);
    }
    return {};
}

void intoBlocks(RuleContext& node) {
    Shape shape = node.shape(0, 2, kAnyRank);
    if (channelsOf(node) == Channels::Last) shape = shapes::channelsFirst(shape);
    const Dim narrow = ceilDiv(shape[1], 8) * 8;
    const Dim wide = ceilDiv(shape[1], 16) * 16;
    shape[1] = (narrow.size == wide.size ? wide : channelsExpectedOf(node)).because(Reason::Padded);
    node.setShape(0, shape);
    if (!shape[1].known()) throw Undetermined{"the size of a block of channels depends on the machine"};
}

void outOfBlocks(RuleContext& node) {
    const Shape shape = with(node.shape(0, 2, kAnyRank), 1, node.integer("channels"));
    node.setShape(0, channelsOf(node) == Channels::Last ? shapes::channelsLast(shape) : shape);
}

void blockedUpsample(RuleContext& node) {
    node.setShape(0, shapes::tile(node.shape(0), shapeOf(node.integers("scales"))));
}

constexpr auto kBlocked = std::to_array<Operator>({
    {
        .name = "AveragePool",
        .inputs = "X",
        .outputs = "Y",
        .defaults = "auto_pad=NOTSET ceil_mode=0 dilations=1 pads=0 strides=1",
        .family = Pooling,
        .rule = blockedPool,
        .summary = "The average of each window, on blocks of channels.",
    },
    {
        .name = "Conv",
        .inputs = "X W B Sum",
        .outputs = "Y",
        .defaults = "auto_pad=NOTSET dilations=1 group=1 pads=0 strides=1",
        .quiet = "kernel_shape",
        .family = Convolution,
        .rule = blockedConvolution,
        .summary = "A convolution on blocks of channels, perhaps with a sum and an activation.",
    },
    {
        .name = "GlobalAveragePool",
        .inputs = "X",
        .outputs = "Y",
        .family = Pooling,
        .rule = blockedGlobalPool,
        .summary = "The average of each channel, on blocks of channels.",
    },
    {
        .name = "GlobalMaxPool",
        .inputs = "X",
        .outputs = "Y",
        .family = Pooling,
        .rule = blockedGlobalPool,
        .summary = "The largest element of each channel, on blocks of channels.",
    },
    {
        .name = "MaxPool",
        .inputs = "X",
        .outputs = "Y",
        .defaults = "auto_pad=NOTSET ceil_mode=0 dilations=1 pads=0 storage_order=0 strides=1",
        .family = Pooling,
        .rule = blockedPool,
        .summary = "The largest element of each window, on blocks of channels.",
    },
    {
        .name = "ReorderInput",
        .inputs = "X",
        .outputs = "Y",
        .defaults = "channels_last=0",
        .family = Layout,
        .rule = intoBlocks,
        .summary = "Arranges the channels in blocks, and fills up the last.",
    },
    {
        .name = "ReorderOutput",
        .inputs = "X",
        .outputs = "Y",
        .defaults = "channels_last=0",
        .family = Layout,
        .rule = outOfBlocks,
        .summary = "Takes the channels out of their blocks again.",
    },
    {
        .name = "Upsample",
        .inputs = "X",
        .outputs = "Y",
        .family = Pooling,
        .rule = blockedUpsample,
        .summary = "Enlarges by whole factors, on blocks of channels.",
    },
});

} // namespace

std::span<const Operator> blockedOperators() {
    return kBlocked;
}

} // namespace shapescope::onnx
