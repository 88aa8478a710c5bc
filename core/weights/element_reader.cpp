#include "core/weights/element_reader.h"

#include <cmath>
#include <protozero/exception.hpp>
#include <protozero/varint.hpp>

#include "core/base/text.h"
#include "core/io/archive.h"
#include "core/io/bytes.h"
#include "core/io/input_file.h"
#include "core/model/decode.h"
#include "core/weights/blocks.h"

namespace shapescope {
namespace {

constexpr Int kMostBytesAtOnce = Int{1} << 30;

bool isSignedInteger(DType dtype) {
    return infoOf(dtype).kind == DTypeClass::Signed || dtype == DType::QInt8 || dtype == DType::QInt32;
}

std::uint64_t patternAt(std::string_view bytes, std::size_t index, std::size_t width) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, bytes.data() + index * width, width);
    return bits;
}

Int signExtended(std::uint64_t bits, int width) {
    const auto spare = static_cast<unsigned>(64 - width);
    return static_cast<Int>(bits << spare) >> spare;
}

double decodeReal(DType dtype, std::uint64_t bits) {
    if (const std::optional<double> real = decodeFloat(dtype, bits)) return *real;
    if (isSignedInteger(dtype)) return static_cast<double>(signExtended(bits, infoOf(dtype).bits));
    return static_cast<double>(bits);
}

/// Of a complex dtype; else Unknown.
DType partOf(DType dtype) {
    return dtype == DType::Complex32    ? DType::Float16
           : dtype == DType::Complex64  ? DType::Float32
           : dtype == DType::Complex128 ? DType::Float64
                                        : DType::Unknown;
}

/// The bytes of elements that were read with the model.
std::string encoded(const StoredTensor& tensor, std::size_t width) {
    std::string bytes;
    const auto add = [&](auto number) {
        bytes.append(static_cast<const char*>(static_cast<const void*>(&number)), std::min(width, sizeof(number)));
    };
    if (const auto* integers = std::get_if<std::vector<Int>>(&tensor.elements)) std::ranges::for_each(*integers, add);
    if (const auto* reals = std::get_if<std::vector<double>>(&tensor.elements)) {
        for (const double real : *reals) {
            if (width == sizeof(double)) {
                add(real);
            } else {
                add(static_cast<float>(real));
            }
        }
    }
    return bytes;
}

} // namespace

ElementReader::ElementReader(std::shared_ptr<const StoredTensor> tensor)
    : tensor_(std::move(tensor)),
      blocks_(blockTypeOf(tensor_->dtype)),
      count_(tensor_->elementCount().value_or(-1)),
      width_(std::max(infoOf(tensor_->dtype).bits / 8, 1)) {
    if (blocks_ && decoderOf(*blocks_)) {
        tensor_ = std::make_shared<StoredTensor>(
            StoredTensor{.dtype = DType::Float32, .dims = tensor_->dims, .place = tensor_->place});
        width_ = sizeof(float);
    }
    if (tensor_->storedCount) throw Error("it is stored sparse");
    if (count_ < 0 || !checkedMultiply(count_, width_)) throw Error("it has more elements than can be counted");
    if (infoOf(tensor_->dtype).kind == DTypeClass::Other)
        throw Error(fmt::format("elements of the dtype \"{}\" cannot be decoded", infoOf(tensor_->dtype).name));
    const std::shared_ptr<const DataPlace> place = tensor_->place;
    if (!place) {
        if (tensor_->elements.index() == 0 && count_ > 0) throw Error("the file does not hold its values");
        if (isFloat(tensor_->dtype) && width_ < 4)
            tensor_ = std::make_shared<StoredTensor>(StoredTensor{DType::Float32, tensor_->dims, tensor_->elements});
        width_ = std::max(infoOf(tensor_->dtype).bits / 8, 1);
        whole_ = encoded(*tensor_, static_cast<std::size_t>(width_));
        return;
    }
    if (!place->entries.empty())
        archive_ =
            std::make_unique<Archive>(place->file, std::vector(place->entries.begin(), place->entries.end() - 1));
    if (place->encoding == DataPlace::Encoding::Varints) unpackVarints();
    // Before anything is sized by the count that the file claims.
    if (count_ > 0) stored(count_ - 1, 1);
}

