#pragma once

#include <QAbstractItemView>
#include <QClipboard>
#include <QMenu>
#include <QMenuBar>
#include <QTextBlock>
#include <QTextBrowser>

#include "tests/support/driver.h"
#include "ui/window/palette.h"

// A user's hands on menus and links.

namespace shapescope::test {

/// Of the menu bar, by its title in the palette.
inline MenuEntry menuEntry(const Driver& driver, const QString& title) {
    for (const MenuEntry& entry : menuEntries(*driver.window.menuBar())) {
        if (entry.title == title) return entry;
    }
    qFatal("no command is called %s", qPrintable(title));
}

/// Types into the palette, and takes its first command.
inline void runCommand(Driver& driver, const QString& typed) {
    driver.press("Ctrl+P");
    auto& field = driver.find<QWidget>("command");
    QTest::keyClicks(&field, typed);
    QTest::keyClick(&field, Qt::Key_Return);
    QApplication::processEvents();
    driver.settle();
}

inline QMenu& rightClick(const Driver& driver, QWidget& widget, QPoint position) {
    if (QWidget* open = QApplication::activePopupWidget()) open->close();
    QContextMenuEvent event(QContextMenuEvent::Mouse, position, widget.mapToGlobal(position));
    QApplication::sendEvent(&widget, &event);
    return driver.find<QMenu>("contextMenu");
}

inline QMenu& rightClick(const Driver& driver, QAbstractItemView& view, const QModelIndex& index) {
    view.scrollTo(index);
    return rightClick(driver, *view.viewport(), view.visualRect(index).center());
}

/// Null if no entry starts so.
inline QAction* entryOf(const QMenu& menu, const QString& start) {
    for (QAction* action : menu.actions()) {
        if (action->text().remove('&').startsWith(start)) return action;
    }
    return nullptr;
}

inline void choose(const Driver& driver, QMenu& menu, const QString& start) {
    QAction* action = entryOf(menu, start);
    if (!action) qFatal("no entry starts with %s", qPrintable(start));
    QTest::mouseClick(&menu, Qt::LeftButton, {}, menu.actionGeometry(action).center());
    driver.settle();
}

/// Chooses an entry, and returns what it has copied.
inline QString copied(const Driver& driver, QMenu& menu, const QString& start) {
    QGuiApplication::clipboard()->clear();
    choose(driver, menu, start);
    return QGuiApplication::clipboard()->text();
}

/// Scrolls to the first link whose target starts so, and returns a point of it in the viewport.
inline QPoint linkIn(QTextBrowser& page, const QString& start) {
    for (QTextBlock block = page.document()->begin(); block.isValid(); block = block.next()) {
        for (auto part = block.begin(); !part.atEnd(); ++part) {
            if (!part.fragment().charFormat().anchorHref().startsWith(start)) continue;
            QTextCursor cursor(page.document());
            cursor.setPosition(part.fragment().position());
            page.setTextCursor(cursor);
            return page.cursorRect(cursor).center() + QPoint(3, 0);
        }
    }
    qFatal("no link starts with %s", qPrintable(start));
}

} // namespace shapescope::test
