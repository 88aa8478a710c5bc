#pragma once

#include <QRectF>

#include "core/document/document.h"
#include "ui/render/text.h"
#include "ui/render/theme.h"

class QPainter;

namespace shapescope {

/// The picture of a file without a graph: a language model's layers, or else the modules and their bytes.
class WeightDiagram {
public:
    WeightDiagram(const Document& document, const Theme& theme);

    QSizeF size() const { return {width_, bottom_}; }
    void paint(QPainter& painter) const;
    /// All that it says, for a screen reader.
    QString text() const;

private:
    struct Box {
        QRectF rect;
        QColor fill;
        QColor edge = Qt::transparent;
        double radius = 0;
    };
    struct Label {
        QRectF rect;
        QString text;
        Font font;
        QColor color;
        int flags;
    };

    void addLayers(const LanguageSummary& summary);
    void addStack(const LanguageSummary& summary);
    void addModules(const Document& document);
    /// These three go below what there is.
    void addParagraph(std::string_view text, Font font, const QColor& color);
    void addStage(std::string_view title, std::string_view details, Family family);
    void addWire();
    void addCard(const QRectF& rect, std::string_view title, std::string_view details, Family family);
    void addLabel(const QRectF& rect, std::string_view text, Font font, const QColor& color,
                  Qt::Alignment side = Qt::AlignLeft);

    const Theme& theme_;
    std::vector<Box> boxes_;
    std::vector<Label> labels_;
    double width_;
    double bottom_;
};

} // namespace shapescope
