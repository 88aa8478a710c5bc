#pragma once

#include "core/infer/rule_context.h"

namespace shapescope::control {

/// What a node does, as far as counting iterations goes.
enum class CountingStep : std::uint8_t { Other, Sum, Less, Both };
using CountingStepOf = CountingStep (*)(const Node& node);

/// Sets the outputs of a node whose inputs go through `body` for as long as `test` says so. The number of iterations is
/// known where the test only holds counters against limits that stay the same.
void repeatWhile(RuleContext& node, GraphId test, GraphId body, CountingStepOf stepOf);

} // namespace shapescope::control
