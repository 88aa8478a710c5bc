#pragma once

#include <QKeySequence>
#include <QObject>

#include "ui/window/tab.h"

class QAction;
class QMenu;
class QToolBar;

namespace shapescope {

class MainWindow;

/// Every command of the window, with its place in the menus and its keys.
class Commands : public QObject {
    Q_OBJECT

public:
    explicit Commands(MainWindow& window);

    void addButtons(QToolBar& bar);
    void addChoices(QToolBar& bar);
    void addToCanvases(Tab& tab) { tab.addCanvasActions({fit_}, contextActions_); }

private:
    void makeFileMenu(QMenu& menu);
    void makeEditMenu(QMenu& menu);
    void makeViewMenu(QMenu& menu);
    void addDisplayOptions(QMenu& menu);
    void addParts(QMenu& menu);
    void makeGraphMenu(QMenu& menu);
    void makeHelpMenu(QMenu& menu);
    /// Enabled while the current tab can run it, and hidden if it never can.
    QAction* add(QMenu& menu, const QString& text, const QKeySequence& keys, Command command,
                 Needs needs = Needs::Nothing);
    template <typename Access>
    void addToggle(QMenu& menu, const QString& text, const QKeySequence& keys, Needs needs, Access option);
    template <typename Access>
    void addChoice(QMenu& menu, const QString& label, const QStringList& items, Needs needs, Access option);
    void showOnlyWith(Needs needs, QAction* action);

    MainWindow& window_;
    QAction* fit_ = nullptr;
    QList<QAction*> arrows_;
    QList<QAction*> buttons_;
    QList<QMenu*> choices_;
    QList<QAction*> contextActions_;
};

} // namespace shapescope
