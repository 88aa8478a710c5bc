#pragma once

#include "core/base/checked.h"
#include "core/model/dtype.h"

namespace shapescope {

/// One of ggml's types that store elements in blocks with shared scales.
struct BlockType {
    std::uint32_t code;
    std::string_view name;
    Int elements;
    Int bytes;
};

/// Null for any other dtype.
const BlockType* blockTypeOf(DType dtype);
/// A code that is not known gives a dtype that is named after it, and has no size.
DType dtypeFromGgml(std::uint32_t code);

} // namespace shapescope
