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
    /// Unknown at sizes for which the inference's expressions are not written.
    MaybeInt operator()(Expr expr) const;
    /// The size of an axis of one of the inference's types. It is true even on the way to a broken constraint.
    MaybeInt sizeOf(const Dim& axis) const;
    /// All the sizes of a value; nothing if its rank is unknown. These sizes may settle a rank that is open in general.
    std::optional<std::vector<MaybeInt>> sizesOf(ValueId value) const;
    /// Whether every symbol has a value.
    bool isComplete() const;
    MaybeInt elementCount(const TensorType& type) const;
    MaybeInt bytes(const TensorType& type) const { return bytesOf(type.dtype, elementCount(type)); }

    /// Whether the constraint is known not to hold at these sizes.
    bool breaks(const Constraint& constraint) const;
    /// The first such constraint, which is where the model would stop; null if there is none.
    const Constraint* firstBroken() const { return firstBroken_; }
    /// The first condition of the expressions that these sizes do not meet; null if there is none.
    const Condition* firstUnmet() const { return firstUnmet_; }

    /// Whether inference with these sizes pinned may tell sizes that the expressions do not.
    bool leavesSizesOpen() const;
    /// The inference's assumptions, with each free symbol that has a value pinned to it.
    Assumptions pinned() const;
    /// The same values, for an inference under the `pinned` assumptions.
    Binding rebound(const Inference& other) const;
    /// The binding of `Inference::atSizes`, if that was made at these sizes; else null.
    const Binding* atSizes() const { return atSizes_.get(); }
    /// A copy that asks `numbers`, an inference under the `pinned` assumptions, what the expressions leave open.
    Binding with(std::shared_ptr<const Inference> numbers) const;
    /// A copy in which each size that data decides is as large as it can be, unless it has a value or no limit.
    Binding atLimits() const;
    const Inference& inference() const { return *inference_; }

private:
    MaybeInt sizeByExpression(const Dim& axis) const;

    const Inference* inference_ = nullptr;
    IdVector<SymbolId, MaybeInt> values_;
    const Constraint* firstBroken_ = nullptr;
    const Condition* firstUnmet_ = nullptr;
    std::shared_ptr<const Binding> atSizes_;
    std::shared_ptr<const Inference> numbers_; ///< keeps that of `atSizes_` alive, if no Inference does
};

/// Why the model cannot run at the binding's sizes, if it cannot.
std::optional<Diagnostic> sizeProblem(const Model& model, const Inference& inference, const Binding& binding,
                                      const SymbolNames& names);

/// Where a run stops, for a binding of an inference with pinned sizes.
std::optional<Diagnostic> problemAtPinnedSizes(const Model& model, const Binding& binding);

/// The value of the one symbol in `expr` that has none in `values`, for which `expr` is `target`.
MaybeInt solveFor(SymbolId symbol, Expr expr, Int target, IdVector<SymbolId, MaybeInt> values);

} // namespace shapescope
