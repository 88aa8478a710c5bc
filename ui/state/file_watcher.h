#pragma once

#include <QDateTime>
#include <QFileSystemWatcher>
#include <QMap>
#include <QTimer>

namespace shapescope {

/// Tells when a model's files have changed and then stayed the same for a moment, so that none is read half written.
class FileWatcher : public QObject {
    Q_OBJECT

public:
    explicit FileWatcher(const QString& path);

    /// The other files that the model is read from, such as its shards, in place of the earlier ones.
    void setCompanions(const QStringList& paths);

Q_SIGNALS:
    void settled();

private:
    using Stamps = QMap<QString, std::pair<QDateTime, qint64>>;

    Stamps stamps() const;
    void watchAgain();
    void check();

    QStringList paths_; ///< the model's own comes first
    QFileSystemWatcher watcher_;
    QTimer timer_;
    Stamps reported_;
    Stamps seen_;
};

} // namespace shapescope
