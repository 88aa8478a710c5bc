#include "ui/web/page_drawing.h"

#include <fmt/format.h>
#include <QFontMetricsF>
#include <QPaintEngine>
#include <QPainterPath>

#include "ui/render/text.h"

namespace shapescope {
namespace {

constexpr int kDotsPerInch = 96;

/// In SVG's notation, from `origin`.
std::string outlineOf(const QPainterPath& path, QPointF origin) {
    static constexpr std::string_view kLetters = "MLC "; // as in QPainterPath::ElementType
    std::string outline;
    for (int i = 0; i < path.elementCount(); ++i) {
        const QPainterPath::Element element = path.elementAt(i);
        const QPointF point = QPointF(element) - origin;
        outline +=
            fmt::format("{}{} {}", kLetters[element.type], pageNumber(point.x()).dump(), pageNumber(point.y()).dump());
    }
    return outline;
}

QPointF onBaseline(QPointF middle, const QFont& font) {
    return middle + QPointF(0, std::round(QFontMetricsF(font).capHeight() / 2));
}

} // namespace

PageJson pageNumber(double value) {
    const double rounded = std::round(value * 10) / 10;
    return rounded == std::floor(rounded) ? PageJson(static_cast<Int>(rounded)) : PageJson(rounded);
}

class PageDrawing::Engine : public QPaintEngine {
public:
    explicit Engine(PageDrawing& drawing) : QPaintEngine(AllFeatures), drawing_(drawing) {}

    Type type() const override { return User; }
    bool begin(QPaintDevice* /*device*/) override { return true; }
    bool end() override { return true; }
    void updateState(const QPaintEngineState& /*changes*/) override {} // each figure asks the painter
    void drawPixmap(const QRectF& /*target*/, const QPixmap& /*image*/, const QRectF& /*part*/) override {} // has none

    void drawPath(const QPainterPath& path) override { addShape(path, true); }

    using QPaintEngine::drawPolygon;
    void drawPolygon(const QPointF* points, int count, PolygonDrawMode mode) override {
        QPainterPath path;
        path.addPolygon(QPolygonF(QList<QPointF>(points, points + count)));
        if (mode != PolylineMode) path.closeSubpath();
        addShape(path, mode != PolylineMode);
    }

    void drawTextItem(const QPointF& left, const QTextItem& item) override {
        const PageJson span = PageJson::array({item.text().toStdString(), cssColor(painter()->pen().color())});
        drawing_.markText(*painter(), left, painter()->font(), item.width(), {{"spans", PageJson::array({span})}});
    }

private:
    void addShape(const QPainterPath& path, bool isFilled) {
        const QPainterPath placed = painter()->transform().map(path);
        const QRectF bounds = placed.controlPointRect();
        PageJson figure{{"outline", outlineOf(placed, bounds.topLeft())}};
        if (const QBrush& brush = painter()->brush(); isFilled && brush.style() != Qt::NoBrush)
            figure["fill"] = cssColor(brush.color());
        if (const QPen& pen = painter()->pen(); pen.style() != Qt::NoPen) {
            figure["stroke"] = cssColor(pen.color());
            figure["width"] = pageNumber(std::max(1.0, pen.widthF()));
        }
        drawing_.mark(bounds.topLeft(), std::move(figure), {{}, bounds.size()});
    }

    PageDrawing& drawing_;
};

PageDrawing::PageDrawing(QSizeF size, PageFormulas& formulas)
    : size_(size), formulas_(formulas), engine_(std::make_unique<Engine>(*this)) {}

PageDrawing::~PageDrawing() = default;

QPaintEngine* PageDrawing::paintEngine() const {
    return engine_.get();
}

int PageDrawing::metric(PaintDeviceMetric which) const {
    if (which == PdmWidth) return qCeil(size_.width());
    if (which == PdmHeight) return qCeil(size_.height());
    if (which == PdmDpiX || which == PdmDpiY || which == PdmPhysicalDpiX || which == PdmPhysicalDpiY)
        return kDotsPerInch;
    if (which == PdmDevicePixelRatioScaled) return qRound(devicePixelRatioFScale());
    return which == PdmDepth ? 32 : 1;
}

void PageDrawing::mark(QPointF place, PageJson figure, const QRectF& extent) {
    figure["extent"] = {qFloor(extent.left()), qFloor(extent.top()), qCeil(extent.right()), qCeil(extent.bottom())};
    marks_.push_back(pageNumber(place.x()));
    marks_.push_back(pageNumber(place.y()));
    marks_.push_back(figures_.add(std::move(figure)));
}

void PageDrawing::markText(const QPainter& painter, QPointF anchor, const QFont& font, double width, PageJson figure) {
    const double height = font.pixelSize() * painter.transform().m22();
    figure["height"] = pageNumber(height);
    if (font.styleHint() == QFont::Monospace) figure["isMono"] = true;
    if (font.weight() > QFont::Normal) figure["isBold"] = true;
    const double left = figure.contains("endsHere") ? -width : 0;
    mark(painter.transform().map(anchor), std::move(figure), {left, -height, width, 2 * height});
}

void PageDrawing::drawSizes(const QPainter& painter, QPointF left, double room, bool alignRight, const StyledText& text,
                            const Theme& theme) {
    if (text.empty()) return;
    const QFont font = fontFor(Font::Mono);
    PageJson figure{{"spans", formulas_.spans(text, theme)}, {"room", qCeil(room)}};
    if (alignRight) figure["endsHere"] = true;
    markText(painter, onBaseline(left + QPointF(alignRight ? room : 0, 0), font), font, room, std::move(figure));
}

void PageDrawing::drawShare(const QPainter& painter, QPointF right, const Share& share, Font font,
                            const QColor& color) {
    const PageJson cost{{"share", formulas_.addCost(share.member)}};
    const PageJson spans = PageJson::array(
        {PageJson::array({share.lead, cssColor(color)}), PageJson::array({share.amount, cssColor(color), cost})});
    markText(painter, onBaseline(right, fontFor(font)), fontFor(font), textWidth()(share.lead + share.amount, font),
             {{"spans", spans}, {"endsHere", true}});
}

} // namespace shapescope
