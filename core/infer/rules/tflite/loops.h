#pragma once

#include "core/infer/rule_context.h"

namespace shapescope::tflite {

/// The rule of WHILE. It works out the number of iterations where the condition only tests counters.
void repeatWhile(RuleContext& node);

} // namespace shapescope::tflite
