#pragma once

#include "ui/panels/page.h"
#include "ui/state/live_findings.h"
#include "ui/state/live_formulas.h"

namespace shapescope {

/// All there is to say about the selection, or about the graph when nothing is selected.
class Inspector : public PageView {
    Q_OBJECT

public:
    Inspector(const ShownModel& shown, const BoundSizes& sizes, const LiveFindings& found, Selector& selector,
              Navigation& navigation, const Preferences& preferences, QWidget* parent);

private:
    LiveFormulas formulas_;
};

} // namespace shapescope
