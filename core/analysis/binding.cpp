#include "core/analysis/binding.h"

#include <fmt/format.h>
#include <algorithm>

namespace shapescope {

Binding::Binding(const Inference& inference, const SymbolValues& chosen)
    : inference_(&inference), values_(inference.symbols.size()) {
    for (const SymbolId id : inference.symbols.ids()) {
        if (!inference.symbols[id].used) continue;
        const auto found = chosen.find(inference.names[id]);
        values_[id] = found != chosen.end() ? found->second : inference.symbols[id].example;
    }
    for (const SymbolId id : inference.symbols.ids()) {
        if (!values_[id]) values_[id] = (*this)(inference.symbols[id].equals);
    }
    const auto isBroken = [&](const Constraint& each) { return breaks(each); };
    const auto broken = std::ranges::find_if(inference.constraints, isBroken);
    const auto unmet = std::ranges::find_if(inference.conditions, isBroken, &Condition::holds);
    const auto intact = static_cast<std::size_t>(broken - inference.constraints.begin());
    if (unmet != inference.conditions.end() && unmet->constraintsBefore <= intact) {
        firstUnmet_ = &*unmet;
    } else if (broken != inference.constraints.end()) {
        firstBroken_ = &*broken;
    }
    if (inference.atSizes && inference.atSizes->assumptions.pinned == pinned().pinned)
        atSizes_ = std::make_shared<const Binding>(rebound(*inference.atSizes));
}

MaybeInt Binding::operator()(Expr expr) const {
    return firstUnmet_ ? expr.constant() : evaluate(expr, values_);
}

Assumptions Binding::pinned() const {
    Assumptions assumptions = inference_->assumptions;
    for (const SymbolId id : values_.ids()) {
        if (values_[id] && inference_->symbols[id].kind == Symbol::Kind::Free)
            assumptions.pinned[inference_->names[id]] = *values_[id];
    }
    return assumptions;
}

Binding Binding::rebound(const Inference& other) const {
    // Data symbols are numbered as they turn up, so only their nodes tell which is which.
    const auto soleSymbolsByNode = [](const Inference& of) {
        std::map<NodeId, SymbolId> sole;
        for (const SymbolId id : of.symbols.ids()) {
            if (!of.symbols[id].isUsedData()) continue;
            const auto [entry, isNew] = sole.try_emplace(of.symbols[id].node, id);
            if (!isNew) entry->second = {};
        }
        return sole;
    };
    SymbolValues chosen = other.assumptions.pinned;
    std::map<NodeId, SymbolId> own = soleSymbolsByNode(*inference_);
    for (const auto& [node, id] : soleSymbolsByNode(other)) {
        if (id && own[node] && values_[own[node]]) chosen[other.names[id]] = *values_[own[node]];
    }
    return {other, chosen};
}

Binding Binding::with(std::shared_ptr<const Inference> numbers) const {
    Binding copy = *this;
    copy.atSizes_ = std::make_shared<const Binding>(rebound(*numbers));
    copy.numbers_ = std::move(numbers);
    return copy;
}

Binding Binding::atLimits() const {
    Binding copy = *this;
    for (const SymbolId id : values_.ids()) {
        const Symbol& symbol = inference_->symbols[id];
        if (values_[id] || !symbol.isUsedData()) continue;
        const Int most = std::min(symbol.range.max, copy(symbol.limit).value_or(kInfinity));
        if (most != kInfinity) copy.values_[id] = most;
    }
    if (atSizes_) copy.atSizes_ = std::make_shared<const Binding>(atSizes_->atLimits());
    return copy;
}

bool Binding::leavesSizesOpen() const {
    if (firstBroken_ || pinned().pinned.empty()) return false;
    const auto hasNoRoom = [&](const Symbol& each) {
        if (!each.isUsedData()) return false;
        const MaybeInt most = (*this)(each.limit);
        return most && *most <= each.range.min;
    };
    return firstUnmet_ || inference_->mayGainFromPinning || std::ranges::any_of(inference_->symbols, hasNoRoom);
}

MaybeInt Binding::sizeOf(const Dim& axis) const {
    const MaybeInt size = sizeByExpression(axis);
    if (size || !atSizes_ || !axis.from[0]) return size;
    const Cause& cause = inference_->causes[axis.from[0]];
    const std::optional<Shape>& general = inference_->types[cause.value].shape;
    const std::optional<Shape>& sized = atSizes_->inference_->types[cause.value].shape;
    if (cause.isElement || !general || !sized || general->size() != sized->size() || cause.index >= sized->size())
        return std::nullopt;
    // A sequence's length only borrows the cause of the axis that it was computed from.
    if (axis.reason != Reason::Carried || (*general)[cause.index].size != axis.size) return std::nullopt;
    return atSizes_->sizeOf((*sized)[cause.index]);
}

std::optional<std::vector<MaybeInt>> Binding::sizesOf(ValueId value) const {
    const std::optional<Shape>& shape = inference_->types[value].shape;
    if (atSizes_ && (!shape || firstUnmet_)) return atSizes_->sizesOf(value);
    if (!shape) return std::nullopt;
    std::vector<MaybeInt> sizes;
    for (const Dim& axis : *shape) sizes.push_back(sizeOf(axis));
    return sizes;
}

MaybeInt Binding::sizeByExpression(const Dim& axis) const {
    if (firstUnmet_ && (!axis.from[0] || axis.from[0].index() >= firstUnmet_->causesBefore)) return std::nullopt;
    Expr expr = axis.size;
    if (firstBroken_ || firstUnmet_) {
        const auto earlier = inference_->unsimplified.find(axis.from[0]);
        if (earlier != inference_->unsimplified.end()) expr = earlier->second;
    }
    const MaybeInt size = evaluate(expr, values_);
    return size >= 0 ? size : std::nullopt;
}

bool Binding::isComplete() const {
    return std::ranges::all_of(values_.ids(),
                               [&](SymbolId id) { return values_[id] || !inference_->symbols[id].used; });
}

MaybeInt Binding::elementCount(const TensorType& type) const {
    if (!type.shape || !type.isTensor()) return std::nullopt;
    MaybeInt count = 1;
    for (const Dim& dim : *type.shape) count = checkedMultiply(count, sizeByExpression(dim));
    return count;
}

bool Binding::breaks(const Constraint& constraint) const {
    const MaybeInt a = (*this)(constraint.a.size);
    const MaybeInt b = (*this)(constraint.b.size);
    return a && b && !constraint.holdsFor(*a, *b);
}

std::optional<Diagnostic> sizeProblem(const Model& model, const Inference& inference, const Binding& binding,
                                      const SymbolNames& names) {
    for (const SymbolId id : inference.symbols.ids()) {
        const MaybeInt value = binding.value(id);
        if (value && !inference.symbols[id].declaredRange.contains(*value)) {
            return Diagnostic{Severity::Error, RuleId::BrokenConstraint,
                              fmt::format("{} = {} is outside the range that the file allows.", names[id], *value)};
        }
    }
    const Constraint* broken = binding.firstBroken();
    if (!broken && binding.atSizes() && binding.firstUnmet()) return problemAtPinnedSizes(model, *binding.atSizes());
    if (!broken) return std::nullopt;
    return Diagnostic{Severity::Error, RuleId::BrokenConstraint,
                      fmt::format("At these sizes the model stops at {}, which needs: {}.",
                                  model.nodes[broken->node].name, describe(*broken, names)),
                      broken->node};
}

std::optional<Diagnostic> problemAtPinnedSizes(const Model& model, const Binding& binding) {
    const Inference& inference = binding.inference();
    const auto failure = std::ranges::find(inference.diagnostics, RuleName(RuleId::CannotRun), &Diagnostic::rule);
    if (failure == inference.diagnostics.end()) {
        if (!binding.firstBroken()) return std::nullopt;
        return sizeProblem(model, inference, binding, inference.names);
    }
    return Diagnostic{Severity::Error, RuleId::BrokenConstraint, "At these sizes " + failure->message, failure->node};
}

MaybeInt solveFor(SymbolId symbol, Expr expr, Int target, IdVector<SymbolId, MaybeInt> values) {
    // Shapes grow or shrink steadily with a symbol, so bisect; the answer is checked either way.
    const auto at = [&](Int value) {
        values[symbol] = value;
        return evaluate(expr, values).value_or(kMaxInt);
    };
    constexpr Int kLargest = Int{1} << 48;
    const bool rising = at(1) <= at(kLargest);
    Int low = 0;
    for (Int high = std::max(kLargest, target); low < high;) {
        const Int middle = low + (high - low) / 2;
        const bool isShort = rising ? at(middle) < target : at(middle) > target;
        if (isShort) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return at(low) == target ? MaybeInt(low) : std::nullopt;
}

} // namespace shapescope
