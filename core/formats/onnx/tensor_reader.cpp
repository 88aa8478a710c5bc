#include "core/formats/onnx/tensor_reader.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/error.h"
#include "core/formats/onnx/dtypes.h"
#include "core/formats/onnx/entries.h"
#include "core/formats/onnx/fields.h"
#include "core/io/input_file.h"
#include "core/model/decode.h"

namespace shapescope::onnx {
namespace {

/// A second pass, made only over tensors that turned out to be small.
StoredTensor::Elements readElements(std::string_view bytes, const StoredTensor& tensor,
                                    std::string_view externalBytes) {
    constexpr std::size_t kMaxBytes = 1U << 16U;
    if (bytes.size() > kMaxBytes) return {};
    std::vector<Int> patterns = littleEndianPatterns(externalBytes, tensor.dtype);
    std::vector<double> reals;
    std::vector<std::string> strings;
    for (Message message(bytes); message.next();) {
        switch (message.field()) {
            case tensor_field::RawData:
                patterns = littleEndianPatterns(message.bytes(), tensor.dtype);
                break;
            case tensor_field::Int32Data:
            case tensor_field::Int64Data:
            case tensor_field::UInt64Data:
                message.appendIntegers(patterns);
                break;
            case tensor_field::FloatData:
                message.appendFloats(reals);
                break;
            case tensor_field::DoubleData:
                message.appendDoubles(reals);
                break;
            case tensor_field::StringData:
                strings.emplace_back(message.bytes());
                break;
            default:
                break;
        }
    }
    const MaybeInt count = tensor.elementCount();
    if (tensor.dtype == DType::String && std::ssize(strings) == count) return strings;
    if (std::ssize(patterns) == count && isFloat(tensor.dtype) && infoOf(tensor.dtype).bits == 8) {
        reals.clear();
        for (const Int pattern : patterns)
            reals.push_back(decodeFloat(tensor.dtype, static_cast<std::uint8_t>(pattern)).value_or(NAN));
        return reals;
    }
    if (std::ssize(patterns) == count) return decodeBits(tensor.dtype, patterns);
    if (!isFloat(tensor.dtype) || std::ssize(reals) != count) return {};
    if (tensor.dtype != DType::Float64) {
        for (double& real : reals) real = shortestDouble(static_cast<float>(real));
    }
    return reals;
}

DeclaredDim readDim(std::string_view bytes) {
    DeclaredDim dim;
    for (Message message(bytes); message.next();) {
        if (message.field() == 1) {
            if (const Int size = message.integer(); size >= 0) dim = size; // some exporters write -1 for "any"
        } else if (message.field() == 2) {
            if (const std::string_view text = message.bytes(); !text.empty()) dim = std::string(text);
        }
    }
    return dim;
}

} // namespace

DType TensorReader::dtype(Int code) {
    const DType found = dtypeFromOnnx(code);
    if (found == DType::Unknown && code != 0) unknownDTypes_.insert(code);
    return found;
}

NamedTensor TensorReader::tensor(std::string_view bytes) {
    NamedTensor result;
    StoredTensor tensor;
    ExternalData external;
    bool isExternal = false;
    std::string_view data;
    DataPlace::Encoding encoding = DataPlace::Encoding::Raw;
    for (Message message(bytes); message.next();) {
        switch (message.field()) {
            case tensor_field::Dims:
                message.appendIntegers(tensor.dims);
                ModelBuilder::checkRank(tensor.dims.size());
                break;
            case tensor_field::DataType:
                tensor.dtype = dtype(message.integer());
                break;
            case tensor_field::Name:
                result.name = message.bytes();
                break;
            case tensor_field::Int32Data:
            case tensor_field::Int64Data:
            case tensor_field::UInt64Data:
                encoding = DataPlace::Encoding::Varints;
                [[fallthrough]];
            case tensor_field::RawData:
            case tensor_field::FloatData:
            case tensor_field::DoubleData:
                if (message.packed()) data = message.bytes();
                break;
            case tensor_field::Doc:
                addMetadata(result.metadata, "description", message.bytes());
                break;
            case tensor_field::Props:
                result.metadata.emplace_back(readEntry(message.bytes()));
                break;
            case tensor_field::Location:
                isExternal = message.integer() == 1;
                break;
            case tensor_field::External: {
                const auto [key, text] = readEntry(message.bytes());
                if (key == "location") external.location = text;
                if (key == "offset") external.offset = parseInt(text).value_or(0);
                if (key == "length") external.length = parseInt(text);
                break;
            }
            default:
                break;
        }
    }
    if (std::ranges::any_of(tensor.dims, [](Int dim) { return dim < 0; })) {
        throw Error(fmt::format("the tensor \"{}\" has a negative size", result.name));
    }
    const std::string externalBytes = isExternal ? readExternal(tensor, external) : std::string();
    if (isExternal) tensor.external = std::move(external);
    if (tensor.wantsElements()) tensor.elements = readElements(bytes, tensor, externalBytes);
    // Elements that were read stand for their bytes exactly, unless they are floats that had to be widened.
    const bool needsPlace = tensor.elements.index() == 0 || (isFloat(tensor.dtype) && infoOf(tensor.dtype).bits < 32);
    if (needsPlace && tensor.external) {
        if (const auto path = pathBeside(modelPath_, tensor.external->location))
            tensor.place =
                std::make_shared<DataPlace>(DataPlace{*path, {}, tensor.external->offset, tensor.external->length});
    } else if (needsPlace && !data.empty()) {
        tensor.place = std::make_shared<DataPlace>(
            DataPlace{modelPath_, {}, data.data() - start_, std::ssize(data), {}, encoding});
    }
    result.tensor = std::make_shared<StoredTensor>(std::move(tensor));
    return result;
}

std::string TensorReader::readExternal(const StoredTensor& tensor, const ExternalData& external) {
    const Int length = bytesOf(tensor.dtype, tensor.elementCount()).value_or(0);
    DataFile& file = dataFiles_[external.location];
    file.tensors += 1;
    file.neededBytes = std::max(file.neededBytes, checkedAdd(external.offset, length).value_or(kMaxInt));
    const auto path = tensor.wantsElements() ? pathBeside(modelPath_, external.location) : std::nullopt;
    return path ? readPart(*path, external.offset, length) : std::string();
}

NamedTensor TensorReader::sparseTensor(std::string_view bytes) {
    NamedTensor values{{}, std::make_shared<StoredTensor>(), {}};
    std::vector<Int> dims;
    for (Message message(bytes); message.next();) {
        if (message.field() == 1) values = tensor(message.bytes());
        if (message.field() == 3) message.appendIntegers(dims);
    }
    ModelBuilder::checkRank(dims.size());
    if (std::ranges::any_of(dims, [](Int dim) { return dim < 0; })) throw Error("a sparse tensor has a negative size");
    const StoredTensor& stored = *values.tensor;
    values.tensor = std::make_shared<StoredTensor>(
        StoredTensor{stored.dtype, std::move(dims), {}, stored.external, stored.elementCount().value_or(0)});
    return values;
}

void TensorReader::readTensorType(std::string_view bytes, DeclaredType& type) {
    for (Message message(bytes); message.next();) {
        if (message.field() == 1) type.dtype = dtype(message.integer());
        if (message.field() != 2) continue;
        std::vector<DeclaredDim> dims;
        for (Message shape(message.bytes()); shape.next();) {
            if (shape.field() == 1) dims.push_back(readDim(shape.bytes()));
            ModelBuilder::checkRank(dims.size());
        }
        type.shape = std::move(dims);
    }
}

DeclaredType TensorReader::type(std::string_view bytes) {
    constexpr std::size_t kMaxContainers = 32;
    using Kind = Container::Kind;
    DeclaredType type;
    // Each container holds exactly one type, so nesting is a loop.
    while (!bytes.empty()) {
        if (type.containers.size() > kMaxContainers) throw Error("a type is nested more than 32 deep");
        Message message(std::exchange(bytes, {}));
        while (message.next()) {
            const std::uint32_t field = message.field();
            if (field == type_field::Opaque) type.containers.push_back({Kind::Opaque});
            if (field == type_field::Sparse) type.containers.push_back({Kind::Sparse});
            if (field == type_field::Tensor || field == type_field::Sparse) readTensorType(message.bytes(), type);
            if (field != type_field::Sequence && field != type_field::Optional && field != type_field::Map) continue;
            const bool isMap = field == type_field::Map;
            type.containers.push_back({isMap                           ? Kind::Map
                                       : field == type_field::Sequence ? Kind::Sequence
                                                                       : Kind::Optional});
            for (Message inner(message.bytes()); inner.next();) {
                if (isMap && inner.field() == 1) type.containers.back().key = dtype(inner.integer());
                if (inner.field() == (isMap ? 2 : 1)) bytes = inner.bytes();
            }
            break;
        }
    }
    return type;
}

void TensorReader::addNotices(ModelBuilder& builder) const {
    if (!unknownDTypes_.empty()) {
        std::vector<std::string> codes;
        for (const Int code : unknownDTypes_) codes.push_back(std::to_string(code));
        builder.notice(Severity::Warning, RuleId::UnknownDType,
                       fmt::format("Unknown dtype: ONNX data type {}. Such tensors show as \"?\".", listed(codes, 5)));
    }
    std::map<std::string, std::pair<std::vector<std::string>, Int>> byProblem;
    for (const auto& [location, file] : dataFiles_) {
        const auto path = pathBeside(modelPath_, location);
        if (path) builder.model().companions.push_back(*path);
        std::error_code missing;
        const std::uintmax_t size = path ? std::filesystem::file_size(*path, missing) : 0;
        if (path && !missing && size >= static_cast<std::uintmax_t>(file.neededBytes)) continue;
        auto& [locations, tensors] = byProblem[!path     ? "outside the model's folder, so it is not read"
                                               : missing ? "missing"
                                                         : "too short"];
        locations.push_back(location);
        tensors += file.tensors;
    }
    for (const auto& [problem, affected] : byProblem) {
        builder.notice(Severity::Warning, RuleId::MissingWeights,
                       fmt::format("External data is {}: {} ({}).", problem, listed(affected.first, 3),
                                   counted(affected.second, "tensor")));
    }
}

} // namespace shapescope::onnx
