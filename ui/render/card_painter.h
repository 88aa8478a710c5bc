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

    bool showsMeasured() const {
        return appearance_.metric && appearance_.metric->isMeasured && appearance_.metric->categories.empty();
    }
    void node(Member member, const QRectF& rect, const QColor& color);
    void end(Member member, const QRectF& rect, bool isOutput);
    /// A stack of sheets stands for several blocks.
    void closedBlock(Member member, const QRectF& whole, const QColor& color, bool isStack);
    /// The note is left out if it would reach left of `busyUntil`, where lines come in.
    void blockHeader(BlockId id, const Block& block, const QRectF& rect, double busyUntil);
    void label(ValueId value, const QRectF& rect);
    void ring(const QRectF& rect, double radius, bool strong);
    void badge(QPointF centre, Severity severity, double scale);
    void mark(const QRectF& rect, Difference difference);
    void measuredTag(const QRectF& rect, MaybeInt amount);
    /// On the upper edge of a box, from its left corner.
    void pin(QPointF corner, const Pin& pin, double scale);
    /// A name on a small plate, readable over anything.
    void chip(const QRectF& rect, std::string_view name);

private:
    std::string shareOf(Member member);
    std::string measuredText(MaybeInt amount) const;
    /// The frame, the title and the caption. Room that is `taken` at the left holds the triangle of a block.
    void header(const Card& card, const QRectF& rect, const QColor& color, QMarginsF taken);
    void rows(const Card& card, const QRectF& rect, double top);
    void makeupBar(const BlockSummary& summary, const QRectF& card);
    void rightAligned(QPointF right, std::string_view text, Font font, const QColor& color);
    /// `lead`, and then the share of the cost that `member` has.
    void share(QPointF right, std::string_view lead, Member member, Font font, const QColor& color);
    void spans(const StyledText& text, QPointF left, double room, bool alignRight);
    void triangle(QPointF centre, bool pointsDown, const QColor& color);
    void linkMark(QPointF centre);
    void box(const QRectF& rect, double radius, const QColor& fill, const QColor& edge);

    QPainter& painter_;
    TextPainter& text_;
    const CardWriter& writer_;
    const Appearance& appearance_;
    const Theme& theme_;
    std::optional<CostShares> shares_;
};

} // namespace shapescope
