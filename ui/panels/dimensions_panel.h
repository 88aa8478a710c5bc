#pragma once

#include <QWidget>

#include "ui/state/navigation.h"
#include "ui/state/selector.h"
#include "ui/state/sizes.h"

class QGridLayout;
class QLabel;
class QScrollArea;
class QToolButton;

namespace shapescope {

/// The symbols with their sliders, what the graph demands of them, and why the model cannot run at the present sizes.
class DimensionsPanel : public QWidget {
    Q_OBJECT

public:
    DimensionsPanel(const ShownModel& shown, BoundSizes& sizes, Selector& selector, Navigation& navigation,
                    const Preferences& preferences, QWidget* parent);

    /// Adds the links that lead to a copy.
    void offerSaving() { offersSaving_ = true; }

Q_SIGNALS:
    void whatIfRequested();
    void fixingRequested();
    void freeingRequested();
    void renameRequested(shapescope::SymbolId symbol, const std::string& name);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void makeRows();
    void addRows();
    void fitRows();
    void showConsequences();
    QString statusText() const;
    QString failureMarkup();
    void follow(const QString& target);

    const ShownModel& shown_;
    BoundSizes& sizes_;
    Selector& selector_;
    Navigation& navigation_;
    const Preferences& preferences_;
    QLabel* status_;
    QScrollArea* rows_;
    QLabel* consequences_;
    QToolButton* byData_; ///< shows the rows of the sizes that data decides
    QToolButton* fix_;
    bool offersSaving_ = false;
    QGridLayout* grid_ = nullptr;
    std::vector<SymbolId> symbols_;
    std::size_t rowCount_ = 0;
    SymbolId remedied_; ///< the symbol that the suggested sizes are for
};

} // namespace shapescope
