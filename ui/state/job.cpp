#include "ui/state/job.h"

#include <QCoreApplication>
#include <QThreadPool>
#include <mutex>

namespace shapescope {
namespace {

/// Qt's own locks already order a handover between threads, but ThreadSanitizer cannot see them. It sees this one.
std::mutex handover;

void awaitHandover() {
    const std::lock_guard lock(handover);
}

void runInBackground(std::function<void()> action) {
    struct Task : QRunnable {
        std::function<void()> action;
        void run() override {
            awaitHandover();
            action();
        }
    };
    const std::lock_guard lock(handover);
    auto* task = new Task; // the pool deletes it
    task->action = std::move(action);
    QThreadPool::globalInstance()->start(task);
}

} // namespace

void Job::start(Work work) {
    stop_.request_stop();
    stop_ = {};
    running_ = true;
    Q_EMIT started();
    // The token is only ever stopped on the UI thread, so there a token that is not stopped means the Job is alive.
    const auto post = [token = stop_.get_token()](std::function<void()> action) {
        const std::lock_guard lock(handover);
        QMetaObject::invokeMethod(
            QCoreApplication::instance(),
            [token, action = std::move(action)] {
                awaitHandover();
                if (!token.stop_requested()) action();
            },
            Qt::QueuedConnection);
    };
    const Progress progress{stop_.get_token(), [this, post](std::string_view stage, double fraction) {
                                post([this, text = QString::fromStdString(std::string(stage)), fraction] {
                                    Q_EMIT progressed(text, fraction);
                                });
                            }};
    runInBackground([this, post, progress, work = std::move(work)] {
        std::function<void()> outcome;
        try {
            progress.throwIfCancelled(); // a dragged slider queues work faster than it can be done
            outcome = work(progress);
        } catch (const Cancelled&) {
            return;
        } catch (const std::bad_alloc&) {
            outcome = [this] { Q_EMIT failed("there is not enough memory"); };
        } catch (const std::exception& error) {
            outcome = [this, cause = QString(error.what())] { Q_EMIT failed(cause); };
        }
        post([this, outcome = std::move(outcome)] {
            running_ = false;
            outcome();
            if (!running_) Q_EMIT ended();
        });
    });
}

void releaseInBackground(std::shared_ptr<const void> data) {
    runInBackground([held = std::move(data)] {});
}

void Job::cancel() {
    if (!running_) return;
    stop_.request_stop();
    running_ = false;
    Q_EMIT cancelled();
    Q_EMIT ended();
}

} // namespace shapescope
