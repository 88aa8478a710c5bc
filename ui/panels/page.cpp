#include "ui/panels/page.h"

#include <QApplication>
#include <QDesktopServices>
#include <QKeyEvent>
#include <QPainter>
#include <QScrollBar>

#include "core/base/text.h"
#include "ui/canvas/context_menu.h"
#include "ui/state/source_link.h"

namespace shapescope {
namespace {

constexpr std::size_t kAxesPerValue = 1U << 16U; // a link holds one number

} // namespace

void Page::endRows() {
    if (std::exchange(table_, OpenTable::None) != OpenTable::None) markup_ += "</table>";
}

void Page::startTable(OpenTable kind) {
    endRows();
    table_ = kind;
    markup_ += kind == OpenTable::Cells ? "<table width='100%' cellspacing='0' cellpadding='0'>"
                                        : "<table width='100%' cellspacing='0'>";
}

void Page::cells(const QString& left, const QString& right, bool startsTable) {
    if (startsTable) startTable(OpenTable::Cells);
    markup_ += "<tr><td class='cell'>" + left + "</td><td class='cell' align='right'>" + right + "</td></tr>";
}

void Page::compactParagraph(const QString& markup, bool isAtRight) {
    endRows();
    markup_ += (isAtRight ? "<p class='compact' align='right'>" : "<p class='compact'>") + markup + "</p>";
}

void Page::gap() {
    endRows();
    markup_ += "<p style='margin:0; font-size:6px'>&nbsp;</p>";
}

void Page::heading(std::string_view text) {
    endRows();
    const QString space = markup_.isEmpty() ? "0" : "14";
    markup_ += "<p style='margin-top:" + space + "px; margin-bottom:3px; font-size:11px; font-weight:600'>" +
               colored(qt(text).toUpper().toHtmlEscaped(), theme_.muted) + "</p>";
}

void Page::title(std::string_view text, const QString& after, const QString& atRight) {
    endRows();
    markup_ += "<table width='100%' cellspacing='0'><tr><td><span style='font-size:16px; font-weight:600'>" +
               html(printable(text)) + "</span>&nbsp; " + after + "</td>";
    if (!atRight.isEmpty()) markup_ += "<td width='68' align='right' valign='middle'>" + atRight + "</td>";
    markup_ += "</tr></table>";
}

void Page::paragraph(const QString& markup) {
    endRows();
    markup_ += "<p style='margin-top:4px; margin-bottom:4px'>" + markup + "</p>";
}

void Page::row(std::string_view name, const QString& markup) {
    markedRow(muted(name), markup);
}

void Page::markedRow(const QString& name, const QString& markup) {
    if (table_ != OpenTable::Rows) startTable(OpenTable::Rows);
    markup_ += "<tr><td width='36%' style='padding:3px 6px 3px 0'>" + name +
               "</td><td width='64%' style='padding:3px 0'>" + markup + "</td></tr>";
}

void Page::metadata(const Metadata& entries) {
    constexpr std::size_t kLongestText = 20000;
    for (const auto& [key, text] : entries) {
        const std::string whole = shortened(text, kLongestText);
        QStringList lines;
        for (const std::string_view line : split(whole, '\n')) lines += html(printable(line));
        const QString markup = "<span style='white-space:pre-wrap'>" + lines.join("<br>") + "</span>";
        if (key.size() <= 12 && text.size() <= 24) {
            row(key, markup);
        } else {
            paragraph(muted(key) + "<br>" + markup);
        }
    }
}

QString Page::muted(std::string_view text) const {
    return colored(html(printable(text)), theme_.muted);
}

QString Page::to(NodeId node) const {
    return link("node", node.index(), colored(html(printable(shown_.model().nodes[node].name)), theme_.accent));
}

QString Page::to(ValueId value) const {
    return link("value", value.index(),
                colored(html(printable(shortened(shown_.model().values[value].label(), 200))), theme_.accent));
}

QString Page::to(GraphId graph) const {
    return link("graph", graph.index(), colored(html(printable(shown_.model().graphs[graph].name)), theme_.accent));
}

QString Page::withAxisLinks(const StyledText& text, ValueId value) const {
    if (!shown_.inference().types[value].isTensor() || shown_.inference().types[value].isNumber)
        return html(text, theme_);
    QString markup;
    for (const auto& [axis, part] : splitByAxis(text)) {
        const QString spans = coloredSpans(part, theme_);
        markup += axis ? link("axis", value.index() * kAxesPerValue + *axis, spans) : spans;
    }
    return monospaced(markup);
}

QString Page::typeOf(ValueId value, const Binding& binding) const {
    const TensorType& type = shown_.inference().types[value];
    const StyledText sized = types_.type(type, &binding);
    const StyledText general = types_.type(type);
    if (plainText(sized) == plainText(general)) return withAxisLinks(general, value);
    return withAxisLinks(sized, value) + "<br>" + withAxisLinks(general, value);
}

QString Page::finish() {
    endRows();
    return markup_;
}

PageView::PageView(const ShownModel& shown, Selector& selector, Navigation& navigation, QWidget* parent)
    : QTextBrowser(parent), shown_(shown), selector_(selector), navigation_(navigation) {
    setOpenLinks(false);
    setFrameShape(QFrame::NoFrame);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setWordWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    setTextInteractionFlags(Qt::TextBrowserInteraction);
    document()->setDocumentMargin(12);
    document()->setUndoRedoEnabled(false);
    document()->setDefaultStyleSheet("td.cell { white-space:pre; padding:2px 0 } p.compact { margin:2px 0 }");
    // A page is laid out again at every step of a slider; shaping and a scroll bar that comes and goes would triple
    // that.
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    QFont unshaped = QApplication::font();
    unshaped.setStyleStrategy(fontFor(Font::Body).styleStrategy());
    unshaped.setKerning(false);
    setFont(unshaped);
    connect(this, &QTextBrowser::anchorClicked, this, &PageView::follow, Qt::QueuedConnection);
}

bool PageView::event(QEvent* event) {
    // Selected text takes Ctrl+C before the window's "Copy name" does.
    if (event->type() == QEvent::ShortcutOverride && textCursor().hasSelection() &&
        static_cast<QKeyEvent*>(event)->matches(QKeySequence::Copy)) {
        event->accept();
        return true;
    }
    return QTextBrowser::event(event);
}

void PageView::resizeEvent(QResizeEvent* event) {
    QTextBrowser::resizeEvent(event);
    if (event->size().width() != event->oldSize().width()) Q_EMIT outdated();
}

double PageView::lineWidth() const {
    return viewport()->width() - 2 * document()->documentMargin() - 2;
}

std::size_t PageView::foldLevel(std::size_t key) const {
    const auto found = folds_.find(key);
    return found == folds_.end() ? 0 : found->second;
}

QVariant PageView::loadResource(int /*type*/, const QUrl& name) {
    constexpr int kScale = 2; // sharp on a dense screen
    if (name.scheme() != "bar") return QByteArray("");
    QImage bar(kScale * name.path().section('/', 1).toInt(), kScale * 8, QImage::Format_ARGB32_Premultiplied);
    bar.fill(Qt::transparent);
    QPainter painter(&bar);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(QColor("#" + name.path().section('/', 0, 0)));
    painter.drawRoundedRect(bar.rect(), 2 * kScale, 2 * kScale);
    painter.end();
    return bar;
}

std::optional<Pointed> PageView::pointedBy(const QUrl& url) const {
    const QString kind = url.scheme();
    const auto index = static_cast<std::size_t>(url.path().toULongLong());
    const Model& model = shown_.model();
    if (kind == "node" && index < model.nodes.size()) return Pointed{{NodeId(index)}};
    if (kind == "value" && index < model.values.size()) return Pointed{{.value = ValueId(index)}};
    if (kind == "block" && index < shown_.outline().blocks.size()) return Pointed{{.block = BlockId(index)}};
    if (kind != "axis" || index / kAxesPerValue >= model.values.size()) return std::nullopt;
    return Pointed{{.value = ValueId(index / kAxesPerValue)}, static_cast<Int>(index % kAxesPerValue)};
}

void PageView::contextMenuEvent(QContextMenuEvent* event) {
    if (!shown_.isLoaded()) return;
    const bool byKey = event->reason() == QContextMenuEvent::Keyboard;
    const QUrl url(byKey ? textCursor().charFormat().anchorHref() : anchorAt(event->pos()));
    popUpMenu(*viewport(), event->pos(), [&](QMenu& menu) {
        if (url.scheme() == "https") addCopying(menu, "Copy the address", url.toString());
        if (const std::size_t graph = url.path().toULongLong();
            url.scheme() == "graph" && graph < shown_.model().graphs.size())
            addCopying(menu, "Copy name", qt(shown_.model().graphs[GraphId(graph)].name));
        if (menu.isEmpty()) navigation_.fillMenu(menu, pointedBy(url).value_or(Pointed{selector_.selection()}));
        addTextEntries(menu, *this);
    });
}

void PageView::present(const QString& markup, bool fromTop) {
    if (std::exchange(markup_, markup) == markup) return;
    const int position = verticalScrollBar()->value();
    document()->setHtml(markup);    // the browser's own setHtml lays the page out twice
    moveCursor(QTextCursor::Start); // a text view scrolls to its cursor when it is first shown
    if (fromTop) verticalScrollBar()->setValue(0);
    if (!fromTop && position > 0) verticalScrollBar()->setValue(position);
}

void PageView::follow(const QUrl& url) {
    const QString kind = url.scheme();
    const auto index = static_cast<std::size_t>(url.path().toULongLong());
    const Model& model = shown_.model();
    if (kind == "https") QDesktopServices::openUrl(url);
    if (kind == "node" && index < model.nodes.size()) navigation_.reveal({NodeId(index)});
    if (kind == "value" && index < model.values.size()) navigation_.reveal({.value = ValueId(index)});
    if (kind == "graph" && index < model.graphs.size()) navigation_.enter(GraphId(index));
    if (kind == "symbol" && index < shown_.names().size()) selector_.toggleHighlight(SymbolId(index));
    if (kind == "axis" && index / kAxesPerValue < model.values.size())
        selector_.explain(ValueId(index / kAxesPerValue), static_cast<Int>(index % kAxesPerValue));
    if (kind == "source" && index < model.nodes.size()) openSource(shown_.document(), NodeId(index));
    if (kind == "fold") {
        folds_[index / kLevelsPerFold] = index % kLevelsPerFold;
        Q_EMIT outdated();
    }
    if (kind == "flow") selector_.highlightFlow(static_cast<Flow>(index));
    if (kind == "block" && index < shown_.outline().blocks.size())
        navigation_.setOpen(BlockId(index), !shown_.isOpen(BlockId(index)), false);
    Q_EMIT followed(kind, index);
}

} // namespace shapescope
