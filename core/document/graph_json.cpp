#include "core/document/graph_json.h"

#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/formats/json/json_reader.h"
#include "core/model/remarks.h"

namespace shapescope {
namespace {

using Record = nlohmann::ordered_json;

Record orNull(MaybeInt number) {
    return number ? Record(*number) : Record();
}

Record dtypeRecord(DType dtype) {
    return dtype == DType::Unknown ? Record() : Record(infoOf(dtype).name);
}

Record rangeEnd(Int end) {
    return end == kInfinity || end == -kInfinity ? Record() : Record(end);
}

/// Sorted by key, which is the order that they come back in; the first of a repeated key wins.
Record sortedObject(std::map<std::string, Record> fields) {
    return Record::object_t(std::make_move_iterator(fields.begin()), std::make_move_iterator(fields.end()));
}

void addMetadata(Record& record, const Metadata& metadata) {
    if (!metadata.empty()) record["metadata"] = sortedObject({metadata.begin(), metadata.end()});
}

/// The record in which a tensor's dtype and shape go: a container has neither, so they move into "element".
Record& tensorPart(Record& record, const std::vector<Container>& containers) {
    if (containers.empty()) return record;
    const bool sparse = containers.front().kind == Container::Kind::Sparse;
    if (!sparse) record["dtype"] = record["shape"] = nullptr;
    for (const Container container : containers) record["containers"].push_back(containerName(container));
    return sparse ? record : record["element"];
}

Record dimRecord(const DeclaredDim& dim) {
    const auto* text = std::get_if<std::string>(&dim);
    return text ? Record(*text) : std::holds_alternative<Int>(dim) ? Record(std::get<Int>(dim)) : Record();
}

Record declaredRecord(const DeclaredType& type, bool withShape = true) {
    Record record;
    if (type.number) record["number"] = dimRecord(*type.number);
    if (type.isUpperBound && withShape) record["upper_bounds"] = true;
    Record& tensor = tensorPart(record, type.containers);
    tensor["dtype"] = dtypeRecord(type.dtype);
    Record& shape = tensor["shape"];
    if (!type.shape || !withShape) return record;
    shape = Record::array();
    for (const DeclaredDim& dim : *type.shape) shape.push_back(dimRecord(dim));
    return record;
}

struct DataWriter {
    const Model& model;

    Record operator()(std::monostate /*nothing*/) const { return {}; }
    Record operator()(Int number) const { return number; }
    Record operator()(const std::string& text) const { return text; }
    Record operator()(double number) const {
        return std::isfinite(number) ? Record(number)
                                     : Record{{"float", std::isnan(number) ? "nan"
                                                        : number > 0       ? "inf"
                                                                           : "-inf"}};
    }
    Record operator()(GraphId graph) const { return {{"graph", model.graphs[graph].name}}; }
    Record operator()(const TypePtr& type) const { return {{"value_type", declaredRecord(*type)}}; }
    Record operator()(const TensorPtr& tensor) const { return {{"tensor", stored(*tensor)}}; }
    Record operator()(const AttributeReference& reference) const { return {{"reference", reference.name}}; }
    Record operator()(const ForeignJson& json) const { return Record::parse(json.text); }
    Record operator()(const ArgumentPtr& argument) const { return (*this)(*argument); }

    Record operator()(const Argument& argument) const {
        using enum Argument::Kind;
        const Argument::Kind kind = argument.kind;
        if (kind == Input) return {{"input", argument.integer}};
        if (kind == Slice) return {{"slice", (*this)(argument.items)}};
        if (kind == Ellipsis) return {{"ellipsis", true}};
        if (kind == Real) return (*this)(argument.real);
        if (kind == List) return (*this)(argument.items);
        return kind == Bool      ? Record(argument.integer != 0)
               : kind == Integer ? Record(argument.integer)
               : kind == Text    ? Record(argument.text)
                                 : Record();
    }
    template <typename Item>
    Record operator()(const std::vector<Item>& items) const {
        Record list = Record::array();
        for (const Item& item : items) list.push_back((*this)(item));
        return list;
    }

    Record stored(const StoredTensor& tensor) const {
        Record record;
        record["dtype"] = dtypeRecord(tensor.dtype);
        record["shape"] = tensor.dims;
        if (tensor.elements.index() != 0) record["data"] = std::visit(*this, tensor.elements);
        if (tensor.storedCount) record["stored"] = *tensor.storedCount;
        if (const auto& external = tensor.external) {
            record["external"] = {
                {"location", external->location}, {"offset", external->offset}, {"length", orNull(external->length)}};
        }
        return record;
    }

