#pragma once

// mimalloc, in the builds that have it.

namespace shapescope::app {

void preferLargePages();

/// Gives the system the memory that is free, which the allocator would otherwise keep for the next model.
void returnFreeMemory();

} // namespace shapescope::app
