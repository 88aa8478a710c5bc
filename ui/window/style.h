#pragma once

#include "ui/render/theme.h"

namespace shapescope {

/// Gives the whole application the theme's palette, font and style sheet.
void applyStyle(const Theme& theme);

} // namespace shapescope
