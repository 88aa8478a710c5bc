#include "core/formats/openvino/net_reader.h"

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/formats/openvino/bodies.h"
#include "core/formats/openvino/layer_text.h"
#include "core/model/remarks.h"

namespace shapescope::openvino {
namespace {

std::string idOfPort(pugi::xml_attribute layer, pugi::xml_attribute port) {
    return fmt::format("{}:{}", layer.value(), port.value());
}

class NetReader {
public:
    NetReader(WeightFile& weights, const Progress& progress) : weights_(weights), progress_(progress) {}

    Model read(pugi::xml_node net) {
        const GraphId graph = builder_.addGraph(net.attribute("name").value(), GraphKind::Main);
        const Ends ends = readLayers(net, graph);
        if (builder_.model().nodes.empty()) throw Error("this OpenVINO model has no layers");
        for (const pugi::xml_node layer : net.child("layers").children("layer")) {
            const Int id = layer.attribute("id").as_llong();
            const auto parameter = ends.parameters.find(id);
            if (parameter != ends.parameters.end() &&
                builder_.model().values[parameter->second].kind != ValueKind::Input)
                builder_.addInput(parameter->second);
        }
        for (const pugi::xml_node layer : net.child("layers").children("layer")) {
            const auto result = ends.results.find(layer.attribute("id").as_llong());
            if (result != ends.results.end() && result->second) builder_.addOutput(graph, result->second);
        }
        adoptRenamedLayers();
        builder_.model().metadata.emplace_back("IR version", net.attribute("version").value());
        for (const char* notes : {"rt_info", "meta_data"}) addNotes(net.child(notes), "", 0);
        weights_.report(builder_, "constants have no values, and shapes that need them are only as declared");
        return builder_.finish();
    }

private:
    using Sources = std::unordered_map<std::string, std::string>;

    Ends readLayers(pugi::xml_node net, GraphId graph) {
        Sources sources;
        for (const pugi::xml_node edge : net.child("edges").children("edge")) {
            sources[idOfPort(edge.attribute("to-layer"), edge.attribute("to-port"))] =
                idOfPort(edge.attribute("from-layer"), edge.attribute("from-port"));
        }
        Ends ends{graph};
        for (const pugi::xml_node layer : net.child("layers").children("layer")) {
            progress_.throwIfCancelled();
            readLayer(layer, sources, ends);
        }
        return ends;
    }

    void readLayer(pugi::xml_node layer, const Sources& sources, Ends& ends) {
        const std::string_view name = layer.attribute("name").value();
        Node node{.name = std::string(name), .op = layer.attribute("type").value(), .graph = ends.graph};
        if (node.op.empty()) throw Error(fmt::format("the layer \"{}\" has no type", shortened(name, 80)));
        for (const pugi::xml_node port : layer.child("input").children("port")) {
            const auto source = sources.find(idOfPort(layer.attribute("id"), port.attribute("id")));
            node.inputs.push_back(source == sources.end() ? ValueId() : builder_.value(ends.graph, source->second));
        }
        for (const pugi::xml_node port : layer.child("output").children("port"))
            node.outputs.push_back(addResult(layer, port, ends.graph));
        addAttributes(layer, node);
        const Int id = layer.attribute("id").as_llong();
        const bool hasOneResult = node.outputs.size() == 1;
        if (node.op == "Const" && hasOneResult) {
            addConstant(layer.child("data"), node.outputs[0]);
        } else if (node.op == "Parameter" && hasOneResult) {
            declareParameter(layer, node.outputs[0]);
            ends.parameters[id] = node.outputs[0];
        } else if (node.op == "Result" && !node.inputs.empty()) {
            ends.results[id] = node.inputs[0];
        } else {
            node.scope = builder_.scope(modulesOf(name));
        }
        if (node.op == "ReadValue") declarePast(layer.child("data"));
        addBodies(layer, node);
        builder_.addNode(std::move(node));
    }

    ValueId addResult(pugi::xml_node layer, pugi::xml_node port, GraphId graph) {
        const ValueId id = builder_.value(graph, idOfPort(layer.attribute("id"), port.attribute("id")));
        Value& value = builder_.model().values[id];
        if (!value.metadata->empty())
            throw Error(fmt::format("two layers have the port {}", shortened(value.name, 80)));
        value.declared = typeOfPort(port);
        const std::string_view names = port.attribute("names").value();
        const std::string_view first = names.substr(0, names.find(','));
        const bool goesByLayer =
            first.empty() || parseInt(first) || layer.attribute("type").value() == std::string_view("Parameter");
        value.metadata.edit().emplace_back("name", goesByLayer ? layer.attribute("name").value() : first);
        return id;
    }

