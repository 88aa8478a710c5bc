#include "ui/state/file_watcher.h"

#include <QFileInfo>
#include <QSet>
#include <utility>

namespace shapescope {

FileWatcher::FileWatcher(const QString& path) : paths_{path}, reported_(stamps()), seen_(reported_) {
    constexpr int kQuietMs = 200;
    timer_.setSingleShot(true);
    timer_.setInterval(kQuietMs);
    watchAgain();
    const auto wake = [this] {
        if (!timer_.isActive()) timer_.start();
    };
    connect(&watcher_, &QFileSystemWatcher::fileChanged, this, wake);
    connect(&watcher_, &QFileSystemWatcher::directoryChanged, this, wake);
    connect(&timer_, &QTimer::timeout, this, &FileWatcher::check);
}

void FileWatcher::setCompanions(const QStringList& paths) {
    if (paths == paths_.mid(1)) return;
    paths_ = paths_.first(1) + paths;
    // A change that was not reported yet still counts.
    Stamps known = stamps();
    for (auto each = known.begin(); each != known.end(); ++each) *each = reported_.value(each.key(), *each);
    reported_ = known;
    watchAgain();
}

FileWatcher::Stamps FileWatcher::stamps() const {
    Stamps all;
    for (const QString& path : paths_) {
        const QFileInfo info(path);
        all[path] = {info.lastModified(), info.size()};
    }
    return all;
}

/// A file or a folder that is replaced drops out of the watch. Its nearest folder that is there tells when it is back.
void FileWatcher::watchAgain() {
    QSet<QString> wanted;
    for (const QString& path : paths_) {
        if (QFileInfo::exists(path)) wanted += path;
        QString folder = QFileInfo(path).absolutePath();
        while (!QFileInfo::exists(folder) && !QFileInfo(folder).isRoot()) folder = QFileInfo(folder).absolutePath();
        wanted += folder;
    }
    // Qt may still list a path whose first holder is gone, so all are watched afresh.
    if (const QStringList old = watcher_.files() + watcher_.directories(); !old.empty()) watcher_.removePaths(old);
    watcher_.addPaths(wanted.values());
}

void FileWatcher::check() {
    watchAgain();
    if (!QFileInfo::exists(paths_.front())) return;
    const Stamps now = stamps();
    if (std::exchange(seen_, now) != now) return timer_.start();
    if (std::exchange(reported_, now) != now) Q_EMIT settled();
}

} // namespace shapescope
