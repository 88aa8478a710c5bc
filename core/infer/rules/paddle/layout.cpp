#include <algorithm>

#include "core/infer/rules/paddle/common.h"
#include "core/infer/shapes/padding.h"
#include "core/infer/shapes/selection.h"
#include "core/infer/shapes/squeeze.h"

namespace shapescope::paddle {
namespace {

void reshape(Call& call) {
    constexpr std::string_view kTarget = "ShapeTensor|Shape|shape";
    giveShapeRecord(call);
    Shape shape = shapes::reshape(call.ledger(), call.self().shape, call.numbers(kTarget), true);
    call.give(tensors::reshaped(call.self(), arguments::orRunTime(call.node(), std::move(shape), "reshaped")));
}

void flatten(Call& call) {
    giveShapeRecord(call);
    call.give(call.shape().empty()
                  ? tensors::reshaped(call.self(), {1})
                  : tensors::flattened(call.self(), axisIn(call, 1, "start_axis"), axisIn(call, 1, "stop_axis")));
}

/// A program has one rank for each value, so it expects a dynamic axis to be 1 if it names it, and else to stay.
void squeeze(Call& call) {
    using tensors::Squeeze;
    giveShapeRecord(call);
    const Shape& shape = call.shape();
    const std::vector<Int> named = call.integers("axis|axes");
    std::vector<std::size_t> axes = shapes::namedOrAllAxes(named, shape.size());
    std::erase_if(axes, [&](std::size_t axis) { return provablyUnequal(shape[axis].size, 1); });
    const Squeeze which = named.empty() ? Squeeze::WhereOneElseKept : Squeeze::Each;
    call.give(tensors::squeezed(call.node(), call.self(), std::move(axes), which));
}

void unsqueeze(Call& call) {
    giveShapeRecord(call);
    TensorType type = call.self();
    for (const Int axis : call.integers("AxesTensorList|AxesTensor|axis|axes")) type = tensors::unsqueezed(type, axis);
    call.give(std::move(type));
}

void transpose(Call& call) {
    giveShapeRecord(call);
    call.give(tensors::transposed(call.self(), shapes::axisIndices(call.integers("perm|axis"), call.shape().size())));
}

void concat(Call& call) {
    const std::vector<TensorType> parts = call.tensors("x|X");
    arguments::requireItems(parts.size(), 1, "x");
    call.result().dtype = parts[0].dtype;
    call.give(tensors::joined(call.ledger(), parts, call.integer("AxisTensor|axis", 0), parts[0].dtype));
}

void stack(Call& call) {
    const std::vector<TensorType> parts = call.tensors("x|X");
    arguments::requireItems(parts.size(), 1, "x");
    call.result().dtype = parts[0].dtype;
    call.give(tensors::stacked(call.ledger(), parts, call.integer("axis", 0), parts[0].dtype));
}

void split(Call& call) {
    constexpr Int kMostSections = 4096;
    const std::size_t axis = axisIn(call, 0);
    const Dim& whole = call.shape(1)[axis];
    if (const Int count = call.integer("num", 0); count > 0 && count <= kMostSections)
        return call.giveList(tensors::cutEvenly(call.ledger(), call.self(), axis, count));
    const Shape sizes =
        arguments::orRunTime(call.node(), call.numbers("SectionsTensorList|sections"), "section", whole);
    call.giveList(tensors::cut(call.ledger(), call.self(), axis, shapes::withRest(sizes, whole)));
}

void unstack(Call& call) {
    const std::size_t axis = axisIn(call, 0);
    const Int count = call.shape(1)[axis].constant().value_or(call.integer("num", -1));
    if (count < 0 || count > kMaxSmallElements) throw Undetermined{"the number of its results is unknown"};
    call.giveList(tensors::unstacked(call.ledger(), call.self(), axis, count));
}

void expand(Call& call) {
    Shape target = call.numbers("expand_shapes_tensor|Shape|shape");
    const Shape& shape = call.shape();
    for (std::size_t back = 1; back <= target.size(); ++back) {
        Dim& size = target[target.size() - back];
        const bool keeps = back <= shape.size() && provablyUnequal(shape[shape.size() - back].size, 1);
        if (!size.known() && !keeps) size = call.node().runTimeSize(1, "expanded");
    }
    call.give(tensors::expanded(call.ledger(), call.self(), std::move(target)));
}

void expandAs(Call& call) {
    call.give(tensors::expanded(call.ledger(), call.self(),
                                call.has("y|Y") ? call.shape("y|Y") : call.numbers("target_shape")));
}

void tile(Call& call) {
    call.give(tensors::tiled(call.self(), call.sizes("repeat_times_tensor|RepeatTimes|repeat_times")));
}

void repeatEach(Call& call) {
    const std::size_t axis = axisIn(call, 0, "axis|dim");
    call.give(with(call.shape(), axis, call.shape(1)[axis] * call.number("repeats|Repeats")));
}

void meshgrid(Call& call) {
    call.giveList(tensors::meshed(call.tensors("inputs|X")));
}

void broadcastAll(Call& call) {
    call.giveList(tensors::broadcastTogether(call.ledger(), call.tensors("inputs|X")));
}

/// `pad` goes from the first axis on, and `pad3d` from the last spatial axis back.
void pad(Call& call) {
    const std::size_t rank = call.shape().size();
    const Shape pads = call.numbers("Paddings|paddings");
    const bool spatial = call.name() == "pad3d";
    if (pads.size() != 2 * (spatial ? 3 : rank) || (spatial && rank != 5))
        throw CannotRun{"it has not two pads for each axis"};
    const std::size_t lastSpatial = hasChannelsLast(call) ? 3 : 4;
    tensors::Padding padding;
    for (std::size_t i = 0; i < pads.size() / 2; ++i)
        padding.axes.push_back({spatial ? lastSpatial - i : i, pads[2 * i], pads[2 * i + 1]});
    padding.mode = tensors::padModeNamed(call.text("mode", "constant"));
    if (call.has("pad_value|value")) {
        const TensorType& value = call.tensor("pad_value|value");
        padding.value = elements::cast(contents::only(value), value.dtype, call.self().dtype);
    }
    padding.fromData = arguments::anyFromData(call.node(), 1);
    call.give(tensors::padded(call.ledger(), call.self(), padding));
}

void diagonal(Call& call) {
    const Shape& shape = call.shape(0, 2);
    const Dim offset = call.number("offset", 0);
    if (shape.size() == 2) return call.give(Shape{shapes::diagonalLength(shape[0], shape[1], offset)});
    const Dim side = shapes::sideForDiagonal(product(shape), offset);
    call.give(Shape{side, side});
}

void shapeOfInput(Call& call) {
    call.node().ignoreData();
    call.give(Shape(1));
    call.give(tensors::converted(numberListType(call.shape()), call.name() == "shape64" ? DType::Int64 : DType::Int32));
}

void count(Call& call) {
    call.node().ignoreData();
    call.give(Shape());
    call.result().contents = Contents{{product(call.shape())}};
}

constexpr auto kPaddleLayout = std::to_array<Operator>({
    {
        .name = "reshape reshape2",
        .inputs = "x shape",
        .outputs = "Out XShape",
        .family = Layout,
        .traits = {Trait::View},
        .rule = reshape,
        .summary = "The same elements in another shape; a 0 keeps an axis.",
    },
    {
        .name = "flatten flatten_contiguous_range",
        .inputs = "x start_axis stop_axis",
        .outputs = "Out XShape",
        .family = Layout,
        .traits = {Trait::View},
        .rule = flatten,
        .summary = "Merges a run of axes into one.",
    },
    {
        .name = "squeeze squeeze2",
        .inputs = "x axis",
        .outputs = "Out XShape",
        .family = Layout,
        .traits = {Trait::View},
        .rule = squeeze,
        .summary = "Drops axes of size 1.",
    },
    {
        .name = "unsqueeze unsqueeze2",
        .inputs = "x axis",
        .outputs = "Out XShape",
        .family = Layout,
        .traits = {Trait::View},
        .rule = unsqueeze,
        .summary = "Adds axes of size 1.",
    },
    {
        .name = "transpose transpose2",
        .inputs = "x perm",
        .outputs = "Out XShape",
        .family = Layout,
        .rule = transpose,
        .summary = "Reorders the axes.",
    },
    {
        .name = "concat",
        .inputs = "x axis",
        .outputs = "out:?",
        .family = Layout,
        .rule = concat,
        .summary = "Joins tensors along an axis.",
    },
    {
        .name = "stack",
        .inputs = "x axis",
        .outputs = "out:?",
        .family = Layout,
        .rule = stack,
        .summary = "Joins tensors along a new axis.",
    },
    {
        .name = "split",
        .inputs = "x sections axis",
        .outputs = "Out*",
        .family = Layout,
        .rule = split,
        .summary = "Cuts an axis into parts of given sizes.",
    },
    {
        .name = "split_with_num",
        .inputs = "x num axis",
        .outputs = "Out*",
        .family = Layout,
        .rule = split,
        .summary = "Cuts an axis into equal parts.",
    },
    {
        .name = "unstack unbind",
        .inputs = "x axis num",
        .outputs = "Y*",
        .family = Layout,
        .rule = unstack,
        .summary = "Each slice along an axis.",
    },
    {
        .name = "expand expand_v2",
        .inputs = "x shape",
        .outputs = "out",
        .family = Layout,
        .rule = expand,
        .summary = "Stretches axes of size 1.",
    },
    {
        .name = "expand_as expand_as_v2",
        .inputs = "x y target_shape",
        .outputs = "out",
        .family = Layout,
        .rule = expandAs,
        .summary = "Stretches to the shape of another tensor.",
    },
    {
        .name = "tile",
        .inputs = "x repeat_times",
        .outputs = "out",
        .family = Layout,
        .rule = tile,
        .summary = "Repeats a tensor along each axis.",
    },
    {
        .name = "repeat_interleave",
        .inputs = "x repeats axis",
        .outputs = "out",
        .family = Layout,
        .rule = repeatEach,
        .summary = "Repeats each element in place.",
    },
    {
        .name = "meshgrid",
        .inputs = "inputs",
        .outputs = "Out*:?",
        .family = Layout,
        .rule = meshgrid,
        .summary = "Spreads vectors into grids of coordinates.",
    },
    {
        .name = "broadcast_tensors",
        .inputs = "inputs",
        .outputs = "Out*:?",
        .family = Layout,
        .rule = broadcastAll,
        .summary = "Stretches tensors to a common shape.",
    },
    {
        .name = "pad",
        .inputs = "x paddings pad_value",
        .outputs = "out",
        .family = Layout,
        .rule = pad,
        .summary = "Adds one value at the ends of each axis.",
    },
    {
        .name = "pad3d",
        .inputs = "x paddings mode pad_value data_format",
        .outputs = "out",
        .family = Layout,
        .rule = pad,
        .summary = "Pads the three spatial axes.",
    },
    {
        .name = "roll",
        .inputs = "x shifts axis",
        .outputs = "out",
        .family = Layout,
        .rule = likeInput,
        .summary = "Shifts elements round along axes.",
    },
    {
        .name = "flip",
        .inputs = "x axis",
        .outputs = "out",
        .family = Layout,
        .rule = likeInput,
        .summary = "Reverses along axes.",
    },
    {
        .name = "triu tril tril_triu",
        .inputs = "x diagonal",
        .outputs = "out",
        .family = Indexing,
        .rule = likeInput,
        .summary = "Zeroes all but one triangle of each matrix.",
    },
    {
        .name = "diag diag_v2",
        .inputs = "x offset padding_value",
        .outputs = "out",
        .family = Layout,
        .rule = diagonal,
        .summary = "A matrix from its diagonal, or the diagonal of a matrix.",
    },
    {
        .name = "shape",
        .inputs = "x",
        .outputs = "out:int32",
        .family = Layout,
        .rule = shapeOfInput,
        .summary = "The sizes of a tensor's axes.",
    },
    {
        .name = "shape64",
        .inputs = "x",
        .outputs = "out:int64",
        .family = Layout,
        .rule = shapeOfInput,
        .summary = "The sizes of a tensor's axes.",
    },
    {
        .name = "numel size",
        .inputs = "x",
        .outputs = "out:int64",
        .family = Layout,
        .rule = count,
        .summary = "The number of a tensor's elements.",
    },
});

} // namespace

std::span<const Operator> layoutOperators() {
    return kPaddleLayout;
}

} // namespace shapescope::paddle
