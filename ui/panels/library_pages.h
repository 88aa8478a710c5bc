#pragma once

#include "core/library/likeness.h"
#include "ui/render/rich_text.h"

namespace shapescope {

/// A bar for each operator, as long as the share of `models` that use it. Each links to "op:N".
QString operatorsPage(const std::vector<OperatorUse>& uses, Int models, const Theme& theme);

/// A model links to "model:N", and a pair to "pair:N/M".
QString redundancyPage(const std::filesystem::path& folder, const LibraryEntries& entries, const Redundancy& redundancy,
                       const Theme& theme);

/// The verdict on a sample, and the likest models. Each links to "like:N".
QString likenessPage(const std::filesystem::path& folder, const LibraryEntries& entries, const std::string& sample,
                     const Likeness& likeness, const Theme& theme);

} // namespace shapescope
