#include "core/infer/rules/ncnn/common.h"
#include "core/infer/shapes/selection.h"
#include "core/infer/shapes/squeeze.h"

namespace shapescope::ncnn {
namespace {

void flatten(Call& call) {
    call.give({shapes::merged(blobOf(call))});
}

/// The settings go from the innermost axis outwards. A 0 copies the size of the same letter.
void reshape(Call& call) {
    if (call.has("input_batch_axis|output_batch_axis")) throw Undetermined{"it moves an axis to or from the batch"};
    Shape target = evaluated(call, "shape_expr");
    const bool hasDepth = call.integer("d", kUnset) != kUnset;
    for (const std::string_view name : words(call.has("shape_expr") ? "" : hasDepth ? "w h d c" : "w h c")) {
        if (call.integer(name, kUnset) == kUnset) break;
        target.push_back(call.number(name));
    }
    if (target.empty() || target.size() > 4) throw Undetermined{"it has no shape"};
    std::ranges::reverse(target);
    for (std::size_t axis = 0; axis < target.size(); ++axis) {
        if (target[axis].is(0)) target[axis] = sizeCalled(blobOf(call), lettersOf(target.size())[axis]);
    }
    call.give(shapes::reshape(call.ledger(), call.node().input(0).shape, target, false));
}

/// The orders are numbered as a dictionary would list them.
void permute(Call& call) {
    std::vector<std::size_t> order = shapes::allAxes(blobOf(call).size());
    for (Int left = call.integer("order_type", 0); left > 0 && order.size() > 1; --left) {
        if (!std::ranges::next_permutation(order).found) throw CannotRun{"a blob of this rank has no such order"};
    }
    call.give(shapes::transpose(blobOf(call), order));
}

void concatenate(Call& call) {
    std::vector<TensorType> parts;
    for (std::size_t i = 0; i < call.node().inputCount(); ++i) parts.push_back(call.node().input(i));
    call.give(tensors::joined(call.ledger(), parts, call.integer("axis", 0), call.node().input(0).dtype));
}

void slice(Call& call) {
    const Shape& shape = blobOf(call);
    const std::size_t axis = axisIndex(call.integer("axis", 0), shape.size());
    const std::size_t count = call.node().outputCount();
    Dim taken = 0;
    for (std::size_t i = 0; i < count; ++i) {
        Dim size = shape[axis] - taken;
        if (!call.has("indices")) {
            const Dim stated = arguments::itemOf(call.numbers("slices"), i, "slices");
            size = stated.is(kUnset) ? floorDiv(size, static_cast<Int>(count - i)) : stated;
        } else if (i + 1 < count) {
            const Int end = arguments::itemOf(call.integers("indices"), i, "indices");
            size = (end < 0 ? shape[axis] + end : Dim(end)) - taken;
        }
        taken = taken + size;
        call.give(i, with(shape, axis, size.because(Reason::Sliced)));
    }
    call.ledger().requireAtLeast(shape[axis], taken, "the axis and what is taken from it");
}

void cropRanges(Call& call) {
    Shape shape = blobOf(call);
    const Shape starts = evaluated(call, "starts_expr|starts");
    const Shape ends = evaluated(call, "ends_expr|ends");
    const auto named = constantsOf(evaluated(call, "axes_expr|axes"));
    if (!named) throw Undetermined{"its axes are not constants"};
    const auto axes = named->empty() ? shapes::allAxes(shape.size()) : shapes::axisIndices(*named, shape.size());
    for (std::size_t i = 0; i < std::min({axes.size(), starts.size(), ends.size()}); ++i) {
        const bool reachesEnd = ends[i].is(kUnset) || ends[i].is(0) || ends[i].constant() >= INT32_MAX;
        shape[axes[i]] =
            shapes::slice(shape[axes[i]], starts[i].is(kUnset) ? 0 : starts[i], reachesEnd ? kMaxInt : ends[i], 1)
                .length;
    }
    call.give(shape);
}

void cropLike(Call& call) {
    if (call.integer("woffset", 0) == kUnset) throw Undetermined{"its second blob holds the region"};
    Shape shape = blobOf(call);
    const Shape& model = blobOf(call, 1);
    for (std::size_t axis = 0; const char letter : lettersOf(shape.size())) {
        if (letter != 'c' || model.size() == shape.size()) shape[axis] = sizeCalled(model, letter);
        ++axis;
    }
    call.give(shape);
}

void crop(Call& call) {
    if (!call.argument("starts").items.empty() || call.has("starts_expr") || call.argument("starts").isNumber())
        return cropRanges(call);
    if (call.node().inputCount() > 1) return cropLike(call);
    Shape shape = blobOf(call);
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        const std::string letter(1, lettersOf(shape.size())[axis]);
        const Dim left = shape[axis] - call.number(letter + "offset", 0) - call.number(letter + "offset2", 0);
        const Int most = call.integer("out" + letter, 0);
        if (most == 0) throw Undetermined{"it has no size for an axis, which versions of ncnn read differently"};
        shape[axis] = (most == kUnset ? left : minOf(left, most)).because(Reason::Sliced);
    }
    call.give(shape);
}

void pad(Call& call) {
    Shape shape = blobOf(call);
    constexpr std::array<std::array<std::string_view, 2>, 3> kEnds{
        {{"left", "right"}, {"top", "bottom"}, {"front", "behind"}}};
    for (std::size_t i = 0; i < std::min(shape.size(), kEnds.size()); ++i) {
        if (call.integer(kEnds.at(i)[0], 0) == kUnset) throw Undetermined{"its second blob holds the pads"};
        const Dim added = call.number(kEnds.at(i)[0], 0) + call.number(kEnds.at(i)[1], 0);
        Dim& size = shape[shape.size() - 1 - i];
        if (!added.is(0)) size = (size + added).because(Reason::Padded);
    }
    call.give(shape);
}

/// It drops the named axes that are 1, and leaves at least one.
void squeeze(Call& call) {
    const std::size_t rank = blobOf(call).size();
    std::vector<std::size_t> axes = shapes::distinctAxes(call.integers("axes"), rank);
    for (std::size_t axis = 0; axis < rank && !call.has("axes"); ++axis) {
        if (call.flag(std::string("squeeze_") + lettersOf(rank)[axis])) axes.push_back(axis);
    }
    const TensorType rest = tensors::squeezed(call.node(), call.node().input(0), axes, tensors::Squeeze::WhereOne);
    call.give(tensors::shapeOf(rest).empty() ? Shape{1} : *rest.shape);
}

void expandDims(Call& call) {
    if (!call.has("axes")) throw Undetermined{"it names its axes as only old versions of ncnn do"};
    call.give(tensors::unsqueezedAll(call.node().input(0), call.integers("axes")));
}

void tile(Call& call) {
    const Shape& shape = blobOf(call);
    const Shape repeats = call.numbers("repeats");
    const std::size_t axis = axisIndex(call.integer("axis", 0), shape.size());
    call.give(tensors::tiled(call.node().input(0),
                             repeats.empty() ? with(Shape(shape.size(), 1), axis, call.number("tiles", 1)) : repeats));
}

void shufflePixels(Call& call) {
    call.give(shapes::depthToSpace(call.ledger(), call.node().shape(0, 3, 3), call.number("upscale_factor", 1)));
}

void gatherPixels(Call& call) {
    const Shape& shape = call.node().shape(0, 3, 3);
    const Dim step = call.number("stride", 1);
    call.give({shape[0] * step * step, floorDiv(shape[1], step), floorDiv(shape[2], step)});
}

void diagonal(Call& call) {
    const Shape& shape = call.node().shape(0, 1, 2);
    const Dim offset = call.number("diagonal", 0);
    call.give(shape.size() == 1 ? Shape(2, shapes::sideForDiagonal(shape[0], offset))
                                : Shape{shapes::diagonalLength(shape[0], shape[1], offset)});
}

constexpr auto kLayoutRows = std::to_array<Operator>({
    {
        .name = "Flatten",
        .inputs = "x",
        .outputs = "y",
        .family = Layout,
        .traits = {Trait::View},
        .rule = flatten,
        .summary = "Gives all the elements as a vector.",
    },
    {
        .name = "Reshape",
        .inputs = "x references*",
        .outputs = "y",
        .family = Layout,
        .traits = {Trait::View},
        .rule = reshape,
        .summary = "Gives the same elements in another shape.",
    },
    {
        .name = "Permute",
        .inputs = "x",
        .outputs = "y",
        .family = Layout,
        .rule = permute,
        .summary = "Reorders the axes.",
    },
    {
        .name = "Concat",
        .inputs = "inputs*",
        .outputs = "y:?",
        .family = Layout,
        .rule = concatenate,
        .summary = "Joins blobs along an axis.",
    },
    {
        .name = "Slice",
        .inputs = "x",
        .outputs = "parts*",
        .family = Layout,
        .rule = slice,
        .summary = "Cuts an axis into parts.",
    },
    {
        .name = "Crop",
        .inputs = "x references*",
        .outputs = "y",
        .family = Indexing,
        .rule = crop,
        .summary = "Takes a region.",
    },
    {
        .name = "Padding",
        .inputs = "x",
        .outputs = "y",
        .family = Layout,
        .rule = pad,
        .summary = "Adds elements at the ends of axes.",
    },
    {
        .name = "Squeeze",
        .inputs = "x",
        .outputs = "y",
        .family = Layout,
        .traits = {Trait::View},
        .rule = squeeze,
        .summary = "Drops axes of size 1.",
    },
    {
        .name = "ExpandDims",
        .inputs = "x",
        .outputs = "y",
        .family = Layout,
        .traits = {Trait::View},
        .rule = expandDims,
        .summary = "Adds axes of size 1.",
    },
    {
        .name = "Tile",
        .inputs = "x",
        .outputs = "y",
        .family = Layout,
        .rule = tile,
        .summary = "Repeats the whole blob.",
    },
    {
        .name = "PixelShuffle",
        .inputs = "x",
        .outputs = "y",
        .family = Layout,
        .rule = shufflePixels,
        .summary = "Moves channels into blocks of positions.",
    },
    {
        .name = "Reorg",
        .inputs = "x",
        .outputs = "y",
        .family = Layout,
        .rule = gatherPixels,
        .summary = "Moves blocks of positions into channels.",
    },
    {
        .name = "ShuffleChannel Flip CopyTo Packing",
        .inputs = "x source",
        .outputs = "y",
        .family = Layout,
        .rule = keepShape,
        .summary = "Moves or replaces elements, and keeps the shape.",
    },
    {
        .name = "Diag",
        .inputs = "x",
        .outputs = "y",
        .family = Layout,
        .rule = diagonal,
        .summary = "Takes the diagonal of a matrix, or makes one.",
    },
});

} // namespace

std::span<const Operator> layoutOperators() {
    return kLayoutRows;
}

} // namespace shapescope::ncnn
