#pragma once

#include "core/formats/tensorflow/records.h"

// A NodeDef does not say how many results it has, and a function refers to them by their operator's own names.

namespace shapescope::tensorflow {

/// Empty unless the operator has several results with names of their own.
std::vector<std::string_view> namesOfResults(std::string_view op);
/// For any other node.
Int countOfResults(const NodeRecord& node, const ProgramRecord& program);

} // namespace shapescope::tensorflow
