#include "core/findings/weight_findings.h"

#include <fmt/format.h>
#include <algorithm>

#include "core/base/text.h"

namespace shapescope {
namespace {

/// How bad a tensor is by one rule, and why; nothing if it is fine.
using WeightFault = std::optional<std::pair<double, std::string>>;

struct WeightRule {
    Severity severity;
    RuleId rule;
    std::string_view trouble; ///< after "3 tensors have"
    WeightFault (*judge)(const TensorHealth& health, const StoredTensor& tensor);
};

/// Attention masks are made of negative infinities.
bool isMask(const TensorHealth& health) {
    return health.nans == 0 && health.infinities == health.negativeInfinities && health.largest == 0;
}

WeightFault notFinite(const TensorHealth& health, const StoredTensor& /*tensor*/) {
    if (health.nans + health.infinities == 0 || isMask(health)) return {};
    return {{static_cast<double>(health.nans + health.infinities),
             fmt::format("{} NaN, {} infinite", withThousands(health.nans), withThousands(health.infinities))}};
}

WeightFault pastFloat16(const TensorHealth& health, const StoredTensor& /*tensor*/) {
    if (health.overflows == 0) return {};
    return {{health.largest, fmt::format("{}, up to {:.3g}", counted(health.overflows, "element"), health.largest)}};
}

/// Biases and masks are often all zero.
WeightFault onlyZeros(const TensorHealth& health, const StoredTensor& tensor) {
    const bool isMatrix = std::ranges::count_if(tensor.dims, [](Int size) { return size > 1; }) >= 2;
    if (!isMatrix || !health.isAllZero()) return {};
    return {{static_cast<double>(health.count), counted(health.count, "element")}};
}

WeightFault someZeroChannels(const TensorHealth& health, const StoredTensor& /*tensor*/) {
    if (health.zeroChannels == 0 || health.isAllZero()) return {};
    return {{static_cast<double>(health.zeroChannels) / static_cast<double>(health.channels),
             fmt::format("{} of {}", withThousands(health.zeroChannels), withThousands(health.channels))}};
}

WeightFault farOutliers(const TensorHealth& health, const StoredTensor& /*tensor*/) {
    constexpr double kOutlierRatio = 25;
    if (!(health.peakRatio() >= kOutlierRatio)) return {};
    return {{health.peakRatio(),
             fmt::format("{:.3g}, which is {:.0f} times the root mean square", health.largest, health.peakRatio())}};
}

WeightFault notRead(const TensorHealth& health, const StoredTensor& /*tensor*/) {
    return health.problem.empty() ? WeightFault() : WeightFault({0, health.problem});
}

constexpr auto kWeightRules = std::to_array<WeightRule>({
    {Severity::Warning, RuleId::NotFinite, "NaN or infinity", notFinite},
    {Severity::Warning, RuleId::Float16Overflow, "values that overflow float16", pastFloat16},
    {Severity::Warning, RuleId::ZeroWeights, "only zeros", onlyZeros},
    {Severity::Warning, RuleId::UnreadWeights, "values that could not be checked", notRead},
    {Severity::Note, RuleId::ZeroWeights, "channels of only zeros", someZeroChannels},
    {Severity::Note, RuleId::Outliers, "an outlier", farOutliers},
});

} // namespace

Findings weightFindings(const Model& model, const WeightHealth& health) {
    Findings findings;
    for (const WeightRule& rule : kWeightRules) {
        std::vector<std::tuple<double, ValueId, std::string>> faults;
        for (const auto& [id, found] : health) {
            if (const WeightFault fault = rule.judge(found, *model.values[id].constant))
                faults.emplace_back(-fault->first, id, fault->second);
        }
        if (faults.empty()) continue;
        std::ranges::sort(faults);
        Finding finding{rule.severity, rule.rule, "", std::string(usualAdvice(rule.rule))};
        std::vector<std::string> parts;
        for (const auto& [rank, id, why] : faults) {
            parts.push_back(fmt::format("{} ({})", model.values[id].label(), why));
            finding.values.push_back(id);
            const std::vector<NodeId>& users = model.values[id].consumers;
            if (!users.empty() && finding.nodes.size() < Finding::kMostNodes) finding.nodes.push_back(users.front());
        }
        finding.message =
            fmt::format("{} {} {}: {}.", counted(std::ssize(faults), "tensor"), faults.size() == 1 ? "has" : "have",
                        rule.trouble, listed(parts, Finding::kMostNodes));
        findings.push_back(std::move(finding));
    }
    return findings;
}

} // namespace shapescope
