#pragma once

#include "ui/render/theme.h"

class QWidget;

namespace shapescope {

/// Gives the application the theme's palette and font, and the window its style sheet.
void applyStyle(const Theme& theme, QWidget& window);

} // namespace shapescope
