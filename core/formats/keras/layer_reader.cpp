#include "core/formats/keras/layer_reader.h"

#include <fmt/format.h>
#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/keras/settings.h"
#include "core/formats/keras/weight_shelf.h"
#include "core/model/call_draft.h"

// A node is one call of a layer, and its attributes are the call's arguments, the layer's settings and its weights. A
// model inside a model is a function. The layer inside a TimeDistributed is a body.

namespace shapescope::keras {
namespace {

const Json& layersOf(const Json& model) {
    static const Json kNone;
    const Json& settings = model.is_object() ? field(model, "config") : kNone;
    return settings.is_object() ? field(settings, "layers") : settings;
}

bool isSequential(const Json& model) {
    const Json& settings = field(model, "config");
    return !settings.is_object() || field(settings, "output_layers").is_null();
}

std::string_view nameOfLayer(const Json& layer) {
    return textField(field(layer, "name").is_null() ? field(layer, "config") : layer, "name");
}

DeclaredType inputTypeOf(const Json& layer) {
    const Json& settings = field(layer, "config");
    const std::string dtype = computingDType(settings);
    return typeFrom(field(settings, field(settings, "batch_shape").is_null() ? "batch_input_shape" : "batch_shape"),
                    dtype.empty() ? "float32" : dtype);
}

std::string idOfResult(std::string_view layer, Int call, Int result) {
    return fmt::format("{}{}{}", layer, call == 0 ? "" : fmt::format("@{}", call),
                       result == 0 ? "" : fmt::format(":{}", result));
}

void forEachReference(const Json& value, const std::function<void(const Reference&)>& visit) {
    if (const std::optional<Reference> found = referenceIn(value)) {
        visit(*found);
        if (value.is_array() && value.size() == 4) forEachReference(value[3], visit);
    } else if (value.is_structured()) {
        for (const Json& item : value) forEachReference(item, visit);
    }
}

/// What all the graphs of a file share.
struct Workshop {
    ModelBuilder& builder;
    const Listing& listing;
    WeightShelf shelf;
    const Progress& progress;
    Int resultsLeft = 4'000'000;
};

class LayerGraph {
public:
    LayerGraph(Workshop& shop, const Json& model, GraphId graph, std::string group)
        : shop_(shop), builder_(shop.builder), model_(model), graph_(graph), place_{std::move(group)} {}

    void read() {
        if (isSequential(model_)) return readSequence();
        for (const Json& layer : layersOf(model_)) {
            if (!layers_.try_emplace(nameOfLayer(layer), Calls{&layer}).second)
                throw Error(fmt::format("two layers are called \"{}\"", shortened(nameOfLayer(layer), 80)));
        }
        for (const Json& layer : layersOf(model_)) {
            forEachReference(field(layer, "inbound_nodes"), [&](const Reference& each) { noteUse(each); });
        }
        const Json& settings = field(model_, "config");
        forEachReference(field(settings, "input_layers"), [&](const Reference& each) {
            if (layers_.contains(each.layer)) addInput(each.layer, inputTypeOf(*layers_.at(each.layer).layer));
        });
        std::vector<ValueId> outputs;
        forEachReference(field(settings, "output_layers"),
                         [&](const Reference& each) { outputs.push_back(outputFor(each)); });
        for (const Json& layer : layersOf(model_)) readCalls(layer);
        for (const ValueId output : outputs) builder_.addOutput(graph_, output);
    }

private:
    struct Calls {
        const Json* layer;
        Int lowest = kMaxInt; ///< of the numbers by which other layers refer to its calls
        Int highest = 0;
        Int results = 1; ///< as many as the references show
        bool isOfKeras3 = false;
    };

    /// What the calls of one layer have in common.
    struct Template {
        const Json& layer;
        std::string group;
        GraphId function = {};
        std::vector<std::pair<std::string, ValueId>> weights = {};
    };

    void noteUse(const Reference& use) {
        const auto found = layers_.find(use.layer);
        if (found == layers_.end()) return;
        Calls& calls = found->second;
        calls = {calls.layer, std::min(calls.lowest, use.call), std::max(calls.highest, use.call),
                 std::max(calls.results, std::min(use.result, kMaxInt - 1) + 1), use.recorded != nullptr};
    }

    /// Most versions count building a model as its first call, although the file does not list that one.
    static Int firstCallOf(const Calls& calls) {
        if (!hasLayers(*calls.layer) || calls.lowest == 0) return 0;
        const bool runsPast = calls.highest >= std::ssize(listField(*calls.layer, "inbound_nodes"));
        return runsPast || !calls.isOfKeras3 ? 1 : 0;
    }

    ValueId valueFor(const Reference& use) {
        const auto found = layers_.find(use.layer);
        if (found == layers_.end() && !use.recorded) return {};
        const Int call = use.call - (found == layers_.end() ? 0 : firstCallOf(found->second));
        const ValueId id = builder_.value(graph_, idOfResult(use.layer, call, use.result));
        DeclaredType& declared = builder_.model().values[id].declared.edit();
        if (use.recorded && declared.empty())
            declared = typeFrom(field(*use.recorded, "shape"), textField(*use.recorded, "dtype"));
        return id;
    }

