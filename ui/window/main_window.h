#pragma once

#include <QMainWindow>

#include "ui/window/tab.h"

class QLabel;
class QLineEdit;
class QStackedWidget;
class QTabBar;

namespace shapescope {

class Banner;
class Breadcrumbs;
class Commands;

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
    /// The graph whose text is on the clipboard.
    void openPasted();
    void compare(const QString& first, const QString& second, const OpenRequest& request = {});
    void openLibrary(const QString& folder);
    void browse();
    void browseToCompare();
    void browseForLibrary();
    /// The start page stays.
    void closeTab(Tab& tab);
    /// The same, but with unsaved edits the user decides. `then` follows if the tab closes.
    void askToClose(Tab& tab, const std::function<void()>& then = {});
    void stepTab(int direction);

    Preferences& preferences() const { return preferences_; }
    /// The start page while there is no other.
    Tab& currentTab() const;
    /// Whether any tab is still working on what it is to show.
    bool isBusy() const;
    /// Without the start page.
    int tabCount() const;

Q_SIGNALS:
    /// The current tab, its model, its scene or its selection has changed.
    void contextChanged();
    void problemReported(const QString& message);

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;
    void showEvent(QShowEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void makeToolBar();
    void openModel(const QString& path, const OpenRequest& request);
    /// On the model that it names, wherever that can be found.
    void openView(const QString& path, OpenRequest request);
    QString modelForView(const QString& path, const ModelIdentity& model);
    void openArchive(const QString& path, const OpenRequest& request);
    /// A few models of an archive get a tab each, and among more the user chooses.
    void openOrAsk(const QString& archive, const QStringList& models, const OpenRequest& request);
    void addPage(Tab* tab);
    void addTab(Tab* tab);
    void showTab(Tab* tab);
    bool takesHistoryButton(const QEvent& event);
    void focusSearch();
    void clearSearch();
    QStringList askForModels(const QString& title);
    Tab* tabAt(int index) const;
    void announce(const QString& message, const QString& note);
    void report(const QString& path, const QString& cause);
    void withdrawReport(const QString& path);
    void showContext();

    Preferences& preferences_;
    QTabBar* tabBar_;
    QStackedWidget* pages_;
    Tab* welcome_;
    Banner* failure_;
    Banner* note_;
    Breadcrumbs* breadcrumbs_;
    QLineEdit* search_;
    QAction* searchPlace_ = nullptr; ///< in the tool bar
    QLabel* status_;
    Commands* commands_ = nullptr;
    QByteArray panelSizes_;
};

} // namespace shapescope
