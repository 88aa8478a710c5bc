#include "ui/panels/page.h"

#include <QApplication>
#include <QDesktopServices>
#include <QKeyEvent>
#include <QScrollBar>

#include "core/base/text.h"

namespace shapescope {
namespace {

constexpr std::size_t kAxesPerValue = 1U << 16U; // a link holds one number

} // namespace

void Page::endRows() {
    if (std::exchange(inRows_, false)) markup_ += "</table>";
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
    if (!std::exchange(inRows_, true)) markup_ += "<table width='100%' cellspacing='0'>";
    markup_ += "<tr><td width='36%' style='padding:3px 6px 3px 0'>" + name +
               "</td><td width='64%' style='padding:3px 0'>" + markup + "</td></tr>";
}

void Page::metadata(const Metadata& entries) {
    constexpr std::size_t kLongestText = 20000;
    if (entries.empty()) return;
    heading("Metadata");
    for (const auto& [key, text] : entries) {
        const std::string whole = shortened(text, kLongestText);
        QStringList lines;
        for (const std::string_view line : split(whole, '\n')) lines += html(printable(line));
        const QString markup = "<span style='white-space:pre-wrap'>" + lines.join("<br>") + "</span>";
        if (key.size() <= 16 && text.size() <= 60) {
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
    QString markup = withAxisLinks(types_.type(type), value);
    const MaybeInt bytes = binding.bytes(type);
    const StyledText sizes = types_.shape(type, &binding);
    if (plainText(sizes) != plainText(types_.shape(type))) {
        StyledText line{{"= "}};
        append(line, sizes);
        markup += "<br>" + withAxisLinks(line, value);
        if (bytes) markup += muted(" · " + humanBytes(*bytes));
    }
    return markup;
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

void PageView::present(const QString& markup, bool fromTop) {
    if (std::exchange(markup_, markup) == markup) return;
    const int position = verticalScrollBar()->value();
    document()->setHtml(markup); // the browser's own setHtml lays the page out twice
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
    if (kind == "flow") selector_.highlightFlow(static_cast<Flow>(index));
    if (kind == "block" && index < shown_.outline().blocks.size())
        navigation_.setOpen(BlockId(index), !shown_.isOpen(BlockId(index)), false);
}

} // namespace shapescope
