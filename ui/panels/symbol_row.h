#pragma once

#include <QObject>

#include "ui/state/session.h"

class QGridLayout;
class QLabel;
class QLineEdit;
class QSlider;
class QToolButton;

namespace shapescope {

/// One symbol's name, slider, number field and range, as a row of a grid.
class SymbolRow : public QObject {
    Q_OBJECT

public:
    SymbolRow(Session& session, SymbolId symbol, QGridLayout& grid, int row);

private:
    void showValue();
    void showColors();
    void askForName();
    Int valueAt(int position) const;
    int positionOf(Int value) const;

    Session& session_;
    SymbolId symbol_;
    Interval span_; ///< of the slider; the field takes any number
    QToolButton* name_;
    QSlider* slider_;
    QLineEdit* field_;
    QLabel* range_;
};

} // namespace shapescope
