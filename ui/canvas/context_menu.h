#pragma once

#include <QMenu>
#include <functional>

class QAbstractItemView;
class QTextBrowser;

namespace shapescope {

/// Shows a menu at a point of a widget, unless `fill` leaves it empty. The menu deletes itself.
void popUpMenu(QWidget& widget, QPoint position, const std::function<void(QMenu&)>& fill);

/// Gives each row of a table or a tree a right-click menu.
void addRowMenus(QAbstractItemView& view, std::function<void(QMenu&, const QModelIndex&)> fill);

/// Gives each link of a page a right-click menu, above the entries for the page's text.
void addLinkMenus(QTextBrowser& page, std::function<void(QMenu&, const QUrl&)> fill);

/// The entries that select and copy a page's text.
void addTextEntries(QMenu& menu, QTextBrowser& page);

/// An entry that puts this text on the clipboard.
void addCopying(QMenu& menu, const QString& title, const QString& text);

} // namespace shapescope
