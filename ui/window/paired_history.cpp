#include "ui/window/paired_history.h"

#include <QTimer>

namespace shapescope {

PairedHistory::PairedHistory(const Both<Session*>& sessions, ViewLink& link)
    : QObject(&link), sessions_(sessions), link_(link) {
    for (const std::size_t side : {0U, 1U}) {
        connect(sessions.at(side), &Session::jumped, this, [this, side](const Stop& from) { noteJump(side, from); });
        connect(&sessions.at(side)->job(), &Job::ended, this, &PairedHistory::endJumpOnceAtRest);
    }
}

bool PairedHistory::canStep(int direction) const {
    return leaving_ ? direction < 0 : history_.canStep(direction);
}

void PairedHistory::step(int direction) {
    endJump();
    const Both<Stop> stops = history_.step(direction, here());
    link_.setPaused(true);
    for (const std::size_t side : {0U, 1U}) sessions_.at(side)->returnTo(stops.at(side));
    Q_EMIT changed();
}

void PairedHistory::noteJump(std::size_t side, const Stop& from) {
    if (!sessions_.at(1 - side)->shown().isLoaded()) return;
    link_.setPaused(false);
    if (!leaving_) leaving_ = here();
    // A session may tell of a jump only when it has made it, so its own word counts for more than `here`.
    if (!std::exchange(hasJumped_.at(side), true)) leaving_->at(side) = from;
    QTimer::singleShot(0, this, &PairedHistory::endJumpOnceAtRest);
    Q_EMIT changed();
}

void PairedHistory::endJumpOnceAtRest() {
    if (sessions_[0]->job().isRunning() || sessions_[1]->job().isRunning()) return;
    link_.setPaused(false);
    endJump();
}

void PairedHistory::endJump() {
    if (leaving_) history_.leave(std::move(*leaving_));
    leaving_.reset();
    hasJumped_ = {};
}

} // namespace shapescope
