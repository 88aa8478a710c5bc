#pragma once

#include <QImage>
#include <filesystem>

#include "ui/render/appearance.h"

namespace shapescope {

enum class ExportFormat : std::uint8_t { Png, Svg, Pdf, Json };

/// By the extension. Throws Error for any other.
ExportFormat formatOf(const std::filesystem::path& path);

/// A part of a scene to export. It owns all that it needs, so another thread can paint it.
struct Picture {
    Scene scene;
    Appearance appearance;
    QRectF area;
    std::shared_ptr<const Picture> beside = {}; ///< goes to its right

    QSizeF size() const;
};

/// All of the scene, with a margin and room for the legend.
Picture wholePicture(Scene scene, Appearance appearance);

/// `area`, widened until it cuts no label.
QRectF withWholeLabels(const Scene& scene, const QRectF& area);

struct Raster {
    QImage image;
    std::string note; ///< says so if the picture had to be scaled down
};
Raster rasterise(const Picture& picture);
QByteArray encodePng(const QImage& image);

/// Replaces the file all at once, or throws Error and leaves it as it was. Returns a note for the user, if any.
std::string exportPicture(const Picture& picture, const std::filesystem::path& path, const Progress& progress = {});
void exportJson(const Document& document, const Binding& binding, const std::filesystem::path& path,
                const Progress& progress = {});

} // namespace shapescope
