#pragma once

#include "core/thaw/thaw.h"

namespace shapescope::thaw {

/// The sizes at which the graph is known to be right, and which symbols are to leave them.
class Trace {
public:
    /// Throws Refusal if the size of a symbol cannot be told.
    Trace(const Model& model, const Inference& inference, const Request& request);

    const Assumptions& assumptions() const { return assumptions_; }
    bool freesAny() const { return !freed_.empty(); }
    const std::vector<SymbolId>& freed() const { return freed_; }
    /// Empty unless the batch is among the freed symbols.
    SymbolId batch() const { return batch_; }

    /// -1 for a size that is unknown, or that data decides.
    Int of(Expr size) const;
    bool isFreed(Expr size) const;
    bool hasBatch(Expr size) const;
    /// Whether the sizes agree wherever the trace is scaled up, although that may not be provable.
    bool agree(Expr a, Expr b) const;
    /// Whether the constraint leaves each freed symbol a real choice.
    bool leavesFree(const Constraint& constraint) const;

private:
    using Values = IdVector<SymbolId, MaybeInt>;

    Values valuesFor(Expr a, Expr b) const;

    Assumptions assumptions_;
    Values values_;
    std::vector<SymbolId> freed_;
    SymbolId batch_;
};

bool mentions(Expr size, SymbolId symbol);
Sizes sizesOf(const Shape& shape);

} // namespace shapescope::thaw
