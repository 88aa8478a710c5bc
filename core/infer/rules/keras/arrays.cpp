#include "core/infer/rules/keras/common.h"
#include "core/infer/shapes/padding.h"
#include "core/infer/shapes/selection.h"
#include "core/infer/shapes/squeeze.h"
#include "core/infer/shapes/subscript.h"

namespace shapescope::keras {
namespace {

void reshapeTo(Call& call) {
    call.tensor("newshape|shape");
    call.give(tensors::reshaped(
        call.self(), shapes::reshape(call.ledger(), call.self().shape, call.numbers("newshape|shape"), false)));
}

void ravel(Call& call) {
    call.give({shapes::merged(call.shape())});
}

void reorder(Call& call) {
    if (!call.has("axes|perm")) return call.give(tensors::withAxesReversed(call.self()));
    call.give(tensors::transposed(call.self(), shapes::axisIndices(call.integers("axes|perm"), call.shape().size())));
}

void swapAxes(Call& call) {
    Shape shape = call.shape();
    std::swap(shape[axisIndex(call.integer("axis1", -2), shape.size())],
              shape[axisIndex(call.integer("axis2", -1), shape.size())]);
    call.give(shape);
}

void moveAxes(Call& call) {
    const Shape& shape = call.shape();
    const std::vector<std::size_t> sources = shapes::axisIndices(call.integers("source"), shape.size());
    const std::vector<std::size_t> targets = shapes::axisIndices(call.integers("destination"), shape.size());
    const Shape rest = shapes::reduce(shape, sources, false);
    Shape moved;
    for (std::size_t next = 0; moved.size() < shape.size();) {
        const auto place = static_cast<std::size_t>(std::ranges::find(targets, moved.size()) - targets.begin());
        moved.push_back(place < targets.size() ? shape[arguments::itemOf(sources, place, "source")]
                                               : arguments::itemOf(rest, next++, "destination"));
    }
    call.give(moved);
}

void addAxes(Call& call) {
    call.give(tensors::unsqueezedAll(call.self(), call.integers("axis")));
}

void dropAxes(Call& call) {
    const std::size_t rank = call.shape().size();
    const bool isNamed = call.has("axis");
    call.give(tensors::squeezed(call.node(), call.self(),
                                isNamed ? shapes::axisIndices(call.integers("axis"), rank) : shapes::allAxes(rank),
                                isNamed ? tensors::Squeeze::Each : tensors::Squeeze::WhereOne));
}

DType commonDType(const std::vector<TensorType>& parts) {
    TensorType common = arguments::itemOf(parts, 0, "tensors");
    for (const TensorType& each : parts) {
        const bool areNumbers = common.isNumber && each.isNumber;
        common = {.dtype = promoted(common, each), .isNumber = areNumbers};
    }
    return common.dtype;
}

void joinAlong(Call& call) {
    const std::vector<TensorType> parts = call.tensors("x");
    call.give(tensors::joined(call.ledger(), parts, call.integer("axis", 0), commonDType(parts)));
}

void stackAlong(Call& call) {
    const std::vector<TensorType> parts = call.tensors("x");
    call.give(tensors::stacked(call.ledger(), parts, call.integer("axis", 0), commonDType(parts)));
}

void sumAll(Call& call) {
    const TensorType first = arguments::itemOf(call.tensors("x"), 0, "tensors");
    call.give({first.dtype, first.shape});
}

void giveEach(Call& call, std::vector<TensorType> parts) {
    for (std::size_t i = 0; i < parts.size(); ++i) call.result(i) = std::move(parts[i]);
}

/// Keras lists where the parts meet, and TensorFlow their sizes.
void splitAlong(Call& call) {
    const std::size_t axis = axisIndex(call.integer("axis", 0), call.shape().size());
    const Dim whole = call.shape()[axis];
    if (call.argument("indices_or_sections|num_or_size_splits").isNumber())
        return giveEach(
            call, tensors::cutEvenly(call.ledger(), call.self(), axis, static_cast<Int>(call.node().outputCount())));
    if (call.has("num_or_size_splits"))
        return giveEach(call, tensors::cut(call.ledger(), call.self(), axis,
                                           shapes::withRest(call.numbers("num_or_size_splits"), whole)));
    Shape sizes;
    Dim start = 0;
    for (const Dim& end : chain(call.numbers("indices_or_sections"), {whole}))
        sizes.push_back(end - std::exchange(start, end));
    giveEach(call, tensors::cut(call.ledger(), call.self(), axis, sizes));
}

void unstackAlong(Call& call) {
    const std::size_t axis = axisIndex(call.integer("axis", 0), call.shape().size());
    giveEach(call, tensors::unstacked(call.ledger(), call.self(), axis, static_cast<Int>(call.node().outputCount())));
}

tensors::Subscript subscriptFrom(Call& call, const Argument& item) {
    using Kind = tensors::Subscript::Kind;
    const auto numberOr = [&](const Argument& given, Int fallback) {
        return given.kind == Argument::Kind::None ? Dim(fallback) : contents::only(call.value(given)).value;
    };
    if (item.kind == Argument::Kind::None) return {Kind::NewAxis};
    if (item.kind == Argument::Kind::Ellipsis) return {Kind::Rest};
    if (item.kind == Argument::Kind::Slice && item.items.size() == 3) {
        const Dim step = numberOr(item.items[2], 1);
        if (!step.constant()) throw Undetermined{"the direction of a step is unknown"};
        const bool forwards = step.constant() > 0;
        return {Kind::Slice,
                {},
                numberOr(item.items[0], forwards ? 0 : -1),
                numberOr(item.items[1], forwards ? kMaxInt : -kMaxInt),
                step};
    }
    const TensorType& index = call.value(item);
    if (!index.isTensor()) throw Undetermined{"an index cannot be read"};
    if (!tensors::shapeOf(index).empty() || index.dtype == DType::Bool) return {Kind::Tensor, index};
    return {Kind::Position, {}, contents::only(index).value};
}

void subscript(Call& call) {
    const Argument& key = call.argument("key|slice_spec");
    std::vector<tensors::Subscript> items;
    for (const Argument& item : key.kind == Argument::Kind::List ? key.items : std::vector{key})
        items.push_back(subscriptFrom(call, item));
    call.give(tensors::subscripted(call.ledger(), call.self(), items));
}

void sliceBlock(Call& call) {
    Shape shape = call.shape();
    const Shape starts = call.perAxis("start_indices|begin", shape.size(), 0);
    for (std::size_t axis = 0; const Dim& size : call.perAxis("shape|size", shape.size(), {})) {
        shape[axis] = (size.is(-1) ? shape[axis] - starts[axis] : size).because(Reason::Sliced);
        ++axis;
    }
    call.give(shape);
}

void padEdges(Call& call) {
    const std::size_t rank = call.shape().size();
    const Shape pads = call.numbers("pad_width|paddings");
    if (pads.empty() || (pads.size() > 2 && pads.size() != 2 * rank))
        throw CannotRun{"it has not two pads for each axis"};
    tensors::Padding padding{.mode = tensors::padModeNamed(asciiLower(call.text("mode", "constant"))), .value = {}};
    for (std::size_t axis = 0; axis < rank; ++axis)
        padding.axes.push_back({axis, pads[2 * axis % pads.size()], pads[(2 * axis + 1) % pads.size()]});
    call.give(tensors::padded(call.ledger(), call.self(), padding));
}

void tile(Call& call) {
    call.give(tensors::tiled(call.self(), call.sizes("repeats|multiples")));
}

void repeatElements(Call& call) {
    const Shape shape = call.has("axis") ? call.shape() : Shape{shapes::merged(call.shape())};
    const std::size_t axis = axisIndex(call.integer("axis", 0), shape.size());
    const Shape counts = call.sizes("repeats");
    Dim total = 0;
    for (const Dim& count : counts) total = total + count;
    call.give(with(shape, axis, (counts.size() == 1 ? total * shape[axis] : total).because(Reason::Repeated)));
}

void stretchTo(Call& call) {
    call.give(tensors::expanded(call.ledger(), call.self(), call.sizes("shape")));
}

void takeAlong(Call& call) {
    const Int shared = call.integer("batch_dims", 0);
    const Shape shape =
        call.has("axis") || call.name() == "gather" ? call.shape() : Shape{shapes::merged(call.shape())};
    const Shape indices = part(call.shape("indices"), static_cast<std::size_t>(std::max<Int>(shared, 0)));
    call.give(shapes::gather(shape, indices, axisIndex(call.integer("axis", shared), shape.size())));
}

void takeElements(Call& call) {
    const Shape& indices = call.shape("indices");
    if (!call.has("axis")) return call.give(indices);
    const std::size_t axis = axisIndex(call.integer("axis"), call.shape().size());
    call.give(shapes::broadcast(call.ledger(), with(call.shape(), axis, 1), indices));
}

void sortPositions(Call& call) {
    call.give(call.has("axis") ? call.shape() : Shape{shapes::merged(call.shape())});
}

void largestFew(Call& call) {
    const Shape shape = shapes::topK(call.ledger(), call.shape(1), call.shape().size() - 1, call.number("k", 1));
    call.give(0, shape);
    call.give(1, shape);
}

void encodeOneHot(Call& call) {
    call.result().dtype = findDType(call.text("dtype", call.has("on_value") ? "" : "float32"));
    call.give(shapes::oneHot(call.shape(), call.integer("axis", -1), call.number("num_classes|depth")));
}

void fillAlike(Call& call) {
    call.node().ignoreData();
    if (call.has("dtype")) call.result().dtype = findDType(call.text("dtype", ""));
    keepShape(call);
}

void fillShape(Call& call) {
    call.result().dtype = findDType(call.text("dtype", call.name() == "fill" ? "" : "float32"));
    if (call.has("value")) call.result().dtype = promoted(call.tensor("value"), call.tensor("value"));
    call.give(call.sizes("shape"));
}

void sizesOf(Call& call) {
    call.node().ignoreData();
    call.give(tensors::vectorOf(findDType(call.text("out_type", "int32")), call.shape()));
}

void countUp(Call& call) {
    const bool hasStart = call.has("limit|stop");
    const TensorType zero = numberType(DType::Int64, {0});
    const TensorType& end = hasStart ? call.tensor("limit|stop") : call.self();
    const TensorType step = call.has("delta|step") ? call.tensor("delta|step") : numberType(DType::Int64, {1});
    const TensorType start = hasStart ? call.self() : zero;
    const DType dtype = call.has("dtype") ? findDType(call.text("dtype", "")) : commonDType({start, end, step});
    call.give(tensors::range(call.ledger(), dtype, start, end, step));
}

void differences(Call& call) {
    const std::size_t axis = axisIndex(call.integer("axis", -1), call.shape().size());
    call.give(with(call.shape(), axis, maxOf(call.shape()[axis] - call.number("n", 1), 0)));
}

void diagonal(Call& call) {
    const Shape& shape = call.shape(2);
    const std::vector<Int> named{call.integer("axis1", 0), call.integer("axis2", 1)};
    const std::vector<std::size_t> axes = shapes::axisIndices(named, shape.size());
    const Shape rest = shapes::reduce(shape, axes, false);
    call.give(call.name() == "Trace"
                  ? rest
                  : chain(rest, {shapes::diagonalLength(shape[axes[0]], shape[axes[1]], call.number("offset", 0))}));
}

constexpr auto kArrayRows = std::to_array<Operator>({
    {
        .name = "Reshape reshape",
        .inputs = "x",
        .outputs = "output",
        .family = Layout,
        .traits = {Trait::View},
        .rule = reshapeTo,
        .summary = "The same elements in another shape.",
    },
    {
        .name = "Ravel",
        .inputs = "x",
        .outputs = "output",
        .family = Layout,
        .traits = {Trait::View},
        .rule = ravel,
        .summary = "All the elements as one vector.",
    },
    {
        .name = "Transpose transpose",
        .inputs = "x",
        .outputs = "output",
        .family = Layout,
        .rule = reorder,
        .summary = "Reorders the axes.",
    },
    {
        .name = "Swapaxes matrix_transpose",
        .inputs = "x",
        .outputs = "output",
        .family = Layout,
        .rule = swapAxes,
        .summary = "Swaps two axes.",
    },
    {
        .name = "Moveaxis",
        .inputs = "x",
        .outputs = "output",
        .family = Layout,
        .rule = moveAxes,
        .summary = "Moves axes to other places.",
    },
    {
        .name = "ExpandDims expand_dims",
        .inputs = "x",
        .outputs = "output",
        .family = Layout,
        .traits = {Trait::View},
        .rule = addAxes,
        .summary = "Adds axes of size 1.",
    },
    {
        .name = "Squeeze squeeze",
        .inputs = "x",
        .outputs = "output",
        .family = Layout,
        .traits = {Trait::View},
        .rule = dropAxes,
        .summary = "Drops axes of size 1.",
    },
    {
        .name = "Concatenate concat",
        .inputs = "x",
        .outputs = "output:?",
        .family = Layout,
        .rule = joinAlong,
        .summary = "Joins tensors along an axis.",
    },
    {
        .name = "Stack stack",
        .inputs = "x",
        .outputs = "output:?",
        .family = Layout,
        .rule = stackAlong,
        .summary = "Joins tensors along a new axis.",
    },
    {
        .name = "add_n",
        .inputs = "x",
        .outputs = "output:?",
        .family = Arithmetic,
        .rule = sumAll,
        .summary = "Adds any number of tensors of one shape.",
    },
    {
        .name = "Split split",
        .inputs = "x",
        .outputs = "outputs*",
        .family = Layout,
        .rule = splitAlong,
        .summary = "Cuts an axis into parts.",
    },
    {
        .name = "Unstack unstack",
        .inputs = "x",
        .outputs = "outputs*",
        .family = Layout,
        .rule = unstackAlong,
        .summary = "Each slice along an axis.",
    },
    {
        .name = "GetItem getitem",
        .inputs = "x key",
        .outputs = "output",
        .family = Indexing,
        .rule = subscript,
        .summary = "Indexes as NumPy does.",
    },
    {
        .name = "Slice slice",
        .inputs = "x start_indices",
        .outputs = "output",
        .family = Indexing,
        .rule = sliceBlock,
        .summary = "Takes a block of given sizes.",
    },
    {
        .name = "Pad pad",
        .inputs = "x constant_values",
        .outputs = "output",
        .defaults = "mode=constant",
        .family = Layout,
        .rule = padEdges,
        .summary = "Adds elements at the ends of each axis.",
    },
    {
        .name = "Tile tile",
        .inputs = "x",
        .outputs = "output",
        .family = Layout,
        .rule = tile,
        .summary = "Repeats a tensor along each axis.",
    },
    {
        .name = "Repeat repeat",
        .inputs = "x",
        .outputs = "output",
        .family = Layout,
        .rule = repeatElements,
        .summary = "Repeats each element along an axis.",
    },
    {
        .name = "BroadcastTo broadcast_to",
        .inputs = "x",
        .outputs = "output",
        .family = Layout,
        .rule = stretchTo,
        .summary = "Stretches axes of size 1.",
    },
    {
        .name = "Flip Fliplr Flipud Roll Tril Triu SliceUpdate ScatterUpdate reverse roll band_part sort ensure_shape",
        .inputs = "x where updates",
        .outputs = "output",
        .family = Layout,
        .rule = keepShape,
        .summary = "Moves or replaces elements, and keeps the shape.",
    },
    {
        .name = "Take gather",
        .inputs = "x indices",
        .outputs = "output",
        .family = Indexing,
        .rule = takeAlong,
        .summary = "Picks slices along an axis by index.",
    },
    {
        .name = "TakeAlongAxis",
        .inputs = "x indices",
        .outputs = "output",
        .family = Indexing,
        .rule = takeElements,
        .summary = "Picks an element along an axis for each index.",
    },
    {
        .name = "Sort",
        .inputs = "x",
        .outputs = "output",
        .family = Indexing,
        .rule = sortPositions,
        .summary = "Sorts along an axis.",
    },
    {
        .name = "Argsort argsort",
        .inputs = "x",
        .outputs = "output:int32",
        .family = Indexing,
        .rule = sortPositions,
        .summary = "The order that would sort an axis.",
    },
    {
        .name = "TopK top_k",
        .inputs = "x",
        .outputs = "values indices:int32",
        .family = Indexing,
        .rule = largestFew,
        .summary = "The k largest along the last axis.",
    },
    {
        .name = "OneHot one_hot",
        .inputs = "x",
        .outputs = "output:?",
        .family = Indexing,
        .rule = encodeOneHot,
        .summary = "Turns each index into a vector with one marked place.",
    },
    {
        .name = "ZerosLike OnesLike FullLike EmptyLike zeros_like ones_like",
        .inputs = "x fill_value",
        .outputs = "output",
        .family = Source,
        .rule = fillAlike,
        .summary = "One value in the shape of a tensor.",
    },
    {
        .name = "zeros ones fill normal uniform",
        .inputs = "shape",
        .outputs = "output:?",
        .family = Source,
        .rule = fillShape,
        .summary = "Numbers in a given shape.",
    },
    {
        .name = "shape",
        .inputs = "x",
        .outputs = "output:?",
        .family = Layout,
        .rule = sizesOf,
        .summary = "The sizes of a tensor's axes.",
    },
    {
        .name = "Arange range",
        .inputs = "start stop step",
        .outputs = "output:?",
        .family = Source,
        .rule = countUp,
        .summary = "Evenly spaced numbers.",
    },
    {
        .name = "Diff",
        .inputs = "x",
        .outputs = "output",
        .family = Arithmetic,
        .rule = differences,
        .summary = "The differences of neighbours along an axis.",
    },
    {
        .name = "Diagonal Trace",
        .inputs = "x",
        .outputs = "output",
        .family = Indexing,
        .rule = diagonal,
        .summary = "The diagonal of two axes, or its sum.",
    },
});

} // namespace

std::span<const Operator> arrayOperators() {
    return kArrayRows;
}

} // namespace shapescope::keras
