#include "core/model/dtype.h"

#include <algorithm>
#include <array>
#include <deque>
#include <mutex>
#include <string>

#include "core/base/error.h"

namespace shapescope {
namespace {

using enum DTypeClass;

constexpr auto kListed = std::to_array<DTypeInfo>({
    {"", "?", 0, Other},
    {"bool", "bool", 8, Bool},
    {"string", "str", 0, Other},
    {"int2", "i2", 2, Signed},
    {"int4", "i4", 4, Signed},
    {"int8", "i8", 8, Signed},
    {"int16", "i16", 16, Signed},
    {"int32", "i32", 32, Signed},
    {"int64", "i64", 64, Signed},
    {"uint2", "u2", 2, Unsigned},
    {"uint4", "u4", 4, Unsigned},
    {"uint8", "u8", 8, Unsigned},
    {"uint16", "u16", 16, Unsigned},
    {"uint32", "u32", 32, Unsigned},
    {"uint64", "u64", 64, Unsigned},
    {"float16", "f16", 16, Float},
    {"bfloat16", "bf16", 16, Float},
    {"float32", "f32", 32, Float},
    {"float64", "f64", 64, Float},
    {"complex32", "c32", 32, Complex},
    {"complex64", "c64", 64, Complex},
    {"complex128", "c128", 128, Complex},
    {"float8_e4m3fn", "f8e4m3fn", 8, Float},
    {"float8_e4m3fnuz", "f8e4m3fnuz", 8, Float},
    {"float8_e5m2", "f8e5m2", 8, Float},
    {"float8_e5m2fnuz", "f8e5m2fnuz", 8, Float},
    {"float8_e8m0", "f8e8m0", 8, Float},
    {"float4_e2m1", "f4e2m1", 4, Float},
    {"qint8", "qi8", 8, Quantised},
    {"quint8", "qu8", 8, Quantised},
    {"qint32", "qi32", 32, Quantised},
    {"quint4x2", "qu4x2", 4, Quantised},
    {"quint2x4", "qu2x4", 2, Quantised},
    {"uint1", "u1", 1, Other},
    {"uint3", "u3", 3, Other},
    {"uint6", "u6", 6, Other},
    {"nf4", "nf4", 4, Other},
});
static_assert(kListed.size() == static_cast<std::size_t>(DType::NormalFloat4) + 1);

/// The dtypes that are not listed. Models share them, so that equal names are equal dtypes in a comparison.
struct FurtherDTypes {
    struct Slot {
        std::string name;
        DTypeInfo info = kListed[0];
        int holders = 0;
    };

    Slot& slotOf(DType dtype) { return slots[static_cast<std::size_t>(dtype) - kListed.size()]; }

    /// The dtype that has this name, or else one that nobody holds.
    DType find(std::string_view name) {
        auto slot = std::ranges::find(slots, name, &Slot::name);
        if (slot == slots.end()) slot = std::ranges::find(slots, 0, &Slot::holders);
        const std::size_t index = kListed.size() + static_cast<std::size_t>(slot - slots.begin());
        if (index > UINT16_MAX) throw Error("the open models have too many different dtype names");
        if (slot == slots.end()) slots.emplace_back();
        return static_cast<DType>(index);
    }

    void hold(DType dtype, std::string_view name) {
        Slot& slot = slotOf(dtype);
        if (slot.holders++ > 0) return;
        slot.name = name;
        slot.info = {slot.name, slot.name};
    }

    void release(DType dtype) {
        Slot& slot = slotOf(dtype);
        if (--slot.holders == 0) slot = Slot();
    }

    std::mutex mutex;
    std::deque<Slot> slots;
};

FurtherDTypes& furtherDTypes() {
    static auto* const kFurther = new FurtherDTypes(); // never destroyed, because a static model may outlive it
    return *kFurther;
}

} // namespace

const DTypeInfo& infoOf(DType dtype) {
    const auto index = static_cast<std::size_t>(dtype);
    if (index < kListed.size()) return kListed[index];
    const std::scoped_lock lock(furtherDTypes().mutex);
    return furtherDTypes().slotOf(dtype).info;
}

DType findDType(std::string_view name) {
    const auto found = std::ranges::find_if(
        kListed, [&](const DTypeInfo& info) { return info.name == name || info.shortName == name; });
    return found == kListed.end() ? DType::Unknown : static_cast<DType>(found - kListed.begin());
}

DType dtypeNamed(std::string_view name) {
    static DTypeNames programNames;
    return programNames.named(name);
}

DTypeNames::~DTypeNames() {
    const std::scoped_lock lock(furtherDTypes().mutex);
    for (const DType dtype : held_) furtherDTypes().release(dtype);
}

DType DTypeNames::named(std::string_view name) {
    if (const DType listed = findDType(name); listed != DType::Unknown || name.empty()) return listed;
    FurtherDTypes& further = furtherDTypes();
    const std::scoped_lock lock(further.mutex);
    const DType dtype = further.find(name);
    if (std::ranges::count(held_, dtype) > 0) return dtype;
    if (held_.size() == kMost) throw Error("more than 1,000 different dtype names");
    held_.push_back(dtype);
    further.hold(dtype, name);
    return dtype;
}

bool isInteger(DType dtype) {
    return infoOf(dtype).kind == Signed || infoOf(dtype).kind == Unsigned;
}

bool isFloat(DType dtype) {
    return infoOf(dtype).kind == Float;
}

} // namespace shapescope
