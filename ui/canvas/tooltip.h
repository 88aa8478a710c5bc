#pragma once

#include "ui/state/session.h"

namespace shapescope {

/// Rich text in which the model's own text stays text; empty for an empty selection.
QString tooltipFor(const Session& session, const Selection& selection);

} // namespace shapescope
