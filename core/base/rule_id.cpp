#include "core/base/rule_id.h"

#include <array>

namespace shapescope {
namespace {

constexpr auto kRuleNames = std::to_array<std::pair<RuleId, std::string_view>>({
    {RuleId::CannotRun, "cannot-run"},
    {RuleId::BrokenConstraint, "broken-constraint"},
    {RuleId::BrokenGuard, "broken-guard"},
    {RuleId::FrozenDim, "frozen-dim"},
    {RuleId::FewSizes, "few-sizes"},
    {RuleId::NotDynamic, "not-dynamic"},
    {RuleId::Requirement, "requirement"},
    {RuleId::DeclaredShape, "declared-shape"},
    {RuleId::RecordedShape, "recorded-shape"},
    {RuleId::DeclaredDType, "declared-dtype"},
    {RuleId::MixedDTypes, "mixed-dtypes"},
    {RuleId::Float32Island, "float32-island"},
    {RuleId::Float64, "float64"},
    {RuleId::CastRoundTrip, "cast-round-trip"},
    {RuleId::BatchFirst, "batch-first"},
    {RuleId::UnboundedTensor, "unbounded-tensor"},
    {RuleId::DeadNodes, "dead-nodes"},
    {RuleId::UnusedWeights, "unused-weights"},
    {RuleId::MissingWeights, "missing-weights"},
    {RuleId::WeightsMismatch, "weights-mismatch"},
    {RuleId::TruncatedFile, "truncated-file"},
    {RuleId::Cycle, "cycle"},
    {RuleId::UndefinedValue, "undefined-value"},
    {RuleId::DuplicateValue, "duplicate-value"},
    {RuleId::UnknownOperator, "unknown-operator"},
    {RuleId::UnknownDType, "unknown-dtype"},
    {RuleId::UnknownSyntax, "unknown-syntax"},
    {RuleId::UnreadableGraph, "unreadable-graph"},
    {RuleId::NoOpset, "no-opset"},
    {RuleId::DefaultArguments, "default-arguments"},
    {RuleId::LimitReached, "limit-reached"},
    {RuleId::Configuration, "configuration"},
    {RuleId::Unsupported, "unsupported"},
    {RuleId::NotFinite, "not-finite"},
    {RuleId::Float16Overflow, "float16-overflow"},
    {RuleId::ZeroWeights, "zero-weights"},
    {RuleId::Outliers, "outliers"},
    {RuleId::UnreadWeights, "unread-weights"},
});
static_assert(kRuleNames.size() == static_cast<std::size_t>(RuleId::Foreign));

} // namespace

bool meansDamage(RuleId id) {
    using enum RuleId;
    return id == TruncatedFile || id == UnknownSyntax || id == UnreadableGraph || id == WeightsMismatch;
}

RuleName::RuleName(std::string_view name) {
    for (const auto& [id, text] : kRuleNames) {
        if (text == name) id_ = id;
    }
    if (id_ == RuleId::Foreign) foreign_ = name;
}

std::string_view RuleName::name() const {
    for (const auto& [id, text] : kRuleNames) {
        if (id == id_) return text;
    }
    return foreign_;
}

} // namespace shapescope
