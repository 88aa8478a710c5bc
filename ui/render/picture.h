#pragma once

#include <QImage>
#include <filesystem>

#include "ui/render/appearance.h"

namespace shapescope {

enum class ExportFormat : std::uint8_t { Png, Svg, Pdf, Json, Csv, Html };

constexpr bool isPicture(ExportFormat format) {
    return format <= ExportFormat::Pdf;
}

/// By the extension. Throws Error for any other.
ExportFormat formatOf(const std::filesystem::path& path);

/// A part of a scene to export. It owns all that it needs, so another thread can paint it.
struct Picture {
    Scene scene;
    Appearance appearance;
    QRectF area;
    bool isTitled = false;
    std::shared_ptr<const Picture> beside = {}; ///< goes to its right

    QSizeF size() const;
};

/// All of the scene, with room for its caption. That of a block has a title.
Picture wholePicture(Scene scene, Appearance appearance);
/// The same, with a title and in the shape of a slide. The graph turns by a quarter if it is then much larger on it.
Picture slideOf(Scene scene, Appearance appearance, const Progress& progress = {});

/// `area`, widened until it cuts no label.
QRectF withWholeLabels(const Scene& scene, const QRectF& area);

struct Raster {
    QImage image;
    std::string note; ///< says so if the picture had to be scaled down
};
Raster rasterise(const Picture& picture);
QByteArray encodePng(const QImage& image);

/// For any format but a web page. Replaces the file all at once, or throws Error and leaves it as it was. Returns a
/// note for the user, if any.
std::string exportPicture(const Picture& picture, const std::filesystem::path& path, const Progress& progress = {});
void exportJson(const Document& document, const Binding& binding, const std::filesystem::path& path,
                const Progress& progress = {});

} // namespace shapescope
