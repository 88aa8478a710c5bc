#pragma once

#include <QFrame>
#include <QPointer>

class QAction;
class QLineEdit;
class QMenuBar;
class QTreeWidget;

namespace shapescope {

/// A command of the menus.
struct MenuEntry {
    QString menu;  ///< "View"
    QString title; ///< "Colour by: Dtype"
    QString keys;  ///< "Ctrl++, Ctrl+="
    QPointer<QAction> action;
    bool isShown = true; ///< it and the menus around it
};

/// In the order of the menus.
std::vector<MenuEntry> menuEntries(const QMenuBar& bar);

/// Finds a command by any of its words and runs it. It deletes itself when it closes.
class Palette : public QFrame {
    Q_OBJECT

public:
    Palette(std::vector<MenuEntry> entries, QWidget& window);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void list(const QString& query);
    void runCurrent();

    std::vector<MenuEntry> entries_;
    QLineEdit* field_;
    QTreeWidget* list_;
};

} // namespace shapescope
