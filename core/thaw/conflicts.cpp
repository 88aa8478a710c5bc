#include "core/thaw/conflicts.h"

#include <fmt/format.h>
#include <algorithm>

#include "core/base/text.h"

namespace shapescope::thaw {

Expr ConflictSolver::sizeAt(CauseId id) const {
    const Cause& at = cause(id);
    const TensorType& type = bench_.type(at.value);
    if (at.isElement)
        return type.contents && at.index < type.contents->size() ? (*type.contents)[at.index].value.size : Expr();
    const Sizes shape = bench_.shape(at.value);
    return at.index < shape.size() ? shape[at.index] : Expr();
}

/// The ledger cancels what both sides share, so the axis itself says more.
Expr ConflictSolver::sizeOf(const Dim& side) const {
    return side.from[0] && !side.from[1] && side.reason == Reason::Carried ? sizeAt(side.from[0]) : side.size;
}

Factors ConflictSolver::factorsOf(const Dim& side) const {
    const Expr size = sizeOf(side);
    const bool isAxis = side.from[0] && !cause(side.from[0]).isElement && sizeAt(side.from[0]) == size;
    return isAxis ? axes_.of(cause(side.from[0]).value, cause(side.from[0]).index) : axes_.of(size);
}

std::optional<Slot> ConflictSolver::slotAt(CauseId id) const {
    const auto found = amendments_.arguments.find(cause(id).value);
    if (!cause(id).isElement || found == amendments_.arguments.end()) return std::nullopt;
    return Slot{found->second.first, found->second.second.name, cause(id).index};
}

NodeId ConflictSolver::producerOf(ValueId value) const {
    const Model& model = bench_.model();
    const bool isComputed = value.index() < model.values.size() && !model.values[value].constant;
    return isComputed ? model.values[value].producer : NodeId();
}

std::optional<ConflictSolver::Lead> ConflictSolver::throughView(const Lead& lead, NodeId view) const {
    const ValueId operand = bench_.operand(view, 0);
    const Sizes after = bench_.shape(cause(lead.cause).value);
    const Sizes before = bench_.shape(operand);
    const auto startOf = [&](const Sizes& shape, std::size_t axis) {
        return trace_.of(thaw::productOf(std::span(shape).first(axis)));
    };
    Int start = startOf(after, cause(lead.cause).index);
    std::vector<Factors> candidates{lead.wanted};
    for (const Expr factor : lead.wanted) candidates.push_back({factor});
    for (std::size_t i = 0; i < candidates.size(); ++i) {
        const Expr wanted = thaw::productOf(candidates[i]);
        for (std::size_t axis = 0; axis < before.size(); ++axis) {
            const bool isThere = startOf(before, axis) == start && trace_.of(before[axis]) == trace_.of(wanted);
            if (isThere && trace_.of(wanted) > 1 && !trace_.agree(before[axis], wanted))
                return Lead{bench_.type(operand).shape.value()[axis].from[0], view, candidates[i]};
        }
        if (i > 0) start *= trace_.of(wanted);
    }
    return std::nullopt;
}

std::optional<ConflictSolver::Lead> ConflictSolver::throughJoin(const Lead& lead, NodeId join) const {
    const std::vector<Factors> parts = axes_.partsOf(lead.wanted);
    const std::size_t axis = cause(lead.cause).index;
    const std::vector<ValueId>& operands = bench_.node(join).inputs;
    if (parts.size() != operands.size()) return std::nullopt;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        const Sizes shape = bench_.shape(operands[i]);
        const Expr wanted = thaw::productOf(parts[i]);
        if (axis >= shape.size() || trace_.of(shape[axis]) != trace_.of(wanted)) return std::nullopt;
        if (!trace_.agree(shape[axis], wanted))
            return Lead{bench_.type(operands[i]).shape.value()[axis].from[0], join, parts[i]};
    }
    return std::nullopt;
}

