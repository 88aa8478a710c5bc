#include <algorithm>

#include "core/infer/engine.h"
#include "core/infer/rules/aten/common.h"
#include "core/infer/shapes/join.h"

namespace shapescope::aten {
namespace {

constexpr Int kMostParts = 4096;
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

/// Whether a size is 1 changes the rank, so where it may or may not be, only the rest of the graph can tell.
bool isSqueezed(Call& call, const Dim& size, std::size_t axis) {
    if (provablyUnequal(size.size, 1) || provablyEqual(size.size, 1)) return provablyEqual(size.size, 1);
    Engine& engine = call.node().engine();
    const auto planned = size.known() ? engine.plannedBranch(call.node().id(), axis) : std::nullopt;
    if (!planned) {
        if (size.known()) engine.reportOpenBranch(call.node().id(), axis);
        throw Undetermined{shapes::kOpenSqueeze};
    }
    call.ledger().adopt({*planned ? Constraint::Kind::Equal : Constraint::Kind::Unequal, size, 1, call.node().id(),
                         "the rank that the rest of the graph needs after squeezing"});
    return *planned;
}

void squeeze(Call& call) {
    const Shape& shape = call.shape();
    if (shape.empty()) return identical(call);
    std::vector<std::size_t> axes =
        call.has(kDim) ? shapes::axisIndices(call.integers(kDim), shape.size()) : shapes::allAxes(shape.size());
    std::erase_if(axes, [&](std::size_t axis) { return !isSqueezed(call, shape[axis], axis); });
    call.give(tensors::reshaped(call.self(), shapes::reduce(shape, axes, false)));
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
    std::vector<std::size_t> order = shapes::allAxes(call.shape().size());
    std::ranges::reverse(order);
    call.give(tensors::transposed(call.self(), order));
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

void broadcastTensors(Call& call) {
    std::vector<TensorType> all = call.tensors("tensors");
    Shape shape;
    for (const TensorType& type : all) shape = shapes::broadcast(call.ledger(), shape, tensors::shapeOf(type));
    for (TensorType& type : all) type = {type.dtype, shape};
    call.giveList(std::move(all));
}

void repeat(Call& call) {
    const Shape repeats = call.sizes("repeats|dims");
    if (call.name().starts_with("repeat") && repeats.size() < call.shape().size())
        throw CannotRun{"it has fewer counts than axes"};
    call.give(tensors::tiled(call.self(), repeats));
}

void repeatInterleave(Call& call) {
    const bool onlyCounts = !call.has("repeats") || !call.has("self|input");
    const TensorType& counts = call.tensor("repeats|self|input");
    const Shape shape = onlyCounts       ? tensors::shapeOf(counts)
                        : call.has(kDim) ? call.shape(1)
                                         : Shape{product(call.shape())};
    const std::size_t axis = axisIndex(call.integer(kDim, 0), shape.size());
    TensorType sum{DType::Int64, Shape()};
    tensors::foldElements(sum, counts, Binary::Add);
    Dim total = contents::largest(sum) * (counts.smallCount() == 1 ? shape[axis] : Dim(1));
    total = call.number("output_size", total);
    if (onlyCounts) call.result().dtype = counts.dtype;
    call.give(
        with(shape, axis, total.known() ? total.because(Reason::Repeated) : call.node().runTimeSize(0, "repeated")));
}

DType commonDType(const std::vector<TensorType>& parts) {
    DType dtype = parts.empty() ? DType::Unknown : parts[0].dtype;
    for (const TensorType& type : parts) dtype = promoted(dtype, type.dtype);
    return dtype;
}

/// For a list that a loop has filled: the type of one item, and how many there are.
std::optional<std::pair<TensorType, Dim>> uniformList(Call& call) {
    if (call.argument("tensors").kind != Argument::Kind::Input) return std::nullopt;
    const TensorType& list = call.tensor("tensors");
    if (!list.sequence || list.sequence->items) return std::nullopt;
    return std::pair(shapes::unwrapped(list), list.sequence->length);
}

void joinAlong(Call& call, std::vector<TensorType> parts, Int axis) {
    call.result().dtype = commonDType(parts);
    // An empty vector joins with anything, for old code's sake.
    const auto isEmptyVector = [](const TensorType& type) {
        return type.shape && type.shape->size() == 1 && type.shape->front().is(0);
    };
    if (!parts.empty() && std::ranges::all_of(parts, isEmptyVector)) return call.give(Shape{0});
    std::erase_if(parts, isEmptyVector);
    call.give(tensors::joined(call.ledger(), parts, axis, call.result().dtype));
}

void cat(Call& call) {
    const auto list = uniformList(call);
    if (!list) return joinAlong(call, call.tensors("tensors"), call.integer(kDim, 0));
    call.result().dtype = list->first.dtype;
    const Shape& shape = tensors::shapeOf(list->first);
    const std::size_t axis = axisIndex(call.integer(kDim, 0), shape.size());
    call.give(with(shape, axis, (shape[axis] * list->second).because(Reason::Joined)));
}

void stack(Call& call) {
    if (const auto list = uniformList(call)) {
        call.result().dtype = list->first.dtype;
        const Shape& shape = tensors::shapeOf(list->first);
        return call.give(shapes::inserted(shape, axisIndex(call.integer(kDim, 0), shape.size() + 1), list->second));
    }
    const std::vector<TensorType> parts = call.tensors("tensors");
    call.result().dtype = commonDType(parts);
    call.give(tensors::stacked(call.ledger(), parts, call.integer(kDim, 0), call.result().dtype));
}

TensorType withRank(TensorType type, std::size_t rank) {
    while (tensors::shapeOf(type).size() < rank)
        type = tensors::unsqueezed(type, tensors::shapeOf(type).size() == 2 ? -1 : 0);
    return type;
}

template <std::size_t Rank>
void atLeast(Call& call) {
    if (call.argument("self").kind == Argument::Kind::List) throw Undetermined{"it is given several tensors"};
    call.give(withRank(call.self(), Rank));
}

/// hstack, vstack and dstack.
template <std::size_t Rank>
void stackAtRank(Call& call) {
    std::vector<TensorType> parts = call.tensors("tensors");
    for (TensorType& type : parts) type = withRank(std::move(type), Rank);
    const bool vectors = !parts.empty() && tensors::shapeOf(parts[0]).size() == 1;
    joinAlong(call, std::move(parts), Rank == 3 ? 2 : Rank == 2 || vectors ? 0 : 1);
}

/// Parts of `piece` elements each, the last perhaps shorter. Without `keepsAxis` the pieces are single and the axis
/// goes.
void giveEqualParts(Call& call, std::size_t axis, const Dim& piece, bool keepsAxis) {
    const TensorType& input = call.self();
    const Dim& whole = call.shape(1)[axis];
    Dim count = keepsAxis ? maxOf(ceilDiv(whole, piece), 1) : whole;
    if (call.spreadsLists() && !count.constant()) {
        const auto taken = static_cast<Int>(call.node().outputCount());
        call.ledger().requireAtLeast(whole, piece * (taken - 1) + 1, "the axis and the parts that are taken");
        call.ledger().requireAtLeast(piece * taken, whole, "the axis and the parts that are taken");
        count = taken;
    }
    TensorType source{input.dtype, input.shape, input.contents};
    const auto partAt = [source, axis, piece, keepsAxis, whole](Ledger& ledger, const Dim& index) {
        if (!keepsAxis) return tensors::selected(ledger, source, axis, index);
        if (!whole.is(0)) ledger.requireAtLeast(whole, piece * index + 1, "the axis and the part that is taken");
        return tensors::narrowed(source, axis, piece * index,
                                 minOf(piece, whole - piece * index).because(Reason::Sliced));
    };
    if (count.constant().value_or(kMaxInt) > kMostParts) {
        TensorType list = shapes::sequenceOf(
            {input.dtype, keepsAxis ? with(call.shape(), axis, {}) : shapes::without(call.shape(), axis)}, count);
        list.sequence = std::make_shared<SequenceFacts>(SequenceFacts{count, {}, true, partAt});
        return call.give(std::move(list));
    }
    std::vector<TensorType> parts;
    for (Int index = 0; index < count.constant(); ++index) parts.push_back(partAt(call.ledger(), index));
    call.giveList(std::move(parts));
}

void split(Call& call) {
    constexpr std::string_view kSizes = "split_size|split_sizes|split_size_or_sections";
    const std::size_t axis = axisOf(call, 0);
    const Shape sizes = call.sizes(kSizes);
    if (const TensorType& given = call.tensor(kSizes); given.isTensor() && given.shape && given.shape->empty())
        return giveEqualParts(call, axis, sizes.at(0), true);
    call.shape(1);
    call.giveList(tensors::cut(call.ledger(), call.self(), axis, sizes));
}

void chunk(Call& call) {
    const std::size_t axis = axisOf(call, 0);
    const Dim& whole = call.shape(1)[axis];
    const Int chunks = call.integer("chunks");
    if (whole.is(0) && chunks > 0 && chunks <= kMostParts)
        return call.giveList(std::vector(static_cast<std::size_t>(chunks), call.self()));
    giveEqualParts(call, axis, ceilDiv(whole, chunks), true);
}

void unbind(Call& call) {
    giveEqualParts(call, axisOf(call, 0), 1, false);
}

void tensorSplit(Call& call) {
    constexpr std::string_view kCuts = "sections|indices|indices_or_sections|tensor_indices_or_sections";
    const std::size_t axis = axisOf(call, 0);
    const Dim& whole = call.shape(1)[axis];
    std::vector<TensorType> parts;
    if (const TensorType& given = call.tensor(kCuts); given.isTensor() && tensors::shapeOf(given).empty()) {
        const Int count = call.integer(kCuts);
        if (count > kMostParts) throw Undetermined{"it makes too many parts"};
        Shape sizes;
        for (Int i = 0; i < count; ++i) sizes.push_back(floorDiv(whole + (count - 1 - i), count));
        for (const Dim& size : sizes)
            parts.push_back({call.self().dtype, with(call.shape(), axis, size.because(Reason::Sliced))});
        return call.giveList(std::move(parts));
    }
    const Shape cuts = chain(chain({0}, call.numbers(kCuts)), {kMaxInt});
    for (std::size_t i = 1; i < cuts.size(); ++i)
        parts.push_back(
            tensors::sliced(call.ledger(), call.self(), axis, cuts[i - 1], cuts[i], 1, call.tensor(kCuts).fromData));
    call.giveList(std::move(parts));
}

void meshgrid(Call& call) {
    std::vector<TensorType> grids = call.tensors("tensors");
    Shape shape;
    for (const TensorType& type : grids) shape.push_back(product(tensors::shapeOf(type)));
    if (shape.size() > 1 && call.text("indexing", "ij") == "xy") std::swap(shape[0], shape[1]);
    RuleContext::checkShape(shape);
    for (TensorType& type : grids) type = {type.dtype, shape};
    call.giveList(std::move(grids));
}

void pad(Call& call) {
    Shape shape = call.shape();
    const Shape pads = call.numbers("pad|padding");
    if (pads.size() % 2 != 0 || pads.size() > 2 * shape.size())
        throw CannotRun{"it has not two pads for each of some last axes"};
    const bool reflects = call.name().starts_with("reflection") || call.argument("mode").text == "reflect";
    for (std::size_t i = 0; i < pads.size(); i += 2) {
        Dim& size = shape[shape.size() - 1 - i / 2];
        if (reflects)
            call.ledger().requireAtLeast(size, maxOf(pads[i], pads[i + 1]) + 1, "the axis and what is mirrored");
        const Dim added = pads[i] + pads[i + 1];
        if (!added.is(0)) size = (size + added).because(Reason::Padded);
        call.ledger().requireAtLeast(size, 0, "the size after padding");
    }
    call.give(std::move(shape));
}

void unfoldAxis(Call& call) {
    if (call.shape().empty()) return call.give(Shape{call.number("size")});
    const std::size_t axis = axisOf(call, 0, "dimension");
    const Dim count = shapes::window(call.ledger(), call.shape()[axis], {call.number("size"), call.number("step")});
    call.give(chain(with(call.shape(), axis, count), {call.number("size")}));
}

Dim diagonalLength(const Dim& rows, const Dim& columns, const Dim& offset) {
    return maxOf(minOf(rows + minOf(offset, 0), columns - maxOf(offset, 0)), 0);
}

void diagonal(Call& call) {
    const Shape& shape = call.shape(2);
    const auto axes = shapes::axisIndices(std::array{call.integer("dim1", 0), call.integer("dim2", 1)}, shape.size());
    call.give(chain(shapes::reduce(shape, axes, false),
                    {diagonalLength(shape[axes[0]], shape[axes[1]], call.number("offset", 0))}));
}

void diagEmbed(Call& call) {
    Shape shape = call.shape(1);
    const Dim offset = call.number("offset|diagonal", 0);
    const Dim size = shape.back() + maxOf(offset, 0 - offset);
    auto axes = shapes::axisIndices(std::array{call.integer("dim1", -2), call.integer("dim2", -1)}, shape.size() + 1);
    std::ranges::sort(axes);
    shape.pop_back();
    call.give(shapes::inserted(shapes::inserted(shape, axes[0], size), axes[1], size));
}

void diag(Call& call) {
    const Shape& shape = call.shape(1, 2);
    shape.size() == 1 ? diagEmbed(call)
                      : call.give(Shape{diagonalLength(shape[0], shape[1], call.number("diagonal", 0))});
}

void rotate(Call& call) {
    const std::vector<Int> axes = call.has(kDim) ? call.integers(kDim) : std::vector<Int>{0, 1};
    if (axes.size() != 2) throw CannotRun{"it needs two axes"};
    call.integer("k", 1) % 2 == 0 ? likeSelf(call) : swapAxes(call, axes[0], axes[1]);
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
        .name = "atleast_1d",
        .inputs = "self*",
        .outputs = "out",
        .family = Layout,
        .rule = atLeast<1>,
        .summary = "Adds an axis if there is none.",
    },
    {
        .name = "atleast_2d",
        .inputs = "self*",
        .outputs = "out",
        .family = Layout,
        .rule = atLeast<2>,
        .summary = "Adds axes up to two.",
    },
    {
        .name = "atleast_3d",
        .inputs = "self*",
        .outputs = "out",
        .family = Layout,
        .rule = atLeast<3>,
        .summary = "Adds axes up to three.",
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
        .name = "broadcast_tensors",
        .inputs = "tensors*",
        .outputs = "out*:?",
        .family = Layout,
        .rule = broadcastTensors,
        .summary = "Stretches tensors to a common shape.",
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
        .name = "cat concat concatenate",
        .inputs = "tensors dim",
        .outputs = "out:?",
        .family = Layout,
        .rule = cat,
        .summary = "Joins tensors along an axis.",
    },
    {
        .name = "stack",
        .inputs = "tensors dim",
        .outputs = "out:?",
        .family = Layout,
        .rule = stack,
        .summary = "Joins tensors along a new axis.",
    },
    {
        .name = "hstack",
        .inputs = "tensors",
        .outputs = "out:?",
        .family = Layout,
        .rule = stackAtRank<1>,
        .summary = "Joins tensors side by side.",
    },
    {
        .name = "vstack row_stack",
        .inputs = "tensors",
        .outputs = "out:?",
        .family = Layout,
        .rule = stackAtRank<2>,
        .summary = "Joins tensors row below row.",
    },
    {
        .name = "dstack",
        .inputs = "tensors",
        .outputs = "out:?",
        .family = Layout,
        .rule = stackAtRank<3>,
        .summary = "Joins tensors along their third axis.",
    },
    {
        .name = "split unsafe_split",
        .inputs = "self split_size dim",
        .outputs = "out*",
        .family = Layout,
        .rule = split,
        .summary = "Cuts an axis into parts of given sizes.",
    },
    {
        .name = "split_with_sizes unsafe_split_with_sizes",
        .inputs = "self split_sizes dim",
        .outputs = "out*",
        .family = Layout,
        .rule = split,
        .summary = "Cuts an axis into parts of given sizes.",
    },
    {
        .name = "chunk unsafe_chunk",
        .inputs = "self chunks dim",
        .outputs = "out*",
        .family = Layout,
        .rule = chunk,
        .summary = "Cuts an axis into at most so many equal parts.",
    },
    {
        .name = "tensor_split",
        .inputs = "self indices_or_sections dim",
        .outputs = "out*",
        .family = Layout,
        .rule = tensorSplit,
        .summary = "Cuts an axis at given places, or into exactly so many parts.",
    },
    {
        .name = "unbind",
        .inputs = "self dim",
        .outputs = "out*",
        .family = Layout,
        .rule = unbind,
        .summary = "Each slice along an axis.",
    },
    {
        .name = "meshgrid",
        .inputs = "tensors*",
        .outputs = "out*:?",
        .family = Layout,
        .rule = meshgrid,
        .summary = "Spreads vectors into grids of coordinates.",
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
