#include "core/formats/json/json_reader.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/formats/catalogue.h"
#include "core/io/json_file.h"
#include "core/model/builder.h"
#include "core/model/remarks.h"

namespace shapescope::json {
namespace {

std::vector<std::string_view> namesField(const Json& object, std::string_view key) {
    std::vector<std::string_view> names;
    for (const Json& name : listField(object, key)) names.push_back(asText(name, "a value's id"));
    return names;
}

Metadata metadataOf(const Json& object) {
    Metadata metadata;
    for (const auto& [key, value] : objectField(object, "metadata")) {
        metadata.emplace_back(key, displayText(value));
    }
    return metadata;
}

/// A number, or {"float": "inf"} for those that JSON has no spelling of.
std::optional<double> asReal(const Json& value) {
    if (value.is_number()) return value.get<double>();
    if (!value.is_object() || value.size() != 1 || !field(value, "float").is_string()) return std::nullopt;
    const std::string_view text = textField(value, "float");
    return text == "inf" ? INFINITY : text == "-inf" ? -INFINITY : NAN;
}

DeclaredDim dimOf(const Json& dim) {
    if (dim.is_string()) return dim.get<std::string>();
    const MaybeInt size = asInt(dim, "a dimension");
    return size && *size >= 0 ? DeclaredDim(*size) : DeclaredDim();
}

DeclaredType typeOf(const Json& record, DTypeNames& dtypes) {
    DeclaredType type;
    type.isUpperBound = field(record, "upper_bounds") == true;
    if (record.contains("number")) type.number = dimOf(field(record, "number"));
    for (const Json& name : listField(record, "containers")) {
        const auto container = containerNamed(asText(name, "a container"));
        if (!container) throw Error(fmt::format("{} is not a kind of container", name.dump()));
        type.containers.push_back(*container);
    }
    const Json& tensor = record.contains("element") ? field(record, "element") : record;
    type.dtype = dtypes.named(textField(tensor, "dtype"));
    if (field(tensor, "shape").is_null()) return type;
    std::vector<DeclaredDim> dims;
    for (const Json& dim : listField(tensor, "shape")) dims.push_back(dimOf(dim));
    ModelBuilder::checkRank(dims.size());
    type.shape = std::move(dims);
    return type;
}

/// The list as numbers or strings, if all of it is of one such kind.
StoredTensor::Elements plainList(const Json::array_t& list) {
    if (std::ranges::all_of(list, fitsInt)) return Json(list).get<std::vector<Int>>();
    if (std::ranges::all_of(list, &Json::is_string)) return Json(list).get<std::vector<std::string>>();
    std::vector<double> reals;
    for (const Json& item : list) {
        const auto real = asReal(item);
        if (!real) return {};
        reals.push_back(*real);
    }
    return reals;
}

/// By the dtype, because JSON tools do not tell 1 from 1.0.
StoredTensor::Elements elementsOf(const Json::array_t& list, DType dtype) {
    const auto convert = [&](auto read) {
        std::vector<decltype(read(Json()))> items;
        for (const Json& item : list) {
            if (item.is_null()) throw Error("a constant's data has a null in it");
            items.push_back(read(item));
        }
        return items;
    };
    if (dtype == DType::String)
        return convert([](const Json& item) { return std::string(asText(item, "an element")); });
    if (!isFloat(dtype)) {
        return convert(
            [](const Json& item) { return fitsInt(item) ? item.get<Int>() : asInt(item, "an element").value_or(0); });
    }
    return convert([](const Json& item) {
        const auto real = asReal(item);
        if (!real) throw Error(fmt::format("an element must be a number, not {}", item.type_name()));
        return *real;
    });
}

std::optional<Argument> argumentOf(const Json& value) {
    if (value.is_null()) return Argument();
    if (value.is_boolean()) return Argument::ofBool(value.get<bool>());
    if (fitsInt(value) && value.get<Int>() >= -kMaxInt) return Argument::ofInteger(value.get<Int>());
    if (value.is_string()) return Argument::ofText(value.get<std::string>());
    if (const auto real = asReal(value); real && !value.is_number_integer()) return Argument::ofReal(*real);
    if (value.is_object() && value.size() == 1) {
        if (const Json& input = field(value, "input"); fitsInt(input) && input >= 0)
            return Argument::ofInput(input.get<std::size_t>());
        if (field(value, "ellipsis") == true) return Argument{Argument::Kind::Ellipsis};
        auto slice = argumentOf(field(value, "slice"));
        if (!slice || slice->kind != Argument::Kind::List || slice->items.size() != 3) return std::nullopt;
        slice->kind = Argument::Kind::Slice;
        return slice;
    }
    if (!value.is_array()) return std::nullopt;
    Argument list{Argument::Kind::List};
    for (const Json& item : value) {
        auto argument = argumentOf(item);
        if (!argument) return std::nullopt;
        list.items.push_back(std::move(*argument));
    }
    return list;
}

TensorPtr tensorOf(const Json& record, DTypeNames& dtypes) {
    StoredTensor tensor{dtypes.named(textField(record, "dtype"))};
    for (const Json& dim : listField(record, "shape")) tensor.dims.push_back(asInt(dim, "a size").value_or(-1));
    if (tensor.dims.size() > ModelBuilder::kMaxRank ||
        std::ranges::any_of(tensor.dims, [](Int dim) { return dim < 0; })) {
        throw Error("a constant's shape must be at most 64 sizes, none of them negative");
    }
    tensor.storedCount = asInt(field(record, "stored"), "\"stored\"");
    if (const Json& external = field(record, "external"); !external.is_null()) {
        tensor.external = {std::string(textField(external, "location")),
                           asInt(field(external, "offset"), "an offset").value_or(0),
                           asInt(field(external, "length"), "a length")};
    }
    if (record.contains("data") && tensor.wantsElements() &&
        std::ssize(listField(record, "data")) == tensor.elementCount()) {
        tensor.elements = elementsOf(listField(record, "data"), tensor.dtype);
    }
    return std::make_shared<StoredTensor>(std::move(tensor));
}

Severity severityNamed(std::string_view name) {
    if (name == "error") return Severity::Error;
    return name == "note" ? Severity::Note : Severity::Warning;
}

class GraphReader {
public:
    GraphReader(const Json& root, const Progress& progress)
        : root_(root),
          progress_(progress),
          flavour_(flavourOf(textField(root, "format"))),
          builder_(std::string(textField(root, "format"))) {}

