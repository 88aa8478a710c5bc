#pragma once

#include "core/findings/findings.h"

namespace shapescope::findings {

/// A reduction of a recurrent layer's results that removes the batch and keeps time was nearly always meant the other
/// way round.
void addBatchReducedForTime(const Model& model, const Inference& inference, Findings& found);

} // namespace shapescope::findings
