#pragma once

#include <QTextBrowser>

#include "ui/window/palette.h"

namespace shapescope {

/// Opens a window that lists the keys of these commands, and what the mouse does.
void showKeys(const std::vector<MenuEntry>& entries, QWidget& window);
/// Opens the manual in a window of its own, or raises the one that is open.
void showManual(QWidget& window);

/// Shows the README and the pages of docs, which are built into the program.
class Manual : public QTextBrowser {
    Q_OBJECT

public:
    Manual();

    QVariant loadResource(int type, const QUrl& name) override;

private:
    void follow(const QUrl& target);
    void dressPage(const QUrl& url);
};

} // namespace shapescope
