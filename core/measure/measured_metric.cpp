#include "core/measure/measured_metric.h"

#include <algorithm>
#include <cmath>

namespace shapescope {
namespace {

/// The largest of 1, 2, 5, 10, 20 and so on that is no more.
Int roundedDown(Int amount) {
    Int power = 1;
    while (power <= amount / 10) power *= 10;
    return power * (amount / power >= 5 ? 5 : amount / power >= 2 ? 2 : 1);
}

std::array<Int, 4> scaleFor(const NodeAmounts& amounts) {
    Int largest = 0;
    bool hasNegative = false;
    for (const auto& [node, amount] : amounts) {
        largest = std::max(largest, std::abs(amount));
        hasNegative = hasNegative || amount < 0;
    }
    const auto part = [&](Int divisor) { return roundedDown(largest / divisor); };
    if (hasNegative) return {-part(4), -part(40), part(40), part(4)};
    return {part(60), part(15), part(4), std::max(roundedDown(largest), part(4) + 1)};
}

} // namespace

Metric measuredMetric(std::string name, Metric::Quantity unit, NodeAmounts amounts) {
    Metric metric{.name = std::move(name), .heading = {}, .unit = unit, .scale = scaleFor(amounts)};
    metric.heading = metric.name;
    metric.whyUnknown = "not measured";
    metric.isMeasured = true;
    metric.ofNode = [all = std::make_shared<const NodeAmounts>(std::move(amounts))](const Model&, const Inference&,
                                                                                    const Binding&, NodeId node) {
        const auto found = all->find(node);
        return found == all->end() ? MaybeInt() : found->second;
    };
    return metric;
}

double stepFor(double largest) {
    constexpr double kDigits = 12;
    return largest > 0 ? std::pow(10, std::max(std::ceil(std::log10(largest)), -280.0) - kDigits) : 1;
}

} // namespace shapescope
