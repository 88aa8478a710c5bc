#pragma once

#include "core/measure/profile.h"

namespace shapescope {

/// The values of the symbols at which the model has these shapes, as far as they tell.
SymbolValues sizesBehind(const Document& document, std::span<const SeenShape> shapes);

/// A finding if some of the shapes are not the model's at these sizes. Throws Error if most are not.
std::optional<Finding> contradictionIn(const Document& document, std::span<const SeenShape> shapes,
                                       const SymbolValues& sizes);

} // namespace shapescope
