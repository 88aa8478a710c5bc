#include "ui/window/canvas_commands.h"

namespace shapescope {

std::map<Command, std::function<void(Canvas&)>> canvasCommands() {
    static constexpr double kZoomStep = 1.25;
    return {
        {Command::Fit, &Canvas::fit},
        {Command::ZoomIn, [](Canvas& canvas) { canvas.zoomBy(kZoomStep); }},
        {Command::ZoomOut, [](Canvas& canvas) { canvas.zoomBy(1 / kZoomStep); }},
        {Command::ActualSize, [](Canvas& canvas) { canvas.zoomBy(1 / canvas.camera().zoom); }},
    };
}

} // namespace shapescope
