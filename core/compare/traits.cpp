#include "core/compare/traits.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>

#include "core/analysis/type_text.h"
#include "core/base/text.h"
#include "core/infer/dialect.h"

namespace shapescope {
namespace {

constexpr Digest kCaptured = 1U << 20U; // in place of a position

Digest ownDigest(const Document& document, const Node& node, Digest op) {
    const Model& model = document.model();
    Digest digest = digestOf(digestOf(op, node.inputs.size()), node.outputs.size());
    for (const auto& [name, text] : attributeTraits(model, node))
        digest = digestOf(digestOf(digest, digestOf(name)), digestOf(text));
    for (const ValueId input : node.inputs)
        digest = digestOf(digest, !input                                ? 0
                                  : isStoredWeight(model.values[input]) ? digestOf(weightTrait(document, input))
                                                                        : 1);
    for (const ValueId output : node.outputs) {
        if (output && model.values[output].kind == ValueKind::Weight)
            digest = digestOf(digest, digestOf(weightTrait(document, output)));
    }
    return digest;
}

/// What tells a graph from the others of its model: its place in the node that holds it, or the operator that calls it.
Digest roleOf(const Model& model, GraphId id) {
    const Graph& graph = model.graphs[id];
    if (!graph.owner) return graph.kind == GraphKind::Main ? 0 : digestOf(graph.name);
    const Node& owner = model.nodes[graph.owner];
    const auto bodies = owner.bodies();
    const auto role = std::ranges::find(bodies, id, &std::pair<std::string, GraphId>::second);
    return digestOf(digestOf(owner.op), role == bodies.end() ? 0 : digestOf(role->first));
}

void addAbove(const Model& model, GraphId id, const std::map<ValueId, std::size_t>& places, Traits& traits) {
    const Graph& graph = model.graphs[id];
    const Digest setting =
        digestOf(traits.roles[id], graph.owner && graph.kind == GraphKind::Body ? traits.nodes[graph.owner].above : 0);
    for (std::size_t i = 0; i < graph.inputs.size(); ++i) {
        const auto place = places.find(graph.inputs[i]);
        if (!isStoredWeight(model.values[graph.inputs[i]]))
            traits.origins[graph.inputs[i]] = digestOf(setting, place == places.end() ? i : place->second);
    }
    for (const NodeId each : graph.order) {
        const Node& node = model.nodes[each];
        Digest above = digestOf(setting, traits.nodes[each].own);
        for (const ValueId input : node.inputs) above = digestOf(above, input ? traits.origins[input] : 0);
        for (const ValueId capture : *node.captures) above += digestOf(kCaptured, traits.origins[capture]);
        traits.nodes[each].above = above;
        for (std::size_t i = 0; i < node.outputs.size(); ++i) {
            if (node.outputs[i]) traits.origins[node.outputs[i]] = digestOf(above, i);
        }
    }
}

/// Calls `use` with each operand and its position.
template <typename Use>
void forEachUse(const Node& node, Use use) {
    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
        if (node.inputs[i]) use(node.inputs[i], Digest{i});
    }
    for (const ValueId capture : *node.captures) use(capture, kCaptured);
}

void addBelow(const Model& model, GraphId id, IdVector<ValueId, Digest>& uses, Traits& traits) {
    const Graph& graph = model.graphs[id];
    const Digest setting =
        digestOf(traits.roles[id], graph.owner && graph.kind == GraphKind::Body ? traits.nodes[graph.owner].below : 0);
    for (std::size_t i = 0; i < graph.outputs.size(); ++i) uses[graph.outputs[i]] += digestOf(setting, i);
    for (const NodeId each : graph.order | std::views::reverse) {
        Digest below = digestOf(setting, traits.nodes[each].own);
        for (const ValueId output : model.nodes[each].outputs) below = digestOf(below, output ? uses[output] : 0);
        traits.nodes[each].below = below;
        forEachUse(model.nodes[each],
                   [&](ValueId operand, Digest position) { uses[operand] += digestOf(below, position); });
    }
}

void addRing(const Model& model, std::size_t ring, Traits& traits) {
    const auto inner = [&](NodeId id) { return ring == 0 ? traits.nodes[id].own : traits.nodes[id].near.at(ring - 1); };
    for (const NodeId id : model.nodes.ids()) {
        traits.nodes[id].near.at(ring) += digestOf(inner(id), ring);
        forEachUse(model.nodes[id], [&](ValueId operand, Digest position) {
            const NodeId producer = model.values[operand].producer;
            if (!producer) return;
            traits.nodes[id].near.at(ring) += digestOf(inner(producer), 2 * position + NodeDigests::kRings);
            traits.nodes[producer].near.at(ring) += digestOf(inner(id), 2 * position + NodeDigests::kRings + 1);
        });
    }
}

} // namespace

