#pragma once

#include "core/model/argument.h"

namespace shapescope::thaw {

/// A slice in Python's square brackets that has a start or an end.
struct BoundedSlice {
    std::size_t item = 0;
    Int axis = 0; ///< from the end, if it follows an ellipsis
};

std::vector<BoundedSlice> boundedSlicesOf(const Argument& subscript);

} // namespace shapescope::thaw
