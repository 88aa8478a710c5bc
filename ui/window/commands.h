#pragma once

#include <QKeySequence>
#include <QObject>

#include "ui/window/model_tab.h"

class QAction;
class QMenu;
class QToolBar;

namespace shapescope {

class Canvas;
class CompareTab;
class MainWindow;

/// Every command of the window, with its place in the menus and its keys.
class Commands : public QObject {
    Q_OBJECT

public:
    explicit Commands(MainWindow& window);

    void addButtons(QToolBar& bar);
    void addChoices(QToolBar& bar);
    void addFit(QWidget& canvas) { canvas.addAction(fit_); }
    void addContextMenu(QWidget& canvas);

private:
    using TabCommand = std::function<void(ModelTab&)>;

    void makeFileMenu(QMenu& menu);
    void makeEditMenu(QMenu& menu);
    void makeViewMenu(QMenu& menu);
    void makeGraphMenu(QMenu& menu);
    /// Enabled while the current tab has a model, and `applies` to its session.
    QAction* add(QMenu& menu, const QString& text, const QKeySequence& keys, const TabCommand& run,
                 const std::function<bool(const Session&)>& applies = {});
    /// Makes a command work on another kind of tab too.
    template <typename Tab, typename Run>
    void extend(QAction* action, Run run);
    void extendToBoth(QAction* action, const std::function<void(CompareTab&, std::size_t)>& run);
    QAction* addForCanvas(QMenu& menu, const QString& text, const QKeySequence& keys,
                          const std::function<void(Canvas&)>& run);
    template <typename Access>
    void addToggle(QMenu& menu, const QString& text, const QKeySequence& keys, Access option);
    template <typename Access>
    void addChoice(QToolBar& bar, const QString& label, const QStringList& items, Access option);

    MainWindow& window_;
    QAction* fit_ = nullptr;
    QList<QAction*> buttons_;
    QList<QAction*> contextActions_;
};

} // namespace shapescope
