#pragma once

#include "core/measure/name_index.h"

namespace shapescope::onnx {

/// The node, or the maker of the value, whose name is the longest start of a name that a runtime has added to.
NodeId nodeAtStartOf(const NameIndex& names, std::string_view name);

} // namespace shapescope::onnx
