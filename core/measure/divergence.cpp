#include "core/measure/divergence.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/measure/measured_metric.h"
#include "core/weights/element_reader.h"

namespace shapescope {
namespace {

constexpr double kEndless = std::numeric_limits<double>::infinity();

/// A mask has the lowest number that its dtype or its author knows.
bool areBothMasked(double wanted, double got) {
    return wanted <= -1e30 && got <= -1e4;
}

double relativeError(const Recording::Tensor& run, const Recording::Tensor& reference, const Progress& progress) {
    constexpr Int kComparedAtOnce = Int{1} << 17;
    ElementReader ours(run.stored);
    ElementReader theirs(reference.stored);
    if (ours.count() != theirs.count()) return kEndless;
    double differences = 0;
    double lengths = 0;
    for (Int first = 0; first < ours.count(); first += kComparedAtOnce) {
        progress.throwIfCancelled();
        const Int count = std::min(kComparedAtOnce, ours.count() - first);
        const std::vector<double> got = ours.numbers(first, count);
        const std::vector<double> wanted = theirs.numbers(first, count);
        for (std::size_t i = 0; i < got.size(); ++i) {
            if (areBothMasked(wanted[i], got[i]) || (std::isnan(got[i]) && std::isnan(wanted[i]))) continue;
            if (std::isinf(wanted[i]) && got[i] == wanted[i]) continue;
            if (!std::isfinite(got[i]) || !std::isfinite(wanted[i])) return kEndless;
            differences += (got[i] - wanted[i]) * (got[i] - wanted[i]);
            lengths += wanted[i] * wanted[i];
        }
    }
    if (lengths == 0) return differences == 0 ? 0 : 1;
    return std::sqrt(differences / lengths);
}

std::string placeOf(const Model& model, ValueId id) {
    const Value& value = model.values[id];
    const std::string name = shortened(value.label(), 60);
    return value.producer ? fmt::format("{}, from {}", name, shortened(model.nodes[value.producer].name, 60))
                          : "the input " + name;
}

std::string partingText(const Recording::Tensor& run, const Recording::Tensor& reference, double error) {
    if (std::isfinite(error)) return fmt::format("it is off by {:.3g}%", 100 * error);
    if (run.stored->elementCount() != reference.stored->elementCount())
        return fmt::format("it is [{}] in place of [{}]", fmt::join(run.stored->dims, ", "),
                           fmt::join(reference.stored->dims, ", "));
    return fmt::format("it has {}, where the first run has {}", run.brief(), reference.brief());
}

MetricPtr largestOfResults(const Model& model, const std::string& name,
                           const std::unordered_map<ValueId, double>& numbers, double step,
                           std::array<double, 4> scale) {
    const auto stepsOf = [&](double number) {
        constexpr double kMostSteps = 9e18;
        return std::isfinite(number) ? static_cast<Int>(std::min(std::round(number / step), kMostSteps)) : kMaxInt;
    };
    NodeAmounts amounts;
    for (const auto& [value, number] : numbers) {
        if (const NodeId node = model.values[value].producer) amounts[node] = std::max(amounts[node], stepsOf(number));
    }
    Metric metric = measuredMetric(name, Metric::Quantity::Real, std::move(amounts));
    metric.sum = Metric::Sum::Largest;
    metric.step = step;
    metric.whyUnknown = "not recorded";
    std::ranges::transform(scale, metric.scale.begin(), stepsOf);
    return std::make_shared<const Metric>(std::move(metric));
}

} // namespace

Divergence divergenceOf(const Model& model, const Recording& run, const Recording& reference,
                        const std::function<ValueId(ValueId)>& referenceOf, const Progress& progress) {
    Divergence result;
    std::vector<std::pair<ValueId, const Recording::Tensor*>> compared;
    const std::vector<ValueId> values = valuesInOrder(model);
    for (std::size_t done = 0; const ValueId value : values) {
        progress.report("Comparing the runs", done++, values.size());
        const Recording::Tensor* ours = run.of(value);
        const Recording::Tensor* theirs = ours ? reference.of(referenceOf(value)) : nullptr;
        if (!theirs || !ours->wasRead || !theirs->wasRead) continue;
        result.errors[value] = relativeError(*ours, *theirs, progress);
        compared.emplace_back(value, theirs);
    }
    // Rounding to half precision stays below the first bound, and that of float32 below the second.
    for (const double bound : {0.05, 0.001}) {
        const auto found =
            std::ranges::find_if(compared, [&](const auto& each) { return !(result.errors[each.first] <= bound); });
        if (found == compared.end()) continue;
        result.first = found->first;
        const std::string parting = partingText(*run.of(result.first), *found->second, result.errors[result.first]);
        result.verdict = fmt::format("The runs first differ by more than {:g}% at {}: {}.", 100 * bound,
                                     placeOf(model, result.first), parting);
        return result;
    }
    const Divergence own = firstNotFinite(model, run);
    result.first = own.first;
    result.verdict = compared.empty()
                         ? "The runs have no tensor in common."
                         : fmt::format("The runs agree within 0.1% in {}.", counted(std::ssize(compared), "tensor"));
    if (own.first) result.verdict += " " + own.verdict;
    return result;
}

Divergence firstNotFinite(const Model& model, const Recording& run) {
    for (const ValueId value : valuesInOrder(model)) {
        const Recording::Tensor* tensor = run.of(value);
        if (tensor && tensor->nans + tensor->overflows > 0)
            return {
                {},
                value,
                fmt::format("The first that is not finite is {}: it has {}.", placeOf(model, value), tensor->brief())};
    }
    return {};
}

MetricPtr errorMetric(const Model& model, const std::unordered_map<ValueId, double>& errors) {
    return largestOfResults(model, "Relative error", errors, 1e-12, {1e-5, 1e-3, 0.05, 1});
}

MetricPtr magnitudeMetric(const Model& model, const Recording& run, const std::string& suffix) {
    constexpr double kLargestHalf = 65504;
    std::unordered_map<ValueId, double> magnitudes;
    for (const auto& [value, tensor] : run.tensors) {
        if (tensor.wasRead)
            magnitudes[value] = tensor.nans + tensor.overflows > 0 ? kEndless : std::max(-tensor.min, tensor.max);
    }
    return largestOfResults(model, "Largest magnitude" + suffix, magnitudes, 1e-6, {1, 100, 10'000, kLargestHalf});
}

} // namespace shapescope
