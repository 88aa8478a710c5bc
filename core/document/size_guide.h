#pragma once

#include "core/analysis/binding.h"
#include "core/analysis/symbol_roles.h"
#include "core/findings/working_sizes.h"

namespace shapescope {

/// Helps a person to choose sizes: what to call each symbol, which sizes work, and which to start with. Making one
/// walks the graph; asking it is quick enough for a slider.
class SizeGuide {
public:
    SizeGuide(const Model& model, const Inference& inference);

    const SymbolNames& names() const { return names_; }

    /// Sizes for the free symbols that are not among the `chosen`: the file's own, else usual ones for their roles,
    /// moved as far as the constraints need. A symbol for which none is found that works is left out.
    SymbolValues examples(const SymbolValues& chosen) const;

    /// "any", "at most 512", "a multiple of 32", "at least past + seq".
    std::string demandText(SymbolId symbol, const SymbolNames& names) const;
    /// The sizes that a slider offers, rising. Each meets the constraints that mention no other symbol.
    std::vector<Int> steps(SymbolId symbol) const;
    /// The next size from `start` down that fits the `chosen` sizes of the other symbols.
    MaybeInt sizeUpTo(SymbolId symbol, Int start, const SymbolValues& chosen) const;
    /// The most that the constraints or a language model's configuration allow; kInfinity without such a limit.
    Int limitOf(SymbolId symbol) const;

private:
    struct Demands {
        findings::ConstraintList own;    ///< constraints that mention no other symbol
        findings::ConstraintList shared; ///< the other constraints
        findings::ConstraintList all;    ///< both, and the conditions of the expressions
    };
    class Chooser;

    std::string ownDemandText(SymbolId symbol, const SymbolNames& names) const;
    std::string sharedDemandText(SymbolId symbol, const SymbolNames& names) const;

    const Inference& inference_;
    SymbolRoles roles_;
    SymbolNames names_;
    IdVector<SymbolId, Demands> demands_;
    SymbolId context_; ///< of a language model without a graph
    Int longestContext_ = kInfinity;
    std::vector<SymbolId> order_; ///< the free symbols; a later one gives way to those before it
};

} // namespace shapescope
