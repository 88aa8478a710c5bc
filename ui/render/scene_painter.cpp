#include "ui/render/scene_painter.h"

#include <QPainter>
#include <QPainterPath>
#include <algorithm>

#include "ui/render/card_painter.h"

namespace shapescope {
namespace {

constexpr double kTextZoom = 0.42;
constexpr double kCurveZoom = 0.16;
constexpr double kWireZoom = 0.035;
constexpr double kSmallestOpenBlock = 14; // pixels
constexpr double kDimmed = 0.22;
constexpr double kWireWidth = 1.3;
constexpr double kArrowLength = 7;
constexpr double kArrowHalfWidth = 3.6;

/// One call of ScenePainter::paint. Levels work in upright coordinates; `drawn` turns them for the painter.
class Pass {
public:
    Pass(QPainter& painter, TextPainter& text, const CardWriter& writer, const Scene& scene,
         const Appearance& appearance, const QRectF& area, double zoom, double detail)
        : painter_(painter),
          text_(text),
          cards_(painter, text, writer, appearance),
          scene_(scene),
          outline_(scene.outline()),
          appearance_(appearance),
          theme_(*appearance.theme),
          corner_(area.topLeft()),
          visible_(turned(toRect(area), scene.direction()).grown(24)),
          zoom_(zoom),
          detail_(detail) {}

    /// Qt writes an SVG's numbers with six digits. So far from the corner, the origin follows what is drawn in round
    /// steps.
    void keepNumbersSmall() { movesOrigin_ = true; }

    void paintGraph() {
        painter_.save();
        painter_.scale(zoom_, zoom_);
        painter_.setRenderHint(QPainter::Antialiasing, detail_ >= kCurveZoom);
        level(*scene_.root, {});
        painter_.setOpacity(1);
        painter_.setRenderHint(QPainter::Antialiasing);
        ring(appearance_.hovered.member, false);
        ring(appearance_.selected.member, true);
        for (const auto& [node, severity] : appearance_.badges | std::views::reverse) {
            const auto rect = scene_.rectOf({outline_.folded.unitOf[node]});
            if (!rect || !isVisible(*rect)) continue;
            moveOriginNear(turned(rect->origin(), scene_.direction()));
            cards_.badge(qt(*rect).topRight() - corner_, severity, std::max(1.0, 0.7 / zoom_));
        }
        for (const Pin& pin : appearance_.pins) {
            const auto rect = scene_.rectOf(pin.member);
            if (!rect || !isVisible(*rect)) continue;
            moveOriginNear(turned(rect->origin(), scene_.direction()));
            cards_.pin(qt(*rect).topLeft() - corner_, pin, std::max(1.0, 0.7 / zoom_));
        }
        painter_.restore();
    }

    /// When the graph's own text is too small, names blocks at a fixed size, outer ones first, where there is room.
    void paintNames() {
        std::ranges::stable_sort(named_, {}, [&](const auto& entry) { return outline_.blocks[entry.first].depth; });
        std::vector<QRectF> taken;
        for (const auto& [id, rect] : named_) {
            const QRectF box(rect.topLeft() * zoom_, rect.size() * zoom_);
            const auto isFree = [&](const QRectF& chip) {
                return std::ranges::none_of(
                    taken, [&](const QRectF& other) { return other.intersects(chip.adjusted(-1, -1, 1, 1)); });
            };
            const std::string name = CardWriter::blockName(outline_.blocks[id]);
            QRectF chip(std::max(box.left(), 0.0) + 2, std::max(box.top(), 0.0) + 2,
                        text_.width(name, Font::Small) + 10, 17);
            // A name that is larger than its box lies across the middle of it, so that it is never taken for another's.
            if (chip.width() > box.width()) {
                if (outline_.blocks[id].depth > 2 && box.height() < 40) continue;
                chip.moveLeft(box.center().x() - chip.width() / 2);
            }
            if (chip.height() > box.height()) chip.moveTop(box.center().y() - chip.height() / 2);
            // A block often begins where the one around it does.
            if (!isFree(chip) && box.height() > 4 * chip.height()) chip.translate(0, chip.height() + 2);
            if (chip.top() > box.bottom() + 2 || !isFree(chip)) continue;
            cards_.chip(chip, name);
            taken.push_back(chip);
        }
    }

private:
    bool isVisible(const Rect& turnedRect) const { return turned(turnedRect, scene_.direction()).intersects(visible_); }
    QPointF drawn(Point point) const { return qt(turned(point, scene_.direction())) - corner_; }
    QRectF drawn(const Rect& rect) const { return qt(turned(rect, scene_.direction())).translated(-corner_); }

    void moveOriginNear(Point upright) {
        constexpr double kStep = 50000;
        if (!movesOrigin_) return;
        const QPointF away = drawn(upright);
        const QPointF step(std::trunc(away.x() / kStep) * kStep, std::trunc(away.y() / kStep) * kStep);
        if (step.isNull()) return;
        painter_.translate(step);
        corner_ += step;
    }
    /// Qt's rasteriser slows down and overflows on shapes far larger than the picture.
    Rect clipped(const Rect& rect) const { return toRect(qt(rect).intersected(qt(visible_.grown(16 / zoom_)))); }

