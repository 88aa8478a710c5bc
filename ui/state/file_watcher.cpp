#include "ui/state/file_watcher.h"

#include <QFileInfo>

namespace shapescope {

FileWatcher::FileWatcher(QString path) : path_(std::move(path)), reported_(stamp()), seen_(reported_) {
    constexpr int kQuietMs = 200;
    timer_.setSingleShot(true);
    timer_.setInterval(kQuietMs);
    // The folder too: a file that is replaced, or deleted and written again, drops out of the watch.
    if (QFileInfo::exists(path_)) watcher_.addPaths({path_, QFileInfo(path_).absolutePath()});
    const auto wake = [this] {
        if (!timer_.isActive()) timer_.start();
    };
    connect(&watcher_, &QFileSystemWatcher::fileChanged, this, wake);
    connect(&watcher_, &QFileSystemWatcher::directoryChanged, this, wake);
    connect(&timer_, &QTimer::timeout, this, &FileWatcher::check);
}

FileWatcher::Stamp FileWatcher::stamp() const {
    const QFileInfo info(path_);
    return {info.lastModified(), info.size()};
}

void FileWatcher::check() {
    if (!QFileInfo::exists(path_)) return;
    if (!watcher_.files().contains(path_)) watcher_.addPath(path_);
    const Stamp now = stamp();
    if (std::exchange(seen_, now) != now) return timer_.start();
    if (std::exchange(reported_, now) != now) Q_EMIT settled();
}

} // namespace shapescope
