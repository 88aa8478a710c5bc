#pragma once

#include <QFrame>

#include "ui/state/session.h"

class QComboBox;
class QLabel;
class QToolButton;

namespace shapescope {

/// Says what is measured on a model, and chooses which of it colours the nodes. It is hidden while there is nothing.
class MeasuredBar : public QFrame {
    Q_OBJECT

public:
    explicit MeasuredBar(Session& session);

    /// How the run departs from that of another model. It lasts until the measurements change.
    void addComparison(MetricPtr errors);

private:
    void followMeasurements();
    void listColours();
    void showColour();

    Session& session_;
    QLabel* summary_;
    QToolButton* amiss_;
    QComboBox* colours_;
    MetricList choices_; ///< the last is null, for the usual colours
    std::weak_ptr<const Measurements> shown_;
};

} // namespace shapescope
