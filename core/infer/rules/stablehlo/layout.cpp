#include "core/infer/rules/stablehlo/common.h"

namespace shapescope::stablehlo {
namespace {

void giveConstant(RuleContext& node) {
    const Attribute::Data* value = node.attribute("value");
    const TensorPtr tensor = value ? asTensor(*value) : nullptr;
    if (!tensor) throw Undetermined{"its value cannot be read"};
    const DType declared = node.declared(0).dtype;
    node.set(0, tensors::converted(typeOf(*tensor), declared == DType::Unknown ? tensor->dtype : declared));
}

/// The static form has it as its result's type, and the dynamic one as the input at `position`.
Shape targetShape(RuleContext& node, std::size_t position) {
    return node.has(position) ? node.sizes(position, "size") : tensors::shapeOf(node.declared(0));
}

void countAlong(RuleContext& node) {
    node.output(0).dtype = node.declared(0).dtype;
    node.setShape(0, targetShape(node, 0));
    const std::size_t axis = axisIndex(node.integer("iota_dimension"), node.output(0).shape->size());
    if (!isInteger(node.output(0).dtype) || node.output(0).smallCount() > tensors::kFewElements) return;
    contents::fill(node.output(0), [&](const contents::Index& index) { return Element{index[axis]}; });
}

void reshapeTo(RuleContext& node) {
    node.set(0, tensors::reshaped(node.input(0),
                                  shapes::reshape(node.ledger(), node.input(0).shape, targetShape(node, 1), false)));
}

void spreadOverAxes(RuleContext& node) {
    const Shape target = targetShape(node, 1);
    const std::vector<std::size_t> axes = axesNamed(node, "broadcast_dimensions", target.size());
    const Shape& own = node.shape(0, axes.size(), axes.size());
    for (std::size_t i = 0; i < axes.size(); ++i) shapes::stretch(node.ledger(), {own[i]}, {target[axes[i]]});
    node.setShape(0, target);
    if (!node.input(0).contents || node.output(0).smallCount() > tensors::kFewElements) return;
    contents::fill(node.output(0), [&](const contents::Index& index) {
        contents::Index source;
        for (const std::size_t axis : axes) source.push_back(index[axis]);
        return contents::at(node.input(0), source);
    });
}

void repeatInFront(RuleContext& node) {
    node.setShape(0, chain(shapeOf(node.integers("broadcast_sizes")), node.shape(0)));
}

void permute(RuleContext& node) {
    node.set(0, tensors::transposed(node.input(0), axesNamed(node, "permutation", node.shape(0).size())));
}

void joinAll(RuleContext& node) {
    std::vector<TensorType> parts;
    for (std::size_t i = 0; i < node.inputCount(); ++i) parts.push_back(node.input(i));
    node.set(0, tensors::joined(node.ledger(), parts, node.integer("dimension"), node.input(0).dtype));
}

void measureAxis(RuleContext& node) {
    node.ignoreData();
    const Shape& shape = node.shape(0);
    node.set(0, {DType::Int32, Shape(), Contents{{shape[axisIndex(node.integer("dimension"), shape.size())]}}});
}

void limitAxis(RuleContext& node) {
    const Shape& shape = node.shape(0);
    const std::size_t axis = axisIndex(node.integer("dimension"), shape.size());
    node.setShape(0, with(shape, axis, node.scalarSize(1, "size", shape[axis])));
}

/// A number for each axis: the input at `position` in the dynamic form, or else this attribute.
Shape perAxis(RuleContext& node, std::size_t position, std::string_view name, Int fallback) {
    const std::size_t rank = node.shape(0).size();
    Shape numbers = node.has(position) ? node.dims(position) : numbersOr(node, name, rank, fallback);
    arguments::requireItems(numbers.size(), rank, name);
    return numbers;
}

void sliceRanges(RuleContext& node) {
    const Shape starts = perAxis(node, 1, "start_indices", 0);
    const Shape limits = perAxis(node, 2, "limit_indices", 0);
    const Shape strides = perAxis(node, 3, "strides", 1);
    TensorType type = node.input(0);
    for (std::size_t axis = 0; axis < node.shape(0).size(); ++axis) {
        const Dim& size = node.shape(0)[axis];
        node.ledger().requireAtLeast(size, limits[axis], "the axis and the end of the slice");
        Dim length = ceilDiv(limits[axis] - starts[axis], strides[axis]).because(Reason::Sliced);
        if (!length.known()) length = node.runTimeSize(1, "sliced", size);
        type = tensors::narrowed(type, axis, starts[axis], length, strides[axis]);
    }
    node.set(0, std::move(type));
}

void sliceBlock(RuleContext& node) {
    const Shape& shape = node.shape(0);
    const Shape sizes = numbersOr(node, "slice_sizes", shape.size(), 0);
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
        node.ledger().requireAtLeast(shape[axis], sizes[axis], "the axis and what is taken from it");
    node.setShape(0, sizes);
}

void padAround(RuleContext& node) {
    const Shape low = perAxis(node, 2, "edge_padding_low", 0);
    const Shape high = perAxis(node, 3, "edge_padding_high", 0);
    const Shape interior = perAxis(node, 4, "interior_padding", 0);
    Shape shape = node.shape(0);
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (low[axis].is(0) && high[axis].is(0) && interior[axis].is(0)) continue;
        const Dim between = maxOf(shape[axis] - 1, 0) * interior[axis];
        shape[axis] = (shape[axis] + low[axis] + high[axis] + between).because(Reason::Padded);
    }
    node.setShape(0, shape);
}

void gatherSlices(RuleContext& node) {
    const Shape& indices = node.shape(1);
    const auto vectorAxis = static_cast<std::size_t>(node.integer("index_vector_dim", 0));
    Shape shape = vectorAxis < indices.size() ? shapes::without(indices, vectorAxis) : indices;
    const Shape sizes = perAxis(node, 2, "slice_sizes", 1);
    std::vector<std::size_t> dropped = axesNamed(node, "collapsed_slice_dims", sizes.size());
    std::ranges::copy(axesNamed(node, "operand_batching_dims", sizes.size()), std::back_inserter(dropped));
    const Shape kept = shapes::reduce(sizes, dropped, false);
    const std::vector<Int> places = node.integers("offset_dims");
    if (places.size() != kept.size()) throw CannotRun{"it has not a place for each axis of a slice"};
    for (std::size_t i = 0; i < kept.size(); ++i)
        shape = shapes::inserted(shape, axisIndex(places[i], shape.size() + 1), kept[i]);
    node.setShape(0, shape);
}

void randomNumbers(RuleContext& node) {
    node.setShape(0, node.sizes(2, "size"));
    node.output(0).fromData = true;
}

void randomBits(RuleContext& node) {
    node.setShape(0, node.shape(0));
    node.set(1, node.declared(1));
}

void largestAlongLast(RuleContext& node) {
    const Shape& shape = node.shape(0, 1, SIZE_MAX);
    node.ledger().requireAtLeast(shape.back(), node.integer("k"), "the axis and what is taken from it");
    for (const std::size_t i : {0U, 1U}) node.setShape(i, with(shape, shape.size() - 1, node.integer("k")));
}

constexpr auto kLayoutRows = std::to_array<Operator>({
    {
        .name = "constant arith.constant",
        .inputs = "",
        .outputs = "output:?",
        .family = Source,
        .rule = giveConstant,
        .summary = "A tensor that the file holds.",
    },
    {
        .name = "iota dynamic_iota",
        .inputs = "output_shape",
        .outputs = "output:?",
        .family = Source,
        .rule = countAlong,
        .summary = "Each element's position along one axis.",
    },
    {
        .name = "reshape dynamic_reshape",
        .inputs = "operand output_shape",
        .outputs = "result",
        .family = Layout,
        .traits = {Trait::View},
        .rule = reshapeTo,
        .summary = "The same elements in another shape.",
    },
    {
        .name = "broadcast_in_dim dynamic_broadcast_in_dim",
        .inputs = "operand output_dimensions",
        .outputs = "result",
        .family = Layout,
        .traits = {Trait::Stretches},
        .rule = spreadOverAxes,
        .summary = "Puts the axes at given places of a larger shape, and repeats along the others.",
    },
    {
        .name = "broadcast",
        .inputs = "operand",
        .outputs = "result",
        .family = Layout,
        .traits = {Trait::Stretches},
        .rule = repeatInFront,
        .summary = "Repeats a tensor along new first axes.",
    },
    {
        .name = "transpose",
        .inputs = "operand",
        .outputs = "result",
        .family = Layout,
        .rule = permute,
        .summary = "Reorders the axes.",
    },
    {
        .name = "concatenate",
        .inputs = "inputs*",
        .outputs = "result",
        .family = Layout,
        .rule = joinAll,
        .summary = "Joins tensors along an axis.",
    },
    {
        .name = "reverse",
        .inputs = "operand",
        .outputs = "result",
        .family = Layout,
        .rule = likeFirst,
        .summary = "Reverses along axes.",
    },
    {
        .name = "get_dimension_size",
        .inputs = "operand",
        .outputs = "result:int32",
        .family = Layout,
        .rule = measureAxis,
        .summary = "The size of one axis.",
    },
    {
        .name = "set_dimension_size",
        .inputs = "operand size",
        .outputs = "result",
        .family = Layout,
        .rule = limitAxis,
        .summary = "Says how much of an axis is in use.",
    },
    {
        .name = "pad dynamic_pad",
        .inputs = "operand padding_value low high interior",
        .outputs = "result",
        .family = Layout,
        .rule = padAround,
        .summary = "Adds elements at the ends of each axis, and between its elements.",
    },
    {
        .name = "slice real_dynamic_slice",
        .inputs = "operand start_indices limit_indices strides",
        .outputs = "result",
        .family = Indexing,
        .rule = sliceRanges,
        .summary = "Takes a range of each axis.",
    },
    {
        .name = "dynamic_slice",
        .inputs = "operand start_indices*",
        .outputs = "result",
        .family = Indexing,
        .rule = sliceBlock,
        .summary = "Takes a block of fixed sizes from a computed place.",
    },
    {
        .name = "dynamic_update_slice",
        .inputs = "operand update start_indices*",
        .outputs = "result",
        .family = Indexing,
        .rule = likeFirst,
        .summary = "Overwrites a block.",
    },
    {
        .name = "gather dynamic_gather",
        .inputs = "operand start_indices slice_sizes",
        .outputs = "result",
        .family = Indexing,
        .traits = {Trait::LooksUpRows},
        .rule = gatherSlices,
        .summary = "Picks a slice at each index.",
    },
    {
        .name = "scatter select_and_scatter",
        .inputs = "operands*",
        .outputs = "results*:?",
        .family = Indexing,
        .rule = likeInputs,
        .summary = "Combines updates into a tensor at given places.",
    },
    {
        .name = "sort",
        .inputs = "inputs*",
        .outputs = "results*:?",
        .family = Indexing,
        .rule = likeInputs,
        .summary = "Sorts tensors together along an axis.",
    },
    {
        .name = "top_k",
        .inputs = "operand",
        .outputs = "values indices:int32",
        .family = Indexing,
        .rule = largestAlongLast,
        .summary = "The k largest along the last axis.",
    },
    {
        .name = "rng",
        .inputs = "a b shape",
        .outputs = "result",
        .family = Source,
        .rule = randomNumbers,
        .summary = "Random numbers in a given shape.",
    },
    {
        .name = "rng_bit_generator",
        .inputs = "initial_state",
        .outputs = "output_state output:?",
        .family = Source,
        .rule = randomBits,
        .summary = "Random bits, and the generator's next state.",
    },
});

} // namespace

std::span<const Operator> layoutOperators() {
    return kLayoutRows;
}

} // namespace shapescope::stablehlo