    Model read() {
        if (model().format.empty()) model().format = "graph";
        model().metadata = metadataOf(root_);
        for (const Json& part : listField(root_, "file_parts"))
            model().fileParts.push_back(
                {std::string(textField(part, "name")), asInt(field(part, "bytes"), "\"bytes\"").value_or(0)});
        for (const Json& guard : listField(root_, "guards")) model().guards.emplace_back(asText(guard, "a guard"));
        for (const Json& symbol : listField(root_, "symbols")) within("a symbol", [&] { readSymbol(symbol); });
        for (const Json& notice : listField(root_, "notices")) {
            builder_.notice(severityNamed(textField(notice, "severity")), RuleName(textField(notice, "rule")),
                            std::string(textField(notice, "message")));
        }
        const Json::array_t& graphs = listField(root_, "graphs");
        if (graphs.empty()) throw Error("\"graphs\" is missing or empty");
        for (const Json& graph : graphs) within("a graph", [&] { declareGraph(graph); });
        for (const GraphId id : model().graphs.ids()) {
            within(fmt::format("graph \"{}\"", model().graphs[id].name), [&] { readGraph(graphs[id.index()], id); });
        }
        return builder_.finish();
    }

private:
    Model& model() { return builder_.model(); }

    template <typename Read>
    static void within(std::string_view place, Read read) {
        try {
            read();
        } catch (const Error& error) {
            throw Error(fmt::format("in {}: {}", place, error.what()));
        }
    }

    void readSymbol(const Json& record) {
        const std::string name(textField(record, "name"));
        if (name.empty()) throw Error("\"name\" is missing");
        const Json& range = record.contains("declared") ? field(record, "declared") : record;
        if (range.is_null())
            return model().symbols.push_back({name, {}, {}, {}, asInt(field(record, "value"), "\"value\""), true});
        DeclaredSymbol symbol{name, std::string(textField(record, "label")), asInt(field(range, "min"), "\"min\""),
                              asInt(field(range, "max"), "\"max\""), asInt(field(record, "value"), "\"value\"")};
        if (symbol.max && symbol.min > symbol.max) throw Error(fmt::format("the range of {} is empty", name));
        for (const Json& size : listField(record, "choices"))
            symbol.choices.push_back(asInt(size, "a choice").value_or(0));
        std::ranges::sort(symbol.choices);
        model().symbols.push_back(std::move(symbol));
    }

