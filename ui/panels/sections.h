#pragma once

#include "ui/panels/sheet.h"
#include "ui/state/live_findings.h"

// Parts that several pages have.

namespace shapescope {

/// The chain for the axis that the user has asked about.
void addWhy(Sheet& page, const Why& why);

/// Each finding with its nodes, its line of Python and what to change.
void addFindings(Sheet& page, const LiveFindings& found);
/// Only the messages of those that name the node.
void addFindingsAt(Page& page, const Findings& all, NodeId node);

/// Its name and its operator.
void addNodeLine(Sheet& page, NodeId node);
/// The line that made the node, if the file tells it. Its place is a link if an editor can open it.
void addSourceLine(Sheet& page, NodeId node);

} // namespace shapescope
