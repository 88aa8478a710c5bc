#include "ui/window/file_open_events.h"

#include <QCoreApplication>
#include <QFileOpenEvent>

#include "ui/window/main_window.h"

namespace shapescope {

FileOpenEvents::FileOpenEvents(MainWindow& window) : QObject(&window), window_(window) {
    QCoreApplication::instance()->installEventFilter(this);
}

bool FileOpenEvents::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() != QEvent::FileOpen) return false;
    window_.open({static_cast<QFileOpenEvent*>(event)->file()});
    return true;
}

} // namespace shapescope
