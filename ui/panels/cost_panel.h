#pragma once

#include "ui/panels/plot.h"
#include "ui/state/session.h"

class QComboBox;

namespace shapescope {

/// Activation memory along a run, and cost against one symbol. Clicking goes to that node, or takes that size.
class CostPanel : public QWidget {
    Q_OBJECT

public:
    CostPanel(Session& session, QWidget* parent);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void listSymbols();
    void plotMemory();
    void plotAgainstSymbol();
    SymbolId symbol() const;

    Session& session_;
    Plot* memory_;
    Plot* growth_;
    QComboBox* measure_;
    QComboBox* symbols_;
    std::vector<Int> sizes_;
};

} // namespace shapescope
