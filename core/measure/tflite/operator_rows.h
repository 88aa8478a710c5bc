#pragma once

#include <string>
#include <vector>

#include "core/base/checked.h"

// The forms in which benchmark_model writes its operator profile.

namespace shapescope::tflite {

struct OperatorRow {
    std::string type;
    std::string name;        ///< "[its, outputs]:index", or "Delegate/…" for a step inside a delegate
    double microseconds = 0; ///< in a mean run, with those of its bodies
    Int subgraph = 0;
};

bool isProfileMessage(std::string_view head);
std::vector<OperatorRow> rowsOfMessage(std::string_view bytes);

/// The log, or the CSV.
bool isProfileText(std::string_view head);
std::vector<OperatorRow> rowsOfText(std::string_view text);

} // namespace shapescope::tflite
