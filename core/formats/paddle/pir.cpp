#include <fmt/format.h>

#include "core/base/error.h"
#include "core/formats/paddle/programs.h"
#include "core/io/json_file.h"
#include "core/model/call_draft.h"
#include "core/model/decode.h"

namespace shapescope::paddle {
namespace {

std::string opName(std::string_view stored) {
    static constexpr auto kDialects =
        std::to_array<std::string_view>({"builtin", "pd_op", "cf", "custom_op", "pd_dist"});
    if (stored == "p") return "builtin.parameter";
    const std::size_t dot = std::min(stored.find('.'), stored.size());
    const auto dialect = static_cast<std::size_t>(parseInt(stored.substr(0, dot)).value_or(-1));
    return dialect < kDialects.size() ? std::string(kDialects.at(dialect)) + std::string(stored.substr(dot))
                                      : std::string(stored);
}

DeclaredType typeOfResult(const Json& record) {
    if (record.is_null()) return {};
    const std::string_view kind = textField(record, "#");
    if (kind.ends_with("t_vec") || kind.ends_with("t_dtensor_array"))
        return {.containers = {{Container::Kind::Sequence}}};
    if (!kind.ends_with("t_dtensor")) return {.containers = {{Container::Kind::Opaque}}};
    const Json::array_t& parts = listField(record, "D");
    if (parts.size() < 2 || !parts[1].is_array()) throw Error("a tensor's type has no sizes");
    const std::string_view element = textField(parts[0], "#");
    const std::string_view name = element.substr(std::min(element.size(), element.find("t_") + 2));
    DeclaredType type{findDType(name == "ui8" ? "u8" : name == "index" ? "i64" : name), std::vector<DeclaredDim>()};
    ModelBuilder::checkRank(parts[1].size());
    for (const Json& size : parts[1])
        type.shape->push_back(asInt(size, "a size") >= 0 ? DeclaredDim(size.get<Int>()) : DeclaredDim());
    return type;
}

Argument pirArgument(const Json& value) {
    if (value.is_object()) {
        const std::string_view kind = textField(value, "#");
        if (const std::string_view special = textField(value, "VD"); !special.empty())
            return Argument::ofReal(special == "INF" ? INFINITY : special == "-INF" ? -INFINITY : NAN);
        const Json& data = field(value, "D");
        if (kind.ends_with("a_f32") && data.is_number()) return Argument::ofReal(shortestDouble(data.get<float>()));
        if (kind.ends_with("a_scalar") && data.is_array() && data.size() == 2)
            return pirArgument(data[1]); // after its dtype
        return kind.ends_with("a_place") ? Argument() : pirArgument(data);
    }
    if (value.is_array()) {
        Argument list{Argument::Kind::List};
        for (const Json& item : value) list.items.push_back(pirArgument(item));
        return list;
    }
    if (value.is_boolean()) return Argument::ofBool(value.get<bool>());
    if (fitsInt(value)) return Argument::ofInteger(std::max(value.get<Int>(), -kMaxInt));
    return value.is_number()   ? Argument::ofReal(value.get<double>())
           : value.is_string() ? Argument::ofText(value.get<std::string>())
                               : Argument();
}

class PirReader {
public:
    PirReader(ModelBuilder& builder, const Progress& progress)
        : builder_(builder), model_(builder.model()), progress_(progress) {}

    void readRegion(const Json& region, GraphId graph) {
        for (const Json& block : listField(region, "blocks")) {
            for (const Json& argument : listField(block, "args")) {
                if (const ValueId input = define(argument, "#", graph)) builder_.addInput(input);
            }
            const Json::array_t& ops = listField(block, "ops");
            for (std::size_t i = 0; i < ops.size(); ++i) {
                if (i % 1024 == 0) progress_.report("Reading", i, ops.size());
                readOp(ops[i], graph);
            }
        }
    }

private:
    ValueId define(const Json& record, std::string_view key, GraphId graph) {
        const Int number = asInt(field(record, key), "a value's id").value_or(0);
        if (number == 0) return {};
        ValueId& id = values_[number];
        if (id) throw Error(fmt::format("the value {} is defined twice, or used before it is", number));
        id = builder_.newValue(graph, std::to_string(number));
        model_.values[id].declared = typeOfResult(field(record, "TT"));
        return id;
    }

