#include "core/findings/feasible.h"

#include <algorithm>
#include <utility>

namespace shapescope::findings {
namespace {

constexpr Int kMostCandidates = 1 << 16;
constexpr Int kMostTrials = 1'000'000;

/// Narrows one constraint at a time: a value stays only if some values of the constraint's other symbols go with it.
class Narrower {
public:
    Narrower(const Inference& inference, const IdVector<SymbolId, MaybeInt>& given)
        : inference_(inference), given_(given), trial_(given) {}

    Feasible run() {
        Int candidatesLeft = kMostTrials;
        for (const SymbolId id : inference_.symbols.ids()) {
            const Symbol& symbol = inference_.symbols[id];
            const Int most = std::max<Int>(symbol.range.max, -1);
            // From the declared start, so that the constraint that rules a small value out is the one that is blamed.
            const Int declared = std::max<Int>(symbol.declaredRange.min, 0);
            const Int least = most - declared < kMostCandidates ? declared : std::max<Int>(symbol.range.min, 0);
            if (given_[id] || symbol.kind != Symbol::Kind::Free ||
                most - least >= std::min(kMostCandidates, candidatesLeft))
                continue;
            candidatesLeft -= std::max<Int>(most - least, 0);
            std::vector<Int>& values = result_.values[id];
            for (Int step = 0; step <= most - least; ++step) values.push_back(least + step);
        }
        for (bool changed = true; std::exchange(changed, false) && trialsLeft_ > 0;) {
            for (const Constraint& constraint : inference_.constraints) {
                changed = narrow(constraint) || changed;
                if (result_.impossible) return std::move(result_);
            }
        }
        return std::move(result_);
    }

private:
    bool narrow(const Constraint& constraint) {
        std::vector<SymbolId> open = symbolsIn(constraint);
        std::erase_if(open, [&](SymbolId id) { return given_[id].has_value(); });
        MaybeInt combinations = 1;
        for (const SymbolId id : open)
            combinations = result_.values.contains(id) ? checkedMultiply(combinations, std::ssize(result_.values[id]))
                                                       : std::nullopt;
        if (!combinations || *combinations > trialsLeft_) return false;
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
        return changed;
    }

    const Inference& inference_;
    const IdVector<SymbolId, MaybeInt>& given_;
    IdVector<SymbolId, MaybeInt> trial_;
    Feasible result_;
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
    return Narrower(inference, given).run();
}

} // namespace shapescope::findings
