#include "core/formats/tensorflow/attributes.h"

#include <QString>
#include <algorithm>
#include <bit>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/input_file.h"
#include "core/io/protobuf.h"
#include "core/model/builder.h"
#include "core/model/decode.h"

namespace shapescope::tensorflow {
namespace {

struct DTypeCode {
    std::string_view constant;
    std::string_view name;
};

/// In the order of their numbers, from 1.
constexpr auto kDTypeCodes = std::to_array<DTypeCode>({
    {"FLOAT", "float32"},
    {"DOUBLE", "float64"},
    {"INT32", "int32"},
    {"UINT8", "uint8"},
    {"INT16", "int16"},
    {"INT8", "int8"},
    {"STRING", "string"},
    {"COMPLEX64", "complex64"},
    {"INT64", "int64"},
    {"BOOL", "bool"},
    {"QINT8", "qint8"},
    {"QUINT8", "quint8"},
    {"QINT32", "qint32"},
    {"BFLOAT16", "bfloat16"},
    {"QINT16", "qint16"},
    {"QUINT16", "quint16"},
    {"UINT16", "uint16"},
    {"COMPLEX128", "complex128"},
    {"HALF", "float16"},
    {"RESOURCE", "resource"},
    {"VARIANT", "variant"},
    {"UINT32", "uint32"},
    {"UINT64", "uint64"},
    {"FLOAT8_E5M2", "float8_e5m2"},
    {"FLOAT8_E4M3FN", "float8_e4m3fn"},
    {"FLOAT8_E4M3FNUZ", "float8_e4m3fnuz"},
    {"FLOAT8_E4M3B11FNUZ", "float8_e4m3b11fnuz"},
    {"FLOAT8_E5M2FNUZ", "float8_e5m2fnuz"},
    {"INT4", "int4"},
    {"UINT4", "uint4"},
});
constexpr Int kReferenceOffset = 100;

// The fields of an AttrValue, which the list inside one has too.
enum AttributeField : std::uint8_t { kList = 1, kText, kInteger, kReal, kFlag, kType, kShape, kTensor };
constexpr std::uint32_t kFunctionInList = 9;
constexpr std::uint32_t kFunction = 10;

template <typename Number>
void appendBytesOf(Number number, std::size_t width, std::string& raw) {
    raw.append(std::bit_cast<std::array<char, sizeof number>>(number).data(), std::min(width, sizeof number));
}

/// The elements that a TensorProto lists one by one, as bytes.
std::string listedElements(std::string_view bytes, std::size_t width) {
    std::vector<Int> integers;
    std::array<std::vector<double>, 2> reals;
    std::string raw;
    for (Message message(bytes); message.next();) {
        const std::uint32_t field = message.field();
        if (field == 5 || field == 9) message.appendFloats(reals[0]);
        if (field == 6 || field == 12) message.appendDoubles(reals[1]);
        if (field == 7 || field == 10 || field == 11 || field == 13 || field == 16 || field == 17)
            message.appendIntegers(integers);
        if (field == 18) raw += message.bytes();
    }
    for (const Int number : integers) appendBytesOf(number, width, raw);
    for (const double number : reals[0]) appendBytesOf(static_cast<float>(number), sizeof(float), raw);
    for (const double number : reals[1]) appendBytesOf(number, sizeof(double), raw);
    return raw;
}

/// The last element that is listed repeats to the end, and none means zeros.
void setListed(StoredTensor& tensor, std::string_view bytes) {
    constexpr Int kMostRepeats = 1024;
    const auto width = static_cast<std::size_t>(infoOf(tensor.dtype).bits / 8);
    if (width == 0) return;
    std::string raw = listedElements(bytes, width);
    if (raw.size() < width) raw.assign(width, '\0');
    const Int missing = tensor.elementCount().value_or(kMaxInt) - static_cast<Int>(raw.size() / width);
    if (raw.size() > width && missing > kMostRepeats) return;
    const std::string last = raw.substr(raw.size() - width);
    for (Int left = raw.size() > width ? missing : 0; left > 0; --left) raw += last;
    setDecoded(tensor, std::move(raw));
}

TensorPtr tensorFrom(std::string_view bytes, const InputFile* file) {
    StoredTensor tensor;
    std::string_view content;
    for (Message message(bytes); message.next();) {
        if (message.field() == 1) tensor.dtype = dtypeOfCode(message.integer());
        if (message.field() == 2) tensor.dims = sizesOfShape(message.bytes()).value_or(std::vector<Int>());
        if (message.field() == 4) content = message.bytes();
    }
    if (std::ranges::count(tensor.dims, -1) > 0) throw Error("a constant has a negative size");
    if (tensor.dtype == DType::String) {
        std::vector<std::string> texts;
        for (const std::string_view text : stringsOfTensor(bytes)) texts.push_back(shortened(text, 400));
        if (tensor.wantsElements() && tensor.elementCount() == std::ssize(texts)) tensor.elements = std::move(texts);
    } else if (content.empty()) {
        setListed(tensor, bytes);
    } else if (file) {
        setElements(tensor, content);
        tensor.place = std::make_shared<const DataPlace>(
            DataPlace{file->path(), {}, content.data() - file->bytes().data(), std::ssize(content)});
    } else {
        setDecoded(tensor, std::string(content));
    }
    return std::make_shared<const StoredTensor>(std::move(tensor));
}

std::string_view nameOfFunction(std::string_view bytes) {
    for (Message message(bytes); message.next();) {
        if (message.field() == 1) return message.bytes();
    }
    return {};
}

Argument shapeArgument(std::string_view bytes) {
    const std::optional<std::vector<Int>> sizes = sizesOfShape(bytes);
    if (!sizes) return Argument::ofText("any rank");
    Argument list = Argument::ofList({});
    for (const Int size : *sizes) list.items.push_back(Argument::ofInteger(size));
    return list;
}

/// Some strings are serialised messages, and graph JSON can only keep text.
std::string readable(std::string_view bytes) {
    return shortened(QString::fromUtf8(bytes.data(), std::ssize(bytes)).toStdString(), 400);
}

/// Those in the message's present field.
void addArguments(Message& message, bool isInList, std::vector<Argument>& all) {
    const std::uint32_t field = message.field();
    std::vector<Int> integers;
    std::vector<double> reals;
    if (field == kText) all.push_back(Argument::ofText(readable(message.bytes())));
    if (field == kShape) all.push_back(shapeArgument(message.bytes()));
    if (field == (isInList ? kFunctionInList : kFunction))
        all.push_back(Argument::ofText(std::string(nameOfFunction(message.bytes()))));
    if (field == kInteger || field == kFlag || field == kType) message.appendIntegers(integers);
    if (field == kReal) message.appendFloats(reals);
    for (const Int number : integers) {
        if (field == kInteger) all.push_back(Argument::ofInteger(number));
        if (field == kFlag) all.push_back(Argument::ofBool(number != 0));
        if (field == kType) all.push_back(Argument::ofText(std::string(infoOf(dtypeOfCode(number)).name)));
    }
    for (const double number : reals) all.push_back(Argument::ofReal(shortestDouble(static_cast<float>(number))));
}

} // namespace

MaybeInt dtypeCodeNamed(std::string_view constant) {
    if (!constant.starts_with("DT_")) return std::nullopt;
    const bool isReference = constant.ends_with("_REF");
    const std::string_view plain = constant.substr(3, constant.size() - (isReference ? 7 : 3));
    const auto found = std::ranges::find(kDTypeCodes, plain, &DTypeCode::constant);
    return found == kDTypeCodes.end() ? 0 : found - kDTypeCodes.begin() + 1;
}

DType dtypeOfCode(Int code) {
    static const std::vector<DType> kDTypes = [] {
        std::vector<DType> all{DType::Unknown};
        for (const DTypeCode& each : kDTypeCodes) all.push_back(dtypeNamed(each.name));
        return all;
    }();
    const Int plain = code > kReferenceOffset ? code - kReferenceOffset : code;
    return plain > 0 && plain < std::ssize(kDTypes) ? kDTypes[static_cast<std::size_t>(plain)] : DType::Unknown;
}

std::optional<std::vector<Int>> sizesOfShape(std::string_view bytes) {
    std::vector<Int> sizes;
    for (Message message(bytes); message.next();) {
        if (message.field() == 3 && message.integer() != 0) return std::nullopt;
        if (message.field() != 2) continue;
        sizes.push_back(0);
        ModelBuilder::checkRank(sizes.size());
        for (Message axis(message.bytes()); axis.next();) {
            if (axis.field() == 1) sizes.back() = std::max<Int>(axis.integer(), -1);
        }
    }
    return sizes;
}

DeclaredType declaredAs(DType dtype, const std::optional<std::vector<Int>>& sizes) {
    DeclaredType type{dtype};
    if (!sizes) return type;
    type.shape.emplace();
    for (const Int size : *sizes) type.shape->push_back(size < 0 ? DeclaredDim() : DeclaredDim(size));
    return type;
}

Attribute::Data attributeFrom(std::string_view bytes, const InputFile* file) {
    std::vector<Argument> all;
    for (Message message(bytes); message.next();) {
        if (message.field() == kTensor) return tensorFrom(message.bytes(), file);
        if (message.field() != kList) {
            addArguments(message, false, all);
            continue;
        }
        for (Message list(message.bytes()); list.next();) addArguments(list, true, all);
        return asAttribute(Argument::ofList(std::move(all)));
    }
    return asAttribute(all.empty() ? Argument() : all.front());
}

std::vector<std::string_view> itemsIn(std::string_view attribute) {
    std::vector<std::string_view> items;
    for (Message message(attribute); message.next();) {
        if (message.field() != kList && message.packed()) items.push_back(message.bytes());
        for (Message list(message.field() == kList ? message.bytes() : ""); list.next();) {
            if (list.field() == kText || list.field() >= kShape) items.push_back(list.bytes());
        }
    }
    return items;
}

std::vector<std::string_view> functionsIn(std::string_view attribute) {
    std::vector<std::string_view> names;
    for (Message message(attribute); message.next();) {
        if (message.field() == kFunction) names.push_back(nameOfFunction(message.bytes()));
        for (Message list(message.field() == kList ? message.bytes() : ""); list.next();) {
            if (list.field() == kFunctionInList) names.push_back(nameOfFunction(list.bytes()));
        }
    }
    return names;
}

std::vector<std::string_view> stringsOfTensor(std::string_view tensor) {
    std::vector<std::string_view> texts;
    for (Message message(tensor); message.next();) {
        if (message.field() == 8) texts.push_back(message.bytes());
    }
    return texts;
}

} // namespace shapescope::tensorflow