    void dimUnless(bool lit) {
        const double opacity = lit ? 1 : kDimmed;
        if (painter_.opacity() != opacity) painter_.setOpacity(opacity);
    }
    bool isLit(Member member) const { return !appearance_.highlight || appearance_.highlight->has(member); }
    bool isLit(ValueId value) const { return !appearance_.highlight || appearance_.highlight->marks.values[value]; }

    void ring(Member member, bool strong) {
        const auto rect = scene_.rectOf(member);
        if (!rect || !isVisible(*rect) || member.block == Outline::kRoot) return;
        const bool isEnd = member.unit && !outline_.folded.units[member.unit].node && scene_.visible(member) == member;
        const Rect box = turned(*rect, scene_.direction());
        cards_.ring(drawn(clipped(box)), isEnd ? rect->height / 2 : 6, strong);
        // The ring has crossed the tag on the node's edge.
        if (member.unit && scene_.visible(member) == member) tag(member, box);
    }

    void level(const Level& level, Point origin) {
        const Block& block = outline_.blocks[level.block];
        const Arrangement& arrangement = *level.arrangement;
        if (level.block != Outline::kRoot) frame(level, origin);
        double paintedUntil = -1;
        for (const Band& band : level.bandsBetween(visible_.y - origin.y, visible_.bottom() - origin.y)) {
            if (detail_ >= kWireZoom) {
                for (const Segment& segment : band.segments) wire(level, segment, origin);
            } else if (band.boxes.empty() || band.bottom < paintedUntil) {
                continue; // many rows to a pixel: one stands for them
            }
            paintedUntil = band.top + 1 / detail_;
            for (const int index : band.boxes) {
                const auto at = static_cast<std::size_t>(index);
                const Rect rect = arrangement.boxes[at].moved(origin);
                if (rect.intersects(visible_)) member(block.members[at], level.inner[at].get(), rect);
            }
            for (const int net : detail_ >= kTextZoom ? std::span(band.labels) : std::span<const int>()) {
                const Rect rect = arrangement.labels[static_cast<std::size_t>(net)].moved(origin);
                const ValueId value = block.passages[static_cast<std::size_t>(net)].value;
                if (!rect.intersects(visible_)) continue;
                dimUnless(isLit(value));
                moveOriginNear(rect.origin());
                cards_.label(value, drawn(rect));
            }
        }
    }

    void frame(const Level& level, Point origin) {
        const Block& block = outline_.blocks[level.block];
        const Rect rect{origin.x, origin.y, level.arrangement->size.width, level.arrangement->size.height};
        dimUnless(true);
        moveOriginNear(origin);
        const QRectF shown = drawn(clipped(rect));
        QPainterPath outline;
        outline.addRoundedRect(shown, 9, 9);
        if (!block.isSmall()) {
            if (detail_ >= kCurveZoom) {
                painter_.fillPath(outline, theme_.openBlock(block.depth));
            } else {
                painter_.fillRect(shown, theme_.openBlock(block.depth));
            }
            painter_.strokePath(outline, QPen(theme_.blockBorder, 0));
        }
        if (detail_ < kTextZoom) return;
        const std::vector<double>& entries = level.arrangement->entries;
        const double busy = scene_.direction() == Direction::Down && !entries.empty() ? std::ranges::max(entries) : 0;
        cards_.blockHeader(level.block, block, drawn(rect), drawn(rect).left() + busy);
    }

    QColor colorOfBox(Member box) const {
        if (!box.unit) return blockColor(scene_, appearance_, box.block);
        const NodeId node = outline_.folded.units[box.unit].node;
        return node ? headerColor(scene_, appearance_, node) : theme_.muted;
    }

    MaybeInt measuredOn(Member box) const {
        if (!box.unit) return appearance_.blockAmounts ? (*appearance_.blockAmounts)[box.block] : std::nullopt;
        const NodeId node = outline_.folded.units[box.unit].node;
        if (!node) return std::nullopt;
        const Document& document = *scene_.source->document;
        return appearance_.metric->ofNode(document.model(), document.inference(), appearance_.binding, node);
    }

    void tag(Member box, const Rect& rect) {
        if (cards_.showsMeasured() && detail_ >= kTextZoom) cards_.measuredTag(drawn(rect), measuredOn(box));
    }

