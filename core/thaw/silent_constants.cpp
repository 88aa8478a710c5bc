#include "core/thaw/silent_constants.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>

#include "core/base/text.h"

namespace shapescope::thaw {
namespace {

std::size_t positionOf(Expr axis, std::size_t rank) {
    const Int number = axis.constant().value_or(0);
    return static_cast<std::size_t>(number < 0 ? number + static_cast<Int>(rank) : number);
}

void addOnce(Sizes& readings, Expr size) {
    if (size.known() && std::ranges::count(readings, size) == 0) readings.push_back(size);
}

/// `size`, scaled as `to` is to `from`; unknown unless one of those is a multiple of the other.
Expr inProportion(Expr size, Int from, Int to) {
    if (from < 1 || to < 1 || !size.isSymbolic()) return {};
    if (to % from == 0) return size * (to / from);
    return from % to == 0 ? floorDiv(size, from / to) : Expr();
}

/// The first few tokens and the last few are where models look on purpose. A position in the middle, or counted from
/// the far end, was more likely computed from the size.
bool isNearItsEnd(Int position, Int size) {
    return position == 0 || position == -1 || 2 * std::abs(position) < size;
}

} // namespace

void SilentConstants::reread(NodeId id, Numbers& argument) {
    const Family family = bench_.family(id);
    if (family == Family::Source || !bench_.operand(id, 0)) return;
    if (family == Family::Pooling) return rereadTarget(id, argument);
    if (hasWord("start starts end ends", argument.name)) return rereadBounds(id, argument);
    if (argument.name.starts_with("split")) rereadParts(id, argument);
}

/// For each number of an argument, the position of the axis that it is for.
Sizes SilentConstants::axesNamed(NodeId id, std::size_t count, bool areLast) {
    if (const std::optional<Numbers> named = bench_.numbers(id, "axes axis dim");
        named && named->values.size() == count)
        return named->values;
    Sizes axes;
    for (Int i = 0; i < static_cast<Int>(count); ++i) axes.emplace_back(areLast ? i - static_cast<Int>(count) : i);
    return axes;
}

Expr SilentConstants::likeliestSize(Int traced, Expr from, std::size_t fromEnd, bool& isOfInput) const {
    for (const Axes::Sighting& each : axes_.sightingsOf(traced)) {
        const bool fits = from.isSymbolic() ? symbolsOf(each.size) == symbolsOf(from) : each.fromEnd == fromEnd;
        if (!fits) continue;
        isOfInput = isOfInput && each.isOfInput;
        return each.size;
    }
    isOfInput = false;
    return trace_.isFreed(from) ? inProportion(from, trace_.of(from), traced) : Expr();
}

void SilentConstants::rereadTarget(NodeId id, Numbers& argument) {
    const Sizes shape = bench_.shape(bench_.operand(id, 0));
    const Sizes axes = axesNamed(id, argument.values.size(), true);
    Sizes guess = argument.values;
    bool isOfInput = true;
    for (std::size_t i = 0; i < guess.size(); ++i) {
        const std::size_t axis = positionOf(axes[i], shape.size());
        const Int size = guess[i].constant().value_or(0);
        if (axis >= shape.size() || guess[i] == shape[axis]) continue;
        if (trace_.hasBatch(shape[axis]) && size == trace_.of(shape[axis])) {
            argument.values[i] = guess[i] = shape[axis];
        } else if (size > 1) {
            const Expr likeliest = likeliestSize(size, shape[axis], shape.size() - axis, isOfInput);
            if (likeliest.known()) guess[i] = likeliest;
        }
    }
    if (guess == argument.values) return;
    // Resizing to exactly the size of the input is no coincidence.
    const std::string key = fmt::format("target of {}", id.index());
    const bool keeps = choices_.choose({key, id, {bench_.text(guess), bench_.text(argument.values)}, !isOfInput}) == 1;
    for (std::size_t i = 0; i < guess.size(); ++i) {
        if (guess[i] == argument.values[i]) continue;
        const Slot slot{id, argument.name, i};
        std::set<Slot>& slots = keeps ? amendments_.kept : amendments_.guessed;
        slots.insert(slot);
    }
    if (!keeps) argument.values = std::move(guess);
}

void SilentConstants::rereadBounds(NodeId id, Numbers& argument) {
    const ValueId operand = bench_.operand(id, 0);
    const Sizes shape = bench_.shape(operand);
    const Sizes axes = axesNamed(id, argument.values.size(), false);
    for (std::size_t i = 0; i < axes.size(); ++i) {
        const std::size_t axis = positionOf(axes[i], shape.size());
        const MaybeInt bound = argument.values[i].constant();
        if (bound && axis < shape.size() && trace_.isFreed(shape[axis]))
            argument.values[i] = rereadBound(id, axes_.of(operand, axis), *bound);
    }
}

Expr SilentConstants::rereadBound(NodeId id, const Factors& axis, Int bound) {
    const Expr size = thaw::productOf(axis);
    const Int traced = trace_.of(size);
    const Int sign = bound < 0 ? -1 : 1;
    const Int distance = std::abs(bound);
    if (distance > traced || (trace_.hasBatch(size) && distance < traced)) return bound;
    if (distance == traced) return size * sign;
    Expr edge = 0;
    for (const Factors& part : axes_.partsOf(axis)) {
        edge = edge + thaw::productOf(part);
        if (trace_.of(edge) == (bound < 0 ? traced + bound : bound)) return bound < 0 ? edge - size : edge;
    }
    if (isNearItsEnd(bound, traced)) return bound;

    Sizes readings;
    for (const Axes::Sighting& each : axes_.sightingsOf(distance)) {
        if (symbolsOf(each.size) == symbolsOf(size)) addOnce(readings, each.size * sign);
    }
    addOnce(readings, (size - (traced - distance)) * sign);
    addOnce(readings, inProportion(size, traced, distance) * sign);
    addOnce(readings, bound);
    std::vector<std::string> texts;
    for (const Expr each : readings) texts.push_back(bench_.text(each));
    return readings[choices_.choose({fmt::format("{} in {}", bound, bench_.text(size)), id, texts, true})];
}

void SilentConstants::rereadParts(NodeId id, Numbers& argument) {
    const ValueId operand = bench_.operand(id, 0);
    const Sizes shape = bench_.shape(operand);
    const std::size_t axis = positionOf(axesNamed(id, 1, false).front(), shape.size());
    Sizes& sizes = argument.values;
    if (axis >= shape.size() || !trace_.isFreed(shape[axis]) || std::ranges::any_of(sizes, &Expr::isSymbolic)) return;
    Sizes parts;
    for (const Factors& part : axes_.partsOf(axes_.of(operand, axis))) parts.push_back(thaw::productOf(part));
    if (std::ranges::equal(parts, sizes, [&](Expr part, Expr size) { return size == trace_.of(part); })) {
        sizes = parts;
    } else if (sizes.size() > 1 && std::ranges::count(sizes, sizes.front()) == std::ssize(sizes)) {
        std::ranges::fill(sizes, floorDiv(shape[axis], std::ssize(sizes)));
    } else {
        throw Refusal{id, fmt::format("nothing says how its parts {} grow with {}", bench_.text(sizes),
                                      bench_.text(shape[axis]))};
    }
}

void SilentConstants::check(NodeId id) {
    const Family family = bench_.family(id);
    if (family == Family::Indexing) checkIndices(id);
    if (family == Family::Pooling) checkWindow(id);
    if (family == Family::Recurrent) checkLengths(id);
    checkDivisor(id);
}

void SilentConstants::checkIndices(NodeId id) {
    const ValueId indices = bench_.operand(id, 1);
    if (!indices || !bench_.hasArgument(id, "indices") || bench_.type(indices).fromData) return;
    const Sizes shape = bench_.shape(bench_.operand(id, 0));
    const Sizes own = bench_.shape(indices);
    const bool areTuples = hasTrait(bench_.op(id), Trait::IndexesTuples) && !own.empty();
    const std::size_t first = areTuples ? 0 : positionOf(axesNamed(id, 1, false).front(), shape.size());
    const std::size_t count = areTuples ? positionOf(own.back(), 0) : 1;
    const Contents numbers = bench_.type(indices).contents.valueOr(Contents());
    for (std::size_t axis = first; axis < std::min(first + count, shape.size()); ++axis) {
        const auto grows = [&](Expr size) { return trace_.isFreed(size) && !trace_.hasBatch(size); };
        const Factors factors = axes_.of(bench_.operand(id, 0), axis);
        if (std::ranges::none_of(factors, grows)) continue;
        const auto isSafe = [&](const Element& index) {
            return !index.value.constant() || isNearItsEnd(trace_.of(index.value.size), trace_.of(shape[axis]));
        };
        const bool areFewAndSafe = numbers.size() == count && std::ranges::all_of(numbers, isSafe);
        if (!areFewAndSafe && std::ranges::none_of(own, grows))
            throw Refusal{id, fmt::format("nothing says how its indices move with {}", bench_.text(shape[axis]))};
    }
}

/// Exporters write adaptive pooling as a window that fits the traced size.
void SilentConstants::checkWindow(NodeId id) {
    constexpr Int kMostBins = 8;
    constexpr Int kWidestUsualWindow = 3;
    const std::optional<Numbers> kernel = bench_.numbers(id, "kernel_shape");
    const std::optional<Numbers> pads = bench_.numbers(id, "pads");
    if (!kernel || (pads && std::ranges::count(pads->values, 0) < std::ssize(pads->values))) return;
    const Sizes shape = bench_.shape(bench_.node(id).outputs.front());
    for (std::size_t back = 1; back <= std::min(kernel->values.size(), shape.size()); ++back) {
        const Expr size = shape[shape.size() - back];
        const Int window = trace_.of(kernel->values[kernel->values.size() - back]);
        if (trace_.isFreed(size) && trace_.of(size) <= kMostBins && (window > kWidestUsualWindow || window == 1))
            throw Refusal{id, fmt::format("its window of {} may be fixed, or may stand for adaptive pooling", window)};
    }
}

void SilentConstants::checkLengths(NodeId id) {
    const auto& timeAxes = bench_.inference().timeAxes;
    if (bench_.numbers(id, "sequence_lens").value_or(Numbers()).values.empty() || timeAxes.empty()) return;
    const Expr first = bench_.numbers(id, "sequence_lens").value_or(Numbers()).values.front();
    if (first.isConstant() && trace_.isFreed(timeAxes.back().second))
        throw Refusal{id, "the lengths of its sequences are constants"};
}

/// A mean that is written as a sum and a division keeps the traced size in a float.
void SilentConstants::checkDivisor(NodeId id) {
    const Node& node = bench_.node(id);
    const ValueId result = node.outputs.empty() ? ValueId() : node.outputs.front();
    const auto growingSizes = [&](ValueId value) {
        Sizes sizes = bench_.shape(value);
        std::erase_if(sizes, [&](Expr size) { return !trace_.isFreed(size) || trace_.hasBatch(size); });
        return sizes;
    };
    Int count = 0;
    for (const ValueId operand : node.inputs) {
        if (summedCounts_.contains(operand)) count = summedCounts_[operand];
    }
    const Family family = bench_.family(id);
    if (family == Family::Reduction || family == Family::Matrix) {
        Sizes lost = growingSizes(bench_.operand(id, 0));
        for (const Expr size : growingSizes(result)) {
            if (const auto kept = std::ranges::find(lost, size); kept != lost.end()) lost.erase(kept);
        }
        count = trace_.of(thaw::productOf(lost));
    } else if (family != Family::Arithmetic && family != Family::Layout && family != Family::Conversion) {
        count = 0;
    }
    if (count <= 2 || !result) return;
    if (family != Family::Arithmetic) summedCounts_[result] = count;
    const auto size = static_cast<double>(count);
    for (const ValueId operand : family == Family::Arithmetic ? node.inputs : std::vector<ValueId>()) {
        const Contents numbers = operand ? bench_.type(operand).contents.valueOr(Contents()) : Contents();
        const double number = numbers.size() == 1 ? numbers.front().real.value_or(0) : 0;
        for (const double suspect : {size, size - 1, std::sqrt(size), size / (size - 1)}) {
            if (std::abs(number / suspect - 1) < 1e-6 || std::abs(number * suspect - 1) < 1e-6)
                throw Refusal{
                    id, fmt::format("its constant {} may stand for the {} elements that were summed", number, count)};
        }
    }
}

} // namespace shapescope::thaw
