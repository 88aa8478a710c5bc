#pragma once

#include "core/thaw/amendments.h"
#include "core/thaw/choices.h"

namespace shapescope::thaw {

/// Deals with the constants that would not stop a run at other sizes, but make it give other results: the bounds of a
/// slice, the target of a resize. Where it cannot tell what one stands for, it throws Refusal.
class SilentConstants {
public:
    SilentConstants(Workbench& bench, const Axes& axes, Choices& choices, Amendments& amendments)
        : bench_(bench), trace_(bench.trace()), axes_(axes), choices_(choices), amendments_(amendments) {}

    /// Before the node is inferred.
    void reread(NodeId id, Numbers& argument);
    /// After it.
    void check(NodeId id);

private:
    Sizes axesNamed(NodeId id, std::size_t count, bool areLast);
    Expr likeliestSize(Int traced, Expr from, std::size_t fromEnd, bool& isOfInput) const;
    void rereadTarget(NodeId id, Numbers& argument);
    void rereadBounds(NodeId id, Numbers& argument);
    Expr rereadBound(NodeId id, const Factors& axis, Int bound);
    void rereadParts(NodeId id, Numbers& argument);
    void checkIndices(NodeId id);
    void checkWindow(NodeId id);
    void checkDivisor(NodeId id);
    void checkLengths(NodeId id);

    Workbench& bench_;
    const Trace& trace_;
    const Axes& axes_;
    Choices& choices_;
    Amendments& amendments_;
    std::unordered_map<ValueId, Int> summedCounts_; ///< how many elements each was reduced from, in the trace
};

} // namespace shapescope::thaw