    Argument operand(const Json& record, GraphId graph) {
        const Int number = asInt(field(record, "%"), "a value's id").value_or(0);
        if (number == 0) return {};
        ValueId& id = values_[number];
        if (!id) id = builder_.newValue(graph, std::to_string(number));
        return reference(id);
    }

    void readAttributes(const Json& op, Node& node) {
        for (const Json& attribute : listField(op, "A")) {
            if (attribute.is_string())
                addArgument(node, "name", pirArgument(attribute)); // a parameter's are by position
            if (!attribute.is_object()) continue;
            const std::string_view name = textField(attribute, "N");
            Argument value = pirArgument(field(attribute, "AT"));
            if (name == "struct_name") node.scope = builder_.scope(split(value.text, '/'));
            if (name != "struct_name" && name != "place" && name != "op_callstack")
                addArgument(node, name, std::move(value));
        }
    }

    void markEnds(const Node& node) {
        const Attribute* name = node.attribute("name") ? node.attribute("name") : node.attribute("output_name");
        const bool isOutput = node.op == "pd_op.fetch" || node.op == "cf.yield" || node.op == "builtin.shadow_output";
        const bool isInput = node.op == "pd_op.data" || node.op == "pd_op.feed";
        if (!isOutput && !isInput && node.op != "builtin.parameter") return;
        for (const ValueId id : isOutput ? node.inputs : node.outputs) {
            if (!id) continue;
            if (isOutput) builder_.addOutput(node.graph, id);
            if (isInput) builder_.addInput(id);
            Value& value = model_.values[id];
            if (!isOutput && !isInput) value.kind = ValueKind::Weight;
            if (name && value.metadata->empty())
                value.metadata.edit().emplace_back("name", asArgument(name->data).text);
        }
    }

    void readOp(const Json& op, GraphId graph) {
        Node node{.op = opName(textField(op, "#")), .graph = graph};
        for (const Json& input : listField(op, "I")) addArgument(node, "", operand(input, graph));
        readAttributes(op, node);
        const Json::array_t& regions = listField(op, "regions");
        for (std::size_t i = 0; i < regions.size(); ++i) {
            const std::string role = node.op == "pd_op.if" && i < 2 ? (i == 0 ? "then_branch" : "else_branch")
                                     : i == 0                       ? "body"
                                                                    : fmt::format("body_{}", i);
            const GraphId body = builder_.addGraph(role.substr(0, role.find("_branch")), GraphKind::Body, graph);
            readRegion(regions[i], body);
            node.attributes.push_back({role, body});
        }
        if (const Json& results = field(op, "O"); results.is_object()) {
            node.outputs.push_back(define(results, "%", graph));
        } else {
            for (const Json& result : listField(op, "O")) node.outputs.push_back(define(result, "%", graph));
        }
        node.name = fmt::format("{}_{}", node.op.substr(node.op.find('.') + 1), model_.graphs[graph].nodes.size());
        markEnds(node);
        builder_.addNode(std::move(node));
    }

    ModelBuilder& builder_;
    Model& model_;
    const Progress& progress_;
    std::unordered_map<Int, ValueId> values_;
};

} // namespace

void readPir(const InputFile& file, ModelBuilder& builder, const Progress& progress) {
    const Json root = parseJson(file.bytes());
    if (field(root, "program").is_null()) throw Error("the JSON has no \"program\"");
    builder.model().metadata.emplace_back("program", "PIR");
    for (const auto& [key, value] : objectField(root, "base_code")) {
        if (key != "magic") builder.model().metadata.emplace_back(key, displayText(value));
    }
    PirReader reader(builder, progress);
    for (const Json& region : listField(field(root, "program"), "regions"))
        reader.readRegion(region, Model::kMainGraph);
}

} // namespace shapescope::paddle
