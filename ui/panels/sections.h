#pragma once

#include "ui/panels/page.h"
#include "ui/state/live_formulas.h"

// Parts that several pages have.

namespace shapescope {

/// The chain for the axis that the user has asked about.
void addWhy(Page& page, const Why& why);

/// Each finding with its nodes, its line of Python and what to change.
void addFindings(Page& page, const Findings& all);
/// Only the messages of those that name the node.
void addFindingsAt(Page& page, const Findings& all, NodeId node);

/// What the nodes cost together, as numbers at the binding's sizes and, once they have arrived, as expressions.
void addCosts(Page& page, const Binding& binding, LiveFormulas& live, std::span<const NodeId> nodes);
/// Only the expressions.
void addFormulas(Page& page, LiveFormulas& live, std::span<const NodeId> nodes);

} // namespace shapescope
