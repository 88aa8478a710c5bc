#include "core/infer/rules/tensorflow/shared.h"
#include "core/infer/shapes/padding.h"
#include "core/infer/shapes/squeeze.h"

namespace shapescope::tensorflow {
namespace {

/// What input `position` adds at both ends of `count` axes from `first` on.
tensors::Padding paddingAt(RuleContext& node, std::size_t position, std::size_t first, std::size_t count) {
    const std::size_t rank = node.shape(0).size();
    const Shape pads = node.sizes(position, "padding");
    if (pads.size() != 2 * count || first + count > rank) throw CannotRun{"it has not two pads for each axis"};
    tensors::Padding padding;
    for (std::size_t i = 0; i < count; ++i) padding.axes.push_back({first + i, pads[2 * i], pads[2 * i + 1]});
    return padding;
}

} // namespace

void reshape(RuleContext& node) {
    const bool hasTarget = node.has(1) && node.shape(1).size() == 1;
    Shape target = hasTarget ? node.dims(1) : shapeOf(node.integers("new_shape"));
    if (!hasTarget && target.size() == 1 && target[0].is(0)) target.clear(); // how old files spell a scalar
    Shape shape = shapes::reshape(node.ledger(), node.input(0).shape, std::move(target), false);
    node.set(0, tensors::reshaped(node.input(0), arguments::orRunTime(node, std::move(shape), "reshaped")));
}

void squeeze(RuleContext& node) {
    using tensors::Squeeze;
    const std::size_t rank = node.shape(0).size();
    std::vector<std::size_t> named;
    for (const Int axis : node.integers("squeeze_dims")) {
        // The kernel only marks each axis, so one may be named twice.
        if (std::ranges::count(named, axisIndex(axis, rank)) == 0) named.push_back(axisIndex(axis, rank));
    }
    if (!named.empty()) return node.set(0, tensors::squeezed(node, node.input(0), named, Squeeze::Each));
    node.set(0, tensors::squeezed(node, node.input(0), shapes::allAxes(rank), Squeeze::WhereOne));
}

void expandDims(RuleContext& node) {
    node.set(0, tensors::unsqueezed(node.input(0), arguments::itemOf(node.constants(1), 0, "axis")));
}

void transpose(RuleContext& node) {
    node.set(0, tensors::transposed(node.input(0), shapes::axisIndices(node.constants(1), node.shape(0).size())));
}

void pack(RuleContext& node) {
    node.set(0, tensors::stacked(node.ledger(), allInputs(node), option(node, "axis"), node.input(0).dtype));
}

void unpack(RuleContext& node) {
    const std::size_t axis = axisIndex(option(node, "axis"), node.shape(0).size());
    const auto count = static_cast<Int>(node.outputCount());
    node.ledger().requireEqual(node.shape(0)[axis], count, "the axis and the number of results");
    setAll(node, tensors::unstacked(node.ledger(), node.input(0), axis, count));
}

void splitEvenly(RuleContext& node) {
    const std::size_t axis = axisAt(node, 0, 1);
    setAll(node, tensors::cutEvenly(node.ledger(), node.input(1), axis, static_cast<Int>(node.outputCount())));
}

void splitBySizes(RuleContext& node) {
    const std::size_t axis = axisAt(node, 2);
    const Dim& whole = node.shape(0)[axis];
    const Shape sizes = arguments::orRunTime(node, node.dims(1), "section", whole);
    setAll(node, tensors::cut(node.ledger(), node.input(0), axis, shapes::withRest(sizes, whole)));
}

void pad(RuleContext& node) {
    using Mode = tensors::Padding::Mode;
    tensors::Padding padding = paddingAt(node, 1, 0, node.shape(0).size());
    const std::string mirror = node.text("mode", "");
    if (mirror == "REFLECT") padding.mode = Mode::Reflect;
    if (mirror == "SYMMETRIC") padding.mode = Mode::Symmetric;
    const TensorType& input = node.input(0);
    if (node.has(2)) {
        padding.value = contents::only(node.input(2));
    } else if (infoOf(input.dtype).bits < 32) {
        padding.value = {}; // a quantised tensor is padded with its zero point
    }
    node.set(0, tensors::padded(node.ledger(), input, padding));
}

void spaceToBatch(RuleContext& node) {
    const Shape block = node.dims(1);
    const tensors::Padding padding = paddingAt(node, 2, 1, block.size());
    Shape shape = tensors::shapeOf(tensors::padded(node.ledger(), node.input(0), padding));
    for (std::size_t i = 0; i < block.size(); ++i)
        shape[i + 1] = node.ledger().requireDivisible(shape[i + 1], block[i], "a padded axis and its block");
    node.setShape(0, with(shape, 0, shape[0] * product(block)));
}

void batchToSpace(RuleContext& node) {
    const Shape block = node.dims(1);
    Shape shape = node.shape(0, block.size() + 1, SIZE_MAX);
    shape[0] = node.ledger().requireDivisible(shape[0], product(block), "the batch and its blocks");
    for (std::size_t i = 0; i < block.size(); ++i) shape[i + 1] = shape[i + 1] * block[i];
    tensors::Padding crops = paddingAt(node, 2, 1, block.size());
    for (tensors::AxisPads& pads : crops.axes) pads = {pads.axis, 0 - pads.before, 0 - pads.after};
    node.setShape(0, tensors::shapeOf(tensors::padded(node.ledger(), {node.input(0).dtype, shape}, crops)));
}

void spaceToDepth(RuleContext& node) {
    const Shape image = withChannelsFirst(node, node.shape(0, 4, 4));
    node.setShape(0, inOwnOrder(node, shapes::spaceToDepth(node.ledger(), image, option(node, "block_size"))));
}

void depthToSpace(RuleContext& node) {
    const Shape image = withChannelsFirst(node, node.shape(0, 4, 4));
    node.setShape(0, inOwnOrder(node, shapes::depthToSpace(node.ledger(), image, option(node, "block_size"))));
}

void tile(RuleContext& node) {
    node.set(0, tensors::tiled(node.input(0), node.sizes(1, "repeats")));
}

void broadcastTo(RuleContext& node) {
    node.set(0, tensors::expanded(node.ledger(), node.input(0), node.sizes(1, "expanded")));
}

void setSizes(RuleContext& node, const Shape& sizes) {
    node.set(0, tensors::vectorOf(resultDType(node), sizes));
}

void commonShape(RuleContext& node) {
    setSizes(node, shapes::broadcast(node.ledger(), node.dims(0), node.dims(1)));
}

void shapeOfInput(RuleContext& node) {
    node.ignoreData();
    node.setShape(0, Shape(1));
    setSizes(node, node.shape(0));
}

void rankOfInput(RuleContext& node) {
    node.ignoreData();
    node.setShape(0, {});
    node.set(0, {DType::Int32, Shape(), Contents{{std::ssize(node.shape(0))}}});
}

void fillShape(RuleContext& node) {
    node.set(0, tensors::filled(resultDType(node), node.sizes(0, "size"), node.input(1)));
}

void zerosLike(RuleContext& node) {
    node.ignoreData();
    const DType dtype = node.input(0).dtype;
    node.set(
        0, tensors::filled(dtype, node.shape(0), {dtype, Shape(), Contents{elements::cast({0}, DType::Int64, dtype)}}));
}

void randomOfShape(RuleContext& node) {
    node.setShape(0, node.sizes(0, "size"));
    node.output(0).fromData = true;
}

void drawSamples(RuleContext& node) {
    node.setShape(0, {node.shape(0, 2, 2)[0], node.scalarSize(1, "samples")});
}

void numberRange(RuleContext& node) {
    node.set(0, tensors::range(node.ledger(), node.input(0).dtype, node.input(0), node.input(1), node.input(2)));
}

void diagonalMatrices(RuleContext& node) {
    node.setShape(0, chain(node.shape(0), {node.shape(0, 1, SIZE_MAX).back()}));
}

} // namespace shapescope::tensorflow
