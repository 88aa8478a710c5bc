#include "core/formats/pytorch/numpy_arrays.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/formats/pytorch/tensors.h"
#include "core/model/decode.h"

namespace shapescope::pytorch {
namespace {

bool isNumpyCall(const Pickled& record, std::string_view function) {
    return record.kind == Pickled::Kind::Call && record.text.starts_with("numpy.") && record.text.ends_with(function);
}

/// From a letter for the kind and a count of bytes, as in "f4".
DType numpyDTypeOf(const Pickled& record) {
    static constexpr auto kKinds = std::to_array<std::pair<char, std::string_view>>(
        {{'f', "float"}, {'i', "int"}, {'u', "uint"}, {'c', "complex"}});
    constexpr Int kWidest = 16;
    const std::string& code = record.item(0).text;
    if (code == "b1") return DType::Bool;
    for (const auto& [letter, name] : kKinds) {
        const Int bytes = code.starts_with(letter) ? parseInt(code.substr(1)).value_or(0) : 0;
        if (bytes > 0 && bytes <= kWidest) return findDType(fmt::format("{}{}", name, 8 * bytes));
    }
    return DType::Unknown;
}

bool isBigEndian(const Pickled& dtype) {
    return dtype.state && dtype.state->item(1).text == ">";
}

/// Protocol 2 has no bytes, so it writes each byte as the character of that number, in UTF-8.
std::string bytesIn(const Pickled& data) {
    if (data.kind != Pickled::Kind::Call) return data.text;
    const std::string& text = data.item(0).text;
    std::string bytes;
    for (std::size_t at = 0; at < text.size(); ++at) {
        unsigned byte = static_cast<unsigned char>(text[at]);
        if (byte >= 0x80U && ++at < text.size()) byte = byte << 6U | (static_cast<unsigned char>(text[at]) & 0x3FU);
        bytes += static_cast<char>(byte);
    }
    return bytes;
}

std::vector<Int> columnMajorStrides(const std::vector<Int>& dims) {
    std::vector<Int> strides;
    Int stride = 1;
    for (const Int size : dims) strides.push_back(std::exchange(stride, checkedMultiply(stride, size).value_or(0)));
    return unusualStrides(dims, std::move(strides));
}

} // namespace

std::optional<StoredTensor> numpyArrayOf(const Pickled& record, const DataPlace& pickle) {
    // Protocol 5 passes the data, the dtype, the shape and the order. Before it, the state has a version, the shape,
    // the dtype, the order and the data.
    const bool fromBuffer = isNumpyCall(record, "._frombuffer");
    if (!fromBuffer && !(isNumpyCall(record, "._reconstruct") && record.state)) return std::nullopt;
    const Pickled& parts = fromBuffer ? record : *record.state;
    const Pickled& dtype = parts.item(fromBuffer ? 1 : 2);
    const Pickled& data = parts.item(fromBuffer ? 0 : 4);
    const bool isColumnMajor = parts.item(3).text == "F" || parts.item(3).integer == 1;
    if (numpyDTypeOf(dtype) == DType::Unknown) return std::nullopt;

    StoredTensor tensor{numpyDTypeOf(dtype), sizesOf(parts.item(fromBuffer ? 2 : 1))};
    const std::vector<Int> strides = isColumnMajor ? columnMajorStrides(tensor.dims) : std::vector<Int>();
    if (isBigEndian(dtype)) return tensor;
    if (data.length == bytesOf(tensor.dtype, tensor.elementCount())) {
        tensor.place = std::make_shared<DataPlace>(
            DataPlace{pickle.file, pickle.entries, pickle.offset + data.offset, {}, strides});
    } else if (strides.empty() && tensor.wantsElements() && data.item(0).length <= 16 * kMaxSmallElements) {
        setElements(tensor, bytesIn(data));
    }
    return tensor;
}

std::string numpyScalarText(const Pickled& record) {
    constexpr Int kLongestData = 32;
    if (!isNumpyCall(record, ".scalar") || isBigEndian(record.item(0))) return {};
    const Pickled& data = record.item(1);
    StoredTensor scalar{numpyDTypeOf(record.item(0))};
    if (scalar.dtype == DType::Unknown || std::max(data.length, data.item(0).length) > kLongestData) return {};
    setElements(scalar, bytesIn(data));
    if (const auto* reals = std::get_if<std::vector<double>>(&scalar.elements)) return fmt::to_string(reals->front());
    if (const auto* integers = std::get_if<std::vector<Int>>(&scalar.elements))
        return std::to_string(integers->front());
    return {};
}

} // namespace shapescope::pytorch
