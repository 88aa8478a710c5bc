#pragma once

#include <QFrame>

#include "ui/panels/glance.h"

namespace shapescope {

class FigureButton;

/// The model at a glance, above the canvas. Each figure is a link to where it is explained.
class GlanceStrip : public QFrame {
    Q_OBJECT

public:
    GlanceStrip(const ShownModel& shown, const BoundSizes& sizes, const LiveFindings& found, const LiveTotals& totals,
                const Preferences& preferences, QWidget* parent);

Q_SIGNALS:
    void chosen(shapescope::Topic topic);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void present(std::vector<Figure> figures);
    FigureButton& buttonFor(Topic topic);
    void arrange();

    const Preferences& preferences_;
    std::vector<Figure> figures_;
    std::map<Topic, FigureButton*> buttons_;
};

} // namespace shapescope