ElementReader::~ElementReader() = default;

void ElementReader::unpackVarints() {
    const Int length = tensor_->place->length.value_or(0);
    if (length > kMostBytesAtOnce) throw Error("it is stored as a list of more than 1 GiB");
    const std::string packed = fetch(0, length);
    std::string& bytes = whole_.emplace();
    try {
        for (const char* at = packed.data(); at != packed.data() + packed.size();) {
            const std::uint64_t bits = protozero::decode_varint(&at, packed.data() + packed.size());
            bytes.append(static_cast<const char*>(static_cast<const void*>(&bits)),
                         std::min<std::size_t>(static_cast<std::size_t>(width_), sizeof(bits)));
        }
    } catch (const protozero::exception&) {
        throw Error("its list of numbers is damaged");
    }
}

std::string ElementReader::fetch(Int offset, Int length) {
    const DataPlace* place = tensor_->place.get();
    const MaybeInt start = whole_ ? offset : checkedAdd(place->offset, offset);
    std::string bytes;
    if (whole_) {
        bytes = whole_->substr(static_cast<std::size_t>(std::clamp<Int>(offset, 0, std::ssize(*whole_))),
                               static_cast<std::size_t>(length));
    } else if (start && offset >= 0 &&
               checkedAdd(offset, length).value_or(kMaxInt) <= place->length.value_or(kMaxInt)) {
        if (place->decoded)
            return place->decoded->substr(static_cast<std::size_t>(offset), static_cast<std::size_t>(length));
        bytes =
            archive_ ? archive_->read(place->entries.back(), *start, length) : readPart(place->file, *start, length);
    }
    if (std::ssize(bytes) != length)
        throw Error("the file holds fewer bytes than its shape needs; it may be cut short, or have changed");
    return bytes;
}

std::string ElementReader::gathered(Int first, Int count) {
    const std::vector<Int>& dims = tensor_->dims;
    const std::vector<Int>& strides = tensor_->place->strides;
    if (!whole_) {
        MaybeInt reach = 1;
        for (std::size_t axis = 0; axis < dims.size(); ++axis)
            reach =
                strides[axis] < 0 ? std::nullopt : checkedAdd(reach, checkedMultiply(strides[axis], dims[axis] - 1));
        const Int length = checkedMultiply(reach, width_).value_or(kMaxInt);
        if (length > kMostBytesAtOnce)
            throw Error("it is a view across more than 1 GiB, in another order than the file's");
        whole_ = fetch(0, length);
    }
    std::string bytes;
    for (Int index = first; index < first + count; ++index) {
        Int position = 0;
        Int rest = index;
        for (std::size_t axis = dims.size(); axis-- > 0; rest /= dims[axis])
            position += rest % dims[axis] * strides[axis];
        bytes.append(*whole_, static_cast<std::size_t>(position * width_), static_cast<std::size_t>(width_));
    }
    return bytes;
}

std::string ElementReader::unpackedBlocks(Int first, Int count) {
    const Int firstBlock = first / blocks_->elements;
    const std::string packed =
        fetch(firstBlock * blocks_->bytes, ((first + count - 1) / blocks_->elements - firstBlock + 1) * blocks_->bytes);
    const BlockDecoder decode = decoderOf(*blocks_);
    std::string bytes(static_cast<std::size_t>(count) * sizeof(float), '\0');
    for (Int index = first; index < first + count; ++index) {
        const auto start = static_cast<std::size_t>((index / blocks_->elements - firstBlock) * blocks_->bytes);
        const float number =
            decode(std::string_view(packed).substr(start), static_cast<unsigned>(index % blocks_->elements));
        std::memcpy(bytes.data() + static_cast<std::size_t>(index - first) * sizeof(float), &number, sizeof(float));
    }
    return bytes;
}

