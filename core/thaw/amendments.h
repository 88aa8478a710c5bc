#pragma once

#include "core/thaw/patterns.h"

namespace shapescope::thaw {

/// One number of an argument of sizes.
struct Slot {
    NodeId node;
    std::string argument;
    std::size_t index = 0;

    auto operator<=>(const Slot&) const = default;
};

using OperandKey = std::pair<NodeId, std::size_t>;

/// What a pass has learnt so far. It holds when the pass goes back to an earlier node.
struct Amendments {
    std::map<Slot, Expr> sizes;
    std::set<Slot> guessed; ///< any later demand overrules these
    std::set<Slot> kept;    ///< read as true constants
    std::map<OperandKey, Growth> growth;
    std::unordered_map<ValueId, std::pair<NodeId, Numbers>> arguments; ///< by the value that stands in for each
    std::unordered_map<ValueId, OperandKey> operands;                  ///< the same
};

} // namespace shapescope::thaw