    Record attributes(const std::vector<Attribute>& all) const {
        std::map<std::string, Record> fields;
        for (const Attribute& attribute : all) fields.emplace(attribute.name, std::visit(*this, attribute.data));
        return sortedObject(std::move(fields));
    }
};

class GraphJsonWriter {
public:
    GraphJsonWriter(const Document& document, const Binding& binding, const ByteSink& sink, const Progress& progress)
        : model_(document.model()),
          inference_(document.inference()),
          binding_(binding),
          sink_(sink),
          progress_(progress) {}

    void write() {
        Record head{{"schema", json::kSchema}, {"version", json::kVersion}, {"format", model_.format}};
        addMetadata(head, model_.metadata);
        for (const FilePart& part : model_.fileParts)
            head["file_parts"].push_back({{"name", part.name}, {"bytes", part.bytes}});
        if (!model_.guards.empty()) head["guards"] = model_.guards;
        open(head);
        std::vector<SymbolId> used;
        for (const SymbolId id : inference_.symbols.ids()) {
            if (inference_.symbols[id].used) used.push_back(id);
        }
        list("symbols", used, [&](SymbolId id) { put(symbol(id)); });
        list("constraints", inference_.constraints, [&](const Constraint& each) { put(constraint(each)); });
        if (!inference_.conditions.empty())
            list("conditions", inference_.conditions, [&](const Condition& each) { put(constraint(each.holds)); });
        list("notices", model_.readerNotices, [&](const Diagnostic& each) { put(diagnostic(each)); });
        std::vector<Diagnostic> found = model_.structureNotices;
        found.insert(found.end(), inference_.diagnostics.begin(), inference_.diagnostics.end());
        if (auto problem = sizeProblem(model_, inference_, binding_, inference_.names))
            found.push_back(std::move(*problem));
        list("diagnostics", found, [&](const Diagnostic& each) { put(diagnostic(each)); });
        list("graphs", model_.graphs, [&](const Graph& each) { graph(each); });
        sink_(buffer_ + "}\n");
    }

private:
    void put(const Record& record) {
        constexpr std::size_t kFlushAt = 1U << 16U;
        buffer_ += record.dump(-1, ' ', false, Record::error_handler_t::replace);
        if (buffer_.size() < kFlushAt) return;
        progress_.report("Writing", written_, model_.nodes.size() + model_.values.size());
        sink_(std::string_view(buffer_).substr(0, buffer_.size() - 1)); // the last byte stays, for open()
        buffer_.erase(0, buffer_.size() - 1);
    }

    /// Writes an object without its closing brace, so that lists can follow.
    void open(const Record& object) {
        put(object);
        buffer_.pop_back();
    }

    template <typename Items, typename Write>
    void list(std::string_view key, const Items& items, Write writeItem) {
        buffer_.append(",\n\"").append(key).append("\":[");
        const char* separator = "\n";
        for (const auto& item : items) {
            buffer_ += std::exchange(separator, ",\n");
            writeItem(item);
            ++written_;
        }
        buffer_ += ']';
    }

    Record size(Expr expr) {
        if (!expr.isSymbolic()) return orNull(expr.constant());
        const auto [entry, isNew] = printed_.try_emplace(expr);
        if (isNew) entry->second = print(expr, inference_.names);
        return entry->second;
    }

    Record names(const std::vector<ValueId>& values) const {
        Record list = Record::array();
        for (const ValueId id : values) list.push_back(id ? model_.values[id].name : std::string());
        return list;
    }

    void addPlace(Record& record, NodeId node) const {
        if (!node) return;
        record["graph"] = model_.graphs[model_.nodes[node].graph].name;
        record["node"] = model_.nodes[node].name;
    }

    Record symbol(SymbolId id) {
        const Symbol& each = inference_.symbols[id];
        const bool free = each.kind == Symbol::Kind::Free;
        Record record{
            {"name", inference_.names[id]},        {"label", each.label.empty() ? inference_.names[id] : each.label},
            {"min", rangeEnd(each.range.min)},     {"max", rangeEnd(each.range.max)},
            {"value", orNull(binding_.value(id))}, {"kind", free ? "free" : "data"}};
        if (each.equals.known()) record["equals"] = size(each.equals);
        if (!each.choices.empty()) record["choices"] = each.choices;
        if (each.limit.known()) record["limit"] = size(each.limit);
        addPlace(record, each.node);
        record["declared"] =
            free ? Record{{"min", rangeEnd(each.declaredRange.min)}, {"max", rangeEnd(each.declaredRange.max)}}
                 : Record();
        return record;
    }

    Record constraint(const Constraint& each) {
        Record record{{"kind", kindName(each.kind)},
                      {"a", size(each.a.size)},
                      {"b", size(each.b.size)},
                      {"text", describe(each, inference_.names)}};
        addPlace(record, each.node);
        return record;
    }

