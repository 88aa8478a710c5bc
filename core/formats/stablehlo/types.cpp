#include "core/formats/stablehlo/types.h"

#include <QByteArray>
#include <QFloat16>
#include <bit>
#include <charconv>

#include "core/base/text.h"
#include "core/model/builder.h"
#include "core/model/decode.h"

namespace shapescope::stablehlo {
namespace {

DType dtypeSpelled(std::string_view text, DTypeNames& dtypes) {
    constexpr std::string_view kQuantised = "!quant.uniform<";
    if (text.starts_with(kQuantised)) {
        text.remove_prefix(kQuantised.size());
        text = text.substr(0, text.find_first_of(":<"));
    }
    if (text == "i1") return DType::Bool;
    if (text == "index") return DType::Int64;
    if (text == "complex<f32>") return DType::Complex64;
    if (text == "complex<f64>") return DType::Complex128;
    if (text == "f8E8M0FNU") return DType::Float8E8M0;
    if (text == "f4E2M1FN") return DType::Float4E2M1;
    std::string name = asciiLower(text);
    if (name.starts_with("si")) name.erase(0, 1);
    if (name.starts_with("ui")) name.erase(1, 1);
    if (const DType listed = findDType(name); listed != DType::Unknown) return listed;
    if (name.starts_with("f8e")) name = "float8_" + name.substr(2);
    return name.empty() || name == "unk" ? DType::Unknown : dtypes.named(shortened(name, 40));
}

DeclaredDim sizeSpelled(std::string_view text) {
    const MaybeInt size = parseInt(trimmed(text));
    return size >= 0 ? DeclaredDim(*size) : DeclaredDim();
}

/// `2x?x3xf32`, perhaps with an encoding after a comma.
DeclaredType shapedType(std::string_view text, DTypeNames& dtypes) {
    DeclaredType type{.shape = std::vector<DeclaredDim>()};
    for (text = trimmed(text); text.find_first_of("0123456789?*") == 0 && text.find('x') != std::string_view::npos;) {
        if (text.front() == '*') type.shape.reset();
        if (type.shape) type.shape->push_back(sizeSpelled(text.substr(0, text.find('x'))));
        ModelBuilder::checkRank(type.shape ? type.shape->size() : 0);
        text = trimmed(text.substr(text.find('x') + 1));
    }
    type.dtype = dtypeSpelled(trimmed(text.substr(0, text.find(','))), dtypes);
    return type;
}

/// Torch-MLIR's `[2,?,3],f32`.
DeclaredType listedType(std::string_view text, DTypeNames& dtypes) {
    DeclaredType type{dtypeSpelled(trimmed(text.substr(text.rfind(',') + 1)), dtypes)};
    const std::size_t end = text.find(']');
    if (!text.starts_with('[') || end == std::string_view::npos) return type;
    type.shape.emplace();
    for (const std::string_view size : split(text.substr(1, end - 1), ',')) {
        if (!size.empty()) type.shape->push_back(sizeSpelled(size));
    }
    ModelBuilder::checkRank(type.shape->size());
    return type;
}

/// Nothing if it cannot be read. A float may be written as its bits.
std::optional<std::uint64_t> bitsOf(std::string_view word, DType dtype) {
    if (word == "true" || word == "false") return word == "true" ? 1 : 0;
    const char* end = word.data() + word.size();
    std::uint64_t bits = 0;
    if (word.starts_with("0x"))
        return std::from_chars(word.data() + 2, end, bits, 16).ptr == end ? std::optional(bits) : std::nullopt;
    if (isInteger(dtype)) {
        if (const MaybeInt number = parseInt(word)) return static_cast<std::uint64_t>(*number);
        return std::from_chars(word.data(), end, bits).ptr == end ? std::optional(bits) : std::nullopt;
    }
    double real = 0;
    if (std::from_chars(word.data(), end, real).ptr != end) return std::nullopt;
    const auto single = static_cast<float>(real);
    if (dtype == DType::Float64) return std::bit_cast<std::uint64_t>(real);
    if (dtype == DType::Float32) return std::bit_cast<std::uint32_t>(single);
    if (dtype == DType::Float16) return std::bit_cast<std::uint16_t>(qfloat16(single));
    constexpr std::uint32_t kHalfOfLastPlace = 0x8000;
    if (dtype == DType::BFloat16) return (std::bit_cast<std::uint32_t>(single) + kHalfOfLastPlace) >> 16U;
    return std::nullopt;
}

/// Empty if any cannot be read.
std::string listedBytes(std::string_view text, DType dtype) {
    constexpr std::string_view kBetween = "[], \t\r\n";
    const auto width = static_cast<std::size_t>(infoOf(dtype).bits / 8);
    std::string raw;
    for (std::size_t at = 0; (at = text.find_first_not_of(kBetween, at)) != std::string_view::npos;) {
        const std::string_view word = text.substr(at, text.find_first_of(kBetween, at) - at);
        const std::optional<std::uint64_t> bits = bitsOf(word, dtype);
        if (!bits || width > sizeof *bits) return {};
        raw.append(std::bit_cast<std::array<char, sizeof *bits>>(*bits).data(), width);
        at += word.size();
    }
    return raw;
}

std::string bytesOfHex(std::string_view text) {
    const std::string_view digits = text.substr(std::min(text.find('x') + 1, text.size()));
    return QByteArray::fromHex(QByteArray::fromRawData(digits.data(), std::ssize(digits))).toStdString();
}

} // namespace

DeclaredType declaredTypeOf(const Token& written, const Source& source, DTypeNames& dtypes) {
    const auto alias = source.aliases.find(written.text);
    const Token& type = alias == source.aliases.end() ? written : alias->second;
    if (type.kind == Token::Kind::End) return {};
    if (hasWord("tensor memref vector", type.text)) return shapedType(type.inner, dtypes);
    if (type.text.starts_with("!torch.") && type.text.ends_with("tensor")) return listedType(type.inner, dtypes);
    const bool isNumber = type.kind == Token::Kind::Word && type.inner.empty() && type.text != "none";
    if (isNumber) return {dtypeSpelled(type.text, dtypes), std::vector<DeclaredDim>()};
    return {.containers = {{Container::Kind::Opaque}}};
}

TensorPtr tensorOf(const Token& elements, const DeclaredType& type, const Source& source) {
    constexpr std::size_t kAlignmentBytes = 4;
    if (!type.shape || std::ranges::count(*type.shape, DeclaredDim()) > 0) return nullptr;
    StoredTensor tensor{type.dtype};
    for (const DeclaredDim& size : *type.shape) tensor.dims.push_back(std::get<Int>(size));
    const std::string_view inner = trimmed(elements.inner);
    std::string raw;
    if (elements.text == "dense") raw = inner.starts_with('"') ? bytesOfHex(inner) : listedBytes(inner, tensor.dtype);
    if (const auto found = source.resources.find(inner); found != source.resources.end())
        raw = bytesOfHex(found->second).erase(0, kAlignmentBytes);
    const bool isWhole = std::ssize(raw) == bytesOf(tensor.dtype, tensor.elementCount());
    const bool isOne =
        std::ssize(raw) == bytesOf(tensor.dtype, 1) && (tensor.dtype != DType::Bool || !inner.starts_with('"'));
    if ((isWhole || isOne) && infoOf(tensor.dtype).bits >= 8) setDecoded(tensor, std::move(raw));
    return std::make_shared<const StoredTensor>(std::move(tensor));
}

} // namespace shapescope::stablehlo
