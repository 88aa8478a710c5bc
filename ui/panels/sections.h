#pragma once

#include "ui/panels/page.h"

// Parts that several pages have.

namespace shapescope {

/// The chain for the axis that the user has asked about, if any.
void addWhy(Page& page);

/// Each finding with its nodes, its line of Python and what to change. With `node`, only those that name it.
void addFindings(Page& page, NodeId node = {});

/// What the nodes cost together, as numbers at the present sizes and as expressions.
void addCosts(Page& page, std::span<const NodeId> nodes);
/// Only the expressions.
void addFormulas(Page& page, std::span<const NodeId> nodes);

} // namespace shapescope
