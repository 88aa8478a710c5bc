#include "core/infer/rules/aten/common.h"
#include "core/infer/shapes/join.h"

namespace shapescope::aten {
namespace {

constexpr Int kMostParts = 4096;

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
        return giveEqualParts(call, axis, arguments::itemOf(sizes, 0, "split_size"), true);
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

constexpr auto kSplitting = std::to_array<Operator>({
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
});

} // namespace

std::span<const Operator> splittingOperators() {
    return kSplitting;
}

} // namespace shapescope::aten