    void member(Member member, const Level* inner, const Rect& rect) {
        moveOriginNear(rect.origin());
        if (member.block && detail_ < kTextZoom) named_.emplace_back(member.block, drawn(rect));
        if (inner && rect.height * detail_ >= kSmallestOpenBlock && rect.width * detail_ >= kSmallestOpenBlock / 4)
            return level(*inner, rect.origin());
        dimUnless(true);
        const Unit* unit = member.unit ? &outline_.folded.units[member.unit] : nullptr;
        const QColor color = colorOfBox(member);
        const Difference difference = appearance_.differences ? appearance_.differences->of(member) : Difference::None;
        if (detail_ < kTextZoom) {
            const QRectF box = drawn(clipped(rect));
            const QColor marked = difference == Difference::None ? theme_.blockBorder : colorOf(difference);
            painter_.fillRect(QRectF(box.topLeft(), box.size().expandedTo(QSizeF(1, 1) / zoom_)),
                              appearance_.differences ? marked : color);
        } else if (!unit) {
            cards_.closedBlock(member, drawn(rect), color, outline_.blocks[member.block].isStack());
        } else if (unit->node) {
            cards_.node(member, drawn(rect), color);
        } else {
            cards_.end(member, drawn(rect), unit->kind == Unit::Kind::Output);
        }
        if (difference != Difference::None && detail_ >= kTextZoom) cards_.mark(drawn(rect), difference);
        tag(member, rect);
        if (isLit(member)) return;
        // A veil, because the parts of a box overlap and would show through each other.
        const Block& around = outline_.blocks[outline_.placeOf(member).block];
        const int depth = around.depth > 0 && around.isSmall() ? around.depth - 1 : around.depth;
        QColor veil = depth == 0 ? theme_.canvas : theme_.openBlock(depth);
        veil.setAlphaF(1 - kDimmed);
        painter_.fillRect(drawn(clipped(rect.grown(0.5))), veil);
    }

    void wire(const Level& level, const Segment& segment, Point origin) {
        const Point from = segment.from + origin;
        const Point to = segment.to + origin;
        if (std::max(from.x, to.x) < visible_.x || std::min(from.x, to.x) > visible_.right()) return;
        moveOriginNear(from);
        const ValueId value = outline_.blocks[level.block].passages[static_cast<std::size_t>(segment.net)].value;
        const bool emphasised = value == appearance_.selected.value || value == appearance_.hovered.value ||
                                (appearance_.highlight && isLit(value));
        const QColor& color = emphasised ? theme_.accent : theme_.wire;
        const double width = std::max(emphasised ? 2 : kWireWidth, 1 / zoom_);
        const bool hasArrow =
            detail_ >= kCurveZoom && segment.sink >= 0 && !level.inner[static_cast<std::size_t>(segment.sink)];
        const double end = to.y - (hasArrow ? kArrowLength - 1 : 0);
        dimUnless(isLit(value));

        const auto straight = [&](double x, double top, double bottom) {
            if (bottom > top) painter_.fillRect(drawn(clipped({x - width / 2, top, width, bottom - top})), color);
        };
        if (std::abs(from.x - to.x) < 0.25) {
            straight(from.x, from.y, end);
        } else {
            const double top = segment.bendStart + origin.y;
            const double bottom = segment.bendEnd + origin.y;
            straight(from.x, from.y, top);
            straight(to.x, bottom, end);
            curve({from.x, top}, {to.x, bottom},
                  QPen(color, width * zoom_ <= 1.01 ? 0 : width, Qt::SolidLine, Qt::FlatCap));
        }
        if (!hasArrow) return;
        const std::array corners{drawn(to), drawn(to + Point{-kArrowHalfWidth, -kArrowLength}),
                                 drawn(to + Point{kArrowHalfWidth, -kArrowLength})};
        painter_.setPen(Qt::NoPen);
        painter_.setBrush(color);
        painter_.drawConvexPolygon(corners.data(), 3);
    }

    void curve(Point from, Point to, const QPen& pen) {
        if (from.y > visible_.bottom() || to.y < visible_.y) return;
        if (detail_ < kCurveZoom) {
            painter_.setPen(pen);
            painter_.drawLine(drawn(from), drawn(to));
            return;
        }
        const double middle = (from.y + to.y) / 2;
        QPainterPath path(drawn(from));
        path.cubicTo(drawn(Point{from.x, middle}), drawn(Point{to.x, middle}), drawn(to));
        painter_.strokePath(path, pen);
    }

    QPainter& painter_;
    TextPainter& text_;
    CardPainter cards_;
    const Scene& scene_;
    const Outline& outline_;
    const Appearance& appearance_;
    const Theme& theme_;
    QPointF corner_;
    Rect visible_;
    double zoom_;
    double detail_; ///< the zoom that decides what is left out
    bool movesOrigin_ = false;
    std::vector<std::pair<BlockId, QRectF>> named_;
};

} // namespace

void ScenePainter::paint(QPainter& painter, const Scene& scene, const Appearance& appearance, const QRectF& area,
                         double zoom) {
    if (source_ != scene.source || !writer_) {
        source_ = scene.source;
        writer_.emplace(source_->cardWriter());
    }
    const double detail = target_ == Target::Vectors   ? 1
                          : target_ == Target::Minimap ? std::min(zoom, kCurveZoom * 0.99)
                                                       : zoom;
    Pass pass(painter, text_, *writer_, scene, appearance, area, zoom, detail);
    if (target_ == Target::Vectors) pass.keepNumbersSmall();
    pass.paintGraph();
    if (target_ == Target::Minimap) return;
    painter.setRenderHint(QPainter::Antialiasing);
    pass.paintNames();
}

} // namespace shapescope
