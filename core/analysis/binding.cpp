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
    const auto broken =
        std::ranges::find_if(inference.constraints, [&](const Constraint& each) { return breaks(each); });
    if (broken != inference.constraints.end()) firstBroken_ = &*broken;
}

MaybeInt Binding::sizeOf(const Dim& axis) const {
    Expr expr = axis.size;
    if (firstBroken_) {
        const auto earlier = inference_->unsimplified.find(axis.from[0]);
        if (earlier != inference_->unsimplified.end()) expr = earlier->second;
    }
    const MaybeInt size = (*this)(expr);
    return size >= 0 ? size : std::nullopt;
}

bool Binding::isComplete() const {
    return std::ranges::all_of(values_.ids(),
                               [&](SymbolId id) { return values_[id] || !inference_->symbols[id].used; });
}

MaybeInt Binding::elementCount(const TensorType& type) const {
    if (!type.shape || !type.isTensor()) return std::nullopt;
    MaybeInt count = 1;
    for (const Dim& dim : *type.shape) count = checkedMultiply(count, sizeOf(dim));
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
                              fmt::format("{} = {} is outside its range.", names[id], *value)};
        }
    }
    const Constraint* broken = binding.firstBroken();
    if (!broken) return std::nullopt;
    return Diagnostic{Severity::Error, RuleId::BrokenConstraint,
                      fmt::format("At these sizes the model stops at {}, which needs: {}.",
                                  model.nodes[broken->node].name, describe(*broken, names)),
                      broken->node};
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
