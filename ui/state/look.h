#pragma once

#include "ui/state/live_findings.h"
#include "ui/state/notes.h"
#include "ui/state/selector.h"

namespace shapescope {

/// Gathers all that one view's picture depends on besides its scene, for whatever paints it.
class Look : public QObject {
    Q_OBJECT

public:
    Look(const Preferences& preferences, const ShownModel& shown, const BoundSizes& sizes, const LiveFindings& findings,
         const Selector& selector, const Notes& notes, QObject* parent);

    const Theme& theme() const { return preferences_.theme(); }
    const ViewOptions& options() const { return preferences_.options(); }
    Appearance appearance() const;

    /// What was measured colours the nodes until the user picks other colours. Null gives those back.
    void colourBy(MetricPtr measured);
    /// Null unless something that was measured colours the nodes.
    const MetricPtr& measuredColours() const { return measured_; }
    /// Until the model is read or inferred again.
    void markDifferences(IdVector<NodeId, Difference> nodes);
    /// For a new view. It emits nothing.
    void follow(const ViewChange& change);

Q_SIGNALS:
    /// Anything that `appearance` gives.
    void changed();
    /// The nodes' colours, or which of them are dimmed.
    void recoloured();

private:
    void applyOptions();
    void applySizes();
    void chooseMetric();
    void sumBlocks();

    const Preferences& preferences_;
    const ShownModel& shown_;
    const BoundSizes& sizes_;
    const LiveFindings& findings_;
    const Selector& selector_;
    const Notes& notes_;
    ColorMode mode_;
    MetricPtr measured_;
    MetricPtr metric_;
    std::shared_ptr<const BlockAmounts> blockAmounts_; ///< of the metric and the outline, perhaps at earlier sizes
    std::shared_ptr<const Differences> differences_;
    Job job_{this};
};

} // namespace shapescope
