#pragma once

#include "core/infer/engine.h"

namespace shapescope {

/// Turns a finished pass into its result: simplifies each type with all that is known by the end, settles the
/// symbols' names and ranges, and adds the diagnostics.
Inference conclude(Engine& engine);

} // namespace shapescope
