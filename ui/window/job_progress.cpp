#include "ui/window/job_progress.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QProgressBar>
#include <QPushButton>

namespace shapescope {

JobProgress::JobProgress(Job& job, QWidget* parent) : QFrame(parent) {
    constexpr int kNoticeableMs = 150;
    constexpr int kSteps = 1000;
    setObjectName("progress");
    auto* stage = new QLabel("Working…");
    stage->setMinimumWidth(120);
    auto* bar = new QProgressBar;
    bar->setRange(0, kSteps);
    bar->setTextVisible(false);
    bar->setFixedSize(180, 6);
    auto* cancel = new QPushButton("Cancel");
    cancel->setObjectName("cancel");
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(14, 8, 8, 8);
    layout->setSpacing(12);
    for (QWidget* widget : std::initializer_list<QWidget*>{stage, bar, cancel}) layout->addWidget(widget);
    hide();

    delay_.setSingleShot(true);
    delay_.setInterval(kNoticeableMs);
    if (job.isRunning()) delay_.start();
    connect(&job, &Job::started, &delay_, qOverload<>(&QTimer::start));
    connect(&delay_, &QTimer::timeout, this, [this] {
        adjustSize();
        move((parentWidget()->width() - width()) / 2, parentWidget()->height() / 3);
        show();
        raise();
    });
    connect(&job, &Job::progressed, this, [stage, bar](const QString& text, double fraction) {
        stage->setText(text + "…");
        bar->setValue(qRound(fraction * kSteps));
    });
    connect(&job, &Job::ended, this, [this] {
        delay_.stop();
        hide();
    });
    connect(cancel, &QPushButton::clicked, &job, &Job::cancel);
}

} // namespace shapescope
