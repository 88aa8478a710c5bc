#pragma once

#include <QPointF>
#include <QString>

#include "core/document/sizing.h"

class QJsonObject;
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

    bool operator==(const Spot&) const = default;
};

/// A selection by names, which outlast a reload.
struct NamedSelection {
    std::string graph = {}; ///< that holds the node or the value
    std::string node = {};
    std::string value = {};
    std::string block = {};

    auto operator<=>(const NamedSelection&) const = default;
};

using Renames = std::map<std::string, std::string>;

/// All that the user did to one model's view.
struct SavedView {
    Spot spot;
    Sizing sizing = {};
    Renames renames = {};
};

QJsonObject recordOf(const SavedView& view);
/// What is missing from the record, or of another kind, has its default.
SavedView viewFrom(const QJsonObject& record);

/// The key, in a group of the settings, of what is stored for a model.
QString settingsKey(const QString& group, const QString& path);
/// The default view if none is stored.
SavedView loadView(QSettings& settings, const QString& path);
/// Keeps those of the 200 models that were seen last.
void storeView(QSettings& settings, const QString& path, const SavedView& view);

} // namespace shapescope
