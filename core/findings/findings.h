#pragma once

#include "core/analysis/binding.h"

namespace shapescope {

/// A node that holds a size as a constant, and what should become of that.
struct FrozenPlace {
    NodeId node;
    std::string change;
};

/// Something about a model that its user would want to change or to know. One cause gives one finding.
struct Finding {
    static constexpr std::size_t kMostNodes = 5;

    Severity severity = Severity::Warning;
    RuleName rule;
    std::string message;
    std::string advice = {};
    std::vector<NodeId> nodes = {}; ///< for an error, the first is where the model stops
    std::vector<ValueId> values = {};
    SymbolId symbol = {};
    std::vector<FrozenPlace> places = {}; ///< all that must change to free the symbol
    std::string obstacle = {};            ///< why it cannot be freed for sure

    bool saysFrozen() const { return symbol && (rule == RuleId::FrozenDim || rule == RuleId::FewSizes); }
    bool isFreeable() const { return saysFrozen() && obstacle.empty(); }
};

using Findings = std::vector<Finding>;

/// Those that hold whatever the sizes are.
Findings findingsOf(const Model& model, const Inference& inference);

/// `general`, and what else is wrong at the binding's sizes; worst first. Sizes that are only the file's own examples
/// give warnings: an error means that the model cannot run at the sizes that the user `chose`.
Findings findingsAt(const Model& model, const Inference& inference, const Findings& general, const Binding& binding,
                    const SymbolValues& chosen);

/// An error unless the model has this symbol and is known to run at many of its values.
std::optional<Finding> requireDynamic(const Inference& inference, const Findings& general, std::string_view name);

/// What to do about a finding of this rule, unless it has better advice of its own.
std::string_view usualAdvice(RuleId rule);

/// "model.py:12: y = x.view(2, -1)", if the file says which line of Python made the node; else empty.
std::string sourceLineOf(const Model& model, NodeId id);

} // namespace shapescope
