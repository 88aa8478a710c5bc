#pragma once

#include "ui/render/appearance.h"
#include "ui/render/text.h"

namespace shapescope {

/// What an exported picture has around its graph: a legend, the names of a block's inputs and outputs, and perhaps a
/// title. It works in the scene's coordinates.
class Caption {
public:
    Caption(const Scene& scene, const Appearance& appearance, bool isTitled);

    /// `graph`, with room for all of this.
    QRectF areaAround(const QRectF& graph) const;
    /// `area`, widened about its middle to 16:9.
    static QRectF asSlide(const QRectF& area);
    /// Over the graph, with the corner of `area` at the painter's origin.
    void paint(QPainter& painter, const QRectF& area, double zoom, bool asText) const;

private:
    struct End {
        std::string name;
        QRectF pill;
        QLineF line;
        bool isOutput = false;
    };

    void nameEnds(const Scene& scene, bool areOutputs);
    QSizeF legendSize() const;
    void paintEnds(QPainter& painter, TextPainter& text) const;
    void paintTitle(QPainter& painter, TextPainter& text) const;
    void paintLegend(QPainter& painter, TextPainter& text, QPointF bottomLeft) const;

    const Theme* theme_;
    std::string title_;
    std::vector<std::string> subtitles_;
    std::string legendHeading_;
    Legend legend_;
    std::vector<End> ends_;
    double scale_ = 1; ///< the words grow with a large picture, to be read when all of it is shown
};

/// "batch = 1, seq = 128"; empty if no symbol has a value.
std::string sizesLine(const Binding& binding, const SymbolNames& names);

} // namespace shapescope
