#pragma once

#include <QFrame>
#include <QTimer>

#include "ui/state/job.h"

namespace shapescope {

/// A job's stage, its progress and a Cancel button. It only appears for work that takes long enough to notice.
class JobProgress : public QFrame {
    Q_OBJECT

public:
    JobProgress(Job& job, QWidget* parent);

private:
    QTimer delay_;
};

} // namespace shapescope
