#include "ui/panels/axis.h"

#include <fmt/format.h>
#include <QPainter>
#include <cmath>

#include "core/base/text.h"
#include "ui/render/text.h"
#include "ui/render/theme.h"

namespace shapescope {
namespace {

struct AxisScale {
    double factor = 1;
    std::string_view name = {};
};

AxisScale scaleFor(const ChartAxis& axis) {
    static constexpr std::array<std::string_view, 7> kBytes{" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"};
    static constexpr std::array<std::string_view, 7> kMacs{" MAC",  " kMAC", " MMAC", " GMAC",
                                                           " TMAC", " PMAC", " EMAC"};
    static constexpr std::array<std::string_view, 7> kCounts{"", " K", " M", " B", " T", " P", " E"};
    constexpr double kLongestWhole = 1e6;
    if (axis.unit == ChartAxis::Unit::Real || (axis.unit == ChartAxis::Unit::Whole && axis.high < kLongestWhole))
        return {};
    const bool isBytes = axis.unit == ChartAxis::Unit::Bytes;
    const auto& names = isBytes ? kBytes : axis.unit == ChartAxis::Unit::Macs ? kMacs : kCounts;
    const double base = isBytes ? 1024 : 1000;
    AxisScale scale{1, names[0]};
    for (std::size_t power = 1; power < names.size() && axis.high >= scale.factor * base; ++power)
        scale = {scale.factor * base, names.at(power)};
    return scale;
}

double roundStep(double least) {
    const double power = std::pow(10, std::floor(std::log10(least)));
    for (const double digit : {1, 2, 5}) {
        if (digit * power >= least) return digit * power;
    }
    return 10 * power;
}

} // namespace

// Both work with halves, since the range of a weight's elements may overflow.

double ChartAxis::shareOf(double value) const {
    return high > low ? (value / 2 - low / 2) / (high / 2 - low / 2) : 0.5;
}

std::vector<ChartAxis::Tick> ChartAxis::ticks(int most) const {
    constexpr double kMostSteps = 1e12; // from 0; beyond that, neighbouring ticks would print the same
    const auto [factor, name] = scaleFor(*this);
    const bool isWhole = unit != Unit::Real && factor == 1;
    const double least = (high / 2 - low / 2) / factor / std::max(most, 2) * 2;
    const double step = roundStep(isWhole ? std::max(least, 1.0) : least);
    const double first = std::ceil(low / factor / step);
    if (!std::isnormal(step) || !(std::abs(first) < kMostSteps)) return {{low, qt(fmt::format("{:.6g}", low))}};
    std::vector<Tick> all;
    for (auto count = static_cast<Int>(first); static_cast<double>(count) * step <= high / factor; ++count) {
        const double number = static_cast<double>(count) * step;
        const std::string digits = isWhole ? withThousands(std::llround(number)) : fmt::format("{:.13g}", number);
        all.push_back({number * factor, qt(count == 0 ? "0" : digits + std::string(name))});
    }
    return all;
}

void paintAxes(QPainter& painter, const Theme& theme, const QRectF& plot, const ChartAxis& across,
               const ChartAxis& up) {
    constexpr double kLine = 14;
    constexpr double kTick = 3;
    constexpr double kRoomUpwards = 22;
    constexpr double kRoomAcross = 48;
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing, false);
    painter.setFont(fontFor(Font::Small));
    for (const auto& [value, label] : up.ticks(static_cast<int>(plot.height() / kRoomUpwards))) {
        const double y = plot.bottom() - up.shareOf(value) * plot.height();
        painter.setPen(value == 0 ? theme.border : mixed(theme.panel, theme.border, 0.6));
        painter.drawLine(QPointF(plot.left(), y), QPointF(plot.right(), y));
        painter.setPen(theme.muted);
        painter.drawText(QRectF(plot.left() - kLeftOfPlot, y - kLine / 2, kLeftOfPlot - 2 * kTick, kLine),
                         Qt::AlignRight | Qt::AlignVCenter, label);
    }
    painter.setPen(theme.muted);
    double free = plot.left() - kLeftOfPlot;
    for (const auto& [value, label] : across.ticks(static_cast<int>(plot.width() / kRoomAcross))) {
        const double x = plot.left() + across.shareOf(value) * plot.width();
        painter.drawLine(QPointF(x, plot.bottom()), QPointF(x, plot.bottom() + kTick));
        const double width = painter.fontMetrics().horizontalAdvance(label);
        if (x - width / 2 < free || x + width / 2 > painter.window().right()) continue;
        painter.drawText(QRectF(x - width, plot.bottom() + kTick, 2 * width, kLine), Qt::AlignCenter, label);
        free = x + width / 2 + 2 * kTick;
    }
    painter.drawText(QRectF(plot.left(), plot.bottom() + kTick + kLine, plot.width(), kLine), Qt::AlignCenter,
                     painter.fontMetrics().elidedText(across.title, Qt::ElideRight, static_cast<int>(plot.width())));
    painter.restore();
}

} // namespace shapescope
