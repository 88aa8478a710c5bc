#include "core/infer/rules/openvino/common.h"
#include "core/infer/shapes/subscript.h"

namespace shapescope::openvino {
namespace {

void slice(RuleContext& node) {
    const Shape starts = node.dims(1);
    const Shape stops = node.dims(2);
    const Shape steps = node.dims(3);
    const std::size_t rank = node.shape(0).size();
    const std::vector<std::size_t> axes =
        node.has(4) ? shapes::axisIndices(node.constants(4), rank) : shapes::allAxes(rank);
    TensorType type = node.input(0);
    for (std::size_t i = 0; i < starts.size(); ++i) {
        type = tensors::sliced(node.ledger(), type, arguments::itemOf(axes, i, "axes"), starts[i],
                               arguments::itemOf(stops, i, "stop"), arguments::itemOf(steps, i, "step"),
                               arguments::anyFromData(node, 1));
    }
    node.set(0, std::move(type));
}

void sliceByMasks(RuleContext& node) {
    using Kind = tensors::Subscript::Kind;
    const Shape begins = node.dims(1);
    const Shape ends = node.dims(2);
    const Shape steps = node.has(3) ? node.dims(3) : Shape(begins.size(), 1);
    if (ends.size() != begins.size() || steps.size() != begins.size())
        throw CannotRun{"its starts, ends and strides differ in length"};
    std::vector<tensors::Subscript> items;
    for (std::size_t i = 0; i < begins.size(); ++i) {
        const auto has = [&](std::string_view mask) { return itemOr(node, mask, i, 0) != 0; };
        if (!steps[i].constant()) throw Undetermined{"the direction of a stride is unknown"};
        const bool forwards = steps[i].constant() > 0;
        const Dim begin = has("begin_mask") ? Dim(forwards ? 0 : -1) : begins[i];
        const Dim end = has("end_mask") ? Dim(forwards ? kMaxInt : -kMaxInt) : ends[i];
        Kind kind = Kind::Slice;
        if (has("shrink_axis_mask")) kind = Kind::Position;
        if (has("new_axis_mask")) kind = Kind::NewAxis;
        if (has("ellipsis_mask")) kind = Kind::Rest;
        items.push_back({kind, {.fromData = arguments::anyFromData(node, 1)}, begin, end, steps[i]});
    }
    node.set(0, tensors::subscripted(node.ledger(), node.input(0), items));
}

void gather(RuleContext& node) {
    const Shape& indices = node.shape(1);
    const std::size_t axis = axisAt(node, 2);
    const Int stated = node.integer("batch_dims", 0);
    const auto shared = static_cast<std::size_t>(stated < 0 ? stated + std::ssize(indices) : stated);
    if (shared > axis || shared > indices.size()) throw CannotRun{"it has more batch axes than its operands"};
    if (shared > 0) return node.setShape(0, shapes::gather(node.shape(0), part(indices, shared), axis));
    // An index past the axis gives zeros, and no failure.
    TensorType positions = node.input(1);
    positions.facts = {};
    node.set(0, tensors::gathered(node.ledger(), node.input(0), positions, axis));
}

/// The older form joins its batch axes.
void gatherTuples(RuleContext& node) {
    const Int shared = node.integer("batch_dims", 0);
    node.shape(1, 1, SIZE_MAX);
    const Shape shape = shapes::slicesAt(node.ledger(), node.shape(0), node.input(1), shared);
    const auto joined = static_cast<std::size_t>(shared);
    node.setShape(0, opsetOf(node) < 8 && shared > 1
                         ? chain({shapes::merged(part(shape, 0, joined))}, part(shape, joined))
                         : shape);
}

void likeIndices(RuleContext& node) {
    node.setShape(0, node.shape(1));
}

/// Converters change one size of a shape in this way.
void scatterItems(RuleContext& node) {
    likeInput(node);
    const bool isOfVector = node.input(0).contents && node.shape(0).size() == 1 && node.input(1).contents;
    if (!isOfVector || !node.input(2).contents || wordOf(node, "reduction", "none") != "none") return;
    Contents items = node.contents(0);
    const Contents updates = node.contents(2);
    for (std::size_t i = 0; const Int index : node.constants(1))
        items[axisIndex(index, items.size())] = arguments::itemOf(updates, i++, "updates");
    node.output(0).contents = std::move(items);
}

void oneHot(RuleContext& node) {
    node.setShape(0, shapes::oneHot(node.shape(0), node.integer("axis", -1), node.scalarSize(1, "depth")));
}

void nonZero(RuleContext& node) {
    const Shape& shape = node.shape(0, 1, SIZE_MAX);
    node.setShape(0, {std::ssize(shape), shapes::nonZeroCount(node.ledger(), shape)});
}

/// It takes fewer than k from a shorter axis.
void topK(RuleContext& node) {
    const Shape& shape = node.shape(0);
    const std::size_t axis = axisIndex(node.integer("axis"), shape.size());
    shapeAll(node, with(shape, axis, minOf(node.scalarSize(1, "k"), shape[axis])));
}

void unique(RuleContext& node) {
    const Shape shape = node.has(1) ? node.shape(0) : Shape{shapes::merged(node.shape(0))};
    const std::size_t axis = node.has(1) ? axisAt(node, 1) : 0;
    const Dim count = shapes::distinctCount(node.ledger(), shape[axis]);
    shapeAll(node, {count});
    node.setShape(0, with(shape, axis, count));
    node.setShape(2, {shape[axis]});
}

template <std::size_t Bags>
void sumBags(RuleContext& node) {
    node.setShape(0, with(node.shape(0, 1, SIZE_MAX), 0, node.shape(Bags, 1, 2)[0]));
}

void sumSegments(RuleContext& node) {
    node.setShape(0, with(node.shape(0, 1, SIZE_MAX), 0, node.scalarSize(3, "segments")));
}

constexpr auto kIndexingRows = std::to_array<Operator>({
    {
        .name = "Slice",
        .inputs = "data start stop step axes",
        .outputs = "y",
        .family = Indexing,
        .rule = slice,
        .summary = "Takes ranges of axes.",
    },
    {
        .name = "StridedSlice",
        .inputs = "data begin end stride",
        .outputs = "y",
        .family = Indexing,
        .rule = sliceByMasks,
        .summary = "Takes ranges and positions, as Python's brackets do.",
    },
    {
        .name = "Gather",
        .inputs = "data indices axis",
        .outputs = "y",
        .family = Indexing,
        .traits = {Trait::LooksUpRows},
        .rule = gather,
        .summary = "Picks positions of an axis.",
    },
    {
        .name = "GatherND",
        .inputs = "data indices",
        .outputs = "y",
        .family = Indexing,
        .rule = gatherTuples,
        .summary = "Picks slices by tuples of indices.",
    },
    {
        .name = "GatherElements",
        .inputs = "data indices",
        .outputs = "y",
        .family = Indexing,
        .rule = likeIndices,
        .summary = "Picks an element for each index.",
    },
    {
        .name = "SearchSorted",
        .inputs = "sorted values",
        .outputs = "y:@output_type=int64",
        .family = Indexing,
        .rule = likeIndices,
        .summary = "Finds where values would go in a sorted tensor.",
    },
    {
        .name = "ScatterUpdate ScatterElementsUpdate",
        .inputs = "data indices updates axis",
        .outputs = "y",
        .family = Indexing,
        .rule = scatterItems,
        .summary = "Writes updates at positions of an axis.",
    },
    {
        .name = "ScatterNDUpdate SliceScatter GatherTree",
        .inputs = "data where*",
        .outputs = "y",
        .family = Indexing,
        .rule = likeInput,
        .summary = "Replaces parts of a tensor.",
    },
    {
        .name = "OneHot",
        .inputs = "indices depth on off",
        .outputs = "y:2",
        .family = Indexing,
        .rule = oneHot,
        .summary = "Marks one position for each index.",
    },
    {
        .name = "NonZero",
        .inputs = "data",
        .outputs = "y:@output_type=int64",
        .family = Indexing,
        .rule = nonZero,
        .summary = "Gives the positions of the elements that are not 0.",
    },
    {
        .name = "TopK",
        .inputs = "data k",
        .outputs = "values indices:@index_element_type=int32",
        .family = Indexing,
        .rule = topK,
        .summary = "Takes the largest or the smallest few.",
    },
    {
        .name = "Unique",
        .inputs = "data axis",
        .outputs =
            "values first:@index_element_type=int64 inverse:@index_element_type=int64 counts:@count_element_type=int64",
        .family = Indexing,
        .rule = unique,
        .summary = "Gives each distinct element once.",
    },
    {
        .name = "EmbeddingBagOffsetsSum EmbeddingBagOffsets",
        .inputs = "table indices offsets default weights",
        .outputs = "y",
        .family = Indexing,
        .rule = sumBags<2>,
        .summary = "Sums the rows of each bag.",
    },
    {
        .name = "EmbeddingBagPackedSum EmbeddingBagPacked",
        .inputs = "table indices weights",
        .outputs = "y",
        .family = Indexing,
        .rule = sumBags<1>,
        .summary = "Sums the rows of each bag, all of one size.",
    },
    {
        .name = "EmbeddingSegmentsSum",
        .inputs = "table indices segment_ids segments default weights",
        .outputs = "y",
        .family = Indexing,
        .rule = sumSegments,
        .summary = "Sums the rows of each segment.",
    },
});

} // namespace

std::span<const Operator> indexingOperators() {
    return kIndexingRows;
}

} // namespace shapescope::openvino
