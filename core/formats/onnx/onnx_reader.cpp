#include "core/formats/onnx/onnx_reader.h"

#include <fmt/format.h>
#include <algorithm>

#include "core/base/error.h"
#include "core/formats/onnx/entries.h"
#include "core/formats/onnx/fields.h"
#include "core/formats/onnx/module_path.h"
#include "core/formats/onnx/tensor_reader.h"
#include "core/model/decode.h"

namespace shapescope::onnx {
namespace {

using Slices = std::vector<std::string_view>;

std::string_view canonicalDomain(std::string_view domain) {
    return domain == "ai.onnx" ? std::string_view() : domain;
}

void readOpset(std::string_view bytes, std::map<std::string, Int>& opsets) {
    std::string domain;
    Int version = 0;
    for (Message message(bytes); message.next();) {
        if (message.field() == 1) domain = canonicalDomain(message.bytes());
        if (message.field() == 2) version = message.integer();
    }
    opsets[domain] = std::max(opsets[domain], version); // a domain may be imported twice
}

template <typename Item>
std::vector<Item>& listIn(Attribute::Data& data) {
    auto* list = std::get_if<std::vector<Item>>(&data);
    return list ? *list : data.emplace<std::vector<Item>>();
}

/// What an attribute of this AttributeType is when the writer left out its zero or empty value.
Attribute::Data emptyAttribute(Int kind) {
    if (kind == 1) return 0.0;
    if (kind == 2) return Int{0};
    if (kind == 3) return std::string();
    return std::vector<Int>();
}

class ModelReader {
public:
    ModelReader(std::string_view bytes, const std::filesystem::path& path, const Progress& progress)
        : file_(bytes), progress_(progress), tensors_(path, file_.data()), position_(file_.data()) {}

    Model read() {
        try {
            readModel();
        } catch (const protozero::end_of_buffer_exception&) {
            throw Error(
                fmt::format("the ONNX data is cut short or damaged: the part at byte {} runs past its end "
                            "(the file has {} bytes)",
                            position_ - file_.data(), file_.size()));
        } catch (const protozero::exception&) {
            throw Error(fmt::format("the ONNX data is damaged in the part at byte {}", position_ - file_.data()));
        }
        tensors_.addNotices(builder_);
        return builder_.finish();
    }

private:
    struct ValueInfo {
        std::string_view name;
        DeclaredType type;
        Metadata metadata;
    };
    using FunctionKey = std::array<std::string_view, 3>; // domain, name, overload

    Model& model() { return builder_.model(); }

    void readModel() {
        std::optional<std::string_view> graph;
        Slices functions;
        Slices training;
        std::map<std::string, Int> opsets;
        Int irVersion = 0;
        Metadata& metadata = model().metadata;
        for (Message message(file_); message.next(); position_ = message.position()) {
            switch (message.field()) {
                case model_field::IrVersion:
                    irVersion = message.integer();
                    metadata.emplace_back("ir_version", std::to_string(irVersion));
                    break;
                case model_field::Producer:
                    addMetadata(metadata, "producer", message.bytes());
                    break;
                case model_field::ProducerVersion:
                    addMetadata(metadata, "producer_version", message.bytes());
                    break;
                case model_field::Domain:
                    addMetadata(metadata, "domain", message.bytes());
                    break;
                case model_field::Version:
                    metadata.emplace_back("model_version", std::to_string(message.integer()));
                    break;
                case model_field::Doc:
                    addMetadata(metadata, "description", message.bytes());
                    break;
                case model_field::Graph:
                    graph = message.bytes();
                    break;
                case model_field::Opset:
                    readOpset(message.bytes(), opsets);
                    break;
                case model_field::Props:
                    metadata.emplace_back(readEntry(message.bytes()));
                    break;
                case model_field::Training:
                    training.push_back(message.bytes());
                    break;
                case model_field::Function:
                    functions.push_back(message.bytes());
                    break;
                default:
                    break;
            }
        }
        if (!graph) throw Error("not an ONNX model: it has no graph");
        if (opsets.empty() && irVersion > 0 && irVersion < 3) opsets[""] = 1; // imports came with IR version 3
        if (opsets.empty()) {
            builder_.notice(Severity::Warning, RuleId::NoOpset,
                            "The file imports no operator set, so the newest is assumed. It may be cut short.");
        }
        hasFunctions_ = !functions.empty();
        readGraph(*graph, GraphKind::Main, {}, "main");
        model().graphs[Model::kMainGraph].opsets = std::move(opsets);
        for (const std::string_view function : functions) readFunction(function);
        for (const std::string_view info : training) {
            for (Message message(info); message.next();) {
                if (message.field() <= 2) readGraph(message.bytes(), GraphKind::Body, Model::kMainGraph, "training");
            }
        }
        for (const auto& [node, key] : possibleCalls_) {
            if (const auto found = functions_.find(key); found != functions_.end())
                model().nodes[node].function = found->second;
        }
    }

