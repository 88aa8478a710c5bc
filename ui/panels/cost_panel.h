#pragma once

#include "ui/panels/plot.h"
#include "ui/state/job.h"
#include "ui/state/navigation.h"
#include "ui/state/sizes.h"

class QComboBox;

namespace shapescope {

/// Activation memory along a run, and cost against one symbol. Clicking goes to that node, or takes that size.
class CostPanel : public QWidget {
    Q_OBJECT

public:
    CostPanel(const ShownModel& shown, BoundSizes& sizes, Navigation& navigation, const Preferences& preferences,
              QWidget* parent);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void listSymbols();
    void plot();
    void revealStep(std::size_t step);
    SymbolId symbol() const;

    const ShownModel& shown_;
    BoundSizes& sizes_;
    Navigation& navigation_;
    Plot* memory_;
    Plot* growth_;
    QComboBox* measure_;
    QComboBox* symbols_;
    // What the plots show, which is behind the view while the job runs.
    std::weak_ptr<const Document> plottedDocument_;
    GraphId plottedGraph_;
    std::string plottedSymbol_;
    std::vector<Int> plottedSizes_;
    Job job_{this};
};

} // namespace shapescope
