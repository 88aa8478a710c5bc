#pragma once

#include "ui/window/view_link.h"

namespace shapescope {

/// Back and Forward for two linked views. A jump of one draws the other after it, so all that happens until both have
/// come to rest is one step.
class PairedHistory : public QObject {
    Q_OBJECT

public:
    PairedHistory(const Both<Session*>& sessions, ViewLink& link);

    /// `direction` is -1 for back, and 1 for forward.
    bool canStep(int direction) const;
    /// It needs `canStep`.
    void step(int direction);

Q_SIGNALS:
    void changed();

private:
    Both<Stop> here() const { return {sessions_[0]->here(), sessions_[1]->here()}; }
    void noteJump(std::size_t side, const Stop& from);
    void endJumpOnceAtRest();
    void endJump();

    Both<Session*> sessions_;
    ViewLink& link_;
    History<Both<Stop>> history_;
    std::optional<Both<Stop>> leaving_; ///< where the jump that is under way began
    Both<bool> hasJumped_{};
};

} // namespace shapescope
