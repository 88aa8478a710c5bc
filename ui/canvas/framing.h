#pragma once

#include <QSizeF>

#include "core/layout/scene.h"
#include "ui/state/saved_view.h"

// Where to put the camera. `size` is that of the canvas's picture, in pixels.

namespace shapescope {

/// The least at which the text of cards and labels is easy to read.
inline constexpr double kReadableZoom = 0.8;
inline constexpr double kCanvasMargin = 14;

/// At which the area just fits, with a margin.
double zoomToFit(const Rect& area, QSizeF size);
/// The most of a scene that shows at a readable zoom.
Extent readableRoom(QSizeF size);

/// All of the scene if that is readable; otherwise its beginning, centred on what is there.
Camera firstCamera(const Scene& scene, QSizeF size);
/// Moves as little as shows all of the area. One that is too large to be read whole shows its beginning.
Camera framing(const Scene& scene, const Rect& area, const Camera& from, QSizeF size);
/// Moves sideways to the middle of the rows that are in view, if their boxes then all show.
Camera centredAcross(const Scene& scene, const Camera& camera, QSizeF size);
/// The same camera if it shows a node or a closed block, and otherwise one over the nearest.
Camera withBoxInView(const Scene& scene, const Camera& camera, QSizeF size);

} // namespace shapescope
