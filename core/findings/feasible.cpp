#include "core/findings/feasible.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace shapescope::findings {
namespace {

constexpr Int kMostCandidates = 1 << 16;
constexpr Int kMostTrials = 1'000'000;
// Exporters write a bound past this, such as 2^31 - 2, for an axis that has none.
constexpr Int kLongestAxis = Int{1} << 30;

/// Narrows one constraint at a time: a value stays only if some values of the constraint's other symbols go with it.
class Narrower {
public:
    Narrower(const Inference& inference, const IdVector<SymbolId, MaybeInt>& given)
        : inference_(inference), given_(given), trial_(given) {}

    Feasible run() {
        listCandidates();
        bool changed = true;
        while (changed) {
            changed = false;
            result_.cutShort.clear();
            for (const Constraint& constraint : inference_.constraints) {
                changed = narrow(constraint) || changed;
                if (result_.impossible) return std::move(result_);
            }
        }
        return std::move(result_);
    }

private:
    void listCandidates() {
        Int candidatesLeft = kMostTrials;
        for (const SymbolId id : inference_.symbols.ids()) {
            const Symbol& symbol = inference_.symbols[id];
            if (given_[id] || symbol.kind != Symbol::Kind::Free) continue;
            const Int most = std::max<Int>(symbol.range.max, -1);
            // From the declared start, so that the constraint that rules a small value out is the one that is blamed.
            const Int declared = std::max<Int>(symbol.declaredRange.min, 0);
            const Int least = most - declared < kMostCandidates ? declared : std::max<Int>(symbol.range.min, 0);
            if (most - least >= std::min(kMostCandidates, candidatesLeft)) continue;
            candidatesLeft -= std::max<Int>(most - least, 0);
            std::vector<Int>& values = result_.values[id];
            for (Int step = 0; step <= most - least; ++step) values.push_back(least + step);
        }
    }

    /// Nothing if a symbol's values are not listed.
    MaybeInt combinationsOf(const std::vector<SymbolId>& symbols) const {
        MaybeInt combinations = 1;
        for (const SymbolId id : symbols) {
            const auto values = result_.values.find(id);
            if (values == result_.values.end()) return std::nullopt;
            combinations = checkedMultiply(combinations, std::ssize(values->second));
        }
        return combinations;
    }

    void skip(const Constraint& constraint, const std::vector<SymbolId>& open) {
        // Endless values are no matter of a limit, and a symbol's range already holds a bound on it alone.
        const auto isEndless = [&](SymbolId id) { return inference_.symbols[id].range.max > kLongestAxis; };
        const bool isPlainBound = constraint.kind == Constraint::Kind::AtLeast && open.size() == 1 &&
                                  (asSymbol(constraint.a.size) || asSymbol(constraint.b.size));
        if (!isPlainBound && std::ranges::none_of(open, isEndless)) result_.cutShort.insert(open.begin(), open.end());
    }

    /// Returns whether any value went.
    bool narrow(const Constraint& constraint) {
        std::vector<SymbolId> open = symbolsIn(constraint);
        std::erase_if(open, [&](SymbolId id) { return given_[id].has_value(); });
        const MaybeInt combinations = combinationsOf(open);
        // Values only ever go, so the same number of combinations means that nothing has changed for this constraint.
        if (combinations && combinations == combinationsLeft_[&constraint]) return false;
        if (!combinations || *combinations > trialsLeft_) {
            skip(constraint, open);
            return false;
        }
        trialsLeft_ -= *combinations;
        std::vector<std::set<Int>> supported(open.size());
        bool any = false;
        for (Int combination = 0; combination < *combinations; ++combination) {
            Int rest = combination;
            for (const SymbolId id : open) {
                const std::vector<Int>& values = result_.values[id];
                trial_[id] = values[static_cast<std::size_t>(rest % std::ssize(values))];
                rest /= std::ssize(values);
            }
            if (isBroken(constraint, trial_)) continue;
            any = true;
            for (std::size_t i = 0; i < open.size(); ++i)
                supported[i].insert(supported[i].end(), trial_[open[i]].value_or(0));
        }
        if (!any) result_.impossible = &constraint;
        bool changed = false;
        for (std::size_t i = 0; i < open.size() && any; ++i) {
            changed = changed || supported[i].size() != result_.values[open[i]].size();
            result_.values[open[i]].assign(supported[i].begin(), supported[i].end());
        }
        combinationsLeft_[&constraint] = combinationsOf(open);
        return changed;
    }

    const Inference& inference_;
    const IdVector<SymbolId, MaybeInt>& given_;
    IdVector<SymbolId, MaybeInt> trial_;
    Feasible result_;
    std::unordered_map<const Constraint*, MaybeInt> combinationsLeft_; ///< after it was last tried
    Int trialsLeft_ = kMostTrials;
};

} // namespace

std::vector<SymbolId> symbolsIn(const Constraint& constraint) {
    std::vector<SymbolId> symbols;
    std::ranges::set_union(symbolsOf(constraint.a.size), symbolsOf(constraint.b.size), std::back_inserter(symbols));
    return symbols;
}

bool isBroken(const Constraint& constraint, const IdVector<SymbolId, MaybeInt>& values) {
    const MaybeInt a = evaluate(constraint.a.size, values);
    const MaybeInt b = evaluate(constraint.b.size, values);
    return a && b && !constraint.holdsFor(*a, *b);
}

Feasible feasibleValues(const Inference& inference, const IdVector<SymbolId, MaybeInt>& given) {
    // Outside a condition, the constraints may not be the model's.
    const auto isUnmet = [&](const Condition& each) { return isBroken(each.holds, given); };
    if (std::ranges::any_of(inference.conditions, isUnmet)) return {};
    return Narrower(inference, given).run();
}

} // namespace shapescope::findings
