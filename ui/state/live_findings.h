#pragma once

#include "ui/render/appearance.h"
#include "ui/state/job.h"
#include "ui/state/sizes.h"

namespace shapescope {

/// The findings at the present sizes. They take a search, so the last ones stay until its job is done.
class LiveFindings : public QObject {
    Q_OBJECT

public:
    LiveFindings(const ShownModel& shown, const BoundSizes& sizes, QObject* parent);

    const Findings& all() const { return findings_; }
    const Badges& badges() const { return badges_; }

    /// For a new view; a new document starts with those that hold at any sizes. It emits nothing.
    void follow(const ViewChange& change);

Q_SIGNALS:
    void changed();
    void failed(const QString& cause);

private:
    void search();
    void keep(Findings findings);

    const ShownModel& shown_;
    const BoundSizes& sizes_;
    Findings findings_;
    Badges badges_;
    Job job_{this};
};

} // namespace shapescope
