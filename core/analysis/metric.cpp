#include "core/analysis/metric.h"

#include <algorithm>

#include "core/analysis/cost.h"
#include "core/base/text.h"

namespace shapescope {
namespace {

MaybeInt memoryOfValue(const Model& model, const Inference& inference, const Binding& binding, ValueId value) {
    if (const Binding* sized = binding.atSizes()) return memoryOfValue(model, sized->inference(), *sized, value);
    if (!isActivation(model, inference, value)) return 0;
    return activationBytes(inference.types[value], binding);
}

MaybeInt memoryOfNode(const Model& model, const Inference& inference, const Binding& binding, NodeId node) {
    MaybeInt bytes = 0;
    for (const ValueId output : model.nodes[node].outputs)
        bytes = checkedAdd(bytes, memoryOfValue(model, inference, binding, output));
    return bytes;
}

MaybeInt multiplyAddsOfNode(const Model& /*model*/, const Inference& inference, const Binding& binding, NodeId node) {
    if (const Binding* sized = binding.atSizes()) return (*sized)(sized->inference().nodes[node].macs);
    return binding(inference.nodes[node].macs);
}

} // namespace

std::string Metric::text(Int amount) const {
    if (!categories.empty()) return categories[level(amount)];
    if (unit == Quantity::Nanoseconds) return humanTime(amount);
    if (unit == Quantity::Real) return humanReal(amount, step);
    return unit == Quantity::Bytes ? humanBytes(amount) : humanCount(amount);
}

std::size_t Metric::level(Int amount) const {
    return static_cast<std::size_t>(std::ranges::count_if(scale, [&](Int start) { return amount >= start; }));
}

MaybeInt Metric::combined(MaybeInt a, MaybeInt b) const {
    if (isMeasured && (!a || !b)) return a ? a : b;
    if (!a || !b) return std::nullopt;
    if (sum == Sum::Largest) return std::max(*a, *b);
    return checkedAdd(a, b);
}

MaybeInt Metric::shareOf(const Model& model, const Inference& inference, const Binding& binding, ValueId value) const {
    if (ofValue) return ofValue(model, inference, binding, value);
    const NodeId producer = model.values[value].producer;
    if (!producer || model.nodes[producer].outputs[0] != value) return nothing();
    return ofNode(model, inference, binding, producer);
}

MaybeInt perSecond(MaybeInt amount, MaybeInt nanoseconds) {
    constexpr double kFastest = 1e18;
    if (!amount || !(nanoseconds > 0)) return std::nullopt;
    return static_cast<Int>(std::min(1e9 * static_cast<double>(*amount) / static_cast<double>(*nanoseconds), kFastest));
}

// These two scales are fixed, so a colour means the same in every model and moving a slider shows as a change.

const MetricPtr& memoryMetric() {
    static const MetricPtr kMemory = std::make_shared<const Metric>(Metric{
        .name = "Memory",
        .heading = "Activation bytes",
        .unit = Metric::Quantity::Bytes,
        .scale = {Int{64} << 10, Int{1} << 20, Int{16} << 20, Int{256} << 20},
        .whyUnknown = "size unknown",
        .ofNode = memoryOfNode,
        .ofValue = memoryOfValue,
    });
    return kMemory;
}

const MetricPtr& multiplyAddsMetric() {
    static const MetricPtr kMultiplyAdds = std::make_shared<const Metric>(Metric{
        .name = "Multiply-adds",
        .heading = "Multiply-adds",
        .unit = Metric::Quantity::Count,
        .scale = {100'000, 10'000'000, 1'000'000'000, 100'000'000'000},
        .whyUnknown = "size unknown",
        .ofNode = multiplyAddsOfNode,
    });
    return kMultiplyAdds;
}

MetricList costMetrics() {
    return {multiplyAddsMetric(), memoryMetric()};
}

} // namespace shapescope
