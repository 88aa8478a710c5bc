#include "core/formats/coreml/program_values.h"

#include <bit>
#include <cmath>

#include "core/base/error.h"
#include "core/formats/coreml/records.h"
#include "core/io/bytes.h"
#include "core/model/decode.h"

namespace shapescope::coreml {
namespace {

constexpr std::uint32_t kTensorType = 1;
constexpr std::uint32_t kListType = 2;
constexpr std::uint32_t kStateType = 5;

DeclaredType tensorTypeFrom(std::string_view bytes) {
    using enum DType;
    static const std::map<Int, DType> kDTypes{
        {1, Bool},    {2, String},  {10, Float16},      {11, Float32},   {12, Float64}, {13, BFloat16},
        {21, Int8},   {22, Int16},  {23, Int32},        {24, Int64},     {25, Int4},    {31, UInt8},
        {32, UInt16}, {33, UInt32}, {34, UInt64},       {35, UInt4},     {36, UInt2},   {37, UInt1},
        {38, UInt6},  {39, UInt3},  {40, Float8E4M3FN}, {41, Float8E5M2}};
    const auto known = kDTypes.find(integerAt(bytes, 1));
    DeclaredType type{known == kDTypes.end() ? Unknown : known->second};
    if (integerAt(bytes, 2) < 0) return type;
    std::vector<DeclaredDim> shape;
    for (const std::string_view dimension : recordsAt(bytes, 3)) {
        const auto [kind, details] = firstRecord(dimension);
        const Int number = integerAt(details, 1);
        if (kind != 1 && number != 0) return type; // it stands for any number of axes
        shape.push_back(kind == 1 && number >= 0 ? DeclaredDim(number) : DeclaredDim());
    }
    ModelBuilder::checkRank(shape.size());
    type.shape = std::move(shape);
    return type;
}

/// The offset is that of a record, which says where the bytes are.
void placeInBlob(StoredTensor& tensor, std::string_view bytes, Workshop& shop) {
    constexpr std::string_view kOwnFolder = "@model_path/";
    constexpr std::size_t kMostFiles = 1000;
    constexpr Int kRecordBytes = 24;
    std::string_view location = recordAt(bytes, 1);
    if (location.starts_with(kOwnFolder)) location.remove_prefix(kOwnFolder.size());
    if (shop.weightFiles.size() > kMostFiles) throw Error("it names more than 1,000 files of weights");
    WeightFile& file =
        shop.weightFiles.try_emplace(std::string(location), shop.file.path(), std::string(location)).first->second;
    const std::optional<std::string_view> record = file.bytesAt(integerAt(bytes, 2), kRecordBytes);
    const bool isRecord = record && record->starts_with("\xef\xbe\xad\xde");
    file.place(tensor, isRecord ? ByteReader(record->substr(16), "a record").read<Int>() : -1);
}

void readElements(StoredTensor& tensor, std::string_view bytes, Workshop& shop) {
    const auto [kind, list] = firstRecord(bytes);
    if (kind == 1 || kind == 6 || kind == 7) return shop.placeInFile(tensor, recordAt(list, 1));
    if (kind == 4) {
        const std::vector<std::string_view> texts = recordsAt(list, 1);
        if (tensor.wantsElements() && tensor.elementCount() == std::ssize(texts))
            tensor.elements = std::vector<std::string>(texts.begin(), texts.end());
        return;
    }
    const std::vector<Int> numbers = integersAt(list, 1);
    const int width = infoOf(tensor.dtype).bits / 8;
    if (tensor.elementCount() != std::ssize(numbers) || width == 0) return;
    std::string raw;
    for (const Int number : numbers)
        raw.append(std::bit_cast<std::array<char, sizeof(Int)>>(number).data(), static_cast<std::size_t>(width));
    setDecoded(tensor, std::move(raw));
}

} // namespace

DeclaredType typeFrom(std::string_view bytes) {
    const auto [kind, details] = firstRecord(bytes);
    if (kind == kTensorType) return tensorTypeFrom(details);
    const bool wrapsTensor = kind == kListType || kind == kStateType;
    if (!wrapsTensor) return {.containers = {{Container::Kind::Opaque}}};
    DeclaredType type = tensorTypeFrom(recordAt(recordAt(details, 1), kTensorType));
    if (kind == kListType) type.containers = {{Container::Kind::Sequence}};
    return type;
}

bool isStateType(std::string_view bytes) {
    return firstRecord(bytes).first == kStateType;
}

std::optional<StoredTensor> tensorFrom(std::string_view bytes, Workshop& shop) {
    const DeclaredType type = typeFrom(recordAt(bytes, 2));
    const std::string_view immediate = recordAt(bytes, 3);
    if (!type.containers.empty()) {
        const Int count = std::ssize(recordsAt(recordAt(immediate, 3), 1));
        return count == 0 ? std::nullopt : std::optional(StoredTensor{type.dtype, {count}});
    }
    StoredTensor tensor{type.dtype};
    for (const DeclaredDim& size : type.shape.value_or(std::vector<DeclaredDim>())) {
        if (!std::holds_alternative<Int>(size)) return std::nullopt;
        tensor.dims.push_back(std::get<Int>(size));
    }
    if (const std::string_view blob = recordAt(bytes, 5); !blob.empty()) {
        placeInBlob(tensor, blob, shop);
    } else {
        readElements(tensor, recordAt(immediate, 1), shop);
    }
    return tensor;
}

Argument settingFrom(const StoredTensor& tensor) {
    std::vector<Argument> items;
    const bool isIndices = tensor.dtype == DType::Bool || (isInteger(tensor.dtype) && infoOf(tensor.dtype).bits > 8);
    if (const auto* integers = std::get_if<std::vector<Int>>(&tensor.elements); integers && isIndices) {
        for (const Int number : *integers)
            items.push_back(tensor.dtype == DType::Bool ? Argument::ofBool(number != 0) : Argument::ofInteger(number));
    }
    if (const auto* texts = std::get_if<std::vector<std::string>>(&tensor.elements)) {
        for (const std::string& text : *texts) items.push_back(Argument::ofText(shortened(text, 400)));
    }
    const auto* reals = std::get_if<std::vector<double>>(&tensor.elements);
    if (reals && tensor.dims.empty() && std::isfinite(reals->front()))
        items.push_back(Argument::ofReal(reals->front()));
    if (items.empty() || tensor.dims.size() > 1) return {};
    return tensor.dims.empty() ? items.front() : Argument::ofList(items);
}

} // namespace shapescope::coreml
