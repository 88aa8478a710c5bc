#include "core/formats/pytorch/dtypes.h"

#include <algorithm>

#include "core/base/text.h"

namespace shapescope {

DType dtypeFromScalarType(Int code) {
    return code >= 0 && code < std::ssize(kScalarTypes) ? dtypeNamed(kScalarTypes[static_cast<std::size_t>(code)])
                                                        : DType::Unknown;
}

DType dtypeFromTorchName(std::string_view name) {
    using enum DType;
    static constexpr auto kOtherNames =
        std::to_array<std::pair<std::string_view, DType>>({{"float", Float32},
                                                           {"double", Float64},
                                                           {"half", Float16},
                                                           {"long", Int64},
                                                           {"int", Int32},
                                                           {"short", Int16},
                                                           {"char", Int8},
                                                           {"byte", UInt8},
                                                           {"cfloat", Complex64},
                                                           {"cdouble", Complex128},
                                                           {"chalf", Complex32},
                                                           {"complexfloat", Complex64},
                                                           {"complexdouble", Complex128},
                                                           {"float8_e8m0fnu", Float8E8M0}});
    if (!name.starts_with("torch.")) return Unknown;
    name.remove_prefix(name.rfind('.') + 1);
    for (const std::string_view suffix : {"Tensor", "Storage"}) {
        if (name.ends_with(suffix)) name.remove_suffix(suffix.size());
    }
    const std::string lower = asciiLower(name);
    for (const auto& [other, dtype] : kOtherNames) {
        if (other == lower) return dtype;
    }
    return std::ranges::count(kScalarTypes, lower) > 0 ? dtypeNamed(lower) : Unknown;
}

} // namespace shapescope
