#pragma once

#include "core/base/progress.h"
#include "core/model/model.h"

namespace shapescope {

/// In what `valueDifference` says, the figures start with this.
inline constexpr std::string_view kValueFiguresMark = " (in ";

/// How the elements of two weights of one type differ, or why only one can be read. Empty if they are the same, or if
/// neither file holds them.
std::string valueDifference(const Value& first, const Value& second, const Progress& progress);

} // namespace shapescope
