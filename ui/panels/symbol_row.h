#pragma once

#include <QObject>

#include "ui/state/selector.h"
#include "ui/state/sizes.h"

class QGridLayout;
class QLabel;
class QLineEdit;
class QSlider;
class QToolButton;

namespace shapescope {

/// One symbol's name, slider and number field as a row of a grid, and below them what the model demands of it.
class SymbolRow : public QObject {
    Q_OBJECT

public:
    SymbolRow(const ShownModel& shown, BoundSizes& sizes, Selector& selector, const Preferences& preferences,
              SymbolId symbol, QGridLayout& grid, int row);

Q_SIGNALS:
    void renameRequested(shapescope::SymbolId symbol, const std::string& name);

private:
    void showValue();
    void showColors();
    void askForName();
    Int valueAt(int position) const { return steps_[static_cast<std::size_t>(position)]; }
    int positionOf(Int value) const;

    const ShownModel& shown_;
    BoundSizes& sizes_;
    Selector& selector_;
    const Preferences& preferences_;
    SymbolId symbol_;
    std::vector<Int> steps_; ///< of the slider; the field takes any number
    QToolButton* name_;
    QSlider* slider_;
    QLineEdit* field_;
    QLabel* demand_;
};

} // namespace shapescope
