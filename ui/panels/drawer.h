#pragma once

#include <QSplitter>

class QStackedWidget;
class QTabBar;

namespace shapescope {

/// Pages that slide out below the canvas. Clicking the open page's tab puts it away.
class Drawer : public QSplitter {
    Q_OBJECT

public:
    explicit Drawer(QWidget* above);

    void addPage(QWidget* page, const QString& title);
    void setAvailable(QWidget* page, bool available);
    void open(QWidget* page);
    void toggle(QWidget* page);
    /// Null if there is none with this title.
    QWidget* page(const QString& title) const;
    /// Null while it is closed.
    QWidget* openPage() const;

private:
    void close();

    QTabBar* tabs_;
    QStackedWidget* pages_;
};

} // namespace shapescope
