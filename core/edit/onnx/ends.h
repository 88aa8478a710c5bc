#pragma once

#include "core/edit/onnx/draft.h"

// The main graph's inputs and outputs.

namespace shapescope::onnx {

/// Throws Error, saying where it is instead, for a name that is no value of the main graph.
void requireMainValues(const Model& model, const std::vector<std::string>& names);

/// The results of the main graph's nodes that are no constants, and no outputs yet.
std::vector<std::string> innerValues(const Model& model);

/// With their inferred types. If `replaces`, the other outputs go.
void makeOutputs(Draft& draft, const std::vector<std::string>& names, bool replaces);
/// With their inferred types; throws Error if a dtype is unknown. What computed them is left for `removeUnused`.
void makeInputs(Draft& draft, const std::vector<std::string>& names);

} // namespace shapescope::onnx
