#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace shapescope {

/// The kinds of notice and finding. Their names are in the JSON and in `check --ignore`, so they never change.
enum class RuleId : std::uint8_t {
    CannotRun,
    BrokenConstraint,
    BrokenGuard,
    FrozenDim,
    FewSizes,
    NotDynamic,
    Requirement,
    DeclaredShape,
    RecordedShape,
    DeclaredDType,
    MixedDTypes,
    Float32Island,
    Float64,
    CastRoundTrip,
    BatchFirst,
    UnboundedTensor,
    DeadNodes,
    UnusedWeights,
    MissingWeights,
    WeightsMismatch,
    TruncatedFile,
    Cycle,
    UndefinedValue,
    DuplicateValue,
    UnknownOperator,
    UnknownDType,
    UnknownSyntax,
    UnreadableGraph,
    NoOpset,
    DefaultArguments,
    LimitReached,
    Configuration,
    Unsupported,
    NotFinite,
    Float16Overflow,
    ZeroWeights,
    Outliers,
    UnreadWeights,
    Foreign, ///< another tool's, from graph JSON
};

/// Whether a notice of this kind says that a part of the file could not be read.
bool meansDamage(RuleId id);

/// A RuleId, which for a foreign one keeps its name.
class RuleName {
public:
    RuleName(RuleId id = RuleId::Foreign) : id_(id) {} // NOLINT(google-explicit-constructor): an id is a name
    explicit RuleName(std::string_view name);

    RuleId id() const { return id_; }
    std::string_view name() const;
    bool operator==(const RuleName&) const = default;

private:
    RuleId id_ = RuleId::Foreign;
    std::string foreign_;
};

} // namespace shapescope