    GraphId readGraph(std::string_view bytes, GraphKind kind, GraphId parent, std::string_view fallbackName) {
        // Names must be defined before they are used, which is not the order of the fields.
        std::array<Slices, graph_field::Props + 1> parts;
        for (Message message(bytes); message.next(); position_ = message.position()) {
            // The gaps in the numbering were once used for other things.
            const std::uint32_t field = message.field();
            if (field <= graph_field::Name || field == graph_field::Initializer ||
                (field >= graph_field::Doc && field < parts.size())) {
                parts[field].push_back(message.bytes());
            }
        }
        const Slices& names = parts[graph_field::Name];
        const GraphId id =
            builder_.addGraph(names.empty() || names.back().empty() ? fallbackName : names.back(), kind, parent);
        for (const std::string_view doc : parts[graph_field::Doc])
            addMetadata(model().graphs[id].metadata, "description", doc);
        for (const std::string_view entry : parts[graph_field::Props])
            model().graphs[id].metadata.emplace_back(readEntry(entry));
        if (kind == GraphKind::Main) {
            mainNodeCount_ = parts[graph_field::Node].size();
            // A little more, for bodies and for nodes with several results.
            const std::size_t nodes = mainNodeCount_ + mainNodeCount_ / 8;
            builder_.reserve(nodes, nodes + parts[graph_field::Initializer].size() + parts[graph_field::Input].size());
        }

        for (const std::string_view input : parts[graph_field::Input]) {
            ValueInfo info = readValueInfo(input);
            describe(addInput(id, info.name), std::move(info));
        }
        for (const std::string_view tensor : parts[graph_field::Initializer])
            addWeight(id, tensors_.tensor(at(tensor)));
        for (const std::string_view tensor : parts[graph_field::Sparse])
            addWeight(id, tensors_.sparseTensor(at(tensor)));
        std::erase_if(model().graphs[id].inputs,
                      [&](ValueId input) { return model().values[input].kind == ValueKind::Weight; });

        for (const std::string_view node : parts[graph_field::Node]) readNode(node, id);
        describeOwnValues(id, parts[graph_field::ValueInfo]);
        for (const std::string_view output : parts[graph_field::Output]) {
            ValueInfo info = readValueInfo(output);
            const ValueId value = builder_.addOutput(id, info.name);
            if (model().values[value].graph == id && model().values[value].kind == ValueKind::Output)
                describe(value, std::move(info));
        }
        for (const std::string_view annotation : parts[graph_field::Quantisation]) readAnnotation(annotation, id);
        return id;
    }

    void readFunction(std::string_view bytes) {
        std::array<Slices, function_field::Props + 1> parts;
        for (Message message(at(bytes)); message.next();) {
            const std::uint32_t field = message.field();
            if (field == function_field::Name || (field >= function_field::Input && field < parts.size())) {
                parts[field].push_back(message.bytes());
            }
        }
        const auto text = [&](std::uint32_t field) {
            return parts[field].empty() ? std::string_view() : parts[field].back();
        };
        const GraphId id = builder_.addGraph(text(function_field::Name), GraphKind::Function);
        functions_[{canonicalDomain(text(function_field::Domain)), text(function_field::Name),
                    text(function_field::Overload)}] = id;

        Graph& graph = model().graphs[id];
        addMetadata(graph.metadata, "domain", text(function_field::Domain));
        addMetadata(graph.metadata, "overload", text(function_field::Overload));
        addMetadata(graph.metadata, "description", text(function_field::Doc));
        for (const std::string_view entry : parts[function_field::Props]) graph.metadata.emplace_back(readEntry(entry));
        for (const std::string_view opset : parts[function_field::Opset]) readOpset(opset, graph.opsets);

        for (const std::string_view name : parts[function_field::Input]) addInput(id, name);
        for (const std::string_view attribute : parts[function_field::Default]) {
            Attribute read = readAttribute(attribute, id);
            model().graphs[id].defaults.push_back(std::move(read));
        }
        for (const std::string_view node : parts[function_field::Node]) readNode(node, id);
        describeOwnValues(id, parts[function_field::ValueInfo]);
        for (const std::string_view name : parts[function_field::Output]) builder_.addOutput(id, name);
    }

