#pragma once

#include <QImage>
#include <QWidget>

#include "core/weights/statistics.h"
#include "ui/state/preferences.h"

namespace shapescope {

/// A tensor from above: blue below 0, orange above, and magenta where an element is not finite.
class HeatMap : public QWidget {
    Q_OBJECT

public:
    HeatMap(const Preferences& preferences, QWidget* parent);

    void show(std::shared_ptr<const Statistics> statistics);

Q_SIGNALS:
    /// As shares of the rows and of the columns.
    void picked(double down, double across);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    QRectF area() const;

    const Preferences& preferences_;
    std::shared_ptr<const Statistics> statistics_;
};

} // namespace shapescope
