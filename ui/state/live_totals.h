#pragma once

#include "core/analysis/quantised_parts.h"
#include "ui/state/job.h"
#include "ui/state/sizes.h"

namespace shapescope {

/// What one run of the shown graph's entry takes.
struct Totals {
    MaybeInt macs = {};
    MaybeInt peakBytes = {};
    bool areUpperBounds = false;
    std::shared_ptr<const PrecisionGroups> precisions = {};
    std::shared_ptr<const QuantisedParts> quantised = {};
    MaybeInt cacheBytes = {};
    Metadata cacheFacts = {};          ///< empty without a cache
    DType mostStored = DType::Unknown; ///< that of most of the weights' bytes
};

/// The totals at the present sizes. They take a walk over the graph, so the last ones stay until its job is done.
class LiveTotals : public QObject {
    Q_OBJECT

public:
    LiveTotals(const ShownModel& shown, const BoundSizes& sizes, QObject* parent);

    /// Null until the first ones of this document and entry have arrived.
    const Totals* get() const;

Q_SIGNALS:
    void changed();

private:
    void addUp();

    const ShownModel& shown_;
    const BoundSizes& sizes_;
    Totals totals_;
    std::weak_ptr<const Document> document_; ///< of the totals
    GraphId entry_;
    Job job_{this};
};

} // namespace shapescope
