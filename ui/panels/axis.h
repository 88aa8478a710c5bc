#pragma once

#include <QRectF>
#include <QString>
#include <vector>

class QPainter;

namespace shapescope {

struct Theme;

/// A side of a chart: what it spans, and the round numbers on it.
struct ChartAxis {
    enum class Unit : std::uint8_t { Whole, Real, Bytes, Macs };

    struct Tick {
        double value = 0;
        QString label; ///< with its unit
    };

    double low = 0;
    double high = 1;
    Unit unit = Unit::Whole;
    QString title = {};

    /// From 0 at `low` to 1 at `high`.
    double shareOf(double value) const;
    /// No more than `most` steps of 1, 2 or 5 times a power of ten, in the unit that suits `high`.
    std::vector<Tick> ticks(int most) const;
};

/// The room that `paintAxes` needs to the left of a plot, and below it.
inline constexpr double kLeftOfPlot = 72;
inline constexpr double kBelowPlot = 36;

/// The labels of both axes, the title of the one across, and a faint line for each tick upwards.
void paintAxes(QPainter& painter, const Theme& theme, const QRectF& plot, const ChartAxis& across, const ChartAxis& up);

} // namespace shapescope
