#pragma once

#include "core/infer/rule_context.h"

namespace shapescope::tensorflow {

/// The rule of Merge, which ends a conditional or starts a loop in a graph that spells those out as nodes.
void mergeFlows(RuleContext& node);

} // namespace shapescope::tensorflow
