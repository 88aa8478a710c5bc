#pragma once

#include <QMainWindow>

#include "ui/window/model_tab.h"

class QLabel;
class QLineEdit;
class QStackedWidget;
class QTabBar;

namespace shapescope {

class Banner;
class Breadcrumbs;
class Commands;
class CompareTab;
class LibraryTab;

/// The application's window: a tab for each model, comparison or library, or the welcome page when there is none.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    explicit MainWindow(Preferences& preferences);
    MainWindow(const MainWindow&) = delete;
    MainWindow& operator=(const MainWindow&) = delete;
    ~MainWindow() override;

    /// A file gets a tab, and a folder one for each model in it, or a library if it has many. What cannot be opened
    /// gets a message.
    void open(const QStringList& paths, const OpenRequest& request = {});
    void openExample(const QString& name, const OpenRequest& request = {});
    void compare(const QString& first, const QString& second, const OpenRequest& request = {});
    void openLibrary(const QString& folder);
    void browse();
    void browseToCompare();
    void browseForLibrary();
    void closeTab(QWidget* tab);
    void stepTab(int direction);
    void focusSearch();
    void clearSearch();

    Preferences& preferences() const { return preferences_; }
    /// Null without one.
    QWidget* currentPage() const;
    /// Null unless the current tab is a model's.
    ModelTab* currentTab() const;
    /// Whether any tab is still working on what it is to show.
    bool isBusy() const;
    int tabCount() const;

Q_SIGNALS:
    /// The current tab, its model, its scene or its selection has changed.
    void contextChanged();
    void problemReported(const QString& message);

protected:
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void makeToolBar();
    void addTab(const QString& path, const OpenRequest& request);
    void showInTab(QWidget* page, const QString& title, const QString& paths);
    QStringList askForModels(const QString& title);
    QWidget* tabAt(int index) const;
    static QString statusOf(QWidget* page);
    void announce(const QString& message, const QString& note);
    void report(const QString& path, const QString& cause);
    void showContext();

    Preferences& preferences_;
    QTabBar* tabBar_;
    QStackedWidget* pages_;
    Banner* failure_;
    Banner* note_;
    Breadcrumbs* breadcrumbs_;
    QLineEdit* search_;
    QLabel* status_;
    Commands* commands_ = nullptr;
    QByteArray panelSizes_;
};

} // namespace shapescope
