#include "core/formats/coreml/network_reader.h"

#include <fmt/format.h>
#include <set>

#include "core/base/error.h"
#include "core/formats/coreml/layer_schema.h"
#include "core/formats/coreml/records.h"
#include "core/model/call_draft.h"

namespace shapescope::coreml {
namespace {

using BlobNames = std::set<std::string, std::less<>>;

LayerParameters parametersOf(std::string_view layer, Workshop& shop) {
    constexpr std::uint32_t kFirstKind = 100;
    for (Message message(layer); message.next();) {
        if (message.field() >= kFirstKind) return parametersFrom(message.field(), message.bytes(), shop);
    }
    throw Error(fmt::format("the layer \"{}\" is of no kind", shortened(recordAt(layer, 1), 80)));
}

class NetworkReader {
public:
    NetworkReader(Workshop& shop, bool isRank5) : shop_(shop), isRank5_(isRank5) {}

    void addLayers(std::string_view network, Names& names) {
        for (const std::string_view layer : recordsAt(network, 1)) addLayer(layer, names);
    }

private:
    void addLayer(std::string_view bytes, Names& names) {
        shop_.progress.throwIfCancelled();
        LayerParameters layer = parametersOf(bytes, shop_);
        Node node{.name = std::string(recordAt(bytes, 1)),
                  .op = layer.kind,
                  .domain = std::string("layer"),
                  .graph = names.graph,
                  .scope = names.module};
        for (const std::string_view blob : recordsAt(bytes, 2))
            addArgument(node, "", reference(names.use(shop_, blob)));
        if (layer.kind == "branch") addBranches(layer, node, names);
        if (layer.kind == "loop") addLoop(layer, node, names);
        for (const std::string_view blob : recordsAt(bytes, 3)) node.outputs.push_back(names.define(shop_, blob));
        for (auto& [name, tensor] : layer.weights) {
            if (layer.kind.starts_with("loadConstant") && !node.outputs.empty()) {
                stateConstant(shop_.builder, node.outputs[0], std::move(tensor));
                continue;
            }
            const ValueId id = shop_.newValue(names.graph, node.name + "." + name);
            shop_.builder.addWeight(id, std::move(tensor));
            addArgument(node, name, reference(id));
        }
        for (auto& [name, setting] : layer.settings) addArgument(node, name, std::move(setting));
        if (isRank5_) node.attributes.push_back({"rank5", Int{1}});
        shop_.builder.addNode(std::move(node));
    }

    Names bodyOf(Node& node, const char* role, Names& outer) {
        const GraphId graph =
            shop_.builder.addGraph(fmt::format("{} {}", node.name, role), GraphKind::Body, outer.graph);
        node.attributes.push_back({role, graph});
        return {graph, {}, &outer};
    }

    /// Blobs are variables: those that a branch writes, and that exist whichever runs, are the layer's results.
    void addBranches(LayerParameters& layer, Node& node, Names& names) {
        std::array sides{bodyOf(node, "then", names), bodyOf(node, "else", names)};
        addLayers(layer.networks["then"], sides[0]);
        addLayers(layer.networks["else"], sides[1]);
        BlobNames written;
        for (const Names& side : sides) {
            for (const auto& [blob, id] : side.own) {
                if (sides[0].find(blob) && sides[1].find(blob)) written.insert(blob);
            }
        }
        for (const std::string& blob : written) {
            for (const Names& side : sides) shop_.builder.addOutput(side.graph, side.find(blob));
            node.outputs.push_back(names.define(shop_, blob));
        }
    }

    void collectWritten(std::string_view network, BlobNames& written, int depth) {
        if (depth > ModelBuilder::kMaxGraphNesting) throw Error("its networks are nested too deep");
        for (const std::string_view layer : recordsAt(network, 1)) {
            for (const std::string_view blob : recordsAt(layer, 3)) written.emplace(blob);
            for (const auto& [role, inner] : parametersOf(layer, shop_).networks)
                collectWritten(inner, written, depth + 1);
        }
    }

    /// The blobs that it writes and that exist before it are carried: they are its last inputs, and its results.
    void addLoop(LayerParameters& layer, Node& node, Names& names) {
        BlobNames carried;
        for (const auto& [role, network] : layer.networks) collectWritten(network, carried, 0);
        std::erase_if(carried, [&](const std::string& blob) { return !names.find(blob); });
        Names body = bodyOf(node, "body", names);
        for (const std::string& blob : carried) {
            addArgument(node, "", reference(names.find(blob)));
            shop_.builder.addInput(body.define(shop_, blob));
        }
        addLayers(layer.networks["test"], body);
        addLayers(layer.networks["body"], body);
        for (const std::string& blob : carried) {
            shop_.builder.addOutput(body.graph, body.find(blob));
            node.outputs.push_back(names.define(shop_, blob));
        }
    }

    Workshop& shop_;
    bool isRank5_;
};

} // namespace

DeclaredType typeOfInput(const Feature& input, bool hasBatch, Workshop& shop) {
    DeclaredType type = input.type;
    if (input.axes.empty()) return type;
    std::vector<DeclaredDim> shape = declareShape(input, shop.builder.model());
    if (input.isImage && hasBatch) shape.insert(shape.begin(), DeclaredDim(Int{1}));
    type.shape = std::move(shape);
    return type;
}

std::vector<ValueId> addNetwork(std::string_view network, const Description& description, Workshop& shop,
                                Names& names) {
    const bool isRank5 = integerAt(network, 5) == 0;
    const bool imagesAreRank5 = integerAt(network, 6) == 0;
    for (const Feature& input : description.inputs) {
        if (names.find(input.name)) continue;
        DeclaredType type = typeOfInput(input, !isRank5, shop);
        if (input.isImage && !isRank5 && imagesAreRank5 && type.shape)
            type.shape->insert(type.shape->begin(), DeclaredDim(Int{1}));
        names.defineInput(shop, input.name, std::move(type));
    }
    NetworkReader(shop, isRank5).addLayers(network, names);

    std::vector<ValueId> outputs;
    for (const Feature& output : description.outputs) {
        const ValueId id = names.find(output.name);
        if (!id) continue;
        outputs.push_back(id);
        Value& value = shop.value(id);
        if (!value.producer || output.isImage || !output.type.containers.empty()) continue;
        // A stated shape is only an example, but it shows whether the axes of size 1 go.
        value.declared.edit().dtype = output.type.dtype;
        if (isRank5 && output.axes.size() == 1)
            shop.builder.model().nodes[value.producer].attributes.push_back({"givesVector", Int{1}});
    }
    // No layer gives a classifier's label, so its scores stand for that.
    const std::vector<std::string_view> layers = recordsAt(network, 1);
    if (outputs.size() == description.outputs.size() || layers.empty()) return outputs;
    const std::string_view named = recordAt(network, 200);
    const ValueId scores = names.find(named.empty() ? recordAt(layers.back(), 3) : named);
    if (scores && std::ranges::count(outputs, scores) == 0) outputs.push_back(scores);
    for (const Feature& output : description.outputs) {
        if (scores && !names.find(output.name)) names.own[output.name] = scores;
    }
    return outputs;
}

} // namespace shapescope::coreml