    void addConstant(pugi::xml_node data, ValueId id) {
        StoredTensor tensor{dtypeOf(data.attribute("element_type").value())};
        if (tensor.dtype == DType::Unknown) tensor.dtype = builder_.model().values[id].declared->dtype;
        const auto shape = data.attribute("shape") ? shapeFrom(data.attribute("shape").value(), "", nullptr)
                                                   : builder_.model().values[id].declared->shape;
        for (const DeclaredDim& size : shape.value_or(std::vector<DeclaredDim>()))
            tensor.dims.push_back(std::holds_alternative<Int>(size) ? std::get<Int>(size) : -1);
        const Int offset = data.attribute("offset").as_llong();
        weights_.place(tensor, offset);
        const auto bytes = std::pair(offset, bytesOf(tensor.dtype, tensor.elementCount()).value_or(0));
        stateConstant(builder_, id, std::move(tensor));
        Value& value = builder_.model().values[id];
        if (value.kind != ValueKind::Weight) return;
        const auto [first, isNew] = stored_.try_emplace(bytes, id);
        if (!isNew) markTied(value, builder_.model().values[first->second].name);
    }

    void declareParameter(pugi::xml_node layer, ValueId id) {
        const pugi::xml_node data = layer.child("data");
        Model* model = builder_.model().values[id].graph == Model::kMainGraph ? &builder_.model() : nullptr;
        DeclaredType& declared = builder_.model().values[id].declared.edit();
        if (data.attribute("shape"))
            declared.shape = shapeFrom(data.attribute("shape").value(), layer.attribute("name").value(), model);
        if (data.attribute("element_type")) declared.dtype = dtypeOf(data.attribute("element_type").value());
    }

    /// The cache of a language model is a state, so no input has its length.
    void declarePast(pugi::xml_node data) {
        const bool isCache = std::string_view(data.attribute("variable_id").value()).starts_with("past");
        if (isCache && !std::exchange(hasPast_, true)) builder_.model().symbols.push_back({.name = "past", .min = 0});
    }

    void addBodies(pugi::xml_node layer, Node& node) {
        const auto readBody = [&](const char* role) {
            const GraphId body = builder_.addGraph(fmt::format("{} {}", node.name, role), GraphKind::Body, node.graph);
            node.attributes.push_back({role, body});
            return readLayers(layer.child(role), body);
        };
        if (layer.child("body")) tieLoop(layer, readBody("body"), builder_, node);
        if (layer.child("then_body")) tieBranch(layer, layer.child("then_port_map"), readBody("then_body"), builder_);
        if (layer.child("else_body")) tieBranch(layer, layer.child("else_port_map"), readBody("else_body"), builder_);
    }

    /// A layer that gives an output is named after that, and so has lost its modules. It joins a layer that reads it.
    void adoptRenamedLayers() {
        Model& model = builder_.model();
        for (const Node& reader : model.nodes) {
            for (const ValueId input : reader.inputs) {
                const NodeId maker =
                    input && model.values[input].kind == ValueKind::Output ? model.values[input].producer : NodeId();
                if (maker && !model.nodes[maker].scope) model.nodes[maker].scope = reader.scope;
            }
        }
    }

    void addNotes(pugi::xml_node parent, const std::string& path, int depth) {
        constexpr int kDeepest = 4;
        constexpr std::size_t kMostNotes = 1000;
        Metadata& metadata = builder_.model().metadata;
        for (const pugi::xml_node note : parent.children()) {
            if (depth == kDeepest || metadata.size() >= kMostNotes) return;
            const std::string key = path + shortened(note.attribute("name").as_string(note.name()), 80);
            if (note.attribute("value")) metadata.emplace_back(key, shortened(note.attribute("value").value(), 2000));
            addNotes(note, key + ".", depth + 1);
        }
    }

    WeightFile& weights_;
    const Progress& progress_;
    ModelBuilder builder_{"openvino"};
    std::map<std::pair<Int, Int>, ValueId> stored_; ///< the first weight at each offset and length
    bool hasPast_ = false;
};

} // namespace

Model modelOfNet(pugi::xml_node net, WeightFile& weights, const Progress& progress) {
    return NetReader(weights, progress).read(net);
}

} // namespace shapescope::openvino
