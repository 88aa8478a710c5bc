#pragma once

#include <QDateTime>
#include <QFileSystemWatcher>
#include <QTimer>

namespace shapescope {

/// Tells when a file has changed and then stayed the same for a moment, so that it is not read half written.
class FileWatcher : public QObject {
    Q_OBJECT

public:
    explicit FileWatcher(QString path);

Q_SIGNALS:
    void settled();

private:
    using Stamp = std::pair<QDateTime, qint64>;

    Stamp stamp() const;
    void check();

    QString path_;
    QFileSystemWatcher watcher_;
    QTimer timer_;
    Stamp reported_;
    Stamp seen_;
};

} // namespace shapescope
