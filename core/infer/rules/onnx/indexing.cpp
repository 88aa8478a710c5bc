#include <algorithm>

#include "core/infer/rules/onnx/common.h"
#include "core/infer/shapes/facts.h"
#include "core/infer/shapes/selection.h"
#include "core/symbolic/prove.h"

namespace shapescope::onnx {
namespace {

/// The element of `data` at `index`, after its `axis` is replaced by `position`.
Element elementAt(const TensorType& data, contents::Index index, std::size_t axis, const Element& position) {
    const MaybeInt at = position.value.constant();
    if (!at || !data.shape) return {};
    index[axis] = *at < 0 ? *at + (*data.shape)[axis].constant().value_or(0) : *at;
    return contents::at(data, index);
}

void gather(RuleContext& node) {
    const std::size_t axis = axisIndex(node.integer("axis", 0), node.shape(0).size());
    node.set(0, tensors::gathered(node.ledger(), node.input(0), rankedInput(node, 1), axis));
}

/// Each index stands for one element: it names the position on one axis, and its own position gives the others.
void requireElementIndices(RuleContext& node) {
    if (!node.input(0).shape || !node.input(1).shape) return;
    const Shape& data = node.shape(0);
    const Shape& indices = node.shape(1, data.size(), data.size());
    const std::size_t axis = axisIndex(node.integer("axis", 0), data.size());
    shapes::requireWithin(node.ledger(), data, indices, axis);
    tensors::requireIndices(node.ledger(), node.input(1), data[axis]);
}

void gatherElements(RuleContext& node) {
    sameShape<1>(node);
    requireElementIndices(node);
    if (!node.input(0).contents) return;
    const std::size_t rank = node.shape(1).size();
    const std::size_t axis = axisIndex(node.integer("axis", 0), node.shape(0, rank, rank).size());
    contents::fill(node.output(0), [&](const contents::Index& index) {
        return elementAt(node.input(0), index, axis, contents::at(node.input(1), index));
    });
}

/// Exporters write `shape[i] = n` as a scatter into a vector.
void scatter(RuleContext& node) {
    sameShape(node);
    const TensorType& data = node.input(0);
    if (!data.contents || node.shape(0).size() != 1 || !node.input(1).contents || !node.input(2).smallCount() ||
        node.text("reduction", "none") != "none") {
        return;
    }
    const auto positions = constantsOf(node.dims(1));
    const Contents updates = node.contents(2);
    if (!positions || positions->size() != updates.size()) return;
    Contents result = *data.contents;
    for (std::size_t i = 0; i < updates.size(); ++i) result[axisIndex((*positions)[i], result.size())] = updates[i];
    node.output(0).contents = std::move(result);
}

void scatterElements(RuleContext& node) {
    scatter(node);
    requireElementIndices(node);
    if (node.input(1).shape && node.input(2).shape) shapes::same(node.ledger(), node.shape(1), node.shape(2));
}

/// The shape of the slices that tuples of indices pick.
Shape slicesAt(RuleContext& node) {
    const Shape& data = node.shape(0);
    return shapes::slicesAt(node.ledger(), data, rankedInput(node, 1, 1), node.integer("batch_dims", 0));
}

void scatterSlices(RuleContext& node) {
    scatter(node);
    const std::optional<Shape>& indices = node.input(1).shape;
    if (indices && !indices->empty() && indices->back().constant() && node.input(2).shape)
        shapes::same(node.ledger(), slicesAt(node), node.shape(2));
}

/// How many elements are not zero, if the tensor's contents say.
Dim countNonZero(const TensorType& type) {
    if (!type.contents) return type.facts->allNonZero && type.shape ? product(*type.shape) : Dim();
    Dim count = 0;
    for (const Element& element : *type.contents)
        count = count + elements::cast(element, type.dtype, DType::Bool).value;
    return count;
}

void compress(RuleContext& node) {
    const bool flat = !node.attribute("axis");
    const Shape input = flat ? Shape{node.input(0).shape ? product(node.shape(0)) : Dim()} : node.shape(0);
    const std::size_t axis = axisIndex(node.integer("axis", 0), input.size());
    const Dim& length = node.shape(1, 1, 1)[0];
    const Dim count = provablyAtLeast(input[axis].size, length.size) ? countNonZero(node.input(1)) : Dim();
    node.setShape(0, with(input, axis,
                          count.known() ? count : node.ledger().dataSize("selected", 0, minOf(input[axis], length))));
}

void nonZero(RuleContext& node) {
    node.setShape(0, Shape(2));
    const TensorType& input = node.input(0);
    const Shape& shape = node.shape(0);
    const Dim count = countNonZero(input);
    // Runtimes differ on whether a scalar has one coordinate or none.
    node.setShape(0, {shape.empty() ? Dim() : Dim(std::ssize(shape)),
                      count.known() ? count : shapes::nonZeroCount(node.ledger(), shape)});
    if (shape.size() == 1 && input.facts->allNonZero) node.output(0).facts = facts::withLargest(count - 1);
    if (shape.size() != 1 || !count.constant() || !input.contents) return;
    Contents& positions = node.output(0).contents.emplace();
    for (std::size_t i = 0; i < input.contents->size(); ++i) {
        if (elements::cast((*input.contents)[i], input.dtype, DType::Bool).value.is(1))
            positions.push_back({static_cast<Int>(i)});
    }
}

void unique(RuleContext& node) {
    const Shape input =
        node.attribute("axis") ? node.shape(0) : Shape{node.input(0).shape ? product(node.shape(0)) : Dim()};
    const std::size_t axis = axisIndex(node.integer("axis", 0), input.size());
    const Dim count = shapes::distinctCount(node.ledger(), input[axis]);
    node.setShape(0, with(input, axis, count));
    node.setShape(1, {count});
    node.setShape(2, {input[axis]});
    node.setShape(3, {count});
}

void updateCache(RuleContext& node) {
    sameShape(node);
    if (!node.input(1).shape) return;
    const Shape& cache = node.shape(0);
    const Shape& update = node.shape(1, cache.size(), cache.size());
    const std::size_t axis = axisIndex(node.integer("axis", -2), cache.size());
    shapes::same(node.ledger(), shapes::without(cache, axis), shapes::without(update, axis));
    node.ledger().requireAtLeast(cache[axis], update[axis], "the cache and its new steps");
}

void topK(RuleContext& node) {
    const Shape& input = node.shape(0);
    const std::size_t axis = axisIndex(node.integer("axis", -1), input.size());
    const Dim k = node.has(1) ? node.scalarSize(1, "k", input[axis]) : node.integer("k");
    const Shape result = shapes::topK(node.ledger(), input, axis, k);
    node.setShape(0, result);
    node.setShape(1, result);
}

void nonMaxSuppression(RuleContext& node) {
    const Shape& scores = node.shape(1, 3, 3);
    const Dim boxes = node.ledger().requireEqual(node.shape(0, 3, 3)[1], scores[2], "the numbers of boxes and scores");
    node.ledger().requireEqual(node.shape(0, 3, 3)[0], scores[0], "the batches of boxes and scores");
    const Dim most = node.has(2) ? maxOf(node.scalar(2), 0) : 0;
    node.setShape(
        0, {node.ledger().dataSize(
                "kept", 0,
                scores[0] * scores[1] * (most.known() && most.constant() < kMaxInt / 2 ? minOf(boxes, most) : boxes)),
            3});
}

/// Exporters build the repeats of repeat_interleave this way.
void oneHot(RuleContext& node) {
    constexpr Int kCountsFromEndSince = 11;
    const Shape& indices = node.shape(0);
    const Dim depth = node.scalarSize(1, "depth");
    node.setShape(0, shapes::oneHot(indices, node.integer("axis", -1), depth));
    const Boxed<Contents>& values = node.input(2).contents;
    if (!node.input(0).contents || !values || values->size() != 2) return;
    const std::size_t axis = axisIndex(node.integer("axis", -1), indices.size() + 1);
    contents::fill(node.output(0), [&](contents::Index index) {
        const Int place = index[axis];
        index.erase(index.begin() + static_cast<std::ptrdiff_t>(axis));
        const MaybeInt marked = elements::toInteger(contents::at(node.input(0), index)).constant();
        if (!marked || (*marked < 0 && node.version() < kCountsFromEndSince)) return Element();
        const bool isOn = *marked == place || (depth + *marked).is(place);
        return isOn ? values->back() : values->front();
    });
}

void reverseSequence(RuleContext& node) {
    sameShape(node);
    const Shape& input = node.shape(0, 2, kAnyRank);
    const Dim& batch = input[axisIndex(node.integer("batch_axis", 1), input.size())];
    node.ledger().requireEqual(batch, node.shape(1, 1, 1)[0], "the batch and the number of lengths");
}

constexpr auto kIndexing = std::to_array<Operator>({
    {
        .name = "Compress",
        .inputs = "input condition",
        .outputs = "output",
        .family = Indexing,
        .rule = compress,
        .summary = "Keeps the slices for which a condition holds.",
    },
    {
        .name = "Gather",
        .inputs = "data indices",
        .outputs = "output",
        .family = Indexing,
        .traits = {Trait::LooksUpRows},
        .rule = gather,
        .summary = "Picks slices along an axis by index.",
    },
    {
        .name = "GatherElements",
        .inputs = "data indices",
        .outputs = "output",
        .family = Indexing,
        .rule = gatherElements,
        .summary = "Picks one element for each index, along an axis.",
    },
    {
        .name = "GatherND",
        .inputs = "data indices",
        .outputs = "output",
        .defaults = "batch_dims=0",
        .family = Indexing,
        .traits = {Trait::IndexesTuples},
        .rule = gatherNd,
        .summary = "Picks slices by tuples of indices.",
    },
    {
        .name = "NonMaxSuppression",
        .inputs = "boxes scores max_output_boxes_per_class iou_threshold score_threshold",
        .outputs = "selected_indices:int64",
        .family = Indexing,
        .rule = nonMaxSuppression,
        .summary = "Drops boxes that overlap a better one.",
    },
    {
        .name = "NonZero",
        .inputs = "X",
        .outputs = "Y:int64",
        .family = Indexing,
        .rule = nonZero,
        .summary = "The coordinates of the elements that are not zero.",
    },
    {
        .name = "OneHot",
        .inputs = "indices depth values",
        .outputs = "output:2",
        .family = Indexing,
        .rule = oneHot,
        .summary = "Turns each index into a vector with one marked place.",
    },
    {
        .name = "ReverseSequence",
        .inputs = "input sequence_lens",
        .outputs = "Y",
        .family = Indexing,
        .rule = reverseSequence,
        .summary = "Reverses each sequence of a batch, up to its length.",
    },
    {
        .name = "Scatter",
        .inputs = "data indices updates",
        .outputs = "output",
        .family = Indexing,
        .rule = scatterElements,
        .summary = "A copy with single elements replaced.",
    },
    {
        .name = "ScatterElements",
        .inputs = "data indices updates",
        .outputs = "output",
        .family = Indexing,
        .rule = scatterElements,
        .summary = "A copy with single elements replaced.",
    },
    {
        .name = "ScatterND",
        .inputs = "data indices updates",
        .outputs = "output",
        .family = Indexing,
        .traits = {Trait::IndexesTuples},
        .rule = scatterSlices,
        .summary = "A copy with slices replaced.",
    },
    {
        .name = "Slice",
        .inputs = "data starts ends axes steps",
        .outputs = "output",
        .family = Indexing,
        .rule = slice,
        .summary = "Takes a range of each named axis.",
    },
    {
        .name = "TensorScatter",
        .inputs = "past_cache update write_indices",
        .outputs = "present_cache",
        .family = Indexing,
        .rule = updateCache,
        .summary = "Writes new steps into a cache of fixed length.",
    },
    {
        .name = "TopK",
        .inputs = "X K",
        .outputs = "Values Indices:int64",
        .family = Indexing,
        .rule = topK,
        .summary = "The k largest or smallest along an axis.",
    },
    {
        .name = "Trilu",
        .inputs = "input k",
        .outputs = "output",
        .family = Indexing,
        .rule = sameShape,
        .summary = "Zeroes all but one triangle of each matrix.",
    },
    {
        .name = "Unique",
        .inputs = "X",
        .outputs = "Y indices:int64 inverse_indices:int64 counts:int64",
        .family = Indexing,
        .rule = unique,
        .summary = "Each distinct element or slice, once.",
    },
});

} // namespace

void slice(RuleContext& node) {
    const Shape& input = node.shape(0);
    node.setShape(0, Shape(input.size()));
    const bool fromInputs = node.inputCount() > 1;
    const Shape starts = fromInputs ? node.dims(1) : shapeOf(node.integers("starts"));
    const Shape ends = fromInputs ? node.dims(2) : shapeOf(node.integers("ends"));
    const Shape steps = node.has(4) ? node.dims(4) : Shape(starts.size(), 1);
    const auto named = attributeOrInput(node, "axes", 3);
    const auto axes = named ? shapes::axisIndices(*named, input.size()) : shapes::allAxes(starts.size());
    if (ends.size() != starts.size() || steps.size() != starts.size() || axes.size() != starts.size() ||
        axes.size() > input.size()) {
        throw CannotRun{"its starts, ends, axes and steps differ in length"};
    }
    const bool fromData = arguments::anyFromData(node, 1);
    TensorType result = tensors::converted(node.input(0), node.input(0).dtype);
    for (std::size_t i = 0; i < axes.size(); ++i)
        result = tensors::sliced(node.ledger(), result, axes[i], starts[i], ends[i], steps[i], fromData);
    node.set(0, std::move(result));
}

void gatherNd(RuleContext& node) {
    node.setShape(0, slicesAt(node));
}

std::span<const Operator> indexingOperators() {
    return kIndexing;
}

} // namespace shapescope::onnx
