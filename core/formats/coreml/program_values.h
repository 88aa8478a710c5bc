#pragma once

#include "core/formats/coreml/workshop.h"

// The types and the constants of an ML Program.

namespace shapescope::coreml {

/// From a ValueType. A state has the type of what it holds.
DeclaredType typeFrom(std::string_view bytes);
bool isStateType(std::string_view bytes);
/// From a Value; nothing unless it is a tensor or a list of plain values.
std::optional<StoredTensor> tensorFrom(std::string_view bytes, Workshop& shop);
/// A constant as an attribute; None unless it is a few integers, a string or one float.
Argument settingFrom(const StoredTensor& tensor);

} // namespace shapescope::coreml
