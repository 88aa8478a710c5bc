#pragma once

#include "ui/panels/weights_panel.h"
#include "ui/state/preferences.h"

namespace shapescope {

/// What takes the canvas's place for a file without a graph: its tensors, and a language model's layers.
class WeightsPage : public QWidget {
public:
    WeightsPage(const ShownModel& shown, const Selector& selector, Navigation& navigation,
                const Preferences& preferences);
};

} // namespace shapescope
