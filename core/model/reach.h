#pragma once

#include "core/model/model.h"

namespace shapescope {

/// Whether a run of the model gets to a node or a graph. It is a row of their metadata, so graph JSON keeps it.
enum class Reach : std::uint8_t {
    Always,
    Sometimes, ///< it is in a branch or a loop that the file spells without a body
    Never,     ///< it only saves, restores or trains, or belongs to another signature
};

void markReach(Metadata& metadata, Reach reach);
Reach reachIn(const Metadata& metadata);

} // namespace shapescope
