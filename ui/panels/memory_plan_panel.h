#pragma once

#include <QWidget>

#include "core/analysis/deployment.h"
#include "ui/state/look.h"
#include "ui/state/navigation.h"

namespace shapescope {

/// The shown method's arenas: instructions run to the right and offsets upwards. Clicking a tensor reveals it.
class MemoryPlanPanel : public QWidget {
    Q_OBJECT

public:
    MemoryPlanPanel(const ShownModel& shown, const BoundSizes& sizes, const Selector& selector, const Look& look,
                    Navigation& navigation, QWidget* parent);

    /// Empty if the plan does not have it.
    QRectF rectOf(ValueId value) const;

protected:
    void showEvent(QShowEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    bool event(QEvent* event) override;

private:
    void readPlan();
    QRectF plotOf(std::size_t arena) const;
    QRectF rectOf(std::size_t arena, const PlannedTensor& tensor) const;
    const PlannedTensor* tensorAt(QPointF point) const;
    void paintArena(QPainter& painter, std::size_t index) const;

    const ShownModel& shown_;
    const BoundSizes& sizes_;
    const Selector& selector_;
    const Look& look_;
    Navigation& navigation_;
    std::vector<Arena> arenas_;
    std::vector<NodeId> steps_;
};

} // namespace shapescope
