#pragma once

#include "ui/canvas/canvas.h"
#include "ui/window/tab.h"

namespace shapescope {

/// The commands that every tab with a canvas offers, each with what it does to one.
std::map<Command, std::function<void(Canvas&)>> canvasCommands();

} // namespace shapescope
