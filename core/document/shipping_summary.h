#pragma once

#include <nlohmann/json_fwd.hpp>

#include "core/analysis/deployment.h"
#include "core/document/document.h"

// The parts of `info` that matter before a model ships: its cache, its precision, and a language model's layers.

namespace shapescope {

/// Empty for a model without a cache. `dtype` is for a language model without a graph.
Facts cacheFacts(const Document& document, const Binding& binding, GraphId graph, DType dtype = DType::Unknown);
/// Empty unless the model is quantised.
Facts precisionFacts(const Document& document, const Binding& binding, GraphId graph);

void addShippingFields(nlohmann::ordered_json& summary, const Document& document, const Binding& binding, GraphId graph,
                       DType cacheDType);

} // namespace shapescope
