#include "core/infer/rules/tensorflow/shared.h"
#include "core/infer/rules/tensorflow/tables.h"
#include "core/infer/shapes/selection.h"

namespace shapescope::tensorflow {
namespace {

void countDistinct(RuleContext& node) {
    distinct(node);
    node.setShape(2, *node.output(0).shape);
}

void partition(RuleContext& node) {
    const Shape& places = node.shape(1);
    for (std::size_t i = 0; i < node.outputCount(); ++i) {
        const Dim count = node.ledger().dataSize("partition", 0, product(places));
        node.setShape(i, chain({count}, part(node.shape(0), places.size())));
    }
}

/// Its inputs are some indices, and then as many tensors.
void stitch(RuleContext& node) {
    const std::size_t count = node.inputCount() / 2;
    node.output(0).dtype = node.input(count).dtype;
    Dim last = -1;
    for (std::size_t i = 0; i < count; ++i) last = maxOf(last, contents::largest(node.input(i)));
    const Dim length = last.known() ? last + 1 : node.runTimeSize(0, "stitched");
    node.setShape(0, chain({length}, part(node.shape(count), node.shape(0).size())));
    const std::optional<std::size_t> elementCount = node.output(0).smallCount();
    if (!elementCount || node.output(0).shape->size() != 1) return;
    Contents merged(*elementCount);
    for (std::size_t i = 0; i < count; ++i) {
        const Contents values = node.contents(count + i);
        for (std::size_t k = 0; const Int place : node.constants(i)) {
            if (place >= 0 && place < std::ssize(merged))
                merged[static_cast<std::size_t>(place)] = arguments::itemOf(values, k, "data");
            ++k;
        }
    }
    node.output(0).contents = std::move(merged);
}

void difference(RuleContext& node) {
    const Dim length = node.shape(0, 1, 1)[0];
    const auto own = node.input(0).contents ? constantsOf(node.dims(0)) : std::nullopt;
    const auto others = node.input(1).contents ? constantsOf(node.dims(1)) : std::nullopt;
    if (!own || !others || !isInteger(node.input(0).dtype)) {
        node.setShape(0, {node.runTimeSize(0, "kept", length)});
        return node.setShape(1, *node.output(0).shape);
    }
    std::array<Shape, 2> kept;
    for (Int position = 0; const Int number : *own) {
        if (std::ranges::count(*others, number) == 0) {
            kept[0].emplace_back(number);
            kept[1].emplace_back(position);
        }
        ++position;
    }
    for (std::size_t i = 0; i < kept.size(); ++i) node.set(i, tensors::vectorOf(node.output(i).dtype, kept.at(i)));
}

void countBins(RuleContext& node) {
    const bool isByRow = node.engine().model().nodes[node.id()].op == "DenseBincount" && node.shape(0).size() == 2;
    node.setShape(0, chain(isByRow ? part(node.shape(0), 0, 1) : Shape(), {node.scalarSize(1, "bins")}));
}

void withoutLastAxis(RuleContext& node) {
    const Shape& shape = node.shape(0, 1, SIZE_MAX);
    node.setShape(0, shapes::without(shape, shape.size() - 1));
}

void sparseSegments(RuleContext& node) {
    const Dim count = node.has(3) ? node.scalarSize(3, "segments") : node.runTimeSize(2, "segments");
    node.setShape(0, with(node.shape(0, 1, SIZE_MAX), 0, count));
}

void reshapeSparse(RuleContext& node) {
    const Dim rank = node.shape(2, 1, 1)[0];
    node.setShape(0, {node.shape(0, 2, 2)[0], rank});
    node.setShape(1, {rank});
    node.set(1, tensors::vectorOf(DType::Int64, shapes::reshape(node.ledger(), node.dims(1), node.dims(2), false)));
}

void fillEmptyRows(RuleContext& node) {
    const Shape& indices = node.shape(0, 2, 2);
    const Dim count = node.ledger().dataSize("entries", 0, {});
    node.setShape(0, {count, indices[1]});
    node.setShape(1, {count});
    node.setShape(3, {indices[0]});
    node.setShape(2, {arguments::itemOf(node.sizes(2, "rows"), 0, "dense_shape")});
}

constexpr auto kIndexingRows = std::to_array<Operator>({
    {
        .name = "Slice",
        .inputs = "input begin size",
        .outputs = "output",
        .family = Indexing,
        .rule = sliceBySizes,
        .summary = "Takes a run of each axis; a size of -1 goes to the end.",
    },
    {
        .name = "StridedSlice",
        .inputs = "input begin end strides",
        .outputs = "output",
        .defaults = "begin_mask=0 ellipsis_mask=0 end_mask=0 new_axis_mask=0 shrink_axis_mask=0",
        .family = Indexing,
        .rule = sliceByMasks,
        .summary = "Indexes as NumPy does; its masks say what each item is.",
    },
    {
        .name = "Gather GatherV2 ResourceGather",
        .inputs = "params indices axis",
        .outputs = "output",
        .defaults = "batch_dims=0",
        .quiet = "dtype validate_indices",
        .family = Indexing,
        .traits = {Trait::LooksUpRows},
        .rule = gather,
        .summary = "Picks slices along an axis by index.",
    },
    {
        .name = "GatherNd ResourceGatherNd",
        .inputs = "params indices",
        .outputs = "output",
        .family = Indexing,
        .traits = {Trait::IndexesTuples},
        .rule = gatherTuples,
        .summary = "Picks slices by tuples of indices.",
    },
    {
        .name = "ScatterNd",
        .inputs = "indices updates shape",
        .outputs = "output:1",
        .family = Indexing,
        .rule = shapedAsInputSays<2>,
        .summary = "Adds slices into zeros by tuples of indices.",
    },
    {
        .name = "SparseToDense",
        .inputs = "indices shape values default",
        .outputs = "dense:2",
        .family = Indexing,
        .rule = shapedAsInputSays<1>,
        .summary = "Writes values at their coordinates.",
    },
    {
        .name = "StridedSliceGrad",
        .inputs = "shape begin end strides dy",
        .outputs = "output:4",
        .family = Indexing,
        .rule = shapedAsInputSays<0>,
        .summary = "Writes a slice into zeros.",
    },
    {
        .name = "TensorScatterUpdate TensorScatterAdd TensorScatterSub TensorScatterMax TensorScatterMin "
                "TensorStridedSliceUpdate InplaceUpdate InplaceAdd XlaDynamicUpdateSlice",
        .inputs = "tensor where*",
        .outputs = "output",
        .family = Indexing,
        .rule = likeInput,
        .summary = "A copy in which some slices are changed.",
    },
    {
        .name = "OneHot",
        .inputs = "indices depth on off",
        .outputs = "output:2",
        .family = Indexing,
        .rule = oneHot,
        .summary = "Turns each index into a vector with one marked place.",
    },
    {
        .name = "Where",
        .inputs = "condition",
        .outputs = "index:int64",
        .family = Indexing,
        .rule = coordinates,
        .summary = "The coordinates of the elements that are true.",
    },
    {
        .name = "Unique UniqueWithCounts",
        .inputs = "x",
        .outputs = "y idx:@out_idx=int32 count:@out_idx=int32",
        .family = Indexing,
        .rule = countDistinct,
        .summary = "Each value once, and where each element is among them.",
    },
    {
        .name = "TopKV2",
        .inputs = "input k",
        .outputs = "values indices:@index_type=int32",
        .family = Indexing,
        .rule = largestFew,
        .summary = "The k largest along the last axis.",
    },
    {
        .name = "NthElement",
        .inputs = "input n",
        .outputs = "values",
        .family = Indexing,
        .rule = withoutLastAxis,
        .summary = "The n-th smallest along the last axis.",
    },
    {
        .name = "InTopK InTopKV2",
        .inputs = "predictions targets k",
        .outputs = "precision:bool",
        .family = Indexing,
        .rule = likeSecond,
        .summary = "Whether each target is among the k best of its row.",
    },
    {
        .name = "LowerBound UpperBound",
        .inputs = "sorted values",
        .outputs = "output:@out_type=int32",
        .family = Indexing,
        .rule = likeSecond,
        .summary = "Where each value would go in its sorted row.",
    },
    {
        .name = "ListDiff",
        .inputs = "x y",
        .outputs = "out idx:@out_idx=int32",
        .family = Indexing,
        .rule = difference,
        .summary = "The elements of one vector that another lacks.",
    },
    {
        .name = "DynamicPartition",
        .inputs = "data partitions",
        .outputs = "outputs*",
        .family = Indexing,
        .rule = partition,
        .summary = "Deals rows out to several results.",
    },
    {
        .name = "DynamicStitch ParallelDynamicStitch",
        .inputs = "inputs*",
        .outputs = "merged:?",
        .family = Indexing,
        .rule = stitch,
        .summary = "Puts the rows of several tensors at their indices.",
    },
    {
        .name = "Bincount DenseBincount",
        .inputs = "input size weights",
        .outputs = "bins:2",
        .family = Reduction,
        .rule = countBins,
        .summary = "How often each integer occurs.",
    },
    {
        .name = "SegmentSum SegmentProd SegmentMean SegmentMax SegmentMin",
        .inputs = "data segment_ids",
        .outputs = "output",
        .family = Reduction,
        .rule = sortedSegments,
        .summary = "Reduces runs of rows.",
    },
    {
        .name = "UnsortedSegmentSum UnsortedSegmentProd UnsortedSegmentMax UnsortedSegmentMin SegmentSumV2 "
                "SegmentProdV2 SegmentMaxV2 SegmentMinV2",
        .inputs = "data segment_ids segments",
        .outputs = "output",
        .family = Reduction,
        .rule = unsortedSegments,
        .summary = "Reduces the rows of each segment.",
    },
    {
        .name = "SparseSegmentSum SparseSegmentMean SparseSegmentSqrtN SparseSegmentSumWithNumSegments "
                "SparseSegmentMeanWithNumSegments SparseSegmentSqrtNWithNumSegments",
        .inputs = "params indices segment_ids segments",
        .outputs = "output",
        .family = Reduction,
        .rule = sparseSegments,
        .summary = "Picks rows, and reduces runs of them.",
    },
    {
        .name = "SparseReshape",
        .inputs = "indices shape new_shape",
        .outputs = "output_indices:int64 output_shape:int64",
        .family = Layout,
        .rule = reshapeSparse,
        .summary = "The coordinates of a sparse tensor in another shape.",
    },
    {
        .name = "SparseFillEmptyRows",
        .inputs = "indices values dense_shape default",
        .outputs = "output_indices output_values:1 empty_row_indicator:bool reverse_index_map",
        .family = Indexing,
        .rule = fillEmptyRows,
        .summary = "Gives each empty row of a sparse tensor one entry.",
    },
});

} // namespace

std::span<const Operator> indexingOperators() {
    return kIndexingRows;
}

} // namespace shapescope::tensorflow
