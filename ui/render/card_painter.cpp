#include "ui/render/card_painter.h"

#include <QPainter>

#include "core/base/text.h"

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

void CardPainter::rows(const Card& card, const QRectF& rect, double top, bool indented) {
    for (const Card::Row& row : card.rows) {
        QPointF left(rect.left() + kPadding, top + kRow / 2);
        if (row.value && (row.value == appearance_.selected.value || row.value == appearance_.hovered.value)) {
            painter_.fillRect(QRectF(rect.left() + 2, top, rect.width() - 4, kRow), theme_.selected);
        }
        if (row.isLink) linkMark(left + QPointF(4, 0));
        if (row.body) triangle(left + QPointF(3, 0), false, theme_.accent);
        if (indented || row.isLink || row.body) left.rx() += kDisclosure;
        left.rx() +=
            text_.draw(painter_, left, row.name, Font::Small, row.isLink || row.body ? theme_.accent : theme_.muted) +
            kColumnGap / 2;
        spans(row.text, left, rect.right() - kPadding - left.x(), true);
        top += kRow;
    }
}

void CardPainter::node(Member member, const QRectF& rect, const QColor& header) {
    const Card card = writer_.card(member, &appearance_.binding);
    const QRectF head(rect.topLeft(), QSizeF(rect.width(), kHeader));
    if (!card.rows.empty()) {
        box(rect, kRadius, theme_.card, mixed(theme_.border, header, 0.25));
        painter_.fillRect(head.adjusted(0, kHeader / 2, 0, 0), header);
    }
    box(head, kRadius, header, {});
    text_.draw(painter_, {head.left() + kPadding, head.center().y()}, card.title, Font::Title, Qt::white);
    text_.draw(painter_, {head.right() - kPadding - text_.width(card.caption, Font::Small), head.center().y() + 1},
               card.caption, Font::Small, mixed(header, Qt::white, 0.8));
    rows(card, rect, head.bottom() + 2, false);
}

void CardPainter::end(Member member, const QRectF& rect, bool isOutput) {
    const Card card = writer_.card(member, &appearance_.binding);
    box(rect, rect.height() / 2, isOutput ? theme_.closedBlock : theme_.card, theme_.muted);
    const double caption = card.caption.empty() ? 0 : kColumnGap / 2 + text_.width(card.caption, Font::Small);
    QPointF left(rect.center().x() - (text_.width(card.title, Font::Body) + caption) / 2, rect.center().y());
    left.rx() += text_.draw(painter_, left, card.title, Font::Body, theme_.text) + kColumnGap / 2;
    text_.draw(painter_, left + QPointF(0, 1), card.caption, Font::Small, theme_.muted);
}

void CardPainter::closedBlock(Member member, const QRectF& rect) {
    const Card card = writer_.card(member, &appearance_.binding);
    box(rect.adjusted(3, 3, 0, 0), kRadius, theme_.closedBlock, mixed(theme_.blockBorder, theme_.canvas, 0.35));
    const QColor heat = blockColor(appearance_, member.block);
    box(rect.adjusted(0, 0, -3, -3), kRadius,
        heat.isValid() ? mixed(theme_.closedBlock, heat, 0.16) : theme_.closedBlock,
        heat.isValid() ? heat : theme_.blockBorder);
    const QPointF left = rect.topLeft() + QPointF(kPadding, 14);
    triangle(left + QPointF(3, 0), false, theme_.text);
    text_.draw(painter_, left + QPointF(kDisclosure, 0), card.title, Font::Title, theme_.text);
    text_.draw(painter_, left + QPointF(kDisclosure, 16), card.caption, Font::Small, theme_.muted);
    rows(card, rect, rect.top() + kClosedBlock - 4, true);
}

void CardPainter::blockHeader(const Block& block, const QRectF& rect, double busyUntil) {
    const QPointF left = rect.topLeft() + QPointF(kPadding + 2, kBlockHeader / 2);
    triangle(left + QPointF(3, 0), true, theme_.text);
    const double title =
        text_.draw(painter_, left + QPointF(kDisclosure, 0), CardWriter::blockTitle(block), Font::Title, theme_.text);
    for (const std::string& note : {CardWriter::blockNote(block), counted(block.nodeCount, "node")}) {
        const double start = rect.right() - kPadding - 2 - text_.width(note, Font::Small);
        if (start < std::max(busyUntil, left.x() + kDisclosure + title) + kColumnGap) continue;
        text_.draw(painter_, {start, left.y()}, note, Font::Small, theme_.muted);
        return;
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

void CardPainter::legend(QPointF bottomLeft, const std::vector<std::pair<std::string, QColor>>& entries) {
    if (entries.empty()) return;
    double widest = 0;
    for (const auto& [name, color] : entries) widest = std::max(widest, text_.width(printable(name), Font::Small));
    const double height = kRow * static_cast<double>(entries.size()) + kPadding;
    const QRectF plate(bottomLeft.x(), bottomLeft.y() - height, widest + 2 * kPadding + 18, height);
    box(plate, kRadius, theme_.card, theme_.border);
    QPointF left = plate.topLeft() + QPointF(kPadding, (kPadding + kRow) / 2);
    for (const auto& [name, color] : entries) {
        box(QRectF(left - QPointF(0, 6), QSizeF(12, 12)), 3, color, {});
        text_.draw(painter_, left + QPointF(18, 0), printable(name), Font::Small, theme_.text);
        left.ry() += kRow;
    }
}

void CardPainter::chip(const QRectF& rect, std::string_view name) {
    box(rect, 4, theme_.card, theme_.blockBorder);
    text_.draw(painter_, {rect.left() + 5, rect.center().y()}, name, Font::Small, theme_.text);
}

} // namespace shapescope
