#pragma once

#include "ui/render/live_text_device.h"
#include "ui/web/page_tables.h"

namespace shapescope {

/// Records what is painted on it, for a web page to draw again. Each shape and each text is kept once, as a figure,
/// and a mark says where a figure stands. That takes about a twentieth of the bytes of the same picture as SVG.
class PageDrawing : public LiveTextDevice {
public:
    PageDrawing(QSizeF size, PageFormulas& formulas);
    PageDrawing(const PageDrawing&) = delete;
    PageDrawing& operator=(const PageDrawing&) = delete;
    ~PageDrawing() override;

    QPaintEngine* paintEngine() const override;
    void drawSizes(const QPainter& painter, QPointF left, double room, bool alignRight, const StyledText& text,
                   const Theme& theme) override;
    void drawShare(const QPainter& painter, QPointF right, const Share& share, Font font, const QColor& color) override;

    const PageJson& figures() const { return figures_.all(); }
    /// x, y and the figure of each, in the order of painting.
    const PageJson& marks() const { return marks_; }

protected:
    int metric(PaintDeviceMetric which) const override;

private:
    class Engine;

    /// `extent` is the room that it takes, from `place`.
    void mark(QPointF place, PageJson figure, const QRectF& extent);
    /// `anchor` is on the baseline.
    void markText(const QPainter& painter, QPointF anchor, const QFont& font, double width, PageJson figure);

    QSizeF size_;
    PageFormulas& formulas_;
    std::unique_ptr<Engine> engine_;
    RecordPool figures_;
    PageJson marks_ = PageJson::array();
};

/// To a tenth of a pixel, in as few digits as that takes.
PageJson pageNumber(double value);

} // namespace shapescope