    void readNode(std::string_view bytes, GraphId graph) {
        if (model().nodes.size() % 4096 == 0) progress_.report("Reading", model().nodes.size(), mainNodeCount_);
        Node node{.graph = graph};
        Slices inputs;
        Slices outputs;
        inputs.reserve(4);
        std::string_view name;
        std::string_view nameScopes;
        FunctionKey callee;
        for (Message message(at(bytes)); message.next();) {
            switch (message.field()) {
                case node_field::Input:
                    inputs.push_back(message.bytes());
                    break;
                case node_field::Output:
                    outputs.push_back(message.bytes());
                    break;
                case node_field::Name:
                    node.name = name = message.bytes();
                    break;
                case node_field::Op:
                    node.op = callee[1] = message.bytes();
                    break;
                case node_field::Domain:
                    callee[0] = canonicalDomain(message.bytes());
                    node.domain = std::string(callee[0]);
                    break;
                case node_field::Overload:
                    addMetadata(node.metadata.edit(), "overload", callee[2] = message.bytes());
                    break;
                case node_field::Attribute:
                    node.attributes.push_back(readAttribute(message.bytes(), graph));
                    break;
                case node_field::Doc:
                    addMetadata(node.metadata.edit(), "description", message.bytes());
                    break;
                case node_field::Props: {
                    const auto entry = readEntry(message.bytes());
                    if (entry.first == "pkg.torch.onnx.name_scopes") nameScopes = entry.second;
                    node.metadata.edit().emplace_back(entry);
                    break;
                }
                default:
                    break;
            }
        }
        node.scope = builder_.scope(modulePath(name, nameScopes));
        const bool isConstant = node.op == "Constant" && node.domain->empty() && node.attributes.size() == 1;
        TensorPtr constant = isConstant ? asTensor(node.attributes[0].data) : nullptr;
        const NodeId id = builder_.addNode(std::move(node), inputs, outputs);
        if (constant && outputs.size() == 1 && !outputs[0].empty()) {
            model().values[model().nodes[id].outputs[0]].constant = std::move(constant);
        }
        if (hasFunctions_) possibleCalls_.emplace_back(id, callee);
    }

    Attribute readAttribute(std::string_view bytes, GraphId graph) {
        namespace field = attribute_field;
        std::string_view name;
        std::string_view reference;
        std::optional<Attribute::Data> found;
        Int kind = 0;
        const auto data = [&]() -> Attribute::Data& { return found ? *found : found.emplace(); };
        const auto body = [&](std::string_view part) { return readGraph(part, GraphKind::Body, graph, name); };
        const auto type = [&](std::string_view part) {
            return std::make_shared<const DeclaredType>(tensors_.type(part));
        };
        for (Message message(bytes); message.next();) {
            switch (message.field()) {
                case field::Name:
                    name = message.bytes();
                    break;
                case field::Kind:
                    kind = message.integer();
                    break;
                case field::Reference:
                    reference = message.bytes();
                    break;
                case field::Float:
                    found = shortestDouble(message.real());
                    break;
                case field::Integer:
                    found = message.integer();
                    break;
                case field::String:
                    found = std::string(message.bytes());
                    break;
                case field::Tensor:
                    found = tensors_.tensor(message.bytes()).tensor;
                    break;
                case field::Sparse:
                    found = tensors_.sparseTensor(message.bytes()).tensor;
                    break;
                case field::Graph:
                    found = body(message.bytes());
                    break;
                case field::Type:
                    found = type(message.bytes());
                    break;
                case field::Floats:
                    message.appendFloats(listIn<double>(data()));
                    break;
                case field::Integers:
                    message.appendIntegers(listIn<Int>(data()));
                    break;
                case field::Strings:
                    listIn<std::string>(data()).emplace_back(message.bytes());
                    break;
                case field::Tensors:
                    listIn<TensorPtr>(data()).push_back(tensors_.tensor(message.bytes()).tensor);
                    break;
                case field::Sparses:
                    listIn<TensorPtr>(data()).push_back(tensors_.sparseTensor(message.bytes()).tensor);
                    break;
                case field::Graphs:
                    listIn<GraphId>(data()).push_back(body(message.bytes()));
                    break;
                case field::Types:
                    listIn<TypePtr>(data()).push_back(type(message.bytes()));
                    break;
                default:
                    break;
            }
        }
        if (!reference.empty()) return {std::string(name), AttributeReference{std::string(reference)}};
        if (!found) return {std::string(name), emptyAttribute(kind)};
        if (auto* reals = std::get_if<std::vector<double>>(&*found)) {
            for (double& real : *reals) real = shortestDouble(static_cast<float>(real));
        }
        return {std::string(name), std::move(*found)};
    }

