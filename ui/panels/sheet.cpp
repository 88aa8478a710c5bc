#include "ui/panels/sheet.h"

#include <fmt/format.h>

#include "core/base/text.h"

namespace shapescope {
namespace {

constexpr double kBetweenCells = 10;
constexpr double kLeastForName = 84;
constexpr std::size_t kLongestPhrase = 400;
constexpr std::size_t kItemsPerPage = 200;

double monoLetterWidth() {
    QFont font = fontFor(Font::Mono);
    font.setPixelSize(12);
    return QFontMetricsF(font).horizontalAdvance('0');
}

QString withTooltip(const QString& markup, std::string_view text) {
    const QString tip = "<p style='white-space:pre'>" + html(printable(shortened(text, kLongestPhrase))) + "</p>";
    return "<span title=\"" + tip.toHtmlEscaped() + "\">" + markup + "</span>";
}

/// "f(height, width)" in place of each size that takes a long expression.
StyledText withBriefAxes(const StyledText& text) {
    constexpr std::size_t kLongestSize = 18;
    StyledText brief;
    for (const auto& [axis, part] : splitByAxis(text)) {
        if (!axis || plainText(part).size() <= kLongestSize) {
            append(brief, part);
            continue;
        }
        std::set<SymbolId> named;
        StyledText call{{"f(", Span::Style::Muted}};
        for (const Span& span : part) {
            if (!span.symbol || !named.insert(span.symbol).second) continue;
            if (named.size() > 1) call.push_back({", ", Span::Style::Muted});
            call.push_back(span);
        }
        call.push_back({")", Span::Style::Muted});
        for (Span& span : call) span.axis = static_cast<std::uint16_t>(*axis);
        append(brief, named.empty() || plainText(call).size() >= plainText(part).size() ? part : call);
    }
    return brief;
}

Phrase linkedPhrase(std::string_view kind, std::size_t index, const Phrase& phrase) {
    return {link(kind, index, phrase.markup), phrase.width};
}

} // namespace

Sheet::Sheet(const ShownModel& shown, const Theme& theme, const PageView& view)
    : Page(shown, theme), view_(view), body_(view.font()), letter_(monoLetterWidth()), width_(view.lineWidth()) {}

Phrase Sheet::tinted(std::string_view text, const QColor& color) const {
    const QString whole = qt(printable(shortened(text, kLongestPhrase)));
    return {colored(whole.toHtmlEscaped(), color), body_.horizontalAdvance(whole)};
}

Phrase Sheet::code(const StyledText& text) const {
    return {mono(text), letter_ * static_cast<double>(qt(printable(plainText(text))).size())};
}

Phrase Sheet::action(std::string_view kind, std::size_t index, std::string_view text) const {
    return linkedPhrase(kind, index, tinted(text, theme().accent));
}

Phrase Sheet::bar(double share, const QColor& color) const {
    const int length = std::max(3, qRound(std::clamp(share, 0.0, 1.0) * width_ / 3));
    return Phrase{QString("<img src='bar:%1/%2' width='%2' height='8'>").arg(color.name().mid(1)).arg(length),
                  static_cast<double>(length)} +
           plain(" ");
}

Phrase Sheet::name(std::string_view text, double room, const QColor& color) const {
    Phrase whole = tinted(text, color);
    if (whole.width <= room) return whole;
    // Of a path, the end tells most, except for the ending that an exporter gives to every result.
    constexpr std::string_view kUsualEnding = "_output_0";
    const bool isPath = text.find_first_of("/.") != std::string_view::npos;
    const std::string_view telling =
        isPath && text.ends_with(kUsualEnding) ? text.substr(0, text.size() - kUsualEnding.size()) : text;
    const QString fitted = body_.elidedText(qt(printable(shortened(telling, kLongestPhrase))),
                                            isPath ? Qt::ElideLeft : Qt::ElideMiddle, room);
    return {withTooltip(colored(fitted.toHtmlEscaped(), color), text), body_.horizontalAdvance(fitted)};
}

Phrase Sheet::name(NodeId node, double room) const {
    return linkedPhrase("node", node.index(), name(shown().model().nodes[node].name, room, theme().accent));
}

Phrase Sheet::name(ValueId value, double room) const {
    return linkedPhrase("value", value.index(), name(shown().model().values[value].label(), room, theme().accent));
}

Phrase Sheet::name(GraphId graph, double room) const {
    return linkedPhrase("graph", graph.index(), name(shown().model().graphs[graph].name, room, theme().accent));
}

double Sheet::roomBeside(const Phrase& other) const {
    const double room = width_ - other.width - kBetweenCells;
    return room < kLeastForName ? width_ : room;
}

void Sheet::headline(std::string_view text, std::string_view note) {
    QFont font = view_.font();
    font.setPixelSize(16);
    font.setWeight(QFont::DemiBold);
    const QFontMetricsF large(font);
    const QString whole = qt(printable(shortened(text, kLongestPhrase)));
    const QString fitted = large.elidedText(whole, Qt::ElideMiddle, width_);
    const QString title = "<span style='font-size:16px; font-weight:600'>" + fitted.toHtmlEscaped() + "</span>";
    const Phrase after = name(note, width_, theme().muted);
    const bool isBeside = large.horizontalAdvance(fitted) + kBetweenCells + after.width <= width_;
    paragraph((fitted == whole ? title : withTooltip(title, text)) +
              (note.empty() ? QString() : (isBeside ? "&nbsp; " : "<br>") + after.markup));
}

void Sheet::actions(const std::vector<Phrase>& links) {
    QStringList parts;
    for (const Phrase& each : links) parts += each.markup;
    paragraph(parts.join(muted(" · ")));
}

void Sheet::line(const Phrase& left, const Phrase& right) {
    const auto fit = [&](double a, double b) { return a + b + (a > 0 && b > 0 ? kBetweenCells : 0) <= width_ + 1; };
    // After an empty last cell, Qt leaves out the margin of what follows the table.
    if (right.markup.isEmpty()) return compactParagraph(left.markup, false);
    if (!fit(left.width, right.width)) {
        if (left.width > 0) compactParagraph(left.markup, false);
        if (right.width > 0) compactParagraph(right.markup, right.width <= width_);
        return;
    }
    // Lines share a table, which is quicker to lay out, for as long as its two columns can hold them all.
    const bool joins = isInCells() && fit(std::max(widestLeft_, left.width), std::max(widestRight_, right.width));
    widestLeft_ = std::max(joins ? widestLeft_ : 0, left.width);
    widestRight_ = std::max(joins ? widestRight_ : 0, right.width);
    cells(left.markup, right.markup, !joins);
}

void Sheet::fact(std::string_view topic, const Phrase& value) {
    line(name(topic, width_, theme().muted), value);
}

Phrase Sheet::typePhrase(const StyledText& text, ValueId value, double room) const {
    const auto widthOf = [&](const StyledText& each) {
        return letter_ * static_cast<double>(qt(plainText(each)).size());
    };
    const StyledText fitted = widthOf(text) <= room ? text : withBriefAxes(text);
    return {withAxisLinks(fitted, value), widthOf(fitted)};
}

void Sheet::tensor(std::string_view role, ValueId value, const Binding& binding, DType dtype) {
    constexpr double kMostForRole = 120;
    TensorType type = shown().inference().types[value];
    if (dtype != DType::Unknown) type.dtype = dtype;
    const StyledText sized = types().type(type, &binding);
    const Phrase sizes = typePhrase(sized, value, width_);
    const Phrase lead = role.empty() ? Phrase() : name(role, kMostForRole, theme().muted) + plain("\u00a0 ");
    const double room = roomBeside(lead + sizes);
    line(lead + name(value, room == width_ ? room - lead.width : room), sizes);
    if (plainText(sized) == plainText(types().type(type))) return;
    line({}, typePhrase(type.isTensor() && !type.isNumber ? types().shape(type) : types().type(type), value, width_));
}

Phrase Sheet::foldLink(std::size_t key, std::size_t level, std::string_view text) const {
    return action("fold", key * PageView::kLevelsPerFold + level, text);
}

bool Sheet::fold(Fold which, std::string_view text, std::size_t number) {
    const std::size_t key = static_cast<std::size_t>(which) + number;
    const bool isOpen = view_.foldLevel(key) > 0;
    const QString mark = monospaced(colored(isOpen ? "▾" : "▸", theme().accent)) + "&nbsp;";
    const QString markup = mark + tinted(text, theme().accent).markup;
    paragraph(link("fold", key * PageView::kLevelsPerFold + (isOpen ? 0 : 1), markup));
    return isOpen;
}

void Sheet::list(Fold which, std::size_t count, std::size_t few, const std::function<void(std::size_t)>& addItem,
                 std::size_t number) {
    const std::size_t key = static_cast<std::size_t>(which) + number;
    const bool isShort = count <= few + 1;
    const std::size_t page = isShort ? 0 : std::min(view_.foldLevel(key), (count + kItemsPerPage - 1) / kItemsPerPage);
    const std::size_t begin = page == 0 ? 0 : (page - 1) * kItemsPerPage;
    const std::size_t end = isShort ? count : page == 0 ? few : std::min(count, begin + kItemsPerPage);
    const auto text = [](std::size_t amount) { return withThousands(static_cast<Int>(amount)); };
    if (page > 0) {
        // Above the items, where they stay under the pointer from page to page.
        std::vector<Phrase> links{foldLink(key, 0, "Fewer")};
        if (end < count) links.push_back(foldLink(key, page + 1, "Next"));
        if (page > 1) links.push_back(foldLink(key, page - 1, "Previous"));
        if (count > kItemsPerPage)
            links.push_back(quiet(fmt::format("{} to {} of {}", text(begin + 1), text(end), text(count))));
        actions(links);
    }
    for (std::size_t i = begin; i < end; ++i) addItem(i);
    if (page == 0 && end < count) line(foldLink(key, 1, "and " + text(count - end) + " more"));
}

std::string shareOfWhole(MaybeInt part, MaybeInt whole) {
    if (!part || !whole || *whole <= 0 || *part > *whole) return {};
    const double percent = 100 * static_cast<double>(*part) / static_cast<double>(*whole);
    if (*part < *whole && percent >= 99.5) return ">99%";
    return *part > 0 && percent < 0.5 ? "<1%" : fmt::format("{:.0f}%", percent);
}

} // namespace shapescope
