#pragma once

#include "core/infer/inference.h"

namespace shapescope {

/// The user's values for symbols, by name, so that they outlast a new inference.
using SymbolValues = std::map<std::string, Int>;

/// Sizes for an Inference's symbols. Making one never runs inference or layout again.
class Binding {
public:
    Binding() = default;
    /// A symbol takes the user's value, else the file's example, else what the graph forces it to be.
    Binding(const Inference& inference, const SymbolValues& chosen);

    MaybeInt value(SymbolId symbol) const { return values_[symbol]; }
    MaybeInt operator()(Expr expr) const { return evaluate(expr, values_); }
    /// The size of an axis of one of the inference's types. It is true even on the way to a broken constraint.
    MaybeInt sizeOf(const Dim& axis) const;
    /// Whether every symbol has a value.
    bool isComplete() const;
    MaybeInt elementCount(const TensorType& type) const;
    MaybeInt bytes(const TensorType& type) const { return bytesOf(type.dtype, elementCount(type)); }

    /// Whether the constraint is known not to hold at these sizes.
    bool breaks(const Constraint& constraint) const;
    /// The first such constraint, which is where the model would stop; null if there is none.
    const Constraint* firstBroken() const { return firstBroken_; }

private:
    const Inference* inference_ = nullptr;
    IdVector<SymbolId, MaybeInt> values_;
    const Constraint* firstBroken_ = nullptr;
};

/// Why the model cannot run at the binding's sizes, if it cannot.
std::optional<Diagnostic> sizeProblem(const Model& model, const Inference& inference, const Binding& binding,
                                      const SymbolNames& names);

/// The value of the one symbol in `expr` that has none in `values`, for which `expr` is `target`.
MaybeInt solveFor(SymbolId symbol, Expr expr, Int target, IdVector<SymbolId, MaybeInt> values);

} // namespace shapescope
