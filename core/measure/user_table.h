#pragma once

#include "core/measure/measurements.h"

namespace shapescope {

/// Adds a metric for each column of numbers in a CSV or JSON file whose rows name nodes or tensors. Throws Error if it
/// names none of them, or if a number cannot be read for sure.
void addUserTable(const Model& model, std::string_view bytes, Measurements& all);

} // namespace shapescope
