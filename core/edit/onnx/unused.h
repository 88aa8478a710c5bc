#pragma once

#include "core/edit/onnx/draft.h"

namespace shapescope::onnx {

struct Removed {
    Int nodes = 0;
    Int weights = 0;
    Int functions = 0;
    std::vector<std::string> inputs = {};
};

/// Removes the nodes, weights and functions that no output needs, in every graph, and what describes them. The values
/// of the main graph in `kept` count as needed. Unused inputs go only if `removesInputs`.
void removeUnused(Draft& draft, const std::vector<std::string>& kept, bool removesInputs, Removed& removed);

} // namespace shapescope::onnx
