#pragma once

#include "ui/render/appearance.h"
#include "ui/render/text.h"

namespace shapescope {

/// The one painter of graphs, for the screen and for every export. It visits only what `area` shows, and leaves out
/// what would be too small to see, so a frame costs the same in a graph of any size.
class ScenePainter {
public:
    enum class Target : std::uint8_t { Pixels, Vectors, Minimap };

    explicit ScenePainter(Target target) : target_(target), text_(target == Target::Vectors) {}

    /// Paints `area` of the scene, `zoom` times its size, with its corner at the painter's origin.
    void paint(QPainter& painter, const Scene& scene, const Appearance& appearance, const QRectF& area, double zoom);

private:
    Target target_;
    TextPainter text_;
    std::shared_ptr<const SceneSource> source_;
    std::optional<CardWriter> writer_;
};

} // namespace shapescope