    GraphId graphNamed(const Json& name) const {
        const auto found = graphsByName_.find(asText(name, "a graph's name"));
        if (found == graphsByName_.end()) throw Error(fmt::format("there is no graph {}", name.dump()));
        return found->second;
    }

    void declareGraph(const Json& record) {
        const Json& parent = field(record, "parent");
        const GraphKind kind = model().graphs.empty()                    ? GraphKind::Main
                               : textField(record, "kind") == "function" ? GraphKind::Function
                               : textField(record, "kind") == "method"   ? GraphKind::Method
                                                                         : GraphKind::Body;
        const GraphId id =
            builder_.addGraph(textField(record, "name"), kind,
                              kind == GraphKind::Body && !parent.is_null() ? graphNamed(parent) : GraphId());
        graphsByName_.emplace(textField(record, "name"), id);
    }

    void readGraph(const Json& record, GraphId id) {
        Graph& graph = model().graphs[id];
        graph.metadata = metadataOf(record);
        graph.defaults = attributesOf(objectField(record, "attributes"));
        for (const auto& [domain, version] : objectField(record, "opsets")) {
            graph.opsets[domain] = asInt(version, "an opset's version").value_or(0);
        }
        for (const Json& value : listField(record, "values")) {
            within(fmt::format("value \"{}\"", textField(value, "id")), [&] { readValue(value, id); });
        }
        for (const Json& bytes : listField(record, "arenas"))
            graph.plan.arenas.push_back(asInt(bytes, "an arena").value_or(0));
        for (const Json& place : listField(record, "placements")) {
            graph.plan.tensors.push_back({builder_.value(id, textField(place, "id")),
                                          asInt(field(place, "arena"), "an arena").value_or(0),
                                          asInt(field(place, "offset"), "an offset").value_or(0)});
        }
        for (const std::string_view name : namesField(record, "inputs")) {
            graph.inputs.push_back(builder_.value(id, name));
            model().values[graph.inputs.back()].kind = ValueKind::Input;
        }
        const Json::array_t& nodes = listField(record, "nodes");
        for (const Json& node : nodes) {
            if (graph.nodes.size() % 4096 == 0) progress_.report("Reading", graph.nodes.size(), nodes.size());
            within(fmt::format("node \"{}\"", textField(node, "name")), [&] { readNode(node, id); });
        }
        for (const std::string_view name : namesField(record, "outputs")) builder_.addOutput(id, name);
    }

    void readValue(const Json& record, GraphId graph) {
        if (field(record, "id").is_null()) throw Error("\"id\" is missing");
        Value& value = model().values[builder_.value(graph, textField(record, "id"))];
        const Json& declared = record.contains("declared") ? field(record, "declared") : record;
        if (!declared.is_null()) value.declared = typeOf(declared, builder_.dtypes());
        if (record.contains("constant")) value.constant = tensorOf(field(record, "constant"), builder_.dtypes());
        if (const Json& scaling = field(record, "quantisation"); !scaling.is_null()) {
            value.quantisation = std::make_shared<Quantisation>(
                Quantisation{std::get<std::vector<double>>(elementsOf(listField(scaling, "scales"), DType::Float64)),
                             std::get<std::vector<Int>>(elementsOf(listField(scaling, "zero_points"), DType::Int64)),
                             asInt(field(scaling, "axis"), "an axis").value_or(0)});
        }
        value.metadata = metadataOf(record);
        if (!flavour_.copiesValueMetadata) restoreRemarks(value);
        const std::string_view kind = textField(record, "kind");
        if (kind == "input") value.kind = ValueKind::Input;
        if (kind == "weight") value.kind = ValueKind::Weight;
    }

