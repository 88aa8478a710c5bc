#pragma once

#include <QPointF>
#include <QString>

#include "core/document/sizing.h"

class QSettings;

namespace shapescope {

struct Camera {
    QPointF centre; ///< in the scene
    double zoom = 1;

    bool operator==(const Camera&) const = default;
};

/// Where the user is in one graph. Blocks go by their paths, which outlast a reload.
struct Spot {
    std::string graph; ///< empty for the main one
    std::optional<std::set<std::string>> openBlocks = {};
    std::optional<Camera> camera = {};
};

using Renames = std::map<std::string, std::string>;

/// All that the user did to one model's view.
struct SavedView {
    Spot spot;
    Sizing sizing = {};
    Renames renames = {};
};

/// The default view if none is stored.
SavedView loadView(QSettings& settings, const QString& path);
/// Keeps those of the 200 models that were seen last.
void storeView(QSettings& settings, const QString& path, const SavedView& view);

} // namespace shapescope
