#pragma once

#include "ui/panels/fit_map.h"
#include "ui/panels/sheet.h"
#include "ui/state/sizes.h"

class QComboBox;
class QLineEdit;

namespace shapescope {

/// Whether the model fits a budget of memory at the present sizes, and how far each size can grow.
class FitPanel : public QWidget {
    Q_OBJECT

public:
    FitPanel(const ShownModel& shown, BoundSizes& sizes, Selector& selector, Navigation& navigation,
             const Preferences& preferences);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void offerSymbols();
    void ask();
    void describe();
    void addSplit(Sheet& page, const Footprint& parts) const;

    const ShownModel& shown_;
    BoundSizes& sizes_;
    const Preferences& preferences_;
    QLineEdit* budget_;
    std::array<QComboBox*, 2> axes_{}; ///< up, and across
    PageView* facts_;
    FitMapView* map_;
    std::vector<SymbolId> symbols_;
    std::optional<FitAnswer> answer_;
    QString problem_;
    Job job_{this};
};

} // namespace shapescope
