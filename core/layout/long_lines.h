#pragma once

#include "core/layout/folding.h"

namespace shapescope {

/// Turns the longest wires into links, if together they would pass far more rows than the graph has boxes.
void nameLongLines(FoldedGraph& folded);

} // namespace shapescope
