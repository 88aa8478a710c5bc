#pragma once

#include "core/model/model.h"

// How a reader sets a value's Remarks. Each also becomes a row of its metadata, which shows it and keeps it in graph
// JSON.

namespace shapescope {

void markTied(Value& value, std::string to);
void markState(Value& value);

/// What the framework has a weight as. Only a parameter is learned.
enum class WeightRole : std::uint8_t { Parameter, Buffer, Constant, OptimiserState };
void markRole(Value& value, WeightRole role);

/// For a view of a storage that overlaps earlier ones: how many of its elements those have too.
void markSharedElements(Value& value, Int count);
Int sharedElementsOf(const Value& value);

/// A view of a computed tensor or of an input that no node gives, because its runtime needs no instruction for it.
bool isLoneView(const Value& value);

/// Of several, the first counts.
void addAlias(Value& value, std::string alias);

/// For a value from graph JSON, whose metadata has such rows already.
void restoreRemarks(Value& value);

} // namespace shapescope
