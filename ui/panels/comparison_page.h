#pragma once

#include "core/compare/change_list.h"
#include "core/compare/report.h"
#include "ui/panels/page.h"

namespace shapescope {

/// Each links to "change:N", and the current one is the anchor "current". All that come before `shown` are listed.
void addChanges(Page& page, const std::vector<ListedChange>& changes, std::size_t shown,
                std::optional<std::size_t> current);
void addContrasts(Page& page, const std::vector<Contrast>& rows, bool areAtExamples);

} // namespace shapescope
