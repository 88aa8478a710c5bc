#pragma once

#include "core/infer/inference.h"
#include "core/model/reach.h"

// For formats whose files are whole programs. In any other, a run reaches everything, and nothing is a wrapper.

namespace shapescope {

Reach reachOf(const Model& model, NodeId id);
/// Whether no run has this value.
bool isNeverReached(const Model& model, ValueId id);

/// The function that does an entry's work, below those that only hand their inputs on; else the entry itself.
GraphId workingGraphOf(const Model& model, const Inference& inference, GraphId entry);

/// The value that this one is a plain copy of, within its graph; else the value itself.
ValueId beforeCopies(const Model& model, ValueId id);

} // namespace shapescope
