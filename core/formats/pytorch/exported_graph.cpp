#include "core/formats/pytorch/exported_graph.h"

#include "core/base/error.h"
#include "core/formats/hints.h"
#include "core/formats/pytorch/sympy.h"
#include "core/model/call_draft.h"
#include "core/model/module_path.h"

namespace shapescope::pytorch {
namespace {

void collectValues(const Argument& argument, std::vector<ValueId>& values) {
    if (argument.kind != Argument::Kind::List) return values.push_back(referent(argument));
    for (const Argument& item : argument.items) collectValues(item, values);
}

Argument plainArgument(const Json& value) {
    if (value.is_boolean()) return Argument::ofBool(value.get<bool>());
    if (value.is_number_integer())
        return Argument::ofInteger(fitsInt(value) ? std::max(value.get<Int>(), -kMaxInt) : kMaxInt);
    if (value.is_number()) return Argument::ofReal(value.get<double>());
    return Argument::ofText(displayText(value));
}

/// JSON has no spelling for these, so newer versions write them as strings.
Argument realArgument(const Json& value) {
    if (!value.is_string()) return Argument::ofReal(plainArgument(value).asReal());
    return Argument::ofReal(value == "Infinity" ? INFINITY : value == "-Infinity" ? -INFINITY : NAN);
}

template <std::size_t Count>
Argument enumName(const Json& code, const std::array<std::string_view, Count>& names) {
    const auto index = static_cast<std::size_t>(asInt(code, "an enumerator").value_or(0) - 1);
    return index < Count ? Argument::ofText("torch." + std::string(names.at(index))) : plainArgument(code);
}

/// Turning autocast off for one device leaves it on for another, so it is taken to last.
bool autocastsBody(const Node& node, bool outside) {
    constexpr std::size_t kEnabled = 2;
    if (!node.op.ends_with("wrap_with_autocast") || node.attributes.size() <= kEnabled) return outside;
    return outside || asArgument(node.attributes[kEnabled].data) != Argument::ofBool(false);
}

} // namespace

DType dtypeFromExport(const Json& code) {
    using enum DType;
    static constexpr std::array kFromOne{UInt8,   Int8,      Int16,     Int32,      Int64, Float16, Float32,
                                         Float64, Complex32, Complex64, Complex128, Bool,  BFloat16};
    static constexpr std::array kFrom28{UInt16,         Float8E4M3FN, Float8E5M2, Float8E4M3FNUZ,
                                        Float8E5M2FNUZ, Float8E8M0,   UInt32,     UInt64};
    const auto number = static_cast<std::size_t>(asInt(code, "a dtype").value_or(0));
    return number - 1 < kFromOne.size()   ? kFromOne.at(number - 1)
           : number - 28 < kFrom28.size() ? kFrom28.at(number - 28)
                                          : Unknown;
}

std::pair<std::string_view, const Json*> choiceOf(const Json& choice) {
    if (choice.is_object()) {
        for (const auto& [key, value] : choice.get_ref<const Json::object_t&>()) {
            if (!value.is_null()) return {key, &value};
        }
    }
    return {{}, &choice};
}

DeclaredDim ExportedGraphReader::dimOf(const Json& size) {
    const auto [kind, value] = choiceOf(size);
    if (kind == "as_int") return asInt(*value, "a size") >= 0 ? DeclaredDim(value->get<Int>()) : DeclaredDim();
    if (kind != "as_expr") return {};
    const auto [entry, isNew] = dims_.try_emplace(std::string(textField(*value, "expr_str")));
    if (!isNew) return entry->second;
    const std::string text = fromSympy(entry->first, [&](const python::Expression& part) {
        const bool isSymbol =
            part.kind == python::Expression::Kind::Call && part.items.size() > 1 && part.items[0].isName("Symbol");
        return isSymbol ? symbolPrefix_ + python::stringValue(part.items[1]) : "";
    });
    return entry->second = parseInt(text) >= 0 ? DeclaredDim(parseInt(text).value_or(0))
                           : text.empty()      ? DeclaredDim()
                                               : DeclaredDim(text);
}

void ExportedGraphReader::readValues(const Json& record, GraphId graph) {
    const auto declared = [&](const std::string& name) -> DeclaredType& {
        return builder_.model().values[builder_.value(graph, name)].declared.edit();
    };
    for (const auto& [name, meta] : objectField(record, "tensor_values")) {
        std::vector<DeclaredDim> dims;
        for (const Json& size : listField(meta, "sizes")) dims.push_back(dimOf(size));
        ModelBuilder::checkRank(dims.size());
        declared(name) = {dtypeFromExport(field(meta, "dtype")), std::move(dims)};
    }
    for (const auto& [name, size] : objectField(record, "sym_int_values"))
        declared(name) = {DType::Int64, std::vector<DeclaredDim>(), {}, dimOf(size)};
    for (const auto& [key, dtype] : {std::pair{"sym_bool_values", DType::Bool}, {"sym_float_values", DType::Float64}}) {
        for (const auto& entry : objectField(record, key))
            declared(entry.first) = {dtype, std::vector<DeclaredDim>(), {}, DeclaredDim()};
    }
}

Argument ExportedGraphReader::argumentOf(const Json& choice, GraphId graph) {
    static constexpr auto kLayouts = std::to_array<std::string_view>(
        {"sparse_coo", "sparse_csr", "sparse_csc", "sparse_bsr", "sparse_bsc", "_mkldnn", "strided"});
    static constexpr auto kOrders =
        std::to_array<std::string_view>({"contiguous_format", "channels_last", "channels_last_3d", "preserve_format"});
    if (choice.is_array()) {
        Argument list{Argument::Kind::List};
        for (const Json& item : choice) list.items.push_back(argumentOf(item, graph));
        return list;
    }
    if (!choice.is_object()) return plainArgument(choice);
    if (choice.contains("name")) return reference(builder_.value(graph, textField(choice, "name")));
    const auto [kind, value] = choiceOf(choice);
    if (kind == "as_none" || kind.empty()) return {};
    if (kind == "as_name" || (kind == "as_tensor" && value->is_string()))
        return reference(builder_.value(graph, asText(*value, "a name")));
    if (kind == "as_float") return realArgument(*value);
    if (kind == "as_scalar_type") return Argument::ofText("torch." + std::string(infoOf(dtypeFromExport(*value)).name));
    if (kind == "as_layout" || kind == "as_memory_format")
        return kind == "as_layout" ? enumName(*value, kLayouts) : enumName(*value, kOrders);
    if (kind == "as_device") {
        const Json& index = field(*value, "index");
        return Argument::ofText(std::string(textField(*value, "type")) + (index.is_null() ? "" : ":" + index.dump()));
    }
    return kind == "as_complex" || kind == "as_string_to_argument" ? plainArgument(*value) : argumentOf(*value, graph);
}

void ExportedGraphReader::readNode(const Json& record, GraphId graph) {
    Node node{
        .name = std::string(textField(record, "name")), .op = std::string(textField(record, "target")), .graph = graph};
    for (const Json& input : listField(record, "inputs")) {
        const auto [kind, value] = choiceOf(field(input, "arg"));
        addArgument(node, textField(input, "name"),
                    kind == "as_graph" ? Argument() : argumentOf(field(input, "arg"), graph));
        if (kind != "as_graph") continue;
        const GraphId body = builder_.addGraph(textField(*value, "name"), GraphKind::Body, graph);
        node.attributes.back().data = body;
        const bool outside = std::exchange(autocasts_, autocastsBody(node, autocasts_));
        read(field(*value, "graph"), body);
        autocasts_ = outside;
    }
    collectValues(argumentOf(listField(record, "outputs"), graph), node.outputs);
    for (ValueId& output : node.outputs) {
        const Value* value = output ? &builder_.model().values[output] : nullptr;
        if (value && (value->producer || value->kind == ValueKind::Input))
            throw Error("\"" + value->name + "\" is defined twice");
        if (value && node.name.empty()) node.name = value->name;
    }
    for (const auto& [key, value] : objectField(record, "metadata")) {
        const std::string& text = node.metadata.edit().emplace_back(key, displayText(value)).second;
        // Each entry is a key, a path and a class, and the last is the innermost module.
        const auto fields = key == "nn_module_stack" ? split(std::string_view(text).substr(text.rfind(';') + 1), ',')
                                                     : std::vector<std::string_view>();
        if (fields.size() >= 3) node.scope = builder_.scope(dottedSteps(fields[fields.size() - 2]));
    }
    if (autocasts_) node.metadata.edit().emplace_back(kAutocastKey, "on");
    if (node.name.empty() || node.name.starts_with("getitem")) {
        const std::vector<std::string_view> steps = split(node.op, '.');
        node.name = steps.size() > 3 ? steps[3] : "";
    }
    builder_.addNode(std::move(node));
}

void ExportedGraphReader::read(const Json& record, GraphId graph) {
    std::vector<ValueId> inputs;
    collectValues(argumentOf(listField(record, "inputs"), graph), inputs);
    for (const ValueId input : inputs) {
        if (input) builder_.addInput(input);
    }
    const Json::array_t& nodes = listField(record, "nodes");
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        if (i % 1024 == 0) progress_.report("Reading", i, nodes.size());
        readNode(nodes[i], graph);
    }
    std::vector<ValueId> outputs;
    collectValues(argumentOf(listField(record, "outputs"), graph), outputs);
    for (const ValueId output : outputs) {
        if (output) builder_.addOutput(graph, output);
    }
    readValues(record, graph);
    // The file declares some values that nothing makes or uses.
    for (const ValueId id : builder_.model().graphs[graph].values) {
        Value& value = builder_.model().values[id];
        if (!value.producer && value.kind == ValueKind::Intermediate && !value.declared->empty())
            value.kind = ValueKind::Weight;
    }
}

} // namespace shapescope::pytorch
