#pragma once

#include "core/base/checked.h"
#include "core/model/dtype.h"

namespace shapescope {

/// A dtype that stores elements in blocks with shared scales.
struct BlockType {
    std::string_view name;
    Int elements;
    Int bytes;
};

/// Null for any other dtype.
const BlockType* blockTypeOf(DType dtype);
} // namespace shapescope
