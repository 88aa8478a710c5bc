#pragma once

#include <QObject>
#include <memory>

#include "core/base/progress.h"

namespace shapescope {

/// Runs work off the UI thread, one piece at a time: starting another cancels the last and drops its result.
/// Give it a parent inside its tab, which is busy for as long as any Job below it runs.
class Job : public QObject {
    Q_OBJECT

public:
    /// Runs on a pool thread and returns what to do with its result on the UI thread. It may outlive the Job, so it
    /// must own all that it reads.
    using Work = std::function<std::function<void()>(const Progress&)>;

    explicit Job(QObject* parent = nullptr) : QObject(parent) {}
    Job(const Job&) = delete;
    Job& operator=(const Job&) = delete;
    ~Job() override { stop_.request_stop(); }

    void start(Work work);
    void cancel();
    bool isRunning() const { return running_; }

Q_SIGNALS:
    void started();
    void progressed(const QString& stage, double fraction);
    /// After the result is delivered, the failure is reported, or the work is cancelled.
    void ended();
    void failed(const QString& cause);
    void cancelled();

private:
    std::stop_source stop_;
    bool running_ = false;
};

/// Freeing a large model takes long enough to stall the window.
void releaseInBackground(std::shared_ptr<const void> data);

} // namespace shapescope
