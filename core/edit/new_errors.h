#pragma once

#include <set>

#include "core/findings/findings.h"

namespace shapescope {

/// The errors that an original has of its own, which are no reason to refuse its copy.
class KnownErrors {
public:
    KnownErrors(const Model& model, const Inference& inference, const Findings& findings);

    /// Throws Error if the copy has another.
    void refuseOthers(const Model& copy, const Findings& findings) const;

private:
    /// A rule and an operator. Names would not do, since those of nameless nodes change with their positions.
    using Kind = std::pair<std::string, std::string>;

    static Kind kindOf(const Model& model, const RuleName& rule, NodeId node);

    std::set<Kind> kinds_;
};

/// Throws Error unless the copy runs at many values of each of these symbols.
void refuseFrozen(const Inference& inference, const Findings& findings, const std::vector<std::string>& symbols);

} // namespace shapescope
