#pragma once

#include <array>

#include "core/base/checked.h"
#include "core/model/dtype.h"

namespace shapescope {

/// The names of c10::ScalarType by number, which TorchScript and ExecuTorch store.
inline constexpr auto kScalarTypes = std::to_array<std::string_view>({"uint8",
                                                                      "int8",
                                                                      "int16",
                                                                      "int32",
                                                                      "int64",
                                                                      "float16",
                                                                      "float32",
                                                                      "float64",
                                                                      "complex32",
                                                                      "complex64",
                                                                      "complex128",
                                                                      "bool",
                                                                      "qint8",
                                                                      "quint8",
                                                                      "qint32",
                                                                      "bfloat16",
                                                                      "quint4x2",
                                                                      "quint2x4",
                                                                      "bits1x8",
                                                                      "bits2x4",
                                                                      "bits4x2",
                                                                      "bits8",
                                                                      "bits16",
                                                                      "float8_e5m2",
                                                                      "float8_e4m3fn",
                                                                      "float8_e5m2fnuz",
                                                                      "float8_e4m3fnuz",
                                                                      "uint16",
                                                                      "uint32",
                                                                      "uint64",
                                                                      "uint1",
                                                                      "uint2",
                                                                      "uint3",
                                                                      "uint4",
                                                                      "uint5",
                                                                      "uint6",
                                                                      "uint7",
                                                                      "int1",
                                                                      "int2",
                                                                      "int3",
                                                                      "int4",
                                                                      "int5",
                                                                      "int6",
                                                                      "int7",
                                                                      "float8_e8m0",
                                                                      "float4_e2m1fn_x2"});

DType dtypeFromScalarType(Int code);
/// Of "torch.float32", "torch.long", "torch.FloatTensor" or "torch.FloatStorage"; Unknown for any other text.
DType dtypeFromTorchName(std::string_view name);

} // namespace shapescope
