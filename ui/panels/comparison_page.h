#pragma once

#include "core/compare/report.h"
#include "ui/panels/page.h"

namespace shapescope {

/// The verdict, the summary and the grouped changes. A group links to "group:N".
QString comparisonPage(const Both<const Session*>& sessions, const Comparison& comparison);

} // namespace shapescope
