#pragma once

#include "core/analysis/breakdown.h"
#include "ui/state/job.h"
#include "ui/state/shown_model.h"

namespace shapescope {

/// The cost formulas of the nodes that were last asked about. They are worked out in a job, and hold at any sizes.
class LiveFormulas : public QObject {
    Q_OBJECT

public:
    LiveFormulas(const ShownModel& shown, QObject* parent);

    /// Null until `arrived`.
    const Formulas* of(std::span<const NodeId> nodes);

Q_SIGNALS:
    void arrived();

private:
    const ShownModel& shown_;
    std::optional<std::vector<NodeId>> asked_;
    std::optional<Formulas> formulas_;
    Job job_{this};
};

} // namespace shapescope
