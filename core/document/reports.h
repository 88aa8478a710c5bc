#pragma once

#include <nlohmann/json_fwd.hpp>

#include "core/document/document.h"

// What `check` and `why` print.

namespace shapescope {

std::string findingsText(const Document& document, const Findings& findings);
/// `target` is null unless the model was held against one.
std::string findingsJson(const Document& document, const Findings& findings,
                         const nlohmann::ordered_json* target = nullptr);

/// By its id, else by its label, else as the first result of a node of that name; `graph` is searched first.
/// Throws Error, naming similar ones, if there is none.
ValueId valueNamed(const Model& model, std::string_view name, GraphId graph);

/// Without an axis: all the dynamic ones, or all if none is.
std::string whyText(const Document& document, const Binding& binding, ValueId value, MaybeInt axis);
std::string whyJson(const Document& document, const Binding& binding, ValueId value, MaybeInt axis);

} // namespace shapescope