std::string ElementReader::stored(Int first, Int count) {
    const int bits = infoOf(tensor_->dtype).bits;
    if (count <= 0) return {};
    if (blocks_) return unpackedBlocks(first, count);
    if (tensor_->place && !tensor_->place->strides.empty() && bits >= 8) return gathered(first, count);
    if (bits >= 8 || !tensor_->place) return fetch(first * width_, count * width_);
    // The first element is in the lowest bits of a byte.
    const Int perByte = 8 / bits;
    const std::string packed = fetch(first / perByte, (first + count - 1) / perByte - first / perByte + 1);
    std::string bytes;
    for (Int index = first % perByte; std::ssize(bytes) < count; ++index)
        bytes += static_cast<char>(static_cast<unsigned char>(packed[static_cast<std::size_t>(index / perByte)]) >>
                                       (index % perByte * bits) &
                                   ((1 << bits) - 1));
    return bytes;
}

std::vector<double> ElementReader::numbers(Int first, Int count) {
    const std::string bytes = stored(first, count);
    const DType part = partOf(tensor_->dtype);
    const auto width = static_cast<std::size_t>(width_);
    std::vector<double> result(bytes.size() / width);
    for (std::size_t i = 0; i < result.size(); ++i) {
        result[i] = part == DType::Unknown ? decodeReal(tensor_->dtype, patternAt(bytes, i, width))
                                           : std::hypot(decodeReal(part, patternAt(bytes, 2 * i, width / 2)),
                                                        decodeReal(part, patternAt(bytes, 2 * i + 1, width / 2)));
    }
    return result;
}

std::vector<std::string> ElementReader::texts(Int first, Int count) {
    const std::string bytes = stored(first, count);
    const DType dtype = tensor_->dtype;
    const DType part = partOf(dtype);
    const auto width = static_cast<std::size_t>(width_);
    std::vector<std::string> result;
    for (std::size_t i = 0; i < bytes.size() / width; ++i) {
        if (part != DType::Unknown) {
            result.push_back(fmt::format("{:.5g}{:+.5g}i", decodeReal(part, patternAt(bytes, 2 * i, width / 2)),
                                         decodeReal(part, patternAt(bytes, 2 * i + 1, width / 2))));
            continue;
        }
        const std::uint64_t bits = patternAt(bytes, i, width);
        result.push_back(isFloat(dtype)           ? fmt::format("{:.{}g}", decodeReal(dtype, bits), width < 4 ? 5 : 7)
                         : dtype == DType::Bool   ? (bits != 0 ? "true" : "false")
                         : isSignedInteger(dtype) ? std::to_string(signExtended(bits, infoOf(dtype).bits))
                                                  : std::to_string(bits));
    }
    return result;
}

DType ElementReader::plainDType() const {
    const DType dtype = tensor_->dtype;
    if (dtype == DType::Complex32) return DType::Complex64;
    if (isFloat(dtype)) return dtype == DType::Float16 || dtype == DType::Float64 ? dtype : DType::Float32;
    if (dtype == DType::QInt32) return DType::Int32;
    return width_ > 1 || dtype == DType::Bool ? dtype : isSignedInteger(dtype) ? DType::Int8 : DType::UInt8;
}

std::string ElementReader::bytes(Int first, Int count) {
    std::string raw = stored(first, count);
    const DType dtype = tensor_->dtype;
    if (plainDType() == dtype || dtype == DType::QInt32) return raw;
    if (infoOf(plainDType()).bits == 8) {
        for (char& byte : raw)
            byte = isSignedInteger(dtype)
                       ? static_cast<char>(signExtended(static_cast<unsigned char>(byte), infoOf(dtype).bits))
                       : byte;
        return raw;
    }
    const DType part = dtype == DType::Complex32 ? DType::Float16 : dtype;
    const auto width = static_cast<std::size_t>(std::max(infoOf(part).bits / 8, 1));
    std::string wide(raw.size() / width * sizeof(float), '\0');
    for (std::size_t i = 0; i < raw.size() / width; ++i) {
        const auto number = static_cast<float>(decodeReal(part, patternAt(raw, i, width)));
        std::memcpy(wide.data() + i * sizeof(float), &number, sizeof(float));
    }
    return wide;
}

} // namespace shapescope
