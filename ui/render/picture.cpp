#include "ui/render/picture.h"

#include <fmt/format.h>
#include <png.h>
#include <QBuffer>
#include <QPainter>
#include <QPdfWriter>
#include <QSvgGenerator>
#include <QtMath>
#include <cmath>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/document/graph_json.h"
#include "core/document/summary.h"
#include "core/layout/cost_tables.h"
#include "ui/render/caption.h"
#include "ui/render/scene_painter.h"
#include "ui/render/weight_diagram.h"

namespace shapescope {
namespace {

constexpr double kLongestPngSide = 32000; // Qt's rasteriser and most viewers stop at 32,767
constexpr double kMostPngPixels = 64e6;
constexpr double kLongestPdfSide = 14400; // points; the format's limit

/// A picture travels without the warning that came with it.
void markDamage(QPainter& painter, const Picture& picture, double zoom) {
    if (damageOf(picture.scene.source->document->model()).empty()) return;
    painter.setFont(fontFor(Font::Small));
    painter.setPen(picture.appearance.theme->error);
    painter.drawText(QRectF(6, 2, picture.area.width() * zoom - 12, 60), Qt::TextWordWrap,
                     "Part of the file could not be read.");
}

void paintOne(QPainter& painter, const Picture& picture, ScenePainter::Target target, double zoom) {
    const Document& document = *picture.scene.source->document;
    if (document.model().holdsOnlyWeights()) {
        painter.save();
        painter.translate(-picture.area.topLeft());
        WeightDiagram(document, *picture.appearance.theme).paint(painter);
        painter.restore();
    } else {
        ScenePainter(target).paint(painter, picture.scene, picture.appearance, picture.area, zoom);
        const Caption caption(picture.scene, picture.appearance, picture.isTitled);
        caption.paint(painter, picture.area, zoom, target == ScenePainter::Target::Vectors);
    }
    markDamage(painter, picture, zoom);
}

void paintOn(QPaintDevice& device, const Picture& picture, ScenePainter::Target target, double zoom,
             double pageScale = 1) {
    QPainter painter(&device);
    if (!painter.isActive()) throw Error("there is not enough memory for the picture");
    painter.scale(pageScale, pageScale);
    painter.fillRect(QRectF({}, picture.size() * zoom).adjusted(0, 0, 1, 1), picture.appearance.theme->canvas);
    paintOne(painter, picture, target, zoom);
    if (!picture.beside) return;
    painter.translate(picture.area.width() * zoom, 0);
    painter.fillRect(QRectF(0, 0, 1, picture.size().height() * zoom), picture.appearance.theme->blockBorder);
    paintOne(painter, *picture.beside, target, zoom);
}

void writeSvg(const Picture& picture, QBuffer& buffer) {
    QSvgGenerator svg;
    svg.setOutputDevice(&buffer);
    svg.setResolution(96);
    svg.setSize(picture.size().toSize());
    svg.setViewBox(QRectF({}, picture.size()));
    svg.setTitle("Shapescope graph");
    svg.setDescription("A model's nodes, with the dtype and shape of each tensor");
    paintOn(svg, picture, ScenePainter::Target::Vectors, 1);
}

void writePdf(const Picture& picture, QBuffer& buffer) {
    const double scale = std::min(1.0, kLongestPdfSide / std::max(picture.size().width(), picture.size().height()));
    QPdfWriter pdf(&buffer);
    pdf.setCreator("Shapescope");
    pdf.setResolution(72);
    pdf.setPageSize(QPageSize((picture.size() * scale + QSizeF(1, 1)).expandedTo({4, 4}), QPageSize::Point, {},
                              QPageSize::ExactMatch));
    pdf.setPageMargins({});
    paintOn(pdf, picture, ScenePainter::Target::Vectors, 1, scale);
}

void markOpen(const Level& level, OpenBlocks& open) {
    open[level.block] = true;
    for (const std::shared_ptr<const Level>& inner : level.inner) {
        if (inner) markOpen(*inner, open);
    }
}

Scene turnedScene(const Scene& scene, const Progress& progress) {
    SceneSource source = *scene.source;
    source.display.direction = scene.direction() == Direction::Down ? Direction::Right : Direction::Down;
    OpenBlocks open(scene.outline().blocks.size(), false);
    markOpen(*scene.root, open);
    SceneBuilder builder(std::make_shared<const SceneSource>(std::move(source)), textWidth());
    return builder.build(open, scene.root->block, progress);
}

void addLabels(const Level& level, Point origin, const Rect& area, QRectF& widened) {
    for (const Band& band : level.bandsBetween(area.y - origin.y, area.bottom() - origin.y)) {
        for (const int net : band.labels) {
            const Rect label = level.arrangement->labels[static_cast<std::size_t>(net)].moved(origin);
            if (label.intersects(area)) widened |= qt(label.grown(8));
        }
        for (const int box : band.boxes) {
            const auto index = static_cast<std::size_t>(box);
            if (level.inner[index])
                addLabels(*level.inner[index], origin + level.arrangement->boxes[index].origin(), area, widened);
        }
    }
}

} // namespace

QSizeF Picture::size() const {
    return beside ? QSizeF(area.width() + beside->area.width(), std::max(area.height(), beside->area.height()))
                  : area.size();
}

ExportFormat formatOf(const std::filesystem::path& path) {
    const std::string extension = asciiLower(path.extension().string());
    if (extension == ".png") return ExportFormat::Png;
    if (extension == ".svg") return ExportFormat::Svg;
    if (extension == ".pdf") return ExportFormat::Pdf;
    if (extension == ".json") return ExportFormat::Json;
    if (extension == ".csv") return ExportFormat::Csv;
    if (extension == ".html" || extension == ".htm") return ExportFormat::Html;
    throw Error(
        fmt::format("cannot write {}: the name must end in .csv, .json, .html, .svg, .png or .pdf", path.string()));
}

Picture wholePicture(Scene scene, Appearance appearance) {
    if (const Document& document = *scene.source->document; document.model().holdsOnlyWeights()) {
        const QRectF whole({}, WeightDiagram(document, *appearance.theme).size());
        return {std::move(scene), std::move(appearance), whole};
    }
    const bool isBlock = scene.root->block != Outline::kRoot;
    const QRectF area = Caption(scene, appearance, isBlock).areaAround(qt(scene.bounds()));
    return {std::move(scene), std::move(appearance), area, isBlock};
}

Picture slideOf(Scene scene, Appearance appearance, const Progress& progress) {
    constexpr double kGainWorthTurning = 1.3;
    if (scene.source->document->model().holdsOnlyWeights()) {
        Picture diagram = wholePicture(std::move(scene), std::move(appearance));
        diagram.area = Caption::asSlide(diagram.area);
        return diagram;
    }
    const auto framed = [&](const Scene& each) {
        const QRectF area = Caption(each, appearance, true).areaAround(qt(each.bounds()));
        return Picture{each, appearance, Caption::asSlide(area), true};
    };
    const Picture asShown = framed(scene);
    const Picture other = framed(turnedScene(scene, progress));
    return other.area.width() * kGainWorthTurning < asShown.area.width() ? other : asShown;
}

QRectF withWholeLabels(const Scene& scene, const QRectF& area) {
    const Rect upright = turned(toRect(area), scene.direction());
    QRectF widened = qt(upright);
    addLabels(*scene.root, {}, upright, widened);
    return qt(turned(toRect(widened), scene.direction()));
}

Raster rasterise(const Picture& picture) {
    const QSizeF size = picture.size();
    const double largest = std::min(kLongestPngSide / std::max(size.width(), size.height()),
                                    std::sqrt(kMostPngPixels / (size.width() * size.height())));
    // Twice the pixels, as on a sharp screen, while that stays a modest file.
    const double density = largest >= 4 ? 2 : 1;
    const double zoom = std::min(1.0, largest);
    Raster raster{
        QImage(qCeil(size.width() * zoom * density), qCeil(size.height() * zoom * density), QImage::Format_RGB32), {}};
    raster.image.setDevicePixelRatio(density);
    paintOn(raster.image, picture, ScenePainter::Target::Pixels, zoom);
    raster.image.setDevicePixelRatio(1);
    if (zoom < 1) {
        raster.note = fmt::format(
            "The picture is {:.0f} × {:.0f} pixels, too large for PNG, so it is scaled to {:.3g}%. SVG and PDF keep "
            "every detail.",
            size.width(), size.height(), zoom * 100);
    }
    return raster;
}

// QImage::save tries every PNG filter on each row, which takes a quarter of a whole --screenshot and gains nothing on
// flat colours.
QByteArray encodePng(const QImage& image) {
    const QImage rgb = image.convertToFormat(QImage::Format_RGB888);
    png_image png{};
    png.version = PNG_IMAGE_VERSION;
    png.width = static_cast<png_uint_32>(rgb.width());
    png.height = static_cast<png_uint_32>(rgb.height());
    png.format = PNG_FORMAT_RGB;
    png.flags = PNG_IMAGE_FLAG_FAST;
    png_alloc_size_t size =
        2 * static_cast<png_alloc_size_t>(rgb.sizeInBytes()) + 1024; // only what is written gets touched
    QByteArray bytes(static_cast<qsizetype>(size), Qt::Uninitialized);
    if (png_image_write_to_memory(&png, bytes.data(), &size, 0, rgb.constBits(),
                                  static_cast<png_int_32>(rgb.bytesPerLine()), nullptr) == 0) {
        throw Error(fmt::format("the picture could not be encoded as PNG: {}", png.message));
    }
    return bytes.first(static_cast<qsizetype>(size));
}

std::string exportPicture(const Picture& picture, const std::filesystem::path& path, const Progress& progress) {
    const ExportFormat format = formatOf(path);
    if (format == ExportFormat::Json) {
        exportJson(*picture.scene.source->document, picture.appearance.binding, path, progress);
        return {};
    }
    const Document& document = *picture.scene.source->document;
    document.refuseToOverwrite(path);
    if (format == ExportFormat::Csv) {
        const Table table = makeTable(TableKind::Weights, picture.scene.source, picture.appearance.binding).table;
        writeAtomically(path, [&](const ByteSink& sink) { table.writeCsv(table.arrange("", SIZE_MAX, false), sink); });
        return {};
    }
    if (format == ExportFormat::Html) throw Error("a web page shows one model; export this as a picture");
    std::string note;
    writeAtomically(path, [&](const ByteSink& sink) {
        progress.report("Drawing", 0, 1);
        QBuffer buffer;
        buffer.open(QIODevice::WriteOnly);
        if (format == ExportFormat::Svg) writeSvg(picture, buffer);
        if (format == ExportFormat::Pdf) writePdf(picture, buffer);
        if (format == ExportFormat::Png) {
            Raster raster = rasterise(picture);
            buffer.write(encodePng(raster.image));
            note = std::move(raster.note);
        }
        progress.throwIfCancelled();
        sink({buffer.data().constData(), static_cast<std::size_t>(buffer.size())});
    });
    return note;
}

void exportJson(const Document& document, const Binding& binding, const std::filesystem::path& path,
                const Progress& progress) {
    document.refuseToOverwrite(path);
    writeAtomically(path, [&](const ByteSink& sink) { writeGraphJson(document, binding, sink, progress); });
}

} // namespace shapescope