/// As far as the size is only handed on.
ConflictSolver::Lead ConflictSolver::followed(Lead lead) const {
    while (!slotAt(lead.cause)) {
        const Cause& at = cause(lead.cause);
        const NodeId producer = producerOf(at.value);
        if (!producer && !at.isElement) break;
        std::optional<Lead> next;
        if (!at.isElement && hasTrait(bench_.op(producer), Trait::View)) {
            next = throughView(lead, producer);
        } else if (producer && at.reason == Reason::Joined) {
            next = throughJoin(lead, producer);
        } else if (at.from[0] && !at.from[1] && sizeAt(at.from[0]) == sizeAt(lead.cause)) {
            next = Lead{at.from[0], producer, lead.wanted};
        }
        if (!next) break;
        lead = std::move(*next);
    }
    return lead;
}

void ConflictSolver::giveUp(NodeId id, Expr size) const {
    throw Refusal{id, fmt::format("it needs {} to be {}, and no constant was found that stands for it",
                                  bench_.text(size), trace_.of(size))};
}

Remedy ConflictSolver::set(NodeId id, const Slot& slot, Expr size) {
    if (amendments_.kept.contains(slot) || !amendments_.sizes.emplace(slot, size).second) giveUp(id, size);
    return {slot.node};
}

std::optional<Remedy> ConflictSolver::overruleGuess(NodeId id, const Dim& side, const Dim& other) {
    if (!side.from[0] || side.from[1] || !trace_.isFreed(sizeOf(other))) return std::nullopt;
    const std::optional<Slot> slot = slotAt(followed({side.from[0], id, factorsOf(other)}).cause);
    const bool isGuess = slot && amendments_.guessed.contains(*slot) && !amendments_.sizes.contains(*slot);
    if (!isGuess || trace_.of(sizeOf(side)) != trace_.of(sizeOf(other))) return std::nullopt;
    return set(id, *slot, sizeOf(other));
}

/// A table with a row for each sample needs only to be as long as the batch. The ledger keeps that as a bound of the
/// symbol, whose two causes are the batch and the table's axis.
std::optional<ConflictSolver::Lead> ConflictSolver::tableForEachSample(NodeId id, const Constraint& demand) const {
    const CauseId samples = demand.b.from[0];
    const CauseId rows = demand.b.from[1];
    if (demand.kind != Constraint::Kind::AtLeast || !rows || !samples) return std::nullopt;
    const Expr batch = sizeAt(samples);
    if (!trace_.hasBatch(batch) || cause(rows).isElement || sizeAt(rows) != trace_.of(batch)) return std::nullopt;
    return Lead{rows, id, axes_.of(batch)};
}

std::optional<Remedy> ConflictSolver::solve(NodeId id, const Constraint& demand) {
    const bool isEquality = demand.kind == Constraint::Kind::Equal || demand.kind == Constraint::Kind::Broadcast;
    if (isEquality) {
        if (std::optional<Remedy> remedy = overruleGuess(id, demand.b, demand.a)) return remedy;
        if (std::optional<Remedy> remedy = overruleGuess(id, demand.a, demand.b)) return remedy;
    }
    if (trace_.leavesFree(demand)) return std::nullopt;
    if (const std::optional<Lead> table = tableForEachSample(id, demand)) return amend(id, *table);
    const auto lacks = [&](const Dim& side, const Dim& other) {
        return std::ranges::any_of(trace_.freed(), [&](SymbolId symbol) {
            return mentions(sizeOf(other), symbol) && !mentions(sizeOf(side), symbol);
        });
    };
    const bool isFirstStale = lacks(demand.a, demand.b);
    const Dim& stale = isFirstStale ? demand.a : demand.b;
    const Dim& fresh = isFirstStale ? demand.b : demand.a;
    const bool isCurable = isEquality && isFirstStale != lacks(demand.b, demand.a) && stale.from[0] &&
                           trace_.of(sizeOf(stale)) == trace_.of(sizeOf(fresh));
    if (!isCurable) throw Refusal{id, "it needs " + describe(demand, bench_.inference().names)};
    if (sizeAt(stale.from[0]) != sizeOf(stale)) giveUp(id, sizeOf(fresh));
    return amend(id, {stale.from[0], id, factorsOf(fresh)});
}

Remedy ConflictSolver::grow(NodeId id, std::size_t input, std::size_t axis, Expr size) {
    return amend(id, {bench_.type(bench_.operand(id, input)).shape.value()[axis].from[0], id, axes_.of(size)});
}

