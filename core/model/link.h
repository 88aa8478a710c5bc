#pragma once

#include "core/model/model.h"

namespace shapescope {

/// Fills in all that follows from a model's nodes: their names and versions, owners, consumers, captures, the order
/// of execution, and notices about cycles and undefined values.
void linkModel(Model& model);

} // namespace shapescope
