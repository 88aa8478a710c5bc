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

/// The application's window: a tab for each model, or the welcome page when there is none.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    explicit MainWindow(Preferences& preferences);
    MainWindow(const MainWindow&) = delete;
    MainWindow& operator=(const MainWindow&) = delete;
    ~MainWindow() override;

    /// A file gets a tab, and a folder one for each model in it. What cannot be opened gets a message.
    void open(const QStringList& paths, const OpenRequest& request = {});
    void openExample(const QString& name, const OpenRequest& request = {});
    void browse();
    void closeTab(ModelTab* tab);
    void stepTab(int direction);
    void focusSearch();
    void clearSearch();

    Preferences& preferences() const { return preferences_; }
    /// Null without one.
    ModelTab* currentTab() const;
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
    ModelTab* tabAt(int index) const;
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
