#pragma once

#include "core/model/dtype.h"

namespace shapescope::gguf {

/// A code that is not known gives a dtype that is named after it, and has no size.
DType dtypeOfCode(std::uint32_t code, DTypeNames& dtypes);

} // namespace shapescope::gguf
