#pragma once

#include "core/infer/inference.h"

namespace shapescope::findings {

using TrialValues = IdVector<SymbolId, MaybeInt>;
using ConstraintList = std::vector<const Constraint*>;

/// Looks for sizes at which constraints hold. Its work is limited, so it may miss sizes that work, but those that it
/// gives do hold. A constraint with a symbol that has no value counts as met.
class SizeSearch {
public:
    enum class Way : std::int8_t { Down = -1, Up = 1 };

    /// It tries its sizes in `values`, and puts back what was there.
    SizeSearch(const Inference& inference, TrialValues& values) : inference_(inference), values_(values) {}

    bool works(SymbolId symbol, Int size, const ConstraintList& constraints);
    /// The first size from `start` on that works. Of a short run of such sizes it is the roundest: 128 of 121 to 128.
    MaybeInt next(SymbolId symbol, Int start, Way way, const ConstraintList& constraints);
    /// `wanted` if it works, else the nearer of the two that are next to it.
    MaybeInt nearest(SymbolId symbol, Int wanted, const ConstraintList& constraints);
    bool isSpent() const { return trialsLeft_ <= 0; }

private:
    const Constraint* firstBrokenAt(SymbolId symbol, Int size, const ConstraintList& constraints);
    MaybeInt turningPoint(SymbolId symbol, Int start, Way way, const Constraint& constraint);
    Int roundestOfRun(SymbolId symbol, Int first, Way way, const ConstraintList& constraints);

    const Inference& inference_;
    TrialValues& values_;
    Int trialsLeft_ = 200'000;
};

/// "a multiple of 4", or more generally which remainders work. Empty unless the constraints, which mention no other
/// symbol, repeat with a short period. `values` is only room to work in.
std::string periodText(const Inference& inference, SymbolId symbol, const ConstraintList& own, TrialValues& values);
/// Whether the symbol's lower bound rules out a size that its period allows.
bool rulesOutMore(const Inference& inference, SymbolId symbol, const ConstraintList& own, TrialValues& values);

} // namespace shapescope::findings
