#pragma once

#include "ui/panels/inspector_page.h"
#include "ui/state/notes.h"

namespace shapescope {

/// All there is to say about the selection, or about the graph when nothing is selected.
class Inspector : public PageView {
    Q_OBJECT

public:
    Inspector(const ShownModel& shown, const BoundSizes& sizes, const LiveFindings& found, const Notes& notes,
              const LiveTotals& totals, Selector& selector, Navigation& navigation, const Preferences& preferences,
              QWidget* parent);

    /// Clears the selection, and explains the topic until something is selected.
    void explain(Topic topic);

Q_SIGNALS:
    void valuesRequested();
    void pictureRequested();

private:
    void refresh(bool fromTop);

    const ShownModel& model_;
    const BoundSizes& sizes_;
    const LiveFindings& found_;
    const Notes& notes_;
    const LiveTotals& totals_;
    Selector& picks_;
    const Preferences& preferences_;
    LivePart parts_{model_, this};
    LiveFormulas formulas_{model_, this};
    LiveStatistics statistics_{this};
    Topic topic_ = Topic::Model;
    Selection described_;
    bool isDragged_ = false; ///< the sizes are changing faster than the page should
};

} // namespace shapescope
