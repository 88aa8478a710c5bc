#pragma once

#include <QWidget>

#include "ui/panels/axis.h"
#include "ui/state/preferences.h"

namespace shapescope {

/// A series of amounts over evenly spaced points, from 0 up. Pointing at it reads a point off, and a click picks one.
class Plot : public QWidget {
    Q_OBJECT

public:
    struct Series {
        QString title;
        std::vector<MaybeInt> amounts = {}; ///< the line passes over an unknown one
        ChartAxis::Unit unit = ChartAxis::Unit::Whole;
        ChartAxis across = {}; ///< each point stands in the middle of an equal part of it
        std::function<std::string(std::size_t)> pointText = {};
        std::optional<std::size_t> marked = {};
        bool asBars = false;
        QString whyEmpty = {};
    };

    Plot(const Preferences& preferences, QWidget* parent);

    void setSeries(Series series);
    const Series& series() const { return series_; }
    QPointF placeOf(std::size_t point) const;

Q_SIGNALS:
    void picked(std::size_t point);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    QRectF area() const;
    ChartAxis upwards() const;
    QString reading(std::size_t point) const;
    void paintBars(QPainter& painter) const;
    void paintLine(QPainter& painter) const;
    /// The highest of those under this column of pixels, so that a narrow peak can be hit.
    std::optional<std::size_t> pointAt(double x) const;

    const Preferences& preferences_;
    Series series_;
    Int top_ = -1; ///< negative while no point has a figure
    std::optional<std::size_t> pointed_;
};

} // namespace shapescope
