#pragma once

#include "ui/render/appearance.h"
#include "ui/state/shown_model.h"

namespace shapescope {

/// Rich text in which the model's own text stays text; empty for an empty selection.
QString tooltipFor(const ShownModel& shown, const Appearance& appearance, const Selection& selection);

} // namespace shapescope
