#pragma once

#include <QWidget>

#include "ui/panels/page.h"
#include "ui/state/sizes.h"

class QLabel;
class QScrollArea;

namespace shapescope {

/// The symbols with their sliders, what the graph demands of them, and what the model costs at the present sizes.
class DimensionsPanel : public QWidget {
    Q_OBJECT

public:
    DimensionsPanel(const ShownModel& shown, BoundSizes& sizes, Selector& selector, Navigation& navigation,
                    const Preferences& preferences, QWidget* parent);

Q_SIGNALS:
    void whatIfRequested();
    void renameRequested(shapescope::SymbolId symbol, const std::string& name);

private:
    void makeRows();
    void showConsequences();

    const ShownModel& shown_;
    BoundSizes& sizes_;
    Selector& selector_;
    const Preferences& preferences_;
    QScrollArea* rows_;
    QLabel* leftOut_;
    PageView* consequences_;
};

} // namespace shapescope
