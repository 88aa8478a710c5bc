#pragma once

#include <QObject>

namespace shapescope {

class MainWindow;

/// macOS gives an application the files that it is to open as events, and not as arguments.
class FileOpenEvents : public QObject {
public:
    /// It belongs to the window.
    explicit FileOpenEvents(MainWindow& window);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    MainWindow& window_;
};

} // namespace shapescope
