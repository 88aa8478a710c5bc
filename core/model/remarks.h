#pragma once

#include "core/model/model.h"

// How a reader sets a value's Remarks. Each also becomes a row of its metadata, which shows it and keeps it in graph
// JSON.

namespace shapescope {

void markTied(Value& value, std::string to);
void markState(Value& value);
/// Of several, the first counts.
void addAlias(Value& value, std::string alias);

/// For a value from graph JSON, whose metadata has such rows already.
void restoreRemarks(Value& value);

} // namespace shapescope
