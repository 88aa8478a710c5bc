#include "core/thaw/samples.h"

#include <fmt/format.h>
#include <algorithm>

#include "core/base/text.h"

// A graph that is right in the trace, and that does the same to each sample without looking at the others, is right
// for every batch. So any reading of its constants will do, if the batch stays one factor of one axis all the way, sits
// at the same place in the operands that meet, and is never an axis that a node works along.

namespace shapescope::thaw {
namespace {

[[noreturn]] void refuseToMix(NodeId id) {
    throw Refusal{id, "it would mix the samples of a batch"};
}

std::size_t axisFrom(Expr number, std::size_t rank) {
    const Int axis = number.constant().value_or(0);
    return static_cast<std::size_t>(axis < 0 ? axis + static_cast<Int>(rank) : axis);
}

} // namespace

std::optional<SampleGuard::Carrier> SampleGuard::carrierOf(NodeId id, ValueId value) const {
    if (!value || !bench_.type(value).fromData) return std::nullopt;
    const auto hasBatch = [&](Expr size) { return bench_.trace().hasBatch(size); };
    const Sizes shape = bench_.shape(value);
    const auto found = std::ranges::find_if(shape, hasBatch);
    if (found == shape.end()) return std::nullopt;
    const auto axis = static_cast<std::size_t>(found - shape.begin());
    const Factors factors = axes_.of(value, axis);
    const auto batch = std::ranges::find_if(factors, hasBatch);
    const bool isOnce = std::ranges::count_if(shape, hasBatch) == 1 && std::ranges::count_if(factors, hasBatch) == 1;
    if (!isOnce || !asSymbol(*batch)) refuseToMix(id);
    return Carrier{value, axis, thaw::productOf({factors.begin(), batch}), thaw::productOf({batch + 1, factors.end()})};
}

bool SampleGuard::indexesBatch(NodeId id, const Carrier& data) const {
    const ValueId indices = bench_.operand(id, 1);
    if (!indices || data.value != bench_.operand(id, 0)) return false;
    if (hasTrait(bench_.op(id), Trait::LooksUpRows)) {
        const std::optional<Numbers> axis = bench_.numbers(id, "axis dim");
        return data.axis == axisFrom(axis ? axis->values.front() : 0, bench_.shape(data.value).size());
    }
    const Sizes tuples = bench_.shape(indices);
    if (!hasTrait(bench_.op(id), Trait::IndexesTuples) || tuples.empty()) return false;
    const std::optional<Numbers> shared = bench_.numbers(id, "batch_dims");
    const std::size_t first = axisFrom(shared ? shared->values.front() : 0, 0);
    return data.axis >= first && data.axis < first + axisFrom(tuples.back(), 0);
}

std::optional<Offsets> SampleGuard::offsetsFor(NodeId id) const {
    const Trace& trace = bench_.trace();
    const std::optional<Carrier> data = carrierOf(id, bench_.operand(id, 0));
    const ValueId indices = bench_.operand(id, 1);
    if (!data || !indexesBatch(id, *data) || counting_.contains(indices)) return std::nullopt;
    Offsets offsets{0, bench_.inference().symbols[trace.batch()].expr, data->inner};
    Sizes shape = bench_.shape(indices);
    if (hasTrait(bench_.op(id), Trait::IndexesTuples)) {
        if (const std::optional<Numbers> shared = bench_.numbers(id, "batch_dims"); shared && shared->values[0] != 0)
            refuseToMix(id);
        offsets.coordinate = data->axis;
        shape.pop_back();
    }
    auto axis = std::ranges::find(shape, offsets.samples);
    if (axis == shape.end()) axis = std::ranges::find(shape, Expr(trace.of(offsets.samples)));
    if (axis == shape.end() || data->outer != 1) throw Refusal{id, "it picks from the samples of a batch"};
    offsets.axis = static_cast<std::size_t>(axis - shape.begin());
    return offsets;
}

bool SampleGuard::namesAxis(NodeId id, const Carrier& carrier) const {
    const std::optional<Numbers> named = bench_.numbers(id, "axis axes dim dims");
    const std::size_t rank = bench_.shape(carrier.value).size();
    return named && std::ranges::any_of(named->values, [&](Expr each) { return axisFrom(each, rank) == carrier.axis; });
}

bool SampleGuard::normalisesAlong(NodeId id, const Carrier& carrier) const {
    const std::size_t rank = bench_.shape(carrier.value).size();
    const std::optional<Numbers> axis = bench_.numbers(id, "axis dim begin_norm_axis");
    const std::optional<Numbers> last = bench_.numbers(id, "normalized_shape");
    // Some versions take all the axes from the named one on, so only those before it are safe.
    if (axis) return carrier.axis >= axisFrom(axis->values.front(), rank);
    if (last) return carrier.axis + last->values.size() >= rank;
    return carrier.axis > 0 || rank == 1;
}

bool SampleGuard::worksAlong(NodeId id, const Carrier& carrier) const {
    const bool isFirst = carrier.value == bench_.operand(id, 0);
    const std::size_t rank = bench_.shape(carrier.value).size();
    switch (bench_.family(id)) {
        case Family::Matrix:
        case Family::Conversion:
        case Family::Source:
            return false;
        case Family::Layout:
            return bench_.hasArgument(id, "shifts") && namesAxis(id, carrier);
        case Family::Normalisation:
            return normalisesAlong(id, carrier);
        case Family::Recurrent: {
            const auto& timeAxes = bench_.inference().timeAxes;
            return !timeAxes.empty() && bench_.trace().hasBatch(timeAxes.back().second);
        }
        case Family::Activation:
            return hasTrait(bench_.op(id), Trait::Softmax) ? normalisesAlong(id, carrier) : namesAxis(id, carrier);
        case Family::Arithmetic:
        case Family::Reduction:
            return namesAxis(id, carrier);
        case Family::Indexing:
            if (indexesBatch(id, carrier)) return !counting_.contains(bench_.operand(id, 1));
            // A slice keeps the whole axis, or loses the batch.
            if (bench_.hasArgument(id, "starts start") || bench_.hasPlainSubscript(id)) return false;
            if (bench_.hasArgument(id, "padding_idx")) return false; // an embedding may take its indices first
            if (bench_.hasArgument(id, "k diagonal") && words(bench_.op(id)->outputs).size() == 1)
                return carrier.axis + 2 >= rank;
            if (!isFirst || hasTrait(bench_.op(id), Trait::IndexesTuples)) return false;
            if (bench_.numbers(id, "axis axes dim dims")) return namesAxis(id, carrier);
            return bench_.hasArgument(id, "indices") ? carrier.axis == 0 : carrier.axis + 1 == rank;
        case Family::Control:
            throw Refusal{id, "the batch goes into a body, where its samples cannot be followed"};
        default:
            return carrier.axis > 0;
    }
}

void SampleGuard::followCounts(NodeId id) {
    const Node& node = bench_.node(id);
    const bool isRange = bench_.family(id) == Family::Source && bench_.hasArgument(id, "limit end");
    const bool takesCount = std::ranges::any_of(node.inputs, [&](ValueId each) { return counting_.contains(each); });
    for (const ValueId result : node.outputs) {
        const Sizes shape = bench_.shape(result);
        const bool hasBatch = std::ranges::any_of(shape, [&](Expr size) { return bench_.trace().hasBatch(size); });
        counting_.erase(result);
        if (hasBatch && isInteger(bench_.type(result).dtype) &&
            (isRange || (takesCount && bench_.family(id) != Family::Indexing)))
            counting_.insert(result);
    }
}

void SampleGuard::check(NodeId id) {
    if (!bench_.trace().batch()) return;
    const Node& node = bench_.node(id);
    const auto isData = [&](ValueId value) { return value && bench_.type(value).fromData; };
    std::vector<Carrier> carriers;
    bool takesSamples = false;
    node.forEachOperand([&](ValueId operand) {
        const TensorType& type = bench_.type(operand);
        if (!type.isTensor() && type.fromData && bench_.op(id) && bench_.op(id)->rule.onNode)
            throw Refusal{id, "the samples of a batch cannot be followed through a sequence"};
        if (const std::optional<Carrier> carrier = carrierOf(id, operand)) carriers.push_back(*carrier);
        takesSamples = !carriers.empty();
    });
    followCounts(id);
    // A cast may name another tensor only for its dtype.
    if (bench_.family(id) == Family::Conversion && !carrierOf(id, bench_.operand(id, 0)) && carriers.size() == 1 &&
        bench_.hasArgument(id, "other target_type"))
        return;
    if (!takesSamples || std::ranges::none_of(node.outputs, isData)) return;
    if (node.function) throw Refusal{id, "the batch goes into a function, where its samples cannot be followed"};

    const bool isView = hasTrait(bench_.op(id), Trait::View);
    const bool looksUp = indexesBatch(id, carriers.front());
    const auto sitsAlike = [&](const Carrier& other) {
        const Carrier& first = carriers.front();
        return bench_.trace().agree(first.outer, other.outer) && bench_.trace().agree(first.inner, other.inner);
    };
    for (const Carrier& carrier : carriers) {
        if (!isView && (worksAlong(id, carrier) || (!looksUp && !sitsAlike(carrier)))) refuseToMix(id);
    }
    for (const ValueId result : node.outputs | std::views::filter(isData)) {
        if (!bench_.type(result).isTensor()) continue;
        const std::optional<Carrier> carrier = carrierOf(id, result);
        if (!carrier || (!isView && !looksUp && !sitsAlike(*carrier))) refuseToMix(id);
    }
}

} // namespace shapescope::thaw