    ValueId outputFor(const Reference& use) {
        Int call = use.call;
        if (const auto found = layers_.find(use.layer); found != layers_.end()) {
            Calls& calls = found->second;
            calls.results = std::max(calls.results, std::min(use.result, kMaxInt - 1) + 1);
            const Json::array_t& listed = listField(*calls.layer, "inbound_nodes");
            const bool isOfKeras3 = !listed.empty() && listed.front().contains("args");
            const bool countsBuilding =
                hasLayers(*calls.layer) && (isOfKeras3 ? !isSequential(*calls.layer) : calls.lowest != 0);
            if (countsBuilding && call > 0) --call;
        }
        return builder_.value(graph_, idOfResult(use.layer, call, use.result));
    }

    ValueId addInput(std::string_view name, DeclaredType type) {
        const ValueId id = builder_.value(graph_, name);
        if (builder_.model().values[id].kind == ValueKind::Input) return id;
        builder_.model().values[id].declared = std::move(type);
        builder_.addInput(id);
        return id;
    }

    /// It may have no InputLayer, but a shape on its first layer or from when it was built.
    ValueId inputOfSequence(const Json& first) {
        const std::string_view name = nameOfLayer(first);
        DeclaredType type = inputTypeOf(first);
        if (textField(first, "class_name") == "InputLayer") return addInput(name, type);
        const Json& settings = field(model_, "config");
        if (!type.shape && settings.is_object()) type.shape = typeFrom(field(settings, "build_input_shape"), "").shape;
        return addInput(fmt::format("{}_input", name), type);
    }

    void readSequence() {
        if (layersOf(model_).empty()) throw Error("a Sequential has no layers");
        ValueId last = inputOfSequence(layersOf(model_).front());
        for (const Json& layer : layersOf(model_)) {
            if (textField(layer, "class_name") == "InputLayer") continue;
            const std::string_view name = nameOfLayer(layer);
            Node node;
            addArgument(node, "", reference(last));
            last =
                addCall(templateOf(layer, name, shop_.shelf.groupOf(layer, name, place_)), std::move(node), name, 0, 1)
                    .front();
        }
        builder_.addOutput(graph_, last);
    }

    void readCalls(const Json& layer) {
        const std::string_view name = nameOfLayer(layer);
        if (domainOf(layer) == "ops") return addCalls({layer, ""}, name);
        if (textField(layer, "class_name") != "InputLayer")
            addCalls(templateOf(layer, name, shop_.shelf.groupOf(layer, name, place_)), name);
    }

    void addCalls(const Template& common, std::string_view name) {
        const Json::array_t& listed = listField(common.layer, "inbound_nodes");
        for (Int call = 0; const Json& arguments : listed)
            addCall(common, callOf(arguments), name, call++, layers_.at(name).results);
    }

    Node callOf(const Json& arguments) {
        const Resolver resolve = [this](const Reference& use) { return valueFor(use); };
        Node node;
        const Json* named = &arguments;
        if (arguments.is_object() && arguments.contains("args")) {
            for (const Json& each : listField(arguments, "args")) addArgument(node, "", argumentFrom(each, resolve));
            named = &field(arguments, "kwargs");
        } else {
            // Each tensor of the first argument repeats the named ones.
            const bool isOne = arguments.is_array() && arguments.size() == 1;
            addArgument(node, "", argumentFrom(isOne ? arguments.front() : arguments, resolve));
            while (named->is_structured() && !named->empty() && !(named->is_array() && named->front().is_string()))
                named = &named->back();
            if (!named->is_array() || named->size() != 4) return node;
            named = &named->back();
        }
        if (!named->is_object()) return node;
        for (const auto& [key, value] : named->items()) {
            const bool matters = !value.is_null() && !key.empty() && key != "name" && !parseInt(key);
            if (matters) addArgument(node, key, argumentFrom(value, resolve));
        }
        return node;
    }

    static bool wrapsLayer(const Json& layer) {
        return hasWord("TimeDistributed SpectralNormalization", textField(layer, "class_name")) &&
               field(field(layer, "config"), "layer").is_object();
    }

    Template templateOf(const Json& layer, std::string_view name, std::string group) {
        shop_.progress.throwIfCancelled();
        Template common{layer, std::move(group)};
        const Json& inner = wrapsLayer(layer) ? field(field(layer, "config"), "layer") : layer;
        const std::string place = wrapsLayer(layer) ? shop_.shelf.groupOfWrapped(common.group) : common.group;
        if (hasLayers(inner)) {
            common.function = builder_.addGraph(name, GraphKind::Function);
            LayerGraph(shop_, inner, common.function, place).read();
            return common;
        }
        for (const WeightShelf::Weight& weight : shop_.shelf.take(inner, name, place)) {
            const ValueId id = builder_.newValue(graph_, weight.path);
            builder_.addWeight(id, shop_.listing.datasets.at(weight.path));
            builder_.model().values[id].metadata.edit().emplace_back("name", fmt::format("{}/{}", name, weight.role));
            common.weights.emplace_back(weight.role, id);
        }
        return common;
    }

