#pragma once

#include "core/findings/findings.h"

// What follows from things that only the exporter knew: its guards, the axes that it fixed, and its dtypes.

namespace shapescope::findings {

/// For the first guard that these sizes break.
std::optional<Finding> brokenGuard(const Model& model, const Inference& inference, const Binding& binding);
/// Corrects and completes what the other rules have found.
void heedExporter(const Model& model, Findings& found);

} // namespace shapescope::findings
