#include "core/infer/rules/tflite/common.h"

namespace shapescope::tflite {
namespace {

void lookUpRows(RuleContext& node) {
    tensors::requireIndices(node.ledger(), node.input(0), node.shape(1, 1, SIZE_MAX)[0]);
    node.setShape(0, shapes::gather(node.shape(1), node.shape(0), 0));
}

void lookUpKeys(RuleContext& node) {
    node.setShape(0, shapes::gather(node.shape(2, 1, SIZE_MAX), node.shape(0), 0));
    node.setShape(1, node.shape(0));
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
