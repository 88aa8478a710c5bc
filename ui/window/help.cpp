#include "ui/window/help.h"

#include <QBoxLayout>
#include <QDesktopServices>
#include <QDialog>
#include <QFile>
#include <QPushButton>
#include <QRegularExpression>
#include <QTextBlock>
#include <QTextTable>

#include "ui/canvas/canvas.h"
#include "ui/render/rich_text.h"

namespace shapescope {
namespace {

constexpr int kManualWidth = 900;

QDialog* helpWindow(const QString& title, QSize size, QWidget& window) {
    auto* dialog = new QDialog(&window);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(title);
    dialog->resize(size.width(), std::min(size.height(), window.height()));
    auto* layout = new QVBoxLayout(dialog);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    return dialog;
}

/// The name by which Markdown links to a heading.
QString anchorOf(const QString& heading) {
    static const QRegularExpression kDropped("[^\\w -]");
    return heading.toLower().remove(kDropped).replace(' ', '-');
}

void dressTable(QTextTable& table, QColor lines) {
    lines.setAlpha(60);
    QTextTableFormat format = table.format();
    format.setBorder(1);
    format.setBorderCollapse(true);
    format.setBorderBrush(lines);
    format.setCellPadding(5);
    format.setTopMargin(8);
    format.setBottomMargin(8);
    table.setFormat(format);
}

} // namespace

void showKeys(const std::vector<MenuEntry>& entries, QWidget& window) {
    QString rows;
    QString section;
    const auto addRow = [&](const QString& under, const QString& keys, const QString& meaning) {
        if (std::exchange(section, under) != under)
            rows += "<tr><td colspan='2' style='padding-top:12px'><b>" + under.toHtmlEscaped() + "</b></td></tr>";
        rows += "<tr><td width='40%'>" + colored(keys.toHtmlEscaped(), window.palette().link().color()) + "</td><td>" +
                meaning.toHtmlEscaped() + "</td></tr>";
    };
    for (const auto& [keys, meaning] : Canvas::gestures()) addRow("On the graph", keys, meaning);
    for (const MenuEntry& entry : entries) {
        if (!entry.keys.isEmpty()) addRow(entry.menu, entry.keys, entry.title);
    }
    auto* page = new QTextBrowser;
    page->setObjectName("keys");
    page->setAccessibleName("Keys");
    page->document()->setDocumentMargin(14);
    page->setHtml("<table width='100%' cellpadding='2'>" + rows + "</table>");
    QDialog* dialog = helpWindow("Keys", {620, 720}, window);
    dialog->layout()->addWidget(page);
    dialog->show();
}

void showManual(QWidget& window) {
    if (const Manual* open = window.findChild<Manual*>(); open && open->isVisible()) {
        open->window()->raise();
        return open->window()->activateWindow();
    }
    auto* manual = new Manual;
    auto* back = new QPushButton("Back");
    auto* contents = new QPushButton("Contents");
    auto* bar = new QWidget;
    auto* buttons = new QHBoxLayout(bar);
    for (QPushButton* button : {back, contents}) {
        button->setAutoDefault(false);
        buttons->addWidget(button);
    }
    buttons->addStretch();
    back->setEnabled(false);
    QObject::connect(manual, &Manual::backwardAvailable, back, &QWidget::setEnabled);
    QObject::connect(back, &QPushButton::clicked, manual, &Manual::backward);
    QObject::connect(contents, &QPushButton::clicked, manual,
                     [manual] { manual->setSource(QUrl("qrc:/manual/README.md")); });
    QDialog* dialog = helpWindow("Shapescope manual", {kManualWidth, 860}, window);
    dialog->layout()->addWidget(bar);
    dialog->layout()->addWidget(manual);
    dialog->show();
    manual->setSource(QUrl("qrc:/manual/docs/recipes.md"));
    manual->setFocus();
}

Manual::Manual() {
    setObjectName("manual");
    setAccessibleName("Manual");
    setOpenLinks(false);
    document()->setDocumentMargin(20);
    connect(this, &QTextBrowser::anchorClicked, this, &Manual::follow);
    connect(this, &QTextBrowser::sourceChanged, this, &Manual::dressPage);
}

void Manual::follow(const QUrl& target) {
    const QUrl url = source().resolved(target);
    if (url.scheme() == "https") QDesktopServices::openUrl(url);
    if (url.scheme() == "qrc" && QFile::exists(":" + url.path())) setSource(url);
}

QVariant Manual::loadResource(int type, const QUrl& name) {
    if (type != QTextDocument::ImageResource) return QTextBrowser::loadResource(type, name);
    QImage image = QImage::fromData(QTextBrowser::loadResource(type, name).toByteArray());
    const int widest = qRound((kManualWidth - 70) * devicePixelRatioF());
    if (image.width() > widest) image = image.scaledToWidth(widest, Qt::SmoothTransformation);
    image.setDevicePixelRatio(devicePixelRatioF());
    return image;
}

/// Qt's Markdown gives headings no anchors, and them and paragraphs little space. `source()` is still the page before.
void Manual::dressPage(const QUrl& url) {
    for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
        QTextBlockFormat spacing = block.blockFormat();
        QTextCursor cursor(block);
        if (cursor.currentTable() || block.textList() || spacing.hasProperty(QTextFormat::BlockCodeLanguage)) continue;
        const bool isHeading = spacing.headingLevel() > 0;
        spacing.setTopMargin(block.position() == 0 ? 0 : isHeading ? 20 : 8);
        spacing.setBottomMargin(8);
        cursor.setBlockFormat(spacing);
        if (!isHeading) continue;
        QTextCharFormat anchor;
        anchor.setAnchor(true);
        anchor.setAnchorNames({anchorOf(block.text())});
        cursor.movePosition(QTextCursor::NextCharacter, QTextCursor::KeepAnchor);
        cursor.mergeCharFormat(anchor);
    }
    for (QTextFrame* frame : document()->rootFrame()->childFrames()) {
        if (auto* table = qobject_cast<QTextTable*>(frame)) dressTable(*table, palette().placeholderText().color());
    }
    if (url.hasFragment()) scrollToAnchor(url.fragment());
}

} // namespace shapescope
