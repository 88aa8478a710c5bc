#pragma once

#include "core/base/progress.h"
#include "core/model/model.h"

namespace shapescope {

/// In what `valueDifference` says, the figures start with this.
inline constexpr std::string_view kValueFiguresMark = " (in ";

/// How the elements of two weights of one shape differ, or why only one can be read. Empty if they are the same, if
/// neither file holds them, or if one is a quantised form whose integers say nothing without their scales.
std::string valueDifference(const Value& first, const Value& second, const Progress& progress);

/// Whether such a text tells of a NaN or an infinity.
bool isAboutNonFinite(std::string_view difference);

} // namespace shapescope
