#pragma once

#include "core/compare/comparison.h"

// A comparison in the order in which a person wants to go through it.

namespace shapescope {

/// Somewhere to look: nodes, or else a value.
struct ChangedPlace {
    Both<std::vector<NodeId>> nodes = {}; ///< the most telling first
    Both<ValueId> values = {};
    std::string detail = {}; ///< what the headline leaves out
};

struct ListedChange {
    std::string headline;
    Change::Kind kind = Change::Kind::Changed;
    std::vector<ChangedPlace> places = {};
};

/// The most telling first: a NaN or an infinity, then inputs and outputs, then layers that multiply, other operators,
/// and last those that only move or convert numbers. Among equals, that with more parameters, then with more nodes.
std::vector<ListedChange> listChanges(const Both<const Document*>& documents, const Comparison& comparison);

} // namespace shapescope
