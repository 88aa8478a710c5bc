#include "tests/support/onnx_file.h"

#include <QTemporaryDir>
#include <fstream>
#include <protozero/pbf_writer.hpp>

#include "core/analysis/type_text.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/document/graph_json.h"
#include "core/io/input_file.h"

namespace shapescope::test {
namespace {

Bytes described(std::uint32_t number, std::string_view name, std::string_view dims, Int dtype) {
    return field(number, field(1, name) + (dtype == 0 && dims == "*" ? "" : field(2, tensorType(dims, dtype))));
}

template <typename Key, typename Items>
Key idOfName(const Items& items, std::string_view name) {
    for (const Key id : items.ids()) {
        if (items[id].name == name) return id;
    }
    throw Error("nothing is called " + std::string(name));
}

} // namespace

Bytes field(std::uint32_t number, std::string_view bytes) {
    Bytes result;
    protozero::pbf_writer(result).add_bytes(number, bytes.data(), bytes.size());
    return result;
}

Bytes field(std::uint32_t number, Int value) {
    Bytes result;
    protozero::pbf_writer(result).add_int64(number, value);
    return result;
}

Bytes entry(std::uint32_t number, std::string_view key, std::string_view text) {
    return field(number, field(1, key) + field(2, text));
}

Bytes tensorType(std::string_view dims, Int dtype) {
    Bytes shape;
    for (const std::string_view dim : split(dims, ',')) {
        const MaybeInt size = parseInt(dim);
        shape += field(1, size ? field(1, *size) : dim == "?" ? Bytes() : field(2, dim));
    }
    return field(1, field(1, dtype) + (dims == "*" ? "" : field(2, shape)));
}

Bytes tensorHead(std::string_view name, const Ints& dims, Int dtype) {
    Bytes result;
    for (const Int dim : dims) result += field(1, dim);
    return result + field(2, dtype) + field(8, name);
}

Bytes input(std::string_view name, std::string_view dims, Int dtype) {
    return described(11, name, dims, dtype);
}

Bytes output(std::string_view name, std::string_view dims, Int dtype) {
    return described(12, name, dims, dtype);
}

Bytes valueInfo(std::string_view name, std::string_view dims, Int dtype) {
    return described(13, name, dims, dtype);
}

Bytes weight(std::string_view name, const Ints& dims) {
    return field(5, tensorHead(name, dims, kFloat) +
                        field(9, Bytes(static_cast<std::size_t>(4 * productOf(dims).value_or(0)), '\0')));
}

Bytes ints(std::string_view name, const Ints& values) {
    Bytes tensor = tensorHead(name, {std::ssize(values)}, kInt64);
    protozero::pbf_writer(tensor).add_packed_int64(7, values.begin(), values.end());
    return field(5, tensor);
}

Bytes scalar(std::string_view name, Int value) {
    return field(5, tensorHead(name, {}, kInt64) + field(7, value));
}

Bytes floats(std::string_view name, const std::vector<float>& values) {
    Bytes tensor = tensorHead(name, {std::ssize(values)}, kFloat);
    protozero::pbf_writer(tensor).add_packed_float(4, values.begin(), values.end());
    return field(5, tensor);
}

Bytes node(std::string_view op, const Names& inputs, const Names& outputs, const Bytes& more) {
    Bytes result;
    for (const std::string& name : inputs) result += field(1, name);
    for (const std::string& name : outputs) result += field(2, name);
    const std::size_t colon = op.find(':');
    if (colon != std::string_view::npos) result += field(7, op.substr(0, colon));
    return field(1, result + field(4, op.substr(colon + 1)) + more);
}

Bytes named(std::string_view name) {
    return field(3, name);
}

Bytes attribute(std::string_view name, Int value) {
    return field(5, field(1, name) + field(3, value) + field(20, 2));
}

Bytes attribute(std::string_view name, const Ints& values) {
    Bytes result = field(1, name);
    for (const Int value : values) result += field(8, value);
    return field(5, result + field(20, 7));
}

Bytes attribute(std::string_view name, std::string_view text) {
    return field(5, field(1, name) + field(4, text) + field(20, 3));
}

Bytes body(std::string_view name, const Bytes& graph) {
    return field(5, field(1, name) + field(6, graph) + field(20, 5));
}

Bytes model(const Bytes& graph, Int opset, const Bytes& more) {
    return field(1, 10) + field(2, "test") + field(7, graph) + field(8, field(2, opset)) + more;
}

std::filesystem::path scratchPath(const std::string& name) {
    static const QTemporaryDir kFolder;
    std::filesystem::path path = kFolder.filePath(QString::fromStdString(name)).toStdString();
    std::filesystem::create_directories(path.parent_path());
    return path;
}

std::filesystem::path save(std::string_view bytes, const std::string& name) {
    std::ofstream(scratchPath(name), std::ios::binary) << bytes;
    return scratchPath(name);
}

std::string contentsOf(const std::filesystem::path& path) {
    return std::string(InputFile(path).bytes());
}

std::filesystem::path sourcePath(std::string_view relative) {
    return std::filesystem::path(SHAPESCOPE_SOURCE_DIR) / relative;
}

Opened::Opened(const std::filesystem::path& path, const SizeFlags& flags) {
    const SizedDocument sized = openDocument(path, flags);
    document = sized.document;
    binding = Binding(document->inference(), sized.values);
}

ValueId Opened::value(std::string_view name) const {
    return idOfName<ValueId>(model().values, name);
}

NodeId Opened::node(std::string_view name) const {
    return idOfName<NodeId>(model().nodes, name);
}

std::string Opened::type(std::string_view name) const {
    return plainText(TypeWriter(inference().names).type(inference().types[value(name)]));
}

std::string Opened::sizes(std::string_view name) const {
    return plainText(TypeWriter(inference().names).shape(inference().types[value(name)], &binding));
}

std::string Opened::needs() const {
    Names texts;
    for (const Constraint& each : inference().constraints) texts.push_back(describe(each, inference().names));
    return joined(texts, "; ");
}

std::string Opened::notices() const {
    Names texts;
    for (const Diagnostic& each : document->diagnostics())
        texts.push_back(std::string(each.rule.name()) + ": " + each.message);
    return joined(texts, "; ");
}

std::string Opened::json() const {
    std::string text;
    writeGraphJson(*document, binding, [&](std::string_view part) { text += part; });
    return text;
}

Opened openGraph(const Bytes& graph, Int opset, const SizeFlags& flags) {
    return Opened(save(model(graph, opset)), flags);
}

} // namespace shapescope::test