    /// Gives a node that has its arguments all the rest, except for its results.
    static void describe(Node& node, const Json& layer, const Template& common) {
        node.op = textField(layer, "class_name");
        node.domain.edit() = domainOf(layer);
        node.function = common.function;
        if (common.function) {
            // A mask or a flag is no input of the function.
            const Attribute* first = node.attribute("0");
            Argument tensors = first ? asArgument(first->data) : Argument();
            node.inputs.resize(std::min(node.inputs.size(), inputsIn(tensors)));
            node.attributes = {{"inputs", asAttribute(std::move(tensors))}};
            return;
        }
        addSettings(layer, node);
        for (const auto& [role, id] : common.weights) {
            std::erase_if(node.attributes, [&, key = role](const Attribute& each) {
                return each.name == key && !std::holds_alternative<ArgumentPtr>(each.data);
            });
            addArgument(node, role, reference(id));
        }
    }

    static std::size_t inputsIn(const Argument& argument) {
        std::size_t count = argument.kind == Argument::Kind::Input ? 1 : 0;
        for (const Argument& item : argument.items) count += inputsIn(item);
        return count;
    }

    GraphId addWrapped(const Template& common, std::string_view name) {
        const GraphId body = builder_.addGraph(fmt::format("{} layer", name), GraphKind::Body, graph_);
        const Json& layer = field(field(common.layer, "config"), "layer");
        const ValueId input = builder_.newValue(body, "step");
        builder_.addInput(input);
        Node node{
            .name = std::string(nameOfLayer(layer)), .graph = body, .outputs = {builder_.newValue(body, "result")}};
        addArgument(node, "", reference(input));
        describe(node, layer, common);
        builder_.addOutput(body, node.outputs.front());
        builder_.addNode(std::move(node));
        return body;
    }

    std::vector<ValueId> addCall(const Template& common, Node node, std::string_view name, Int call, Int results) {
        node.name = idOfResult(name, call, 0);
        node.graph = graph_;
        node.scope = builder_.scope(std::array{name});
        describe(node, common.layer, wrapsLayer(common.layer) ? Template{common.layer, ""} : common);
        if (wrapsLayer(common.layer)) node.attributes.push_back({"body", addWrapped(common, name)});
        const Int count = std::max(
            results, node.function ? std::ssize(builder_.model().graphs[node.function].outputs) : resultCountOf(node));
        constexpr Int kMostResults = 4096;
        shop_.resultsLeft -= std::min(count, kMostResults) + std::ssize(node.attributes);
        if (count > kMostResults || shop_.resultsLeft < 0) throw Error("its calls have too many results and settings");
        for (Int result = 0; result < count; ++result) {
            const ValueId id = builder_.value(graph_, idOfResult(name, call, result));
            const Value& value = builder_.model().values[id];
            if (value.producer || value.kind == ValueKind::Input)
                throw Error(fmt::format("two layers are called \"{}\"", shortened(name, 80)));
            node.outputs.push_back(id);
        }
        if (node.op == "Lambda") declareLambda(common.layer, builder_.model().values[node.outputs.front()]);
        return builder_.model().nodes[builder_.addNode(std::move(node))].outputs;
    }

    /// Its stated shape leaves the batch out.
    static void declareLambda(const Json& layer, Value& result) {
        const Argument stated = argumentFrom(field(field(layer, "config"), "output_shape"));
        const auto isSize = [](const Argument& size) {
            return size.kind == Argument::Kind::Integer || size.kind == Argument::Kind::None;
        };
        if (!result.declared->empty() || stated.items.empty() || !std::ranges::all_of(stated.items, isSize)) return;
        DeclaredType type = typeFrom(field(field(layer, "config"), "output_shape"), "");
        type.shape->insert(type.shape->begin(), DeclaredDim());
        result.declared = std::move(type);
    }

    Workshop& shop_;
    ModelBuilder& builder_;
    const Json& model_;
    GraphId graph_;
    WeightShelf::Place place_;
    std::map<std::string_view, Calls> layers_;
};

} // namespace

bool hasLayers(const Json& model) {
    const Json& layers = layersOf(model);
    const auto isLayer = [](const Json& each) { return each.is_object() && each.contains("class_name"); };
    if (!layers.is_array() || layers.empty() || !std::ranges::all_of(layers, isLayer)) return false;
    return !isSequential(model) || textField(model, "class_name") == "Sequential";
}

void addLayers(const Json& model, const Listing& listing, ModelBuilder& builder, const Progress& progress) {
    const Json& settings = field(model, "config");
    const GraphId graph = builder.addGraph(settings.is_object() ? textField(settings, "name") : "", GraphKind::Main);
    Workshop shop{builder, listing, WeightShelf(listing), progress};
    LayerGraph(shop, model, graph, "").read();
    for (const std::string& path : shop.shelf.rest())
        builder.addWeight(builder.newValue(graph, path), listing.datasets.at(path));
}

} // namespace shapescope::keras