    ValueInfo readValueInfo(std::string_view bytes) {
        ValueInfo info;
        for (Message message(at(bytes)); message.next();) {
            if (message.field() == 1) info.name = message.bytes();
            if (message.field() == 2) info.type = tensors_.type(message.bytes());
            if (message.field() == 3) addMetadata(info.metadata, "description", message.bytes());
            if (message.field() == 4) info.metadata.emplace_back(readEntry(message.bytes()));
        }
        return info;
    }

    void readAnnotation(std::string_view bytes, GraphId graph) {
        ValueId value;
        for (Message message(at(bytes)); message.next();) {
            if (message.field() == 1) value = builder_.findOwnValue(graph, message.bytes());
            if (message.field() == 2 && value)
                model().values[value].metadata.edit().emplace_back(readEntry(message.bytes()));
        }
    }

    ValueId addInput(GraphId graph, std::string_view name) {
        const ValueId id = builder_.value(graph, name);
        model().values[id].kind = ValueKind::Input;
        model().graphs[graph].inputs.push_back(id);
        return id;
    }

    void addWeight(GraphId graph, NamedTensor weight) {
        Value& value = model().values[builder_.value(graph, weight.name)];
        value.kind = ValueKind::Weight;
        value.declared = {};
        value.constant = std::move(weight.tensor);
        value.metadata = std::move(weight.metadata);
    }

    void describe(ValueId id, ValueInfo&& info) {
        Value& value = model().values[id];
        if (info.type.shape || (!value.declared->shape && !info.type.empty())) value.declared = std::move(info.type);
        if (!info.metadata.empty()) value.metadata = std::move(info.metadata);
    }

    void describeOwnValues(GraphId graph, const Slices& infos) {
        for (const std::string_view bytes : infos) {
            ValueInfo info = readValueInfo(bytes);
            const ValueId id = builder_.findOwnValue(graph, info.name);
            if (!id) continue;
            const Value& value = model().values[id];
            if (value.kind == ValueKind::Weight || !value.declared->empty()) info.type = {};
            describe(id, std::move(info));
        }
    }

    /// Remembers where reading is, for the message if this part turns out to be damaged.
    std::string_view at(std::string_view part) {
        position_ = part.data();
        return part;
    }

    std::string_view file_;
    const Progress& progress_;
    ModelBuilder builder_{"onnx"};
    TensorReader tensors_;
    const char* position_;
    std::size_t mainNodeCount_ = 0;
    bool hasFunctions_ = false;
    std::map<FunctionKey, GraphId> functions_;
    std::vector<std::pair<NodeId, FunctionKey>> possibleCalls_;
};

} // namespace

Model read(const InputFile& file, const Progress& progress) {
    return readBytes(file.bytes(), file.path(), progress);
}

Model readBytes(std::string_view bytes, const std::filesystem::path& path, const Progress& progress) {
    return ModelReader(bytes, path, progress).read();
}

} // namespace shapescope::onnx