    Record diagnostic(const Diagnostic& each) const {
        Record record{{"severity", severityName(each.severity)}, {"rule", each.rule.name()}, {"message", each.message}};
        addPlace(record, each.node);
        return record;
    }

    void graph(const Graph& each) {
        Record head{{"name", each.name}, {"kind", kindName(each.kind)}};
        if (each.parent) head["parent"] = model_.graphs[each.parent].name;
        if (!each.opsets.empty()) head["opsets"] = sortedObject({each.opsets.begin(), each.opsets.end()});
        if (!each.defaults.empty()) head["attributes"] = data_.attributes(each.defaults);
        addMetadata(head, each.metadata);
        if (!each.plan.arenas.empty()) head["arenas"] = each.plan.arenas;
        for (const auto& [value, arena, offset] : each.plan.tensors)
            head["placements"].push_back({{"id", model_.values[value].name}, {"arena", arena}, {"offset", offset}});
        head["inputs"] = names(each.inputs);
        head["outputs"] = names(each.outputs);
        open(head);
        list("nodes", each.nodes, [&](NodeId id) { put(node(model_.nodes[id])); });
        list("values", each.values, [&](ValueId id) { put(value(id)); });
        buffer_ += '}';
    }

    Record node(const Node& each) const {
        Record record;
        record["name"] = each.name;
        record["op"] = each.op;
        if (!each.domain->empty()) record["domain"] = *each.domain;
        record["scope"] = model_.scopePath(each.scope);
        record["inputs"] = names(each.inputs);
        record["outputs"] = names(each.outputs);
        record["attributes"] = data_.attributes(each.attributes);
        if (each.function) record["function"] = model_.graphs[each.function].name;
        addMetadata(record, each.metadata);
        return record;
    }

    Record value(ValueId id) {
        const Value& each = model_.values[id];
        const TensorType& type = inference_.types[id];
        Record record;
        record["id"] = each.name;
        record["kind"] = kindName(each.kind);
        Record shape = type.shape ? Record::array() : Record();
        for (std::size_t axis = 0; type.shape && axis < type.shape->size(); ++axis)
            shape.push_back(size((*type.shape)[axis].size));
        const auto numbers = binding_.sizesOf(id);
        Record sizes = numbers ? Record::array() : Record();
        for (std::size_t axis = 0; numbers && axis < numbers->size(); ++axis) sizes.push_back(orNull((*numbers)[axis]));
        Record& tensor = tensorPart(record, type.containers);
        tensor["dtype"] = dtypeRecord(type.dtype);
        tensor["shape"] = std::move(shape);
        tensor["sizes"] = std::move(sizes);
        if (!type.isTensor()) record["sizes"] = nullptr;
        if (type.sequence) record["length"] = size(type.sequence->length.size);
        if (type.isUpperBound) record["upper_bounds"] = true;
        record["dynamism"] = dynamismName(type.dynamism);
        record["source"] = sourceName(type.source);
        if (!type.isComplete() && type.gap) {
            record["unknown"] = {{"reason", inference_.gaps[type.gap].reason}};
            addPlace(record["unknown"], inference_.gaps[type.gap].node);
        }
        // An input's type is its declaration. After a what-if, the file's other shapes no longer apply.
        if (type.isNumber)
            record["number"] =
                type.contents && type.shape && type.shape->empty() ? size(type.contents->front().value.size) : Record();
        if (!model_.isEntryInput(id)) {
            const bool withShape = !inference_.reshapesInputs || each.kind == ValueKind::Weight || isLoneView(each);
            const bool blank = each.declared->empty() || (!withShape && each.declared->dtype == DType::Unknown &&
                                                          each.declared->containers.empty());
            record["declared"] = blank ? Record() : declaredRecord(each.declared, withShape);
        }
        if (const auto& scaling = each.quantisation)
            record["quantisation"] = {
                {"scales", data_(scaling->scales)}, {"zero_points", scaling->zeroPoints}, {"axis", scaling->axis}};
        if (each.constant) record["constant"] = data_.stored(*each.constant);
        addMetadata(record, each.metadata);
        return record;
    }

    const Model& model_;
    const Inference& inference_;
    const Binding& binding_;
    const ByteSink& sink_;
    const Progress& progress_;
    DataWriter data_{model_};
    std::string buffer_;
    std::size_t written_ = 0;
    std::unordered_map<Expr, std::string> printed_;
};

} // namespace

void writeGraphJson(const Document& document, const Binding& binding, const ByteSink& sink, const Progress& progress) {
    GraphJsonWriter(document, binding, sink, progress).write();
}

} // namespace shapescope
