#include "core/infer/rules/aten/common.h"

#include "core/formats/pytorch/dtypes.h"

namespace shapescope::aten {
namespace {

int kindRank(DType dtype) {
    const DTypeClass kind = infoOf(dtype).kind;
    return kind == DTypeClass::Bool ? 0 : kind == DTypeClass::Float ? 2 : kind == DTypeClass::Complex ? 3 : 1;
}

/// `weaker` changes the result only if it is of a higher kind.
DType withWeaker(std::optional<DType> stronger, DType weaker) {
    if (!stronger) return weaker;
    if (*stronger == DType::Unknown || weaker == DType::Unknown) return DType::Unknown;
    if (kindRank(weaker) <= kindRank(*stronger)) return *stronger;
    return isFloat(*stronger) ? asComplex(*stronger) : weaker;
}

} // namespace

DType promoted(DType a, DType b) {
    if (a == b) return a;
    const auto mixes = [](DType dtype) {
        return dtype == DType::Bool || dtype == DType::UInt8 || (dtype >= DType::Int8 && dtype <= DType::Int64) ||
               (dtype >= DType::Float16 && dtype <= DType::Complex128);
    };
    if (kindRank(a) < kindRank(b)) std::swap(a, b);
    if (!mixes(a) || !(mixes(b) || (isFloat(a) && isInteger(b)))) return DType::Unknown;
    if (kindRank(a) == 3 && kindRank(b) >= 2) return asComplex(promoted(asReal(a), asReal(b)));
    if (kindRank(a) > kindRank(b)) return a;
    if (infoOf(a).bits == infoOf(b).bits) return isFloat(a) ? DType::Float32 : DType::Int16;
    return infoOf(a).bits > infoOf(b).bits ? a : b;
}

DType resultType(std::initializer_list<const TensorType*> operands) {
    const auto ofGroup = [&](bool unrankedHasAxes) {
        std::array<std::optional<DType>, 3> groups; // numbers, tensors without axes, other tensors
        for (const TensorType* type : operands) {
            const bool hasAxes = type->shape ? !type->shape->empty() : unrankedHasAxes;
            const std::size_t ofTensor = hasAxes ? 2 : 1;
            auto& group = groups[type->isNumber ? 0 : ofTensor];
            const DType dtype = type->isNumber && isFloat(type->dtype) ? DType::Float32 : type->dtype;
            group = group ? promoted(*group, dtype) : dtype;
        }
        std::optional<DType> result;
        for (const auto& group : groups) result = !result ? group : withWeaker(group, *result);
        return result.value_or(DType::Unknown);
    };
    const DType dtype = ofGroup(true);
    return dtype == ofGroup(false) ? dtype : DType::Unknown;
}

DType asFloat(DType dtype) {
    return isInteger(dtype) || dtype == DType::Bool ? DType::Float32 : dtype;
}

DType asAccumulator(DType dtype) {
    return isInteger(dtype) || dtype == DType::Bool ? DType::Int64 : dtype;
}

DType asReal(DType dtype) {
    using enum DType;
    return dtype == Complex32 ? Float16 : dtype == Complex64 ? Float32 : dtype == Complex128 ? Float64 : dtype;
}

DType asComplex(DType dtype) {
    using enum DType;
    dtype = asFloat(dtype);
    return dtype == Float16                        ? Complex32
           : dtype == Float32 || dtype == BFloat16 ? Complex64
           : dtype == Float64                      ? Complex128
                                                   : dtype;
}

DType dtypeArgument(Call& call, DType fallback, std::string_view name) {
    if (!call.has(name)) return fallback;
    if (call.argument(name).kind == Argument::Kind::Text) return dtypeFromTorchName(call.argument(name).text);
    return call.tensor(name).contents ? dtypeFromScalarType(call.number(name).constant().value_or(-1)) : DType::Unknown;
}

std::size_t axisOf(Call& call, Int fallback, std::string_view name) {
    return axisIndex(call.integer(name, fallback), std::max<std::size_t>(call.shape().size(), 1));
}

void likeSelf(Call& call) {
    call.give(call.shape());
}

void identical(Call& call) {
    call.shape();
    call.give(tensors::converted(call.self(), call.self().dtype));
}

void toFloat(Call& call) {
    call.result().dtype = call.self().isNumber ? DType::Float64 : asFloat(call.self().dtype);
    call.result().isNumber = call.self().isNumber;
    likeSelf(call);
}

void givesNothing(Call& /*call*/) {}

const Argument& boundOf(const Argument& slice, std::size_t which) {
    arguments::requireItems(slice.items.size(), which + 1, "index");
    return slice.items[which];
}

} // namespace shapescope::aten
