#include "core/formats/npz/npz_reader.h"

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/io/archive.h"
#include "core/io/bytes.h"
#include "core/io/python/syntax.h"
#include "core/model/builder.h"

namespace shapescope::npz {
namespace {

constexpr std::string_view kArrayMagic = "\x93NUMPY";
constexpr std::string_view kArraySuffix = ".npy";
constexpr Int kLongestArrayHead = 10'012; // NumPy's own limit, and what comes before the header

/// Of "<f4". Unknown for records, objects, texts, dates, and numbers with their most significant byte first.
DType describedDType(std::string_view description) {
    static const std::map<char, std::string_view> kKinds{{'f', "float"}, {'i', "int"}, {'u', "uint"}, {'c', "complex"}};
    if (description == "|b1") return DType::Bool;
    if (description.size() < 3 || description[0] == '>' || !kKinds.contains(description[1])) return DType::Unknown;
    const Int bytes = parseInt(description.substr(2, 2)).value_or(0);
    return findDType(fmt::format("{}{}", kKinds.at(description[1]), 8 * bytes));
}

std::vector<Int> columnMajorStrides(const std::vector<Int>& dims) {
    std::vector<Int> strides;
    for (std::size_t axis = 0; axis < dims.size(); ++axis)
        strides.push_back(productOf(std::span(dims).first(axis)).value_or(0));
    return strides;
}

/// `size` is that of the whole array with its head.
void addArray(ModelBuilder& builder, const std::string& name, std::string_view head, DataPlace place, Int size) {
    if (!head.starts_with(kArrayMagic)) throw Error(fmt::format("{} is no NumPy array", name));
    ByteReader reader(head.substr(kArrayMagic.size()), "the head of an array");
    const bool isShort = (reader.read<std::uint16_t>() & 0xffU) == 1;
    const std::size_t length = isShort ? reader.read<std::uint16_t>() : reader.read<std::uint32_t>();
    const std::size_t start = kArrayMagic.size() + (isShort ? 4 : 6);
    const std::vector<python::Statement> header = python::parse(head.substr(start, length));
    if (start + length > head.size() || header.empty() || header[0].value.kind != python::Expression::Kind::Dict)
        throw Error(fmt::format("the header of the array {} cannot be read", name));
    std::map<std::string, const python::Expression*> fields;
    const std::vector<python::Expression>& items = header[0].value.items;
    for (std::size_t i = 0; i + 1 < items.size(); i += 2) fields[python::stringValue(items[i])] = &items[i + 1];
    if (!fields["descr"] || !fields["shape"])
        throw Error(fmt::format("the array {} states no dtype or no shape", name));

    StoredTensor tensor{describedDType(python::stringValue(*fields["descr"]))};
    for (const python::Expression& dim : fields["shape"]->items)
        tensor.dims.push_back(python::integerValue(dim).value_or(-1));
    ModelBuilder::checkRank(tensor.dims.size());
    place.offset = static_cast<Int>(start + length);
    if (fields["fortran_order"] && fields["fortran_order"]->isName("True"))
        place.strides = columnMajorStrides(tensor.dims);
    if (bytesOf(tensor.dtype, tensor.elementCount()) > size - place.offset)
        builder.notice(Severity::Warning, RuleId::TruncatedFile, fmt::format("The array {} is cut short.", name));
    if (tensor.dtype == DType::Unknown) {
        builder.notice(
            Severity::Warning, RuleId::UnknownDType,
            fmt::format("The array {} does not hold plain little-endian numbers, so its values are not read.", name));
    }
    tensor.place = std::make_shared<DataPlace>(std::move(place));
    builder.addWeight(builder.value(Model::kMainGraph, name), std::move(tensor));
}

} // namespace

bool mayHoldArrays(std::string_view head) {
    constexpr std::size_t kNameLengthAt = 26;
    constexpr std::size_t kNameAt = 30;
    if (!isZip(head) || head.size() < kNameAt) return head.starts_with(kArrayMagic);
    const auto length = ByteReader(head.substr(kNameLengthAt), "a zip").read<std::uint16_t>();
    return head.substr(kNameAt, length).ends_with(kArraySuffix);
}

Model read(const InputFile& file, const Progress& progress) {
    ModelBuilder builder("npz");
    builder.addGraph("arrays", GraphKind::Main);
    if (!isZip(file.bytes())) {
        addArray(builder, file.path().stem().string(), file.bytes().substr(0, kLongestArrayHead), {file.path()},
                 std::ssize(file.bytes()));
        return builder.finish();
    }
    const Archive archive(file.path());
    for (std::size_t done = 0; const std::string& entry : archive.names()) {
        progress.report("Reading", done++, archive.names().size());
        if (!entry.ends_with(kArraySuffix)) continue;
        addArray(builder, entry.substr(0, entry.size() - kArraySuffix.size()),
                 archive.read(entry, 0, kLongestArrayHead), {file.path(), {entry}}, archive.size(entry).value_or(0));
    }
    return builder.finish();
}

} // namespace shapescope::npz
