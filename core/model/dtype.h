#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace shapescope {

/// An element type. Names that are not listed here get values past the last one, from DTypeNames.
enum class DType : std::uint16_t {
    // clang-format off
    Unknown, Bool, String,
    Int2, Int4, Int8, Int16, Int32, Int64, UInt2, UInt4, UInt8, UInt16, UInt32, UInt64,
    Float16, BFloat16, Float32, Float64, Complex32, Complex64, Complex128,
    Float8E4M3FN, Float8E4M3FNUZ, Float8E5M2, Float8E5M2FNUZ, Float8E8M0, Float4E2M1,
    QInt8, QUInt8, QInt32, QUInt4x2, QUInt2x4,
    UInt1, UInt3, UInt6, NormalFloat4,
    // clang-format on
};

enum class DTypeClass : std::uint8_t { Other, Bool, Signed, Unsigned, Float, Complex, Quantised };

struct DTypeInfo {
    std::string_view name;      ///< "float32"; empty if unknown
    std::string_view shortName; ///< "f32"
    int bits = 0;               ///< 0 if elements have no fixed size
    DTypeClass kind = DTypeClass::Other;
};

const DTypeInfo& infoOf(DType dtype);

/// The listed dtype with this name or short name, else Unknown.
DType findDType(std::string_view name);
/// The same for a name that the program itself spells, which is kept for good if it is not listed.
DType dtypeNamed(std::string_view name);

/// Keeps the dtypes that one file makes up, so that they survive being written again. They end with the last such
/// object that has named them.
class DTypeNames {
public:
    static constexpr std::size_t kMost = 1000;

    DTypeNames() = default;
    DTypeNames(const DTypeNames&) = delete;
    DTypeNames& operator=(const DTypeNames&) = delete;
    ~DTypeNames();

    /// The listed dtype of this name, or else a further one. Throws Error past kMost of those.
    DType named(std::string_view name);

private:
    std::vector<DType> held_;
};

bool isInteger(DType dtype);
bool isFloat(DType dtype);

} // namespace shapescope
