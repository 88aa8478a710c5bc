#include "core/infer/rules/aten/common.h"
#include "core/infer/rules/aten/dialect.h"

namespace shapescope::aten {
namespace {

void toReal(Call& call) {
    call.result().dtype = asReal(asFloat(call.self().dtype));
    likeSelf(call);
}

void realPart(Call& call) {
    call.result().dtype = asReal(call.self().dtype);
    likeSelf(call);
}

void copyInto(Call& call) {
    likeSelf(call);
    if (call.tensor("src|other").shape) shapes::stretch(call.ledger(), call.shape("src|other"), call.shape());
}

void convert(Call& call, DType dtype) {
    call.give(tensors::converted(call.self(), dtype));
}

void to(Call& call) {
    DType dtype = call.self().dtype;
    if (const std::string_view name = "other|tensor"; call.has(name)) {
        const TensorType& other = call.tensor(name);
        if (other.isTensor()) dtype = other.isNumber ? dtypeArgument(call, dtype, name) : other.dtype;
    }
    convert(call, dtypeArgument(call, dtype));
}

/// A kernel that writes into a given tensor converts to that tensor's dtype.
void copyAs(Call& call) {
    const bool writesOut = call.dialect().passesResults;
    if (writesOut) return convert(call, call.node().declared(0).dtype);
    to(call);
}

template <DType Target>
void castTo(Call& call) {
    convert(call, Target);
}

void typeOrItsName(Call& call) {
    if (call.has("dtype")) return to(call);
    call.give(opaqueType());
}

void quantise(Call& call) {
    call.result().dtype = dtypeArgument(call, DType::Unknown);
    likeSelf(call);
}

void dequantise(Call& call) {
    call.result().dtype = dtypeArgument(call, DType::Float32, "out_dtype");
    likeSelf(call);
}

constexpr auto kConversions = std::to_array<Operator>({
    {
        .name = "angle imag",
        .inputs = "self",
        .outputs = "out:?",
        .family = Conversion,
        .rule = toReal,
        .summary = "The phase, or the imaginary part.",
    },
    {
        .name = "real",
        .inputs = "self",
        .outputs = "out:?",
        .family = Conversion,
        .rule = realPart,
        .summary = "The real part.",
    },
    {
        .name = "copy",
        .inputs = "self src non_blocking",
        .outputs = "out",
        .family = Conversion,
        .rule = copyInto,
        .summary = "Overwrites a tensor with another.",
    },
    {
        .name = "clone contiguous detach alias data lift_fresh positive pos conj _conj resolve_conj resolve_neg "
                "conj_physical requires_grad pin_memory cpu cuda to_dense",
        .inputs = "self",
        .outputs = "out",
        .family = Conversion,
        .rule = identical,
        .summary = "The same tensor; at most its place in memory changes.",
    },
    {
        .name = "to",
        .inputs =
            "self other:v dtype:dinv non_blocking copy memory_format|self other:v non_blocking copy memory_format|self "
            "dtype:di non_blocking copy memory_format|self device dtype non_blocking copy memory_format",
        .outputs = "out:?",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = to,
        .summary = "Converts to another dtype or device, or to those of another tensor.",
    },
    {
        .name = "convert_element_type",
        .inputs = "self dtype",
        .outputs = "out:?",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = to,
        .summary = "Converts to another dtype.",
    },
    {
        .name = "_to_copy",
        .inputs = "self non_blocking memory_format",
        .outputs = "out:?",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = copyAs,
        .summary = "Copies to another dtype, device or order in memory.",
    },
    {
        .name = "_to_dim_order_copy _clone_dim_order",
        .inputs = "self non_blocking dim_order",
        .outputs = "out:?",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = copyAs,
        .summary = "Copies to another dtype or order in memory.",
    },
    {
        .name = "type_as",
        .inputs = "self other",
        .outputs = "out:?",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = to,
        .summary = "Converts to the dtype of another tensor.",
    },
    {
        .name = "Tensor.type",
        .inputs = "self dtype non_blocking",
        .outputs = "out:?",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = typeOrItsName,
        .summary = "Converts to another dtype.",
    },
    {
        .name = "Tensor.float",
        .inputs = "self",
        .outputs = "out:float32",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = castTo<DType::Float32>,
        .summary = "Converts to float32.",
    },
    {
        .name = "Tensor.double",
        .inputs = "self",
        .outputs = "out:float64",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = castTo<DType::Float64>,
        .summary = "Converts to float64.",
    },
    {
        .name = "Tensor.half",
        .inputs = "self",
        .outputs = "out:float16",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = castTo<DType::Float16>,
        .summary = "Converts to float16.",
    },
    {
        .name = "Tensor.bfloat16",
        .inputs = "self",
        .outputs = "out:bfloat16",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = castTo<DType::BFloat16>,
        .summary = "Converts to bfloat16.",
    },
    {
        .name = "Tensor.long",
        .inputs = "self",
        .outputs = "out:int64",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = castTo<DType::Int64>,
        .summary = "Converts to int64.",
    },
    {
        .name = "Tensor.int",
        .inputs = "self",
        .outputs = "out:int32",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = castTo<DType::Int32>,
        .summary = "Converts to int32.",
    },
    {
        .name = "Tensor.short",
        .inputs = "self",
        .outputs = "out:int16",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = castTo<DType::Int16>,
        .summary = "Converts to int16.",
    },
    {
        .name = "Tensor.char",
        .inputs = "self",
        .outputs = "out:int8",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = castTo<DType::Int8>,
        .summary = "Converts to int8.",
    },
    {
        .name = "Tensor.byte",
        .inputs = "self",
        .outputs = "out:uint8",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = castTo<DType::UInt8>,
        .summary = "Converts to uint8.",
    },
    {
        .name = "Tensor.bool",
        .inputs = "self",
        .outputs = "out:bool",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = castTo<DType::Bool>,
        .summary = "Converts to bool.",
    },
    {
        .name = "Tensor.cfloat",
        .inputs = "self",
        .outputs = "out:complex64",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = castTo<DType::Complex64>,
        .summary = "Converts to complex64.",
    },
    {
        .name = "quantize_per_tensor",
        .inputs = "self scale zero_point dtype",
        .outputs = "out:?",
        .family = Conversion,
        .rule = quantise,
        .summary = "Stores as integers with one scale.",
    },
    {
        .name = "quantize_per_channel",
        .inputs = "self scales zero_points axis dtype",
        .outputs = "out:?",
        .family = Conversion,
        .rule = quantise,
        .summary = "Stores as integers with a scale for each channel.",
    },
    {
        .name = "dequantize",
        .inputs = "self",
        .outputs = "out:float32",
        .family = Conversion,
        .rule = likeSelf,
        .summary = "Turns quantised integers back into real numbers.",
    },
    {
        .name = "fake_quantize_per_tensor_affine fake_quantize_per_channel_affine",
        .inputs = "self scale zero_point",
        .outputs = "out",
        .family = Conversion,
        .rule = likeSelf,
        .summary = "Rounds as quantising would, but stays real.",
    },
    {
        .name = "quantized_decomposed.quantize_per_tensor",
        .inputs = "input scale zero_point quant_min quant_max dtype",
        .outputs = "out:?",
        .family = Conversion,
        .rule = quantise,
        .summary = "Stores as integers with one scale.",
    },
    {
        .name = "quantized_decomposed.quantize_per_channel",
        .inputs = "input scales zero_points axis quant_min quant_max dtype",
        .outputs = "out:?",
        .family = Conversion,
        .rule = quantise,
        .summary = "Stores as integers with a scale for each channel.",
    },
    {
        .name = "quantized_decomposed.dequantize_per_tensor",
        .inputs = "input scale zero_point quant_min quant_max dtype out_dtype",
        .outputs = "out:?",
        .family = Conversion,
        .rule = dequantise,
        .summary = "Turns integers with one scale back into real numbers.",
    },
    {
        .name = "quantized_decomposed.dequantize_per_channel",
        .inputs = "input scales zero_points axis quant_min quant_max dtype out_dtype",
        .outputs = "out:?",
        .family = Conversion,
        .rule = dequantise,
        .summary = "Turns integers with a scale for each channel back into real numbers.",
    },
});

} // namespace

std::span<const Operator> conversionOperators() {
    return kConversions;
}

} // namespace shapescope::aten
