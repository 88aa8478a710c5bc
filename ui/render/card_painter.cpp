#include "ui/render/card_painter.h"

#include <fmt/format.h>
#include <QPainter>

#include "core/base/text.h"
#include "ui/render/live_text_device.h"

namespace shapescope {
namespace {

using namespace metrics;

constexpr double kRadius = 6;
constexpr std::size_t kWidestLabel = 400;

std::vector<StyledText> labelLines(const CardWriter& writer, const Binding& binding, ValueId value, QSizeF room,
                                   double letter) {
    auto columns = static_cast<std::size_t>(room.width() / letter + 0.01);
    std::vector<StyledText> lines = writer.label(value, &binding, columns);
    // Long numbers and wide characters must not add a line that layout kept no room for.
    while (columns < kWidestLabel && kLabelLine * static_cast<double>(lines.size()) > room.height()) {
        columns += 4;
        lines = writer.label(value, &binding, columns);
    }
    return lines;
}

std::size_t lettersIn(const StyledText& text) {
    return static_cast<std::size_t>(qt(plainText(text)).toUcs4().size());
}

std::optional<std::size_t> axisInLabel(const std::vector<StyledText>& lines, std::size_t line, std::size_t column) {
    if (column >= lettersIn(lines[line])) return std::nullopt;
    StyledText whole;
    for (std::size_t i = 0; i < lines.size(); ++i) {
        if (i < line) column += lettersIn(lines[i]);
        append(whole, lines[i]);
    }
    return axisAtColumn(whole, column);
}

} // namespace

std::optional<std::size_t> axisAt(const Scene& scene, const Binding& binding, const Hit& hit) {
    if (!hit.value || hit.text.width == 0) return std::nullopt;
    const CardWriter writer = scene.source->cardWriter();
    const TextWidth widthOf = textWidth();
    const double letter = widthOf("0", Font::Mono);
    const auto columnOf = [&](double x) { return x < 0 ? SIZE_MAX : static_cast<std::size_t>(x / letter); };
    if (hit.member != Member()) {
        const Card card = writer.card(hit.member, &binding);
        const auto row = std::ranges::find(card.rows, hit.value, &Card::Row::value);
        if (row == card.rows.end() || scene.source->document->inference().types[hit.value].contents)
            return std::nullopt;
        return axisAtColumn(
            row->text, columnOf(widthOf(plainText(row->text), Font::Mono) + kPadding - hit.text.x - hit.text.width));
    }
    const std::vector<StyledText> lines = labelLines(writer, binding, hit.value, qt(hit.text).size(), letter);
    const double line =
        std::floor((-hit.text.y - hit.text.height / 2) / kLabelLine + static_cast<double>(lines.size()) / 2);
    if (line < 0 || line >= static_cast<double>(lines.size())) return std::nullopt;
    const auto index = static_cast<std::size_t>(line);
    const std::size_t column = columnOf(-hit.text.x);
    return axisInLabel(lines, index, column);
}

void CardPainter::box(const QRectF& rect, double radius, const QColor& fill, const QColor& edge) {
    // A pen of one device pixel takes Qt's fast path; a wider one is stroked as a shape.
    QPen pen(edge, 1);
    pen.setCosmetic(painter_.transform().m11() <= 1.25);
    painter_.setPen(edge.isValid() ? pen : QPen(Qt::NoPen));
    painter_.setBrush(fill);
    painter_.drawRoundedRect(edge.isValid() ? rect.adjusted(0.5, 0.5, -0.5, -0.5) : rect, radius, radius);
}

void CardPainter::triangle(QPointF centre, bool pointsDown, const QColor& color) {
    const auto corner = [&](double along, double across) {
        return centre + (pointsDown ? QPointF(across, along) : QPointF(along, across));
    };
    const std::array corners{corner(-2.5, -3.5), corner(-2.5, 3.5), corner(3, 0)};
    painter_.setPen(Qt::NoPen);
    painter_.setBrush(color);
    painter_.drawConvexPolygon(corners.data(), 3);
}

void CardPainter::linkMark(QPointF centre) {
    painter_.fillRect(QRectF(centre.x() - 4, centre.y() - 5, 1.2, 5.6), theme_.accent);
    painter_.fillRect(QRectF(centre.x() - 4, centre.y() - 0.6, 4, 1.2), theme_.accent);
    triangle(centre + QPointF(2, 0), false, theme_.accent);
}

void CardPainter::spans(const StyledText& text, QPointF left, double room, bool alignRight) {
    if (auto* live = dynamic_cast<LiveTextDevice*>(painter_.device()))
        return live->drawSizes(painter_, left, room, alignRight, text, theme_);
    const double width = text_.width(plainText(text), Font::Mono);
    // A number can outgrow the room that layout kept for it; it is squeezed, never cut.
    const bool squeezed = width > room + 0.5;
    if (squeezed) {
        painter_.save();
        painter_.translate(left);
        painter_.scale(room / width, 1);
        left = {};
    } else if (alignRight) {
        left.rx() += room - width;
    }
    for (const Span& span : withoutAxes(text))
        left.rx() += text_.draw(painter_, left, span.text, Font::Mono, theme_.of(span));
    if (squeezed) painter_.restore();
}

void CardPainter::rows(const Card& card, const QRectF& rect, double top) {
    for (const Card::Row& row : card.rows) {
        QPointF left(rect.left() + kPadding, top + kRow / 2);
        if (row.value && (row.value == appearance_.selected.value || row.value == appearance_.hovered.value)) {
            painter_.fillRect(QRectF(rect.left() + 2, top, rect.width() - 4, kRow), theme_.selected);
        }
        if (row.isLink) linkMark(left + QPointF(4, 0));
        if (row.body) triangle(left + QPointF(3, 0), false, theme_.accent);
        if (row.isLink || row.body) left.rx() += kDisclosure;
        left.rx() +=
            text_.draw(painter_, left, row.name, Font::Small, row.isLink || row.body ? theme_.accent : theme_.muted) +
            kColumnGap / 2;
        spans(row.text, left, rect.right() - kPadding - left.x(), true);
        top += kRow;
    }
}

/// "1.2 ms · 14%"; empty for a part that has no amount.
std::string CardPainter::measuredText(MaybeInt amount) const {
    if (!amount) return {};
    const Metric& metric = *appearance_.metric;
    const MaybeInt whole = appearance_.blockAmounts ? (*appearance_.blockAmounts)[Outline::kRoot] : std::nullopt;
    if (!metric.hasShares() || !(whole > 0)) return metric.text(*amount);
    const double share = 100 * static_cast<double>(*amount) / static_cast<double>(*whole);
    return share < 1 ? metric.text(*amount) : fmt::format("{} · {:.0f}%", metric.text(*amount), share);
}

/// A box has no room for it, so it sits on the upper edge.
void CardPainter::measuredTag(const QRectF& rect, MaybeInt amount) {
    constexpr double kTagHeight = 15;
    const std::string text = measuredText(amount);
    if (text.empty()) return;
    const double width = text_.width(text, Font::Small) + kPadding;
    // The label of the line that comes in stands to the right of the middle.
    const QRectF tag(rect.center().x() - kPadding - width, rect.top() - kTagHeight + 4, width, kTagHeight);
    box(tag, kTagHeight / 2, theme_.card, theme_.border);
    text_.draw(painter_, {tag.left() + kPadding / 2, tag.center().y()}, text, Font::Small, theme_.text);
}

std::string CardPainter::shareOf(Member member) {
    if (showsMeasured()) {
        const bool isSummed = member.block && appearance_.blockAmounts;
        const std::string text = isSummed ? measuredText((*appearance_.blockAmounts)[member.block]) : "";
        const std::size_t share = text.rfind(' ');
        return text.ends_with('%') ? text.substr(share + 1) : "";
    }
    if (!shares_) shares_.emplace(writer_.shares(appearance_.binding));
    return shares_->text(member);
}

void CardPainter::header(const Card& card, const QRectF& rect, const QColor& color, QMarginsF taken) {
    // Under any other colouring, the colour of plumbing is part of the answer.
    const bool isQuiet = card.isQuiet && appearance_.colorMode == ColorMode::Operator && !appearance_.metric;
    const QColor fill = isQuiet ? theme_.quiet(color) : color;
    const QColor ink = isQuiet ? mixed(theme_.text, color, 0.35) : QColor(Qt::white);
    const QRectF head(rect.topLeft(), QSizeF(rect.width(), kHeader));
    if (rect.height() > kHeader) {
        box(rect, kRadius, theme_.card, mixed(theme_.border, fill, 0.3));
        painter_.fillRect(head.adjusted(0, kHeader / 2, 0, 0), fill);
    }
    box(head, kRadius, fill, {});
    const QRectF room = head.marginsRemoved(taken).adjusted(kPadding, 0, -kPadding, 0);
    if (taken.left() > 0) triangle({head.left() + kPadding + 3, head.center().y()}, false, ink);
    text_.draw(painter_, {room.left(), room.center().y()}, card.title, isQuiet ? Font::Body : Font::Title, ink);
    rightAligned({room.right(), room.center().y() + 1}, card.caption, Font::Small, mixed(fill, ink, 0.8));
}

void CardPainter::rightAligned(QPointF right, std::string_view text, Font font, const QColor& color) {
    text_.draw(painter_, right - QPointF(text_.width(text, font), 0), text, font, color);
}

void CardPainter::share(QPointF right, std::string_view lead, Member member, Font font, const QColor& color) {
    const std::string amount = shareOf(member);
    auto* live = dynamic_cast<LiveTextDevice*>(painter_.device());
    if (live && !showsMeasured() && !amount.empty())
        return live->drawShare(painter_, right, {std::string(lead), amount, member}, font, color);
    rightAligned(right, std::string(lead) + amount, font, color);
}

void CardPainter::node(Member member, const QRectF& rect, const QColor& color) {
    const Card card = writer_.card(member, &appearance_.binding);
    const bool hasShare = card.hasCost && !shareOf(member).empty();
    header(card, rect, color, {0, 0, hasShare ? kShare : 0, 0});
    if (hasShare) share(rect.topRight() + QPointF(-kPadding, kHeader / 2 + 1), {}, member, Font::Small, Qt::white);
    rows(card, rect, rect.top() + kHeader + 2);
}

void CardPainter::end(Member member, const QRectF& rect, bool isOutput) {
    const Card card = writer_.card(member, &appearance_.binding);
    box(rect, rect.height() / 2, isOutput ? theme_.closedBlock : theme_.card, theme_.muted);
    const double caption = card.caption.empty() ? 0 : kColumnGap / 2 + text_.width(card.caption, Font::Small);
    QPointF left(rect.center().x() - (text_.width(card.title, Font::Body) + caption) / 2, rect.center().y());
    left.rx() += text_.draw(painter_, left, card.title, Font::Body, theme_.text) + kColumnGap / 2;
    text_.draw(painter_, left + QPointF(0, 1), card.caption, Font::Small, theme_.muted);
}

void CardPainter::makeupBar(const BlockSummary& summary, const QRectF& card) {
    const QRectF bar(card.left() + kRadius, card.bottom() - kMakeupBar - 1, card.width() - 2 * kRadius, kMakeupBar);
    Int total = 0;
    for (const auto& [family, count] : summary.makeup) total += count;
    double left = bar.left();
    for (const auto& [family, count] : summary.makeup) {
        const double width = bar.width() * static_cast<double>(count) / static_cast<double>(total);
        painter_.fillRect(QRectF(left, bar.top(), width, bar.height()),
                          mixed(theme_.header(family), theme_.card, 0.25));
        left += width;
    }
}

void CardPainter::closedBlock(Member member, const QRectF& whole, const QColor& color, bool isStack) {
    const Card card = writer_.card(member, &appearance_.binding);
    const QRectF rect = whole.adjusted(0, 0, 0, isStack ? -kStack : 0);
    for (int sheet = isStack ? 2 : 0; sheet > 0; --sheet) {
        const double shift = sheet * kStack / 2;
        box(rect.adjusted(1.5 * shift, shift, -1.5 * shift, shift), kRadius, theme_.card, theme_.blockBorder);
    }
    header(card, rect, color, {kDisclosure, 0, 0, 0});
    const double middle = rect.top() + (kHeader + kClosedBlock - kMakeupBar) / 2;
    const std::string amount = shareOf(member);
    const double shareRoom = amount.empty() ? 0 : text_.width(amount, Font::Title) + 7;
    text_.draw(painter_, {rect.left() + kPadding, middle}, card.detail, Font::Small, theme_.text);
    rightAligned({rect.right() - kPadding - shareRoom, middle}, card.facts, Font::Small, theme_.muted);
    share({rect.right() - kPadding, middle - 1}, {}, member, Font::Title, theme_.text);
    rows(card, rect, rect.top() + kClosedBlock - 4);
    if (appearance_.colorMode == ColorMode::Operator && !card.isQuiet) makeupBar(writer_.summary(member.block), rect);
}

void CardPainter::blockHeader(BlockId id, const Block& block, const QRectF& rect, double busyUntil) {
    const QPointF left = rect.topLeft() + QPointF(kPadding + 2, kBlockHeader / 2);
    const QColor& ink = block.isSmall() ? theme_.muted : theme_.text;
    triangle(left + QPointF(3, 0), true, ink);
    const double title = text_.draw(painter_, left + QPointF(kDisclosure, 0), CardWriter::blockName(block),
                                    block.isSmall() ? Font::Small : Font::Title, ink);
    if (block.isSmall()) return;
    const double room = rect.right() - kPadding - 2 - std::max(busyUntil, left.x() + kDisclosure + title) - kColumnGap;
    const std::string amount = shareOf({.block = id});
    for (const std::string& note : writer_.blockNotes(id)) {
        const std::string lead = amount.empty() ? note : note + " · ";
        if (text_.width(lead + amount, Font::Small) > room) continue;
        return share({rect.right() - kPadding - 2, left.y()}, lead, {.block = id}, Font::Small, theme_.muted);
    }
}

void CardPainter::label(ValueId value, const QRectF& rect) {
    const std::vector<StyledText> lines =
        labelLines(writer_, appearance_.binding, value, rect.size(), text_.width("0", Font::Mono));
    QPointF left(rect.left(), rect.center().y() - kLabelLine * (static_cast<double>(lines.size()) - 1) / 2);
    for (const StyledText& line : lines) {
        spans(line, left, rect.width(), false);
        left.ry() += kLabelLine;
    }
    if (const Recording::Tensor* recorded = appearance_.recording ? appearance_.recording->of(value) : nullptr) {
        const bool isAmiss = recorded->nans + recorded->overflows > 0;
        text_.draw(painter_, left - QPointF(0, kLabelLine), recorded->brief(), Font::Mono,
                   isAmiss ? theme_.error : theme_.muted);
    }
}

void CardPainter::ring(const QRectF& rect, double radius, bool strong) {
    QPen pen(strong ? theme_.accent : mixed(theme_.accent, theme_.canvas, 0.5), 2);
    pen.setCosmetic(painter_.transform().m11() < 1);
    painter_.setPen(pen);
    painter_.setBrush(Qt::NoBrush);
    painter_.drawRoundedRect(rect.adjusted(-3, -3, 3, 3), radius + 3, radius + 3);
}

void CardPainter::badge(QPointF centre, Severity severity, double scale) {
    painter_.save();
    painter_.translate(centre);
    painter_.scale(scale, scale);
    painter_.setPen(QPen(theme_.canvas, 1.5));
    painter_.setBrush(severity == Severity::Error ? QColor(0xd93636) : QColor(0xe08a00));
    // Errors are square, so that the two differ in more than colour.
    painter_.drawRoundedRect(QRectF(-9, -9, 18, 18), severity == Severity::Error ? 4 : 9,
                             severity == Severity::Error ? 4 : 9);
    text_.draw(painter_, {-text_.width("!", Font::Title) / 2, 0}, "!", Font::Title, Qt::white);
    painter_.restore();
}

void CardPainter::mark(const QRectF& rect, Difference difference) {
    painter_.setPen(QPen(colorOf(difference), 2.5));
    painter_.setBrush(Qt::NoBrush);
    painter_.drawRoundedRect(rect.adjusted(-1, -1, 1, 1), kRadius + 1, kRadius + 1);
    box(QRectF(rect.topLeft() - QPointF(10, 10), QSizeF(18, 18)), 9, colorOf(difference), theme_.canvas);
    text_.draw(painter_, rect.topLeft() - QPointF(1 + text_.width(signOf(difference), Font::Title) / 2, 1.5),
               signOf(difference), Font::Title, Qt::white);
}

void CardPainter::pin(QPointF corner, const Pin& pin, double scale) {
    painter_.save();
    painter_.translate(corner);
    painter_.scale(scale, scale);
    if (pin.isBookmark) {
        const std::array ribbon{QPointF(-5, -11), QPointF(7, -11), QPointF(7, 6), QPointF(1, 1.5), QPointF(-5, 6)};
        painter_.setPen(QPen(theme_.canvas, 1));
        painter_.setBrush(bookmarkColor());
        painter_.drawPolygon(ribbon.data(), static_cast<int>(ribbon.size()));
        painter_.translate(15, 0);
    }
    if (pin.hasText) {
        box({-6, -12, 17, 16}, 3, QColor(0xffe066), QColor(0xb08900));
        for (const double top : {-8, -5, -2})
            painter_.fillRect(QRectF(-2, top, top < -3 ? 9 : 6, 1.2), QColor(0x6b5300));
    }
    painter_.restore();
}

void CardPainter::chip(const QRectF& rect, std::string_view name) {
    box(rect, 4, theme_.card, theme_.blockBorder);
    text_.draw(painter_, {rect.left() + 5, rect.center().y()}, name, Font::Small, theme_.text);
}

} // namespace shapescope
