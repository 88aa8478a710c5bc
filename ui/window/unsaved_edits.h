#pragma once

#include "ui/window/tab.h"

namespace shapescope {

/// Lets the user save the tab's edits, discard them or stay. `close` follows either of the first two.
void askAboutUnsavedEdits(Tab& tab, const std::function<void()>& close);

} // namespace shapescope
