#pragma once

#include "core/compare/report.h"
#include "ui/panels/page.h"

namespace shapescope {

/// The verdict, the summary and the grouped changes. A group links to "group:N".
void addComparison(Page& page, const Comparison& comparison, const std::vector<Contrast>& rows);

} // namespace shapescope
