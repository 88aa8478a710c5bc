#include "core/infer/rules/aten/common.h"
#include "core/infer/shapes/join.h"

namespace shapescope::aten {
namespace {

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
    if (Rank == 3) return joinAlong(call, std::move(parts), 2);
    joinAlong(call, std::move(parts), Rank == 2 || vectors ? 0 : 1);
}

void broadcastTensors(Call& call) {
    call.giveList(tensors::broadcastTogether(call.ledger(), call.tensors("tensors")));
}

void meshgrid(Call& call) {
    std::vector<TensorType> grids = tensors::meshed(call.tensors("tensors"));
    if (grids.size() > 1 && call.text("indexing", "ij") == "xy") {
        for (TensorType& grid : grids) std::swap((*grid.shape)[0], (*grid.shape)[1]);
    }
    call.giveList(std::move(grids));
}

constexpr auto kJoining = std::to_array<Operator>({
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
        .name = "broadcast_tensors",
        .inputs = "tensors*",
        .outputs = "out*:?",
        .family = Layout,
        .rule = broadcastTensors,
        .summary = "Stretches tensors to a common shape.",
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
        .name = "meshgrid",
        .inputs = "tensors*",
        .outputs = "out*:?",
        .family = Layout,
        .rule = meshgrid,
        .summary = "Spreads vectors into grids of coordinates.",
    },
});

} // namespace

std::span<const Operator> joiningOperators() {
    return kJoining;
}

} // namespace shapescope::aten
