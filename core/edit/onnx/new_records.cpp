#include "core/edit/onnx/new_records.h"

#include <fmt/format.h>
#include <algorithm>
#include <bit>
#include <cmath>

#include "core/base/error.h"
#include "core/formats/onnx/dtypes.h"
#include "core/model/decode.h"

namespace shapescope::onnx {
namespace {

// Of AttributeProto.AttributeType.
constexpr Int kIntegerAttribute = 2;
constexpr Int kTensorAttribute = 4;
constexpr Int kIntegersAttribute = 7;

[[noreturn]] void refuseConstant(DType dtype) {
    throw Error(fmt::format("the copy needs a constant of {}, which cannot be written", infoOf(dtype).name));
}

/// For floats of at most 16 bits, whose patterns rise with their magnitudes. A tie goes to the even one.
std::uint64_t nearestPattern(DType dtype, double number) {
    const std::uint64_t sign = std::uint64_t{1} << (infoOf(dtype).bits - 1);
    const auto valueOf = [&](std::uint64_t pattern) { return decodeFloat(dtype, pattern).value_or(NAN); };
    if (std::isnan(number)) return std::isnan(valueOf(sign - 1)) ? sign - 1 : sign;
    const double size = std::abs(number);
    std::uint64_t pattern = 0;
    for (std::uint64_t step = sign / 2; step > 0; step /= 2) {
        if (valueOf(pattern + step) <= size) pattern += step;
    }
    const double below = size - valueOf(pattern);
    const double above = valueOf(pattern + 1) - size;
    if (pattern + 1 < sign && (above < below || (above == below && pattern % 2 == 1))) ++pattern;
    return std::signbit(number) && !std::isnan(valueOf(pattern | sign)) ? pattern | sign : pattern;
}

template <typename Number>
std::uint64_t patternOf(DType dtype, Number number) {
    if (dtype == DType::Bool) return number != 0 ? 1 : 0;
    if (isInteger(dtype)) return static_cast<std::uint64_t>(static_cast<Int>(number));
    if (dtype == DType::Float64) return std::bit_cast<std::uint64_t>(static_cast<double>(number));
    if (dtype == DType::Float32) return std::bit_cast<std::uint32_t>(static_cast<float>(number));
    if (!isFloat(dtype) || dtype == DType::Float8E8M0) refuseConstant(dtype);
    return nearestPattern(dtype, static_cast<double>(number));
}

/// Little-endian, and packed from the low bits up for dtypes narrower than a byte.
template <typename Number>
std::string rawDataOf(DType dtype, const std::vector<Number>& numbers) {
    const auto bits = static_cast<std::size_t>(infoOf(dtype).bits);
    const std::size_t step = std::min<std::size_t>(bits, 8);
    std::string raw((numbers.size() * bits + 7) / 8, '\0');
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        const std::uint64_t pattern = patternOf(dtype, numbers[i]);
        for (std::size_t bit = 0; bit < bits; bit += step) {
            const std::size_t position = i * bits + bit;
            const std::uint64_t part = (pattern >> bit & ((1U << step) - 1)) << (position % 8);
            raw[position / 8] = static_cast<char>(static_cast<unsigned char>(raw[position / 8]) | part);
        }
    }
    return raw;
}

Record attributeRecord(const Attribute& attribute) {
    Record record;
    record.add(attribute_field::Name, attribute.name);
    if (const auto* number = std::get_if<Int>(&attribute.data)) {
        record.add(attribute_field::Integer, *number);
        record.add(attribute_field::Kind, kIntegerAttribute);
        return record;
    }
    for (const Int number : std::get<std::vector<Int>>(attribute.data)) record.add(attribute_field::Integers, number);
    record.add(attribute_field::Kind, kIntegersAttribute);
    return record;
}

} // namespace

Int codeOf(DType dtype) {
    for (Int code = 1; dtypeFromOnnx(code) != DType::Unknown; ++code) {
        if (dtypeFromOnnx(code) == dtype) return code;
    }
    return 0;
}

Record tensorRecord(std::string_view name, const StoredTensor& tensor) {
    std::string raw;
    if (const auto* integers = std::get_if<std::vector<Int>>(&tensor.elements))
        raw = rawDataOf(tensor.dtype, *integers);
    if (const auto* reals = std::get_if<std::vector<double>>(&tensor.elements)) raw = rawDataOf(tensor.dtype, *reals);
    if (codeOf(tensor.dtype) == 0 || std::ssize(raw) != bytesOf(tensor.dtype, tensor.elementCount()))
        refuseConstant(tensor.dtype);
    Record record;
    for (const Int dim : tensor.dims) record.add(tensor_field::Dims, dim);
    record.add(tensor_field::DataType, codeOf(tensor.dtype));
    record.add(tensor_field::Name, name);
    record.add(tensor_field::RawData, raw);
    return record;
}

Record nodeRecord(std::string_view name, std::string_view op, const std::vector<std::string>& inputs,
                  std::string_view output, const std::vector<Attribute>& attributes) {
    Record node;
    for (const std::string& input : inputs) node.add(node_field::Input, input);
    node.add(node_field::Output, output);
    if (!name.empty()) node.add(node_field::Name, name);
    node.add(node_field::Op, op);
    for (const Attribute& attribute : attributes) node.addMessage(node_field::Attribute, attributeRecord(attribute));
    return node;
}

Record constantNode(std::string_view output, Record tensor) {
    Record node = nodeRecord({}, "Constant", {}, output);
    Record& value = node.addMessage(node_field::Attribute);
    value.add(attribute_field::Name, "value");
    value.addMessage(attribute_field::Tensor, std::move(tensor));
    value.add(attribute_field::Kind, kTensorAttribute);
    return node;
}

void addInitializer(Draft& draft, Record tensor) {
    constexpr Int kFirstWithUnlistedWeights = 4;
    Record& graph = *draft.main().record;
    if (draft.irVersion() < kFirstWithUnlistedWeights) {
        Record& input = graph.addMessage(graph_field::Input);
        input.add(info_field::Name, tensor.text(tensor_field::Name));
        Record& type = input.addMessage(info_field::Type).addMessage(type_field::Tensor);
        type.add(tensor_type_field::DataType, tensor.integer(tensor_field::DataType).value_or(0));
        Record& shape = type.addMessage(tensor_type_field::Shape);
        for (const Int size : tensor.integers(tensor_field::Dims))
            shape.addMessage(shape_field::Dim).add(dim_field::Size, size);
    }
    graph.addMessage(graph_field::Initializer, std::move(tensor));
}

} // namespace shapescope::onnx