    void readNode(const Json& record, GraphId graph) {
        Node node{std::string(textField(record, "name")), std::string(textField(record, "op")),
                  std::string(textField(record, "domain"))};
        if (field(record, "op").is_null()) throw Error("\"op\" is missing");
        node.graph = graph;
        node.scope = builder_.scope(split(textField(record, "scope"), '/'));
        node.attributes = attributesOf(objectField(record, "attributes"));
        node.metadata = metadataOf(record);
        if (record.contains("function")) node.function = graphNamed(field(record, "function"));
        const std::vector<std::string_view> outputs = namesField(record, "outputs");
        // Another tool may call a constant node's result a weight; having a producer makes it no less constant.
        const bool keepsKinds = flavour_.nodesStateInputs;
        std::vector<std::pair<ValueId, ValueKind>> kinds;
        for (const std::string_view name : outputs) {
            const ValueId output = builder_.findOwnValue(graph, name);
            if (output && (keepsKinds || model().values[output].kind == ValueKind::Weight))
                kinds.emplace_back(output, std::exchange(model().values[output].kind, ValueKind::Intermediate));
        }
        builder_.addNode(std::move(node), namesField(record, "inputs"), outputs);
        for (const auto& [output, kind] : kinds)
            model().values[output].kind = keepsKinds ? kind : ValueKind::Intermediate;
    }

    std::vector<Attribute> attributesOf(const Json::object_t& records) const {
        std::vector<Attribute> attributes;
        for (const auto& [name, value] : records) attributes.push_back({name, attributeData(value)});
        return attributes;
    }

    /// `{key: item}`, or a list of such, as an attribute of that kind.
    template <typename Read>
    static std::optional<Attribute::Data> tagged(const Json& value, std::string_view key, Read read) {
        const auto isTagged = [&](const Json& item) {
            return item.is_object() && item.size() == 1 && item.contains(key);
        };
        if (isTagged(value)) return read(field(value, key));
        if (!value.is_array() || !std::ranges::all_of(value, isTagged)) return std::nullopt;
        std::vector<decltype(read(value))> items;
        for (const Json& item : value) items.push_back(read(field(item, key)));
        return items;
    }

    Attribute::Data attributeData(const Json& value) const {
        if (fitsInt(value)) return value.get<Int>();
        if (value.is_string()) return value.get<std::string>();
        if (const auto real = asReal(value)) return *real;
        if (value.is_array()) {
            StoredTensor::Elements list = plainList(value.get_ref<const Json::array_t&>());
            if (auto* numbers = std::get_if<std::vector<Int>>(&list)) return std::move(*numbers);
            if (auto* reals = std::get_if<std::vector<double>>(&list)) return std::move(*reals);
            if (auto* texts = std::get_if<std::vector<std::string>>(&list)) return std::move(*texts);
        }
        if (value.is_object() && value.size() == 1 && field(value, "reference").is_string()) {
            return AttributeReference{std::string(textField(value, "reference"))};
        }
        const auto type = [&](const Json& item) {
            return std::make_shared<const DeclaredType>(typeOf(item, builder_.dtypes()));
        };
        const auto tensor = [&](const Json& item) { return tensorOf(item, builder_.dtypes()); };
        if (auto data = tagged(value, "tensor", tensor)) return std::move(*data);
        if (auto data = tagged(value, "graph", [&](const Json& name) { return graphNamed(name); }))
            return std::move(*data);
        if (auto data = tagged(value, "value_type", type)) return std::move(*data);
        if (auto argument = argumentOf(value)) return std::make_shared<const Argument>(std::move(*argument));
        return ForeignJson{value.dump()};
    }

    const Json& root_;
    const Progress& progress_;
    const Flavour& flavour_;
    ModelBuilder builder_;
    std::unordered_map<std::string_view, GraphId> graphsByName_;
};

} // namespace

bool recognise(std::string_view head, const std::filesystem::path& /*path*/) {
    return startsLikeJson(head) && head.find(fmt::format("\"{}\"", kSchema)) != std::string_view::npos;
}

Model read(const InputFile& file, const Progress& progress) {
    progress.report("Reading", 0, 1);
    // An export of any size must open again, and has about 17 bytes to a value.
    const Json root = parseJson(file.bytes(), std::max(kMostJsonValues, std::ssize(file.bytes()) / 10));
    if (!root.is_object() || field(root, "schema") != kSchema) {
        throw Error(fmt::format(R"(JSON, but not a Shapescope graph: "schema" is not "{}")", kSchema));
    }
    if (const MaybeInt version = asInt(field(root, "version"), "\"version\""); version != kVersion) {
        throw Error(fmt::format("the graph's \"version\" is {}, but this Shapescope reads version {}",
                                field(root, "version").dump(), kVersion));
    }
    return GraphReader(root, progress).read();
}

} // namespace shapescope::json
