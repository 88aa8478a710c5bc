#include "core/infer/rules/tflite/common.h"
#include "core/infer/shapes/selection.h"
#include "core/infer/shapes/subscript.h"

namespace shapescope::tflite {
namespace {

void sliceBySizes(RuleContext& node) {
    const Shape& shape = node.shape(0);
    const Shape begins = node.dims(1);
    const Shape sizes = node.dims(2);
    if (begins.size() != shape.size() || sizes.size() != shape.size())
        throw CannotRun{"it has not a start and a size for each axis"};
    TensorType type = node.input(0);
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (sizes[axis].is(-1) && begins[axis].is(0)) continue;
        Dim length = sizes[axis].is(-1) ? (shape[axis] - begins[axis]).because(Reason::Sliced) : sizes[axis];
        if (!length.known()) length = node.runTimeSize(1, "sliced", shape[axis]);
        node.ledger().requireAtLeast(shape[axis], begins[axis] + length, "the axis and the end of the slice");
        type = tensors::narrowed(type, axis, begins[axis], length);
    }
    node.set(0, std::move(type));
}

void sliceByMasks(RuleContext& node) {
    using Kind = tensors::Subscript::Kind;
    constexpr std::size_t kMaskBits = 32;
    const Shape begins = node.dims(1);
    const Shape ends = node.dims(2);
    const Shape steps = node.dims(3);
    if (begins.size() != ends.size() || begins.size() != steps.size() || begins.size() > kMaskBits)
        throw CannotRun{"its starts, ends and strides differ in length"};
    std::vector<tensors::Subscript> items;
    for (std::size_t i = 0; i < begins.size(); ++i) {
        const auto has = [&](std::string_view mask) {
            return (static_cast<std::uint64_t>(option(node, mask)) >> i & 1U) != 0;
        };
        const bool forwards = provablyAtLeast(steps[i].size, 1);
        if (!forwards && !provablyAtLeast(-1, steps[i].size) && (has("begin_mask") || has("end_mask")))
            throw Undetermined{"the direction of a stride is unknown"};
        const Dim begin = has("begin_mask") ? Dim(forwards ? 0 : -1) : begins[i];
        Dim end = option(node, "offset") != 0 ? begins[i] + ends[i] : ends[i];
        if (has("end_mask")) end = forwards ? kMaxInt : -kMaxInt;
        Kind kind = Kind::Slice;
        if (has("shrink_axis_mask")) kind = Kind::Position;
        if (has("new_axis_mask")) kind = Kind::NewAxis;
        if (has("ellipsis_mask")) kind = Kind::Rest;
        items.push_back({kind, {.fromData = node.input(1).fromData || node.input(2).fromData}, begin, end, steps[i]});
    }
    node.set(0, tensors::subscripted(node.ledger(), node.input(0), items));
}

void gather(RuleContext& node) {
    const Shape& data = node.shape(0, 1, SIZE_MAX);
    const Shape& indices = node.shape(1);
    const std::size_t axis = axisIndex(option(node, "axis"), data.size());
    const Int stated = option(node, "batch_dims");
    const auto shared = static_cast<std::size_t>(stated < 0 ? stated + std::ssize(indices) : stated);
    if (shared == 0) return node.set(0, tensors::gathered(node.ledger(), node.input(0), node.input(1), axis));
    if (shared > axis || shared > indices.size()) throw CannotRun{"it has more batch axes than its operands"};
    shapes::same(node.ledger(), part(data, 0, shared), part(indices, 0, shared));
    node.setShape(0, shapes::gather(data, part(indices, shared), axis));
}

void gatherTuples(RuleContext& node) {
    node.shape(1, 1, SIZE_MAX);
    node.setShape(0, shapes::slicesAt(node.ledger(), node.shape(0), node.input(1)));
}

void lookUpRows(RuleContext& node) {
    tensors::requireIndices(node.ledger(), node.input(0), node.shape(1, 1, SIZE_MAX)[0]);
    node.setShape(0, shapes::gather(node.shape(1), node.shape(0), 0));
}

void lookUpKeys(RuleContext& node) {
    node.setShape(0, shapes::gather(node.shape(2, 1, SIZE_MAX), node.shape(0), 0));
    node.setShape(1, node.shape(0));
}

void likeSecond(RuleContext& node) {
    node.setShape(0, node.shape(1));
}

template <std::size_t Position>
void shapedAsInputSays(RuleContext& node) {
    node.setShape(0, node.sizes(Position, "size"));
}

void oneHot(RuleContext& node) {
    const Shape& shape = node.shape(0);
    node.setShape(0, shapes::oneHot(shape, option(node, "axis"), node.scalarSize(1, "depth")));
}

void coordinates(RuleContext& node) {
    const Shape& shape = node.shape(0);
    node.setShape(0, {shapes::nonZeroCount(node.ledger(), shape), std::ssize(shape)});
}

void distinct(RuleContext& node) {
    const Shape& shape = node.shape(0, 1, 1);
    node.setShape(0, {shapes::distinctCount(node.ledger(), shape[0])});
    node.setShape(1, shape);
}

void largestFew(RuleContext& node) {
    const Shape& shape = node.shape(0, 1, SIZE_MAX);
    const Dim k = node.scalarSize(1, "k", shape.back());
    const Shape result = shapes::topK(node.ledger(), shape, shape.size() - 1, k);
    node.setShape(0, result);
    node.setShape(1, result);
}

void sortedSegments(RuleContext& node) {
    const Dim last = contents::largest(node.input(1));
    node.setShape(0, with(node.shape(0, 1, SIZE_MAX), 0, last.known() ? last + 1 : node.runTimeSize(1, "segments")));
}

void unsortedSegments(RuleContext& node) {
    node.setShape(0, chain({node.scalarSize(2, "segments")}, part(node.shape(0), node.shape(1).size())));
}

constexpr auto kLiteIndexing = std::to_array<Operator>({
    {
        .name = "SLICE",
        .inputs = "input begin size",
        .outputs = "output:?",
        .family = Indexing,
        .rule = sliceBySizes,
        .summary = "Takes a run of each axis; a size of -1 goes to the end.",
    },
    {
        .name = "STRIDED_SLICE",
        .inputs = "input begin end strides",
        .outputs = "output:?",
        .defaults = "begin_mask=0 ellipsis_mask=0 end_mask=0 new_axis_mask=0 shrink_axis_mask=0",
        .family = Indexing,
        .rule = sliceByMasks,
        .summary = "Indexes as NumPy does; its masks say what each item is.",
    },
    {
        .name = "GATHER",
        .inputs = "params indices",
        .outputs = "output:?",
        .defaults = "batch_dims=0",
        .family = Indexing,
        .rule = gather,
        .summary = "Picks slices along an axis by index.",
    },
    {
        .name = "GATHER_ND",
        .inputs = "params indices",
        .outputs = "output:?",
        .family = Indexing,
        .rule = gatherTuples,
        .summary = "Picks slices by tuples of indices.",
    },
    {
        .name = "EMBEDDING_LOOKUP",
        .inputs = "indices table",
        .outputs = "output:?",
        .family = Indexing,
        .rule = lookUpRows,
        .summary = "Looks up a row of a table for each index.",
    },
    {
        .name = "HASHTABLE_LOOKUP",
        .inputs = "lookup keys values",
        .outputs = "output:? hits:?",
        .family = Indexing,
        .rule = lookUpKeys,
        .summary = "Looks up the row of each key.",
    },
    {
        .name = "HASHTABLE_FIND",
        .inputs = "table keys default",
        .outputs = "output:?",
        .family = Indexing,
        .rule = likeSecond,
        .summary = "Looks up the value of each key.",
    },
    {
        .name = "SCATTER_ND",
        .inputs = "indices updates shape",
        .outputs = "output:?",
        .family = Indexing,
        .rule = shapedAsInputSays<2>,
        .summary = "Adds slices into zeros by tuples of indices.",
    },
    {
        .name = "SPARSE_TO_DENSE",
        .inputs = "indices shape values default",
        .outputs = "output:?",
        .family = Indexing,
        .rule = shapedAsInputSays<1>,
        .summary = "Writes values at their coordinates.",
    },
    {
        .name = "DYNAMIC_UPDATE_SLICE STABLEHLO_DYNAMIC_UPDATE_SLICE",
        .inputs = "input update start*",
        .outputs = "output:?",
        .family = Indexing,
        .rule = likeInput,
        .summary = "Overwrites a slice.",
    },
    {
        .name = "ONE_HOT",
        .inputs = "indices depth on off",
        .outputs = "output:?",
        .family = Indexing,
        .rule = oneHot,
        .summary = "Turns each index into a vector with one marked place.",
    },
    {
        .name = "WHERE",
        .inputs = "condition",
        .outputs = "output:?",
        .family = Indexing,
        .rule = coordinates,
        .summary = "The coordinates of the elements that are true.",
    },
    {
        .name = "UNIQUE",
        .inputs = "input",
        .outputs = "values:? positions:?",
        .family = Indexing,
        .rule = distinct,
        .summary = "Each value once, and where each element is among them.",
    },
    {
        .name = "TOPK_V2",
        .inputs = "input k",
        .outputs = "values:? indices:?",
        .family = Indexing,
        .rule = largestFew,
        .summary = "The k largest along the last axis.",
    },
    {
        .name = "SEGMENT_SUM",
        .inputs = "data segment_ids",
        .outputs = "output:?",
        .family = Reduction,
        .rule = sortedSegments,
        .summary = "Sums runs of rows.",
    },
    {
        .name = "UNSORTED_SEGMENT_SUM UNSORTED_SEGMENT_PROD UNSORTED_SEGMENT_MAX UNSORTED_SEGMENT_MIN",
        .inputs = "data segment_ids segments",
        .outputs = "output:?",
        .family = Reduction,
        .rule = unsortedSegments,
        .summary = "Reduces the rows of each segment.",
    },
});

} // namespace

std::span<const Operator> indexingOperators() {
    return kLiteIndexing;
}

} // namespace shapescope::tflite
