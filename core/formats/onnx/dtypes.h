#pragma once

#include <array>

#include "core/base/checked.h"
#include "core/model/dtype.h"

namespace shapescope {

/// The dtype with this number in ONNX's TensorProto.DataType. Files use it for tensors, and rules for attributes.
constexpr DType dtypeFromOnnx(Int code) {
    using enum DType;
    constexpr std::array kByCode{
        Unknown,        Float32,    UInt8,          Int8,   UInt16, Int16,      Int32,      Int64,    String,
        Bool,           Float16,    Float64,        UInt32, UInt64, Complex64,  Complex128, BFloat16, Float8E4M3FN,
        Float8E4M3FNUZ, Float8E5M2, Float8E5M2FNUZ, UInt4,  Int4,   Float4E2M1, Float8E8M0, UInt2,    Int2};
    return code >= 0 && code < std::ssize(kByCode) ? kByCode[static_cast<std::size_t>(code)] : Unknown;
}

} // namespace shapescope
