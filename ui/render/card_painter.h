#pragma once

#include "ui/render/appearance.h"
#include "ui/render/text.h"

namespace shapescope {

/// The axis whose size is written where a label or a row was hit.
std::optional<std::size_t> axisAt(const Scene& scene, const Binding& binding, const Hit& hit);

/// Draws single boxes and labels, in full detail, for a ScenePainter.
class CardPainter {
public:
    CardPainter(QPainter& painter, TextPainter& text, const CardWriter& writer, const Appearance& appearance)
        : painter_(painter), text_(text), writer_(writer), appearance_(appearance), theme_(*appearance.theme) {}

    void node(Member member, const QRectF& rect, const QColor& header);
    void end(Member member, const QRectF& rect, bool isOutput);
    void closedBlock(Member member, const QRectF& rect);
    /// The note is left out if it would reach left of `busyUntil`, where lines come in.
    void blockHeader(const Block& block, const QRectF& rect, double busyUntil);
    void label(ValueId value, const QRectF& rect);
    void ring(const QRectF& rect, double radius, bool strong);
    void badge(QPointF centre, Severity severity, double scale);
    void mark(const QRectF& rect, Difference difference);
    void legend(QPointF bottomLeft, const std::vector<std::pair<std::string, QColor>>& entries);
    /// A name on a small plate, readable over anything.
    void chip(const QRectF& rect, std::string_view name);

private:
    void rows(const Card& card, const QRectF& rect, double top, bool indented);
    void spans(const StyledText& text, QPointF left, double room, bool alignRight);
    void triangle(QPointF centre, bool pointsDown, const QColor& color);
    void linkMark(QPointF centre);
    void box(const QRectF& rect, double radius, const QColor& fill, const QColor& edge);

    QPainter& painter_;
    TextPainter& text_;
    const CardWriter& writer_;
    const Appearance& appearance_;
    const Theme& theme_;
};

} // namespace shapescope
