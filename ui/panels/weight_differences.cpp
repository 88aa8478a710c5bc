#include "ui/panels/weight_differences.h"

namespace shapescope {

void WeightDifferences::setWeights(std::shared_ptr<const WeightTable> weights) {
    auto make = [weights] { return weights->table; };
    setSource(std::move(make), [this, shown = std::move(weights)] { weights_ = shown; });
}

void WeightDifferences::showPair(const Both<ValueId>& values) {
    if (weights_)
        showRow(static_cast<std::size_t>(std::ranges::find(weights_->values, values) - weights_->values.begin()));
}

} // namespace shapescope
