#pragma once

#include "core/thaw/amendments.h"

namespace shapescope::thaw {

/// What to do about a demand that would freeze a symbol again.
struct Remedy {
    NodeId redoFrom;
    std::optional<std::pair<std::size_t, Repetition>> repeated = {}; ///< an input of the demanding node
};

/// Follows the stale side of a demand back to the constant that it came from, and amends that. It throws Refusal if
/// that is a weight, or if it finds none.
class ConflictSolver {
public:
    ConflictSolver(Workbench& bench, const Axes& axes, Amendments& amendments)
        : bench_(bench), trace_(bench.trace()), axes_(axes), amendments_(amendments) {}

    /// Nothing for a demand that is part of the model, such as that a height is even.
    std::optional<Remedy> solve(NodeId id, const Constraint& demand);
    /// Makes one axis of an input of the node have this size.
    Remedy grow(NodeId id, std::size_t input, std::size_t axis, Expr size);

private:
    /// A size on its way back.
    struct Lead {
        CauseId cause;
        NodeId user;
        Factors wanted;
    };

    const Cause& cause(CauseId id) const { return bench_.inference().causes[id]; }
    Expr sizeAt(CauseId id) const;
    Expr sizeOf(const Dim& side) const;
    Factors factorsOf(const Dim& side) const;
    std::optional<Slot> slotAt(CauseId id) const;
    NodeId producerOf(ValueId value) const;
    std::optional<Lead> throughView(const Lead& lead, NodeId view) const;
    std::optional<Lead> throughJoin(const Lead& lead, NodeId join) const;
    Lead followed(Lead lead) const;
    std::optional<Remedy> overruleGuess(NodeId id, const Dim& side, const Dim& other);
    std::optional<Lead> tableForEachSample(NodeId id, const Constraint& demand) const;
    Remedy repeat(NodeId id, const Lead& start);
    Remedy amend(NodeId id, const Lead& start);
    Remedy amendSum(NodeId id, const Lead& lead);
    Remedy growConstant(const Lead& lead, OperandKey operand);
    Remedy set(NodeId id, const Slot& slot, Expr size);
    [[noreturn]] void giveUp(NodeId id, Expr size) const;

    Workbench& bench_;
    const Trace& trace_;
    const Axes& axes_;
    Amendments& amendments_;
};

} // namespace shapescope::thaw
