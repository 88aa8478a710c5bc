#include <algorithm>

#include "core/infer/rules/paddle/common.h"
#include "core/infer/shapes/selection.h"

namespace shapescope::paddle {
namespace {

constexpr std::string_view kIndex = "index|Index|Ids";

void slice(Call& call) {
    constexpr std::string_view kStarts = "StartsTensor|StartsTensorList|starts";
    constexpr std::string_view kEnds = "EndsTensor|EndsTensorList|ends";
    TensorType type = tensors::converted(call.self(), call.self().dtype);
    const std::vector<std::size_t> axes = shapes::axisIndices(call.integers("axes"), call.shape().size());
    const Shape starts = call.numbers(kStarts);
    const Shape ends = call.numbers(kEnds);
    const Shape steps = call.perAxis("StridesTensor|StridesTensorList|strides", axes.size(), 1);
    if (starts.size() != axes.size() || ends.size() != axes.size())
        throw CannotRun{"its starts, ends and axes differ in length"};
    const std::vector<std::size_t> dropped = shapes::axisIndices(call.integers("decrease_axis"), call.shape().size());
    const bool fromData = call.tensor(kStarts).fromData || call.tensor(kEnds).fromData;
    for (std::size_t i = 0; i < axes.size(); ++i) {
        if (std::ranges::count(dropped, axes[i]) > 0) {
            type = tensors::unsqueezed(tensors::selected(call.ledger(), type, axes[i], starts[i]),
                                       static_cast<Int>(axes[i]));
        } else if (!provablyAtLeast(steps[i].size, 1) && ends[i].is(-1)) {
            type = tensors::narrowed(
                type, axes[i], {},
                {}); // versions differ on whether that is the last element or the one before the first
        } else {
            type = tensors::sliced(call.ledger(), type, axes[i], starts[i], ends[i], steps[i], fromData);
        }
    }
    call.give(tensors::reshaped(type, inItsVersion(call, shapes::reduce(tensors::shapeOf(type), dropped, false))));
}

void gather(Call& call) {
    const Shape& indices = call.shape(kIndex, 0, 2);
    const TensorType flat = tensors::reshaped(call.tensor(kIndex), indices.empty() ? indices : Shape{indices[0]});
    call.shape(1);
    call.give(tensors::gathered(call.ledger(), call.self(), flat, axisIn(call, 0, "Axis|axis|dim")));
}

void gatherTuples(Call& call) {
    call.shape(kIndex, 1);
    call.give(shapes::slicesAt(call.ledger(), call.shape(), call.tensor(kIndex)));
}

void likeIndex(Call& call) {
    call.give(call.shape(kIndex));
}

void lookUpRows(Call& call) {
    const TensorType& table = call.tensor("weight|W");
    call.result().dtype = table.dtype;
    call.shape("weight|W", 2, 2);
    TensorType indices = call.tensor("x|Ids");
    if (call.name() == "lookup_table")
        indices = {indices.dtype, part(call.shape("Ids", 1), 0, call.shape("Ids").size() - 1)};
    call.give(tensors::gathered(call.ledger(), table, indices, 0));
}

void oneHot(Call& call) {
    const Shape& indices = call.shape();
    const Dim depth = arguments::itemOf(call.sizes("depth_tensor|num_classes|depth"), 0, "num_classes");
    call.give(shapes::oneHot(indices, -1, depth));
}

void coordinates(Call& call) {
    const Shape& shape = call.shape();
    call.give({shapes::nonZeroCount(call.ledger(), shape), std::ssize(shape)});
}

void maskedElements(Call& call) {
    call.give(Shape{shapes::maskedCount(call.ledger(), call.shape(), call.shape("mask|Mask"))});
}

void sorted(Call& call) {
    call.give(0, call.shape());
    call.give(1, call.shape());
}

void largestFew(Call& call) {
    const std::size_t axis = axisIn(call, -1);
    const Dim k = arguments::itemOf(call.sizes("K|k"), 0, "k");
    const Shape result = shapes::topK(call.ledger(), call.shape(1), axis, k);
    call.give(0, result);
    call.give(1, result);
}

constexpr auto kPaddleIndexing = std::to_array<Operator>({
    {
        .name = "slice",
        .inputs = "x axes starts ends infer_flags decrease_axis",
        .outputs = "out",
        .family = Indexing,
        .rule = slice,
        .summary = "Takes a range, or one position, of each named axis.",
    },
    {
        .name = "strided_slice",
        .inputs = "x axes starts ends strides",
        .outputs = "out",
        .defaults = "strides=1",
        .family = Indexing,
        .rule = slice,
        .summary = "Takes a range with a step of each named axis.",
    },
    {
        .name = "gather index_select",
        .inputs = "x index axis",
        .outputs = "out",
        .family = Indexing,
        .rule = gather,
        .summary = "Picks slices along an axis by index.",
    },
    {
        .name = "gather_nd",
        .inputs = "x index",
        .outputs = "out",
        .family = Indexing,
        .rule = gatherTuples,
        .summary = "Picks slices by tuples of indices.",
    },
    {
        .name = "index_sample take_along_axis",
        .inputs = "x index axis",
        .outputs = "out",
        .family = Indexing,
        .rule = likeIndex,
        .summary = "Picks one element for each index.",
    },
    {
        .name = "scatter scatter_nd_add put_along_axis index_add",
        .inputs = "x index updates overwrite",
        .outputs = "out",
        .family = Indexing,
        .rule = likeInput,
        .summary = "Writes or accumulates by index.",
    },
    {
        .name = "index_put",
        .inputs = "x indices value accumulate",
        .outputs = "out",
        .family = Indexing,
        .rule = likeInput,
        .summary = "Overwrites the elements that tensors of indices pick.",
    },
    {
        .name = "set_value",
        .inputs = "x starts ends steps axes decrease_axes none_axes shape values",
        .outputs = "out",
        .family = Indexing,
        .rule = likeInput,
        .summary = "Overwrites a slice with given numbers.",
    },
    {
        .name = "set_value_with_tensor",
        .inputs = "x values starts ends steps axes decrease_axes none_axes",
        .outputs = "out",
        .family = Indexing,
        .rule = likeInput,
        .summary = "Overwrites a slice with a tensor.",
    },
    {
        .name = "embedding lookup_table lookup_table_v2",
        .inputs = "x weight padding_idx sparse",
        .outputs = "out:?",
        .family = Indexing,
        .rule = lookUpRows,
        .summary = "Looks up a row of a table for each index.",
    },
    {
        .name = "one_hot one_hot_v2",
        .inputs = "x num_classes",
        .outputs = "out:float32",
        .family = Indexing,
        .rule = oneHot,
        .summary = "Turns each index into a vector with one marked place.",
    },
    {
        .name = "nonzero where_index",
        .inputs = "Condition",
        .outputs = "out:int64",
        .family = Indexing,
        .rule = coordinates,
        .summary = "The coordinates of the elements that are not zero.",
    },
    {
        .name = "masked_select",
        .inputs = "x mask",
        .outputs = "out",
        .family = Indexing,
        .rule = maskedElements,
        .summary = "The masked elements, as a vector.",
    },
    {
        .name = "argsort",
        .inputs = "x axis descending stable",
        .outputs = "Out Indices:int64",
        .family = Indexing,
        .rule = sorted,
        .summary = "Sorts along an axis.",
    },
    {
        .name = "topk top_k top_k_v2",
        .inputs = "x k axis largest sorted",
        .outputs = "Out Indices:int64",
        .family = Indexing,
        .rule = largestFew,
        .summary = "The k largest or smallest along an axis.",
    },
});

} // namespace

std::span<const Operator> indexingOperators() {
    return kPaddleIndexing;
}

} // namespace shapescope::paddle
