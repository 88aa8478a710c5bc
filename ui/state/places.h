#pragma once

#include "ui/state/view.h"
#include "ui/state/view_file.h"

// Notes and landmarks name their places, so that they can be found in another copy of the model.

namespace shapescope {

NamedSelection placeOf(const SceneSource& source, const Selection& selection);
/// Empty if the model has no such graph.
GraphId graphOf(const Model& model, const NamedSelection& place);
/// The node's, the value's or the block's name.
const std::string& nameOf(const NamedSelection& place);

/// One for each note. It is empty if the model has no such place, and for a block of another graph.
std::vector<Selection> findPlaces(const SceneSource& source, const std::vector<Note>& notes);

Landmark landmarkNear(const Scene& scene, QPointF point);
/// Nothing if the scene does not show it.
std::optional<QPointF> pointAt(const Scene& scene, const Landmark& landmark);

} // namespace shapescope
