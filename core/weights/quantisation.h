#pragma once

#include "core/model/model.h"

namespace shapescope {

/// As the file states it with the tensor, or as the node that dequantises it does, if its scales are few enough to be
/// read with the model.
std::optional<Quantisation> quantisationOf(const Model& model, ValueId id);

} // namespace shapescope
