#include "ui/canvas/context_menu.h"

#include <QAbstractItemView>
#include <QClipboard>
#include <QGuiApplication>
#include <QTextBrowser>

namespace shapescope {

void popUpMenu(QWidget& widget, QPoint position, const std::function<void(QMenu&)>& fill) {
    auto* menu = new QMenu(&widget);
    menu->setObjectName("contextMenu");
    menu->setAttribute(Qt::WA_DeleteOnClose);
    fill(*menu);
    if (menu->isEmpty()) return menu->deleteLater();
    menu->popup(widget.mapToGlobal(position));
}

void addRowMenus(QAbstractItemView& view, std::function<void(QMenu&, const QModelIndex&)> fill) {
    view.setContextMenuPolicy(Qt::CustomContextMenu);
    QObject::connect(&view, &QWidget::customContextMenuRequested, [&view, fillRow = std::move(fill)](QPoint position) {
        const QModelIndex index = view.indexAt(position);
        if (index.isValid()) popUpMenu(*view.viewport(), position, [&](QMenu& menu) { fillRow(menu, index); });
    });
}

void addLinkMenus(QTextBrowser& page, std::function<void(QMenu&, const QUrl&)> fill) {
    page.setContextMenuPolicy(Qt::CustomContextMenu);
    QObject::connect(&page, &QWidget::customContextMenuRequested, [&page, fillLink = std::move(fill)](QPoint position) {
        popUpMenu(*page.viewport(), position, [&](QMenu& menu) {
            fillLink(menu, QUrl(page.anchorAt(position)));
            addTextEntries(menu, page);
        });
    });
}

void addTextEntries(QMenu& menu, QTextBrowser& page) {
    menu.addSeparator();
    if (page.textCursor().hasSelection()) menu.addAction("Copy the selected text", &page, &QTextEdit::copy);
    menu.addAction("Select all text", &page, &QTextEdit::selectAll);
}

void addCopying(QMenu& menu, const QString& title, const QString& text) {
    menu.addAction(title, &menu, [text] { QGuiApplication::clipboard()->setText(text); });
}

} // namespace shapescope
