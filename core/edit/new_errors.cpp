#include "core/edit/new_errors.h"

#include "core/base/error.h"

namespace shapescope {

KnownErrors::Kind KnownErrors::kindOf(const Model& model, const RuleName& rule, NodeId node) {
    return {std::string(rule.name()), node ? model.nodes[node].op : ""};
}

KnownErrors::KnownErrors(const Model& model, const Inference& inference, const Findings& findings) {
    for (const Finding& finding : findings) {
        if (finding.severity != Severity::Error) continue;
        if (finding.nodes.empty()) kinds_.insert(kindOf(model, finding.rule, {}));
        for (const NodeId node : finding.nodes) kinds_.insert(kindOf(model, finding.rule, node));
    }
    // A finding names only the first few of its nodes, and a cut may leave only a later one.
    for (const Diagnostic& each : inference.diagnostics) {
        if (each.severity == Severity::Error) kinds_.insert(kindOf(model, each.rule, each.node));
    }
}

void KnownErrors::refuseOthers(const Model& copy, const Findings& findings) const {
    for (const Finding& finding : findings) {
        const NodeId first = finding.nodes.empty() ? NodeId() : finding.nodes.front();
        if (finding.severity == Severity::Error && !kinds_.contains(kindOf(copy, finding.rule, first)))
            throw Error("the copy would have an error that the original does not: " + finding.message);
    }
}

void refuseFrozen(const Inference& inference, const Findings& findings, const std::vector<std::string>& symbols) {
    for (const std::string& symbol : symbols) {
        if (const std::optional<Finding> obstacle = requireDynamic(inference, findings, symbol))
            throw Error("in the copy, " + obstacle->message);
    }
}

} // namespace shapescope