bool isStoredWeight(const Value& value) {
    return value.kind == ValueKind::Weight && !value.producer;
}

std::string namelessType(const TensorType& type) {
    std::string text(infoOf(type.dtype).shortName);
    if (!type.shape) return text + " […?]";
    text += " [";
    for (const Dim& dim : *type.shape) {
        if (&dim != type.shape->data()) text += ", ";
        const MaybeInt size = dim.constant();
        text += size ? std::to_string(*size) : "?";
    }
    return text + "]";
}

std::string weightTrait(const Document& document, ValueId weight) {
    constexpr std::size_t kMostSizes = 16; // an int32 tensor with more is likelier a quantised bias
    const Value& value = document.model().values[weight];
    const TensorType& type = document.inference().types[weight];
    const auto* integers = value.constant ? std::get_if<std::vector<Int>>(&value.constant->elements) : nullptr;
    const bool isStructure =
        integers && (type.dtype == DType::Int64 || type.dtype == DType::Bool ||
                     (type.dtype == DType::Int32 && integers->size() <= kMostSizes && !value.quantisation));
    return isStructure ? fmt::format("{} = [{}]", namelessType(type), fmt::join(*integers, ", ")) : namelessType(type);
}

Metadata attributeTraits(const Model& model, const Node& node) {
    const std::string_view namingAttributes = dialectOf(model.format).namingAttributes;
    Metadata traits;
    for (const Attribute& attribute : node.attributes) {
        const Attribute::Data& data = attribute.data;
        const bool isName = std::holds_alternative<std::string>(data) && hasWord(namingAttributes, attribute.name);
        if (isName || std::holds_alternative<GraphId>(data) || std::holds_alternative<std::vector<GraphId>>(data))
            continue;
        const auto* tensor = std::get_if<TensorPtr>(&data);
        const bool isWeight = tensor && isFloat((*tensor)->dtype) && (*tensor)->elementCount() > 1;
        traits.emplace_back(attribute.name,
                            isWeight ? namelessType(typeOf(**tensor))
                                     : attributeText(model, node, attribute, SIZE_MAX, [](ValueId) { return "_"; }));
    }
    std::ranges::sort(traits);
    return traits;
}

Traits::Traits(const Document& document, const std::map<ValueId, std::size_t>& places)
    : nodes(document.model().nodes.size()), origins(document.model().values.size()) {
    const Model& model = document.model();
    for (const NodeId id : model.nodes.ids()) {
        nodes[id].op = digestOf(digestOf(*model.nodes[id].domain), digestOf(model.nodes[id].op));
        nodes[id].own = ownDigest(document, model.nodes[id], nodes[id].op);
    }
    IdVector<ValueId, Digest> uses(model.values.size());
    for (const GraphId id : model.graphs.ids()) {
        roles.add(roleOf(model, id));
        addAbove(model, id, places, *this);
        addBelow(model, id, uses, *this);
    }
    for (std::size_t ring = 0; ring < NodeDigests::kRings; ++ring) addRing(model, ring, *this);
}

Digest fingerprintOf(const Document& document, const Traits& traits) {
    const Model& model = document.model();
    Digest sum = 0;
    for (const NodeDigests& node : traits.nodes) sum += digestOf(node.above, node.below);
    for (const ValueId id : model.values.ids()) {
        const Value& value = model.values[id];
        if (model.isEntryInput(id) || (isStoredWeight(value) && value.consumers.empty()))
            sum += digestOf(traits.origins[id], digestOf(namelessType(document.inference().types[id])));
    }
    return digestOf(sum, model.nodes.size());
}

} // namespace shapescope
