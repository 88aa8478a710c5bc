#pragma once

#include "core/analysis/part.h"
#include "ui/state/job.h"
#include "ui/state/shown_model.h"

namespace shapescope {

/// A node, a block or the whole graph, summed up.
struct PartOfView {
    Part part;
    Tally weights; ///< all that a single node uses; of more nodes, those that they are the first to use
    std::vector<ValueId> inputs = {}; ///< of a block
    std::vector<ValueId> outputs = {};
};

/// The part that was last asked about. All but a single node is worked out in a job.
class LivePart : public QObject {
    Q_OBJECT

public:
    LivePart(const ShownModel& shown, QObject* parent) : QObject(parent), shown_(shown) {}

    /// Of the whole graph if the selection is empty. Null until `arrived`.
    const PartOfView* of(const Selection& selection);

Q_SIGNALS:
    void arrived();

private:
    const ShownModel& shown_;
    std::weak_ptr<const SceneSource> source_;
    Selection asked_;
    std::shared_ptr<const PartOfView> found_;
    Job job_{this};
};

} // namespace shapescope