/// A trace of one sample shows what each sample needs, whatever computes it.
Remedy ConflictSolver::repeat(NodeId id, const Lead& start) {
    const Expr wanted = thaw::productOf(start.wanted);
    const Lead end = followed(start);
    const std::optional<Slot> slot = slotAt(end.cause);
    const bool isShape = slot && hasWord("shape size", slot->argument);
    if (isShape && trace_.of(sizeAt(end.cause)) == trace_.of(wanted)) return set(id, *slot, wanted);
    const Cause& at = cause(start.cause);
    const std::vector<ValueId>& inputs = bench_.node(id).inputs;
    const auto input = std::ranges::find(inputs, at.value);
    const Expr samples = start.wanted.front();
    if (input == inputs.end() || at.isElement || asSymbol(samples) != trace_.batch()) giveUp(id, wanted);
    if (bench_.type(at.value).fromData)
        throw Refusal{id, "one of its operands has the batch and another has not; name the batch in every input"};
    return {id, std::pair(static_cast<std::size_t>(input - inputs.begin()), Repetition{at.index, samples})};
}

Remedy ConflictSolver::amend(NodeId id, const Lead& start) {
    const Expr wanted = thaw::productOf(start.wanted);
    const Expr stale = sizeAt(start.cause);
    const bool lacksOnlyOneSample = trace_.hasBatch(wanted) && !trace_.hasBatch(stale) &&
                                    trace_.of(bench_.inference().symbols[trace_.batch()].expr) == 1;
    if (lacksOnlyOneSample) return repeat(id, start);

    const Lead end = followed(start);
    if (const std::optional<Slot> slot = slotAt(end.cause)) return set(id, *slot, thaw::productOf(end.wanted));
    const ValueId origin = cause(end.cause).value;
    if (const auto given = amendments_.operands.find(origin); given != amendments_.operands.end())
        return growConstant(end, given->second);
    const Model& model = bench_.model();
    if (origin.index() >= model.values.size() || producerOf(origin)) return amendSum(id, end);
    if (model.isEntryInput(origin)) {
        throw Refusal{id, fmt::format("it needs axis {} of the input {} to be {} too", cause(end.cause).index,
                                      model.values[origin].label(), bench_.text(thaw::productOf(end.wanted)))};
    }
    const std::vector<ValueId>& inputs = bench_.node(end.user).inputs;
    const auto input = std::ranges::find(inputs, origin);
    if (input == inputs.end() || cause(end.cause).isElement) giveUp(id, wanted);
    return growConstant(end, {end.user, static_cast<std::size_t>(input - inputs.begin())});
}

Remedy ConflictSolver::growConstant(const Lead& lead, OperandKey operand) {
    Growth& growth = amendments_.growth[operand];
    if (!growth.emplace(cause(lead.cause).index, axes_.partsOf(lead.wanted)).second)
        giveUp(operand.first, thaw::productOf(lead.wanted));
    return {operand.first};
}

/// For a size that one node computes from several numbers, as a range does from its limit.
Remedy ConflictSolver::amendSum(NodeId id, const Lead& lead) {
    const Expr wanted = thaw::productOf(lead.wanted);
    const Int traced = trace_.of(wanted);
    std::vector<std::pair<Slot, Int>> slots;
    for (const CauseId source : cause(lead.cause).from) {
        const bool isNumber = source && cause(source).isElement;
        const std::optional<Slot> slot = isNumber ? slotAt(followed({source, id, {}}).cause) : std::nullopt;
        if (const MaybeInt number = slot ? sizeAt(source).constant() : std::nullopt) slots.emplace_back(*slot, *number);
    }
    for (const auto& [slot, number] : slots) {
        if (std::abs(number) == traced) return set(id, slot, number < 0 ? -wanted : wanted);
    }
    // An end that follows a small start, as in arange(2, 2 + seq).
    for (const auto& [slot, number] : slots) {
        if (hasWord("limit end ends", slot.argument) && number > traced && number < 2 * traced)
            return set(id, slot, wanted + (number - traced));
    }
    giveUp(producerOf(cause(lead.cause).value) ? producerOf(cause(lead.cause).value) : id, wanted);
}

} // namespace shapescope::thaw
