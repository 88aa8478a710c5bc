#include <algorithm>

#include "core/infer/engine.h"
#include "core/infer/rules/aten/common.h"
#include "core/infer/shapes/padding.h"
#include "core/infer/shapes/selection.h"
#include "core/infer/shapes/squeeze.h"

namespace shapescope::aten {
namespace {

constexpr std::string_view kSize = "size|shape";

void reshapeTo(Call& call, const Shape& target) {
    const TensorType& input = call.self();
    Shape shape = shapes::reshape(call.ledger(), input.isTensor() ? input.shape : std::nullopt, target, false);
    call.give(tensors::reshaped(input, std::move(shape)));
}

void reshape(Call& call) {
    call.tensor(kSize);
    reshapeTo(call, call.numbers(kSize));
}

void view(Call& call) {
    if (!call.has("dtype")) return reshape(call);
    const Int before = infoOf(call.self().dtype).bits;
    const Int after = infoOf(call.result().dtype = dtypeArgument(call, DType::Unknown)).bits;
    if (before == 0 || after == 0) throw Undetermined{"the width of a dtype is unknown"};
    if (before == after) return likeSelf(call);
    Shape shape = call.shape(1);
    shape.back() =
        call.ledger().requireDivisible(shape.back() * before, after, "the bits of the last axis and of an element");
    call.give(std::move(shape));
}

void reshapeAs(Call& call) {
    reshapeTo(call, call.shape("other"));
}

void resize(Call& call) {
    call.give(call.sizes(kSize));
}

void flatten(Call& call) {
    if (call.shape().empty()) return call.give(tensors::reshaped(call.self(), {1}));
    call.give(tensors::flattened(call.self(), axisOf(call, 0, "start_dim"), axisOf(call, -1, "end_dim")));
}

void unflatten(Call& call) {
    const Shape& shape = call.shape(1);
    const std::size_t axis = axisOf(call, 0);
    const Shape parts = shapes::reshape(call.ledger(), Shape{shape[axis]}, call.numbers("sizes"), false);
    call.give(tensors::reshaped(call.self(), chain(chain(part(shape, 0, axis), parts), part(shape, axis + 1))));
}

void squeeze(Call& call) {
    const Shape& shape = call.shape();
    if (shape.empty()) return identical(call);
    std::vector<std::size_t> axes =
        call.has(kDim) ? shapes::axisIndices(call.integers(kDim), shape.size()) : shapes::allAxes(shape.size());
    call.give(tensors::squeezed(call.node(), call.self(), std::move(axes), tensors::Squeeze::WhereOne));
}

void unsqueeze(Call& call) {
    call.give(tensors::unsqueezed(call.self(), call.integer(kDim)));
}

void swapAxes(Call& call, Int a, Int b) {
    std::vector<std::size_t> order = shapes::allAxes(call.shape().size());
    if (order.size() > 1) std::swap(order[axisIndex(a, order.size())], order[axisIndex(b, order.size())]);
    call.give(tensors::transposed(call.self(), order));
}

void transpose(Call& call) {
    swapAxes(call, call.integer("dim0|axis0"), call.integer("dim1|axis1"));
}

void transposeMatrices(Call& call) {
    swapAxes(call, -2, -1);
}

void reverseAxes(Call& call) {
    call.shape();
    call.give(tensors::withAxesReversed(call.self()));
}

void permute(Call& call) {
    const std::vector<Int> axes = call.integers(kDim);
    const TensorType ranked{call.self().dtype, call.shape(axes.size(), axes.size())};
    call.give(tensors::transposed(call.self().shape ? call.self() : ranked, shapes::axisIndices(axes, axes.size())));
}

void moveAxes(Call& call) {
    const std::size_t rank = call.shape().size();
    if (rank == 0) return identical(call);
    const auto sources = shapes::axisIndices(call.integers("source"), rank);
    const auto targets = shapes::axisIndices(call.integers("destination"), rank);
    if (sources.size() != targets.size()) throw CannotRun{"it has not one destination for each source"};
    std::vector<std::size_t> rest = shapes::allAxes(rank);
    std::erase_if(rest, [&](std::size_t axis) { return std::ranges::count(sources, axis) > 0; });
    std::vector<std::size_t> order;
    for (auto next = rest.begin(); order.size() < rank;) {
        const auto moved = static_cast<std::size_t>(std::ranges::find(targets, order.size()) - targets.begin());
        order.push_back(moved < sources.size() ? sources[moved] : *next++);
    }
    call.give(tensors::transposed(call.self(), order));
}

void expand(Call& call) {
    call.tensor(kSize);
    call.give(tensors::expanded(call.ledger(), call.self(), call.numbers(kSize)));
}

void expandAs(Call& call) {
    call.give(tensors::expanded(call.ledger(), call.self(), call.shape("other")));
}

void repeat(Call& call) {
    const Shape repeats = call.sizes("repeats|dims");
    if (call.name().starts_with("repeat") && repeats.size() < call.shape().size())
        throw CannotRun{"it has fewer counts than axes"};
    call.give(tensors::tiled(call.self(), repeats));
}

Shape shapeToRepeat(Call& call) {
    return call.has(kDim) ? call.shape(1) : Shape{product(call.shape())};
}

void repeatInterleave(Call& call) {
    const bool onlyCounts = !call.has("repeats") || !call.has("self|input");
    const TensorType& counts = call.tensor("repeats|self|input");
    const Shape shape = onlyCounts ? tensors::shapeOf(counts) : shapeToRepeat(call);
    const std::size_t axis = axisIndex(call.integer(kDim, 0), shape.size());
    TensorType sum{DType::Int64, Shape()};
    tensors::foldElements(sum, counts, Binary::Add);
    Dim total = contents::largest(sum) * (counts.smallCount() == 1 ? shape[axis] : Dim(1));
    total = call.number("output_size", total);
    if (onlyCounts) call.result().dtype = counts.dtype;
    call.give(
        with(shape, axis, total.known() ? total.because(Reason::Repeated) : call.node().runTimeSize(0, "repeated")));
}

tensors::Padding::Mode padModeOf(Call& call) {
    using Mode = tensors::Padding::Mode;
    if (call.name().starts_with("reflection")) return Mode::Reflect;
    if (call.name().starts_with("replication")) return Mode::Repeat;
    return call.has("mode") ? tensors::padModeNamed(call.argument("mode").text) : Mode::Constant;
}

/// Its pads go from the last axis back.
void pad(Call& call) {
    const std::size_t rank = call.shape().size();
    const Shape pads = call.numbers("pad|padding");
    if (pads.size() % 2 != 0 || pads.size() > 2 * rank)
        throw CannotRun{"it has not two pads for each of some last axes"};
    tensors::Padding padding;
    for (std::size_t i = 0; i < pads.size(); i += 2) padding.axes.push_back({rank - 1 - i / 2, pads[i], pads[i + 1]});
    padding.mode = padModeOf(call);
    if (call.has("value")) {
        const TensorType& value = call.tensor("value");
        padding.value = elements::cast(contents::only(value), value.dtype, call.self().dtype);
    }
    padding.fromData = arguments::anyFromData(call.node(), 1);
    call.give(tensors::padded(call.ledger(), call.self(), padding));
}

void unfoldAxis(Call& call) {
    if (call.shape().empty()) return call.give(Shape{call.number("size")});
    const std::size_t axis = axisOf(call, 0, "dimension");
    call.give(shapes::unfolded(call.ledger(), call.shape(), axis, call.number("size"), call.number("step")));
}

void diagonal(Call& call) {
    const Shape& shape = call.shape(2);
    const auto axes = shapes::axisIndices(std::array{call.integer("dim1", 0), call.integer("dim2", 1)}, shape.size());
    call.give(chain(shapes::reduce(shape, axes, false),
                    {shapes::diagonalLength(shape[axes[0]], shape[axes[1]], call.number("offset", 0))}));
}

void diagEmbed(Call& call) {
    Shape shape = call.shape(1);
    const Dim size = shapes::sideForDiagonal(shape.back(), call.number("offset|diagonal", 0));
    auto axes = shapes::axisIndices(std::array{call.integer("dim1", -2), call.integer("dim2", -1)}, shape.size() + 1);
    std::ranges::sort(axes);
    shape.pop_back();
    call.give(shapes::inserted(shapes::inserted(shape, axes[0], size), axes[1], size));
}

void diag(Call& call) {
    const Shape& shape = call.shape(1, 2);
    if (shape.size() == 1) return diagEmbed(call);
    call.give(Shape{shapes::diagonalLength(shape[0], shape[1], call.number("diagonal", 0))});
}

void rotate(Call& call) {
    const std::vector<Int> axes = call.has(kDim) ? call.integers(kDim) : std::vector<Int>{0, 1};
    if (axes.size() != 2) throw CannotRun{"it needs two axes"};
    if (call.integer("k", 1) % 2 == 0) return likeSelf(call);
    swapAxes(call, axes[0], axes[1]);
    call.result().forgetElements();
}

void viewAsReal(Call& call) {
    call.result().dtype = asReal(call.self().dtype);
    call.give(chain(call.shape(), {2}));
}

void viewAsComplex(Call& call) {
    call.result().dtype = asComplex(call.self().dtype);
    call.ledger().requireEqual(call.shape(1).back(), 2, "the last axis and the parts of a complex number");
    call.give(part(call.shape(), 0, call.shape().size() - 1));
}

void hideAxis(Call& call) {
    const std::size_t axis = axisOf(call, 0, "batch_dim");
    call.node().engine().noteMappedAxis(call.integer("level"), call.shape(1)[axis]);
    call.give(shapes::without(call.shape(), axis));
}

void restoreAxis(Call& call) {
    // A result that never met the mapped tensor is expanded to batch_size instead, so both have to agree.
    const Dim mapped = call.node().engine().mappedAxis(call.integer("level"));
    const Dim size = call.ledger().requireEqual(call.number("batch_size"), mapped,
                                                "the mapped axis and the size that vmap was given");
    call.give(shapes::inserted(call.shape(), axisIndex(call.integer("out_dim"), call.shape().size() + 1), size));
}

constexpr auto kLayout = std::to_array<Operator>({
    {
        .name = "Tensor.view",
        .inputs = "self dtype:d|self size*",
        .outputs = "out",
        .family = Layout,
        .traits = {Trait::View},
        .rule = view,
        .summary = "The same memory in another shape, or as another dtype.",
    },
    {
        .name = "view",
        .inputs = "self dtype:di|self size",
        .outputs = "out",
        .family = Layout,
        .traits = {Trait::View},
        .rule = view,
        .summary = "The same memory in another shape, or as another dtype.",
    },
    {
        .name = "reshape",
        .inputs = "self shape*",
        .outputs = "out",
        .family = Layout,
        .traits = {Trait::View},
        .rule = reshape,
        .summary = "The same elements in another shape.",
    },
    {
        .name = "_unsafe_view _reshape_alias et_view",
        .inputs = "self size stride",
        .outputs = "out",
        .family = Layout,
        .traits = {Trait::View},
        .rule = reshape,
        .summary = "The same memory in another shape.",
    },
    {
        .name = "view_as reshape_as",
        .inputs = "self other",
        .outputs = "out",
        .family = Layout,
        .traits = {Trait::View},
        .rule = reshapeAs,
        .summary = "The same elements in the shape of another tensor.",
    },
    {
        .name = "as_strided",
        .inputs = "self size stride storage_offset",
        .outputs = "out",
        .family = Layout,
        .rule = resize,
        .summary = "The same memory with any sizes and strides.",
    },
    {
        .name = "resize",
        .inputs = "self size*",
        .outputs = "out",
        .family = Layout,
        .rule = resize,
        .summary = "Cuts or grows to a shape.",
    },
    {
        .name = "flatten ravel",
        .inputs = "self start_dim end_dim",
        .outputs = "out",
        .family = Layout,
        .traits = {Trait::View},
        .rule = flatten,
        .summary = "Merges a run of axes into one.",
    },
    {
        .name = "unflatten",
        .inputs = "self dim sizes",
        .outputs = "out",
        .family = Layout,
        .traits = {Trait::View},
        .rule = unflatten,
        .summary = "Splits one axis into several.",
    },
    {
        .name = "squeeze",
        .inputs = "self dim*",
        .outputs = "out",
        .family = Layout,
        .traits = {Trait::View},
        .rule = squeeze,
        .summary = "Drops axes if they have size 1.",
    },
    {
        .name = "unsqueeze",
        .inputs = "self dim",
        .outputs = "out",
        .family = Layout,
        .traits = {Trait::View},
        .rule = unsqueeze,
        .summary = "Adds an axis of size 1.",
    },
    {
        .name = "transpose swapaxes swapdims",
        .inputs = "self dim0 dim1",
        .outputs = "out",
        .family = Layout,
        .rule = transpose,
        .summary = "Swaps two axes.",
    },
    {
        .name = "t T H numpy_T",
        .inputs = "self",
        .outputs = "out",
        .family = Layout,
        .rule = reverseAxes,
        .summary = "Reverses the order of the axes.",
    },
    {
        .name = "mT mH adjoint",
        .inputs = "self",
        .outputs = "out",
        .family = Layout,
        .rule = transposeMatrices,
        .summary = "Swaps the last two axes.",
    },
    {
        .name = "permute",
        .inputs = "self dims*",
        .outputs = "out",
        .family = Layout,
        .rule = permute,
        .summary = "Reorders the axes.",
    },
    {
        .name = "movedim moveaxis",
        .inputs = "self source destination",
        .outputs = "out",
        .family = Layout,
        .rule = moveAxes,
        .summary = "Moves axes to other places.",
    },
    {
        .name = "Tensor.expand broadcast_to",
        .inputs = "self size*",
        .outputs = "out",
        .family = Layout,
        .rule = expand,
        .summary = "Stretches axes of size 1, without copying.",
    },
    {
        .name = "expand",
        .inputs = "self size implicit",
        .outputs = "out",
        .family = Layout,
        .rule = expand,
        .summary = "Stretches axes of size 1, without copying.",
    },
    {
        .name = "expand_as",
        .inputs = "self other",
        .outputs = "out",
        .family = Layout,
        .rule = expandAs,
        .summary = "Stretches to the shape of another tensor.",
    },
    {
        .name = "repeat",
        .inputs = "self repeats*",
        .outputs = "out",
        .family = Layout,
        .rule = repeat,
        .summary = "Repeats a tensor along each axis.",
    },
    {
        .name = "tile",
        .inputs = "self dims*",
        .outputs = "out",
        .family = Layout,
        .rule = repeat,
        .summary = "Repeats a tensor along its last axes.",
    },
    {
        .name = "repeat_interleave",
        .inputs = "self repeats dim output_size",
        .outputs = "out",
        .family = Layout,
        .rule = repeatInterleave,
        .summary = "Repeats each element in place.",
    },
    {
        .name = "pad",
        .inputs = "self pad mode value",
        .outputs = "out",
        .family = Layout,
        .rule = pad,
        .summary = "Adds elements at the ends of the last axes, or takes them off.",
    },
    {
        .name = "constant_pad_nd",
        .inputs = "self pad value",
        .outputs = "out",
        .family = Layout,
        .rule = pad,
        .summary = "Adds one value at the ends of the last axes.",
    },
    {
        .name =
            "reflection_pad1d reflection_pad2d reflection_pad3d replication_pad1d replication_pad2d replication_pad3d",
        .inputs = "self padding",
        .outputs = "out",
        .defaults = "padding=0",
        .family = Layout,
        .rule = pad,
        .summary = "Pads the last axes from their own edges.",
    },
    {
        .name = "unfold",
        .inputs = "self dimension size step",
        .outputs = "out",
        .family = Layout,
        .rule = unfoldAxis,
        .summary = "Each window along an axis, on a new last axis.",
    },
    {
        .name = "roll",
        .inputs = "self shifts dims",
        .outputs = "out",
        .family = Layout,
        .rule = likeSelf,
        .summary = "Shifts elements round along axes.",
    },
    {
        .name = "flip fliplr flipud",
        .inputs = "self dims*",
        .outputs = "out",
        .family = Layout,
        .rule = likeSelf,
        .summary = "Reverses along axes.",
    },
    {
        .name = "rot90",
        .inputs = "self k dims",
        .outputs = "out",
        .family = Layout,
        .rule = rotate,
        .summary = "Turns by quarters in the plane of two axes.",
    },
    {
        .name = "triu tril",
        .inputs = "self diagonal",
        .outputs = "out",
        .family = Indexing,
        .rule = likeSelf,
        .summary = "Zeroes all but one triangle of each matrix.",
    },
    {
        .name = "diagonal",
        .inputs = "self offset dim1 dim2",
        .outputs = "out",
        .family = Indexing,
        .rule = diagonal,
        .summary = "The diagonal of two axes.",
    },
    {
        .name = "diag_embed",
        .inputs = "self offset dim1 dim2",
        .outputs = "out",
        .family = Layout,
        .rule = diagEmbed,
        .summary = "Matrices with these diagonals.",
    },
    {
        .name = "diag",
        .inputs = "self diagonal",
        .outputs = "out",
        .family = Layout,
        .rule = diag,
        .summary = "A matrix from its diagonal, or the diagonal of a matrix.",
    },
    {
        .name = "view_as_real",
        .inputs = "self",
        .outputs = "out:?",
        .family = Conversion,
        .rule = viewAsReal,
        .summary = "Complex numbers as pairs.",
    },
    {
        .name = "view_as_complex",
        .inputs = "self",
        .outputs = "out:?",
        .family = Conversion,
        .rule = viewAsComplex,
        .summary = "Pairs as complex numbers.",
    },
    {
        .name = "_add_batch_dim",
        .inputs = "self batch_dim level",
        .outputs = "out",
        .family = Layout,
        .rule = hideAxis,
        .summary = "Hides the axis that vmap maps over.",
    },
    {
        .name = "_remove_batch_dim",
        .inputs = "self level batch_size out_dim",
        .outputs = "out",
        .family = Layout,
        .rule = restoreAxis,
        .summary = "Puts back the axis that vmap mapped over.",
    },
});

} // namespace

std::span<const Operator> layoutOperators() {
    return kLayout;
}

} // namespace shapescope::aten
