#pragma once

#include <QWidget>

#include "core/fit/budget.h"
#include "ui/state/preferences.h"

namespace shapescope {

/// A cell for each pair of sizes, coloured by how much of the budget it takes.
class FitMapView : public QWidget {
    Q_OBJECT

public:
    explicit FitMapView(const Preferences& preferences);

    void present(FitMap map, Int budget, const SymbolNames& names);
    QRectF rectOf(std::size_t cell) const;

Q_SIGNALS:
    void picked(shapescope::Int across, shapescope::Int up);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    bool event(QEvent* event) override;

private:
    std::optional<std::size_t> cellAt(QPointF point) const;
    void paintSides(QPainter& painter) const;

    const Preferences& preferences_;
    FitMap map_;
    Int budget_ = 1;
    QString across_;
    QString up_;
};

} // namespace shapescope
