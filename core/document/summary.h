#pragma once

#include "core/document/document.h"

namespace shapescope {

/// "ONNX, opset 18"
std::string formatLine(const Model& model);
/// "every shape known" or "3 of 120 shapes unknown"
std::string knowledgeLine(const CostModel& cost);
/// Each operator of all graphs with its count, the most frequent first.
std::vector<std::pair<std::string, Int>> operatorCounts(const Model& model);

/// What `shapescope info` prints for a person, and with --json. Both list the inputs and outputs of `graph`.
std::string summaryText(const Document& document, const Binding& binding, GraphId graph);
std::string summaryJson(const Document& document, const Binding& binding, GraphId graph);

} // namespace shapescope
