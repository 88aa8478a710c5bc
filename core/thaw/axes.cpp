#include "core/thaw/axes.h"

#include <algorithm>

namespace shapescope::thaw {

Expr productOf(std::span<const Expr> factors) {
    Expr product = 1;
    for (const Expr factor : factors) product = product * factor;
    return product;
}

Axes::Axes(Workbench& bench) : bench_(bench) {
    for (const ValueId input : bench.model().mainGraph().inputs) notice(input);
}

Factors Axes::of(ValueId value, std::size_t axis) const {
    const Expr size = bench_.shape(value)[axis];
    const auto found = byValue_.find(value);
    const bool isKnown = found != byValue_.end() && axis < found->second.size() && size.isSymbolic();
    return isKnown ? found->second[axis] : of(size);
}

Factors Axes::of(Expr size) const {
    const auto found = bySize_.find(size);
    return found == bySize_.end() ? Factors{size} : found->second;
}

std::vector<Factors> Axes::partsOf(const Factors& axis) const {
    const auto found = axis.size() == 1 ? joins_.find(axis.front()) : joins_.end();
    return found == joins_.end() ? std::vector<Factors>(1, axis) : found->second;
}

std::vector<Axes::Sighting> Axes::sightingsOf(Int traced) const {
    const auto found = sightings_.find(traced);
    return found == sightings_.end() ? std::vector<Sighting>() : found->second;
}

void Axes::set(ValueId value, std::vector<Factors> axes) {
    const Sizes shape = bench_.shape(value);
    for (std::size_t axis = 0; axis < std::min(shape.size(), axes.size()); ++axis) {
        if (shape[axis].isSymbolic() && axes[axis].size() > 1) bySize_[shape[axis]] = axes[axis];
    }
    byValue_[value] = std::move(axes);
    notice(value);
}

void Axes::notice(ValueId value) {
    const Trace& trace = bench_.trace();
    const Sizes shape = bench_.shape(value);
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (!trace.isFreed(shape[axis]) || trace.hasBatch(shape[axis])) continue;
        std::vector<Sighting>& seen = sightings_[trace.of(shape[axis])];
        const std::size_t fromEnd = shape.size() - axis;
        const auto isSame = [&](const Sighting& each) { return each.size == shape[axis] && each.fromEnd == fromEnd; };
        if (std::ranges::none_of(seen, isSame))
            seen.push_back({shape[axis], fromEnd, bench_.model().isEntryInput(value)});
    }
}

void Axes::noteJoin(NodeId id, ValueId result, std::size_t axis) {
    const Sizes whole = bench_.shape(result);
    std::vector<Factors> parts;
    Expr total = 0;
    for (const ValueId operand : bench_.node(id).inputs) {
        const Sizes shape = bench_.shape(operand);
        if (shape.size() != whole.size()) continue;
        total = total + shape[axis];
        std::ranges::copy(partsOf(of(operand, axis)), std::back_inserter(parts));
    }
    // The parts of a roll add up to the axis that they were cut from, which is no join for all that.
    const bool isNew = std::ranges::count(sightingsOf(bench_.trace().of(total)), total, &Sighting::size) == 0;
    if (total == whole[axis] && (isNew || joins_.contains(total))) joins_[total] = std::move(parts);
}

void Axes::follow(NodeId id) {
    const Node& node = bench_.node(id);
    const auto carried = [&](Expr size) {
        for (const ValueId operand : node.inputs) {
            const Sizes shape = bench_.shape(operand);
            const auto found = std::ranges::find(shape, size);
            if (found != shape.end() && bench_.type(operand).fromData)
                return of(operand, static_cast<std::size_t>(found - shape.begin()));
        }
        return of(size);
    };
    for (const ValueId result : node.outputs) {
        const Sizes shape = bench_.shape(result);
        std::vector<Factors> axes;
        for (std::size_t axis = 0; axis < shape.size(); ++axis) {
            axes.push_back(shape[axis].isSymbolic() ? carried(shape[axis]) : Factors{shape[axis]});
            const CauseId cause = bench_.type(result).shape.value()[axis].from[0];
            if (shape[axis].isSymbolic() && bench_.inference().causes[cause].reason == Reason::Joined)
                noteJoin(id, result, axis);
        }
        if (result) set(result, std::move(axes));
    }
}

} // namespace shapescope::thaw
