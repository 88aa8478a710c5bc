#include "core/infer/rules/openvino/common.h"

namespace shapescope::openvino {
namespace {

void reshape(RuleContext& node) {
    Shape shape = shapes::reshape(node.ledger(), node.input(0).shape, node.dims(1), node.flag("special_zero"));
    node.set(0, tensors::reshaped(node.input(0), arguments::orRunTime(node, std::move(shape), "reshaped")));
}

/// An axis that is not 1 stays.
void squeeze(RuleContext& node) {
    const Shape& shape = node.shape(0);
    const std::vector<Int> named = node.has(1) ? node.constants(1) : std::vector<Int>();
    if (named.empty())
        return node.set(
            0, tensors::squeezed(node, node.input(0), shapes::allAxes(shape.size()), tensors::Squeeze::WhereOne));
    std::vector<std::size_t> axes = shapes::distinctAxes(named, shape.size());
    std::erase_if(axes, [&](std::size_t axis) { return provablyUnequal(shape[axis].size, 1); });
    const auto which = node.flag("allow_axis_skip") ? tensors::Squeeze::WhereOneElseKept : tensors::Squeeze::Each;
    node.set(0, tensors::squeezed(node, node.input(0), axes, which));
}

void unsqueeze(RuleContext& node) {
    node.set(0, tensors::unsqueezedAll(node.input(0), node.constants(1)));
}

void transpose(RuleContext& node) {
    const std::vector<Int> order = node.constants(1);
    if (order.empty()) return node.set(0, tensors::withAxesReversed(node.input(0)));
    node.set(0, tensors::transposed(node.input(0), shapes::axisIndices(order, node.shape(0).size())));
}

void concatenate(RuleContext& node) {
    node.set(0, tensors::joined(node.ledger(), inputsFrom(node, 0), node.integer("axis"), node.input(0).dtype));
}

void splitEvenly(RuleContext& node) {
    setEach(node,
            tensors::cutEvenly(node.ledger(), node.input(0), axisAt(node, 1), static_cast<Int>(node.outputCount())));
}

void splitBySizes(RuleContext& node) {
    const std::size_t axis = axisAt(node, 1);
    const Dim& whole = node.shape(0)[axis];
    const Shape sizes = arguments::orRunTime(node, node.dims(2), "section", whole);
    setEach(node, tensors::cut(node.ledger(), node.input(0), axis, shapes::withRest(sizes, whole)));
}

void broadcast(RuleContext& node) {
    const std::string mode = wordOf(node, "mode", "numpy");
    const Shape target = node.sizes(1, "expanded");
    if (mode == "bidirectional") return node.set(0, tensors::broadcastWith(node.ledger(), node.input(0), target));
    if (mode != "numpy") return node.setShape(0, target);
    node.set(0, tensors::expanded(node.ledger(), node.input(0), target));
}

void tile(RuleContext& node) {
    node.set(0, tensors::tiled(node.input(0), node.sizes(1, "repeats")));
}

/// What the inputs at `position` and after it add at the two ends of each axis.
tensors::Padding paddingAt(RuleContext& node, std::size_t position, Int sign) {
    const Shape before = node.dims(position);
    const Shape after = node.dims(position + 1);
    if (before.size() != node.shape(0).size() || after.size() != before.size())
        throw CannotRun{"it has not two pads for each axis"};
    tensors::Padding padding{.value = {}, .fromData = arguments::anyFromData(node, position)};
    for (std::size_t axis = 0; axis < before.size(); ++axis)
        padding.axes.push_back({axis, sign * before[axis], sign * after[axis]});
    return padding;
}

void pad(RuleContext& node) {
    tensors::Padding padding = paddingAt(node, 1, 1);
    padding.mode = tensors::padModeNamed(wordOf(node, "pad_mode", "constant"));
    padding.value =
        node.has(3) ? contents::only(node.input(3)) : elements::cast({0}, DType::Int64, node.input(0).dtype);
    node.set(0, tensors::padded(node.ledger(), node.input(0), padding));
}

void spaceToBatch(RuleContext& node) {
    Shape shape = tensors::shapeOf(tensors::padded(node.ledger(), node.input(0), paddingAt(node, 2, 1)));
    const Shape block = node.dims(1);
    for (std::size_t axis = 1; axis < shape.size(); ++axis) {
        const Dim step = arguments::itemOf(block, axis, "block_shape");
        shape[axis] = node.ledger().requireDivisible(shape[axis], step, "a padded axis and its block");
        shape[0] = shape[0] * step;
    }
    node.setShape(0, shape);
}

void batchToSpace(RuleContext& node) {
    Shape shape = node.shape(0, 2, SIZE_MAX);
    const Shape block = node.dims(1);
    shape[0] = node.ledger().requireDivisible(shape[0], product(block), "the batch and its blocks");
    for (std::size_t axis = 1; axis < shape.size(); ++axis)
        shape[axis] = shape[axis] * arguments::itemOf(block, axis, "block_shape");
    node.setShape(
        0, tensors::shapeOf(tensors::padded(node.ledger(), {node.input(0).dtype, shape}, paddingAt(node, 2, -1))));
}

void depthToSpace(RuleContext& node) {
    Shape shape = imageAt(node, 0);
    const Dim block = node.integer("block_size", 1);
    shape[1] = node.ledger().requireDivisible(shape[1], product(Shape(shape.size() - 2, block)),
                                              "the channels and their blocks");
    for (std::size_t axis = 2; axis < shape.size(); ++axis) shape[axis] = (shape[axis] * block).because(Reason::Scaled);
    node.setShape(0, shape);
}

void spaceToDepth(RuleContext& node) {
    Shape shape = imageAt(node, 0);
    const Dim block = node.attribute("stride") ? itemOr(node, "stride", 0, 1) : node.integer("block_size", 1);
    for (std::size_t axis = 2; axis < shape.size(); ++axis) {
        shape[axis] = node.ledger().requireDivisible(shape[axis], block, "an axis and its block");
        shape[1] = shape[1] * block;
    }
    node.setShape(0, shape);
}

void measure(RuleContext& node) {
    node.ignoreData();
    node.setShape(0, Shape(1));
    node.set(0, tensors::vectorOf(node.output(0).dtype, node.shape(0)));
}

void countUp(RuleContext& node) {
    const DType dtype = node.attribute("output_type") ? findDType(node.text("output_type", "")) : node.input(0).dtype;
    const auto bound = [&](std::size_t position) { return tensors::converted(node.input(position), dtype); };
    node.set(0, tensors::range(node.ledger(), dtype, bound(0), bound(1), bound(2)));
}

void drawRandomly(RuleContext& node) {
    node.setShape(0, node.sizes(0, "size"));
    node.output(0).fromData = true;
}

void drawSamples(RuleContext& node) {
    node.setShape(0, {node.shape(0, 2, 2)[0], node.scalarSize(1, "samples")});
}

void identityMatrix(RuleContext& node) {
    node.setShape(0, chain(node.has(3) ? node.sizes(3, "size") : Shape(),
                           {node.scalarSize(0, "rows"), node.scalarSize(1, "columns")}));
}

constexpr auto kLayoutRows = std::to_array<Operator>({
    {
        .name = "Reshape",
        .inputs = "data shape",
        .outputs = "y",
        .family = Layout,
        .traits = {Trait::View},
        .rule = reshape,
        .summary = "Gives the same elements in another shape.",
    },
    {
        .name = "Squeeze",
        .inputs = "data axes",
        .outputs = "y",
        .family = Layout,
        .traits = {Trait::View},
        .rule = squeeze,
        .summary = "Drops axes of size 1.",
    },
    {
        .name = "Unsqueeze",
        .inputs = "data axes",
        .outputs = "y",
        .family = Layout,
        .traits = {Trait::View},
        .rule = unsqueeze,
        .summary = "Adds axes of size 1.",
    },
    {
        .name = "Transpose",
        .inputs = "data order",
        .outputs = "y",
        .family = Layout,
        .rule = transpose,
        .summary = "Reorders the axes.",
    },
    {
        .name = "Concat",
        .inputs = "inputs*",
        .outputs = "y",
        .family = Layout,
        .rule = concatenate,
        .summary = "Joins tensors along an axis.",
    },
    {
        .name = "Split",
        .inputs = "data axis",
        .outputs = "parts*",
        .family = Layout,
        .rule = splitEvenly,
        .summary = "Cuts an axis into equal parts.",
    },
    {
        .name = "VariadicSplit",
        .inputs = "data axis lengths",
        .outputs = "parts*",
        .family = Layout,
        .rule = splitBySizes,
        .summary = "Cuts an axis into parts of given sizes.",
    },
    {
        .name = "Broadcast",
        .inputs = "data shape axes",
        .outputs = "y",
        .family = Layout,
        .rule = broadcast,
        .summary = "Stretches to a shape.",
    },
    {
        .name = "Tile",
        .inputs = "data repeats",
        .outputs = "y",
        .family = Layout,
        .rule = tile,
        .summary = "Repeats the whole tensor.",
    },
    {
        .name = "Pad",
        .inputs = "data pads_begin pads_end value",
        .outputs = "y",
        .family = Layout,
        .rule = pad,
        .summary = "Adds elements at the ends of axes.",
    },
    {
        .name = "SpaceToBatch",
        .inputs = "data block_shape pads_begin pads_end",
        .outputs = "y",
        .family = Layout,
        .rule = spaceToBatch,
        .summary = "Moves blocks of positions into the batch.",
    },
    {
        .name = "BatchToSpace",
        .inputs = "data block_shape crops_begin crops_end",
        .outputs = "y",
        .family = Layout,
        .rule = batchToSpace,
        .summary = "Moves the batch back into blocks of positions.",
    },
    {
        .name = "DepthToSpace",
        .inputs = "data",
        .outputs = "y",
        .family = Layout,
        .rule = depthToSpace,
        .summary = "Moves channels into blocks of positions.",
    },
    {
        .name = "SpaceToDepth ReorgYolo",
        .inputs = "data",
        .outputs = "y",
        .family = Layout,
        .rule = spaceToDepth,
        .summary = "Moves blocks of positions into channels.",
    },
    {
        .name = "Reverse ReverseSequence Roll ShuffleChannels",
        .inputs = "data how*",
        .outputs = "y",
        .family = Layout,
        .rule = likeInput,
        .summary = "Moves elements along their axes.",
    },
    {
        .name = "ShapeOf",
        .inputs = "data",
        .outputs = "y:@output_type=int64",
        .family = Layout,
        .rule = measure,
        .summary = "Gives the sizes of a tensor.",
    },
    {
        .name = "Range",
        .inputs = "start stop step",
        .outputs = "y:?",
        .family = Source,
        .rule = countUp,
        .summary = "Gives evenly spaced numbers.",
    },
    {
        .name = "RandomUniform",
        .inputs = "shape min max",
        .outputs = "y:@output_type",
        .family = Source,
        .rule = drawRandomly,
        .summary = "Gives random numbers.",
    },
    {
        .name = "Multinomial",
        .inputs = "probabilities samples",
        .outputs = "y:?",
        .family = Source,
        .rule = drawSamples,
        .summary = "Draws classes by their probabilities.",
    },
    {
        .name = "Eye",
        .inputs = "rows columns diagonal batch",
        .outputs = "y:@output_type",
        .family = Source,
        .rule = identityMatrix,
        .summary = "Gives matrices with ones on a diagonal.",
    },
});

} // namespace

std::span<const Operator> layoutOperators() {
    return kLayoutRows;
}

} // namespace shapescope::openvino
