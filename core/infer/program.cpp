#include "core/infer/program.h"

#include <algorithm>

#include "core/formats/catalogue.h"
#include "core/infer/dialect.h"

namespace shapescope {
namespace {

Reach markedReach(const Model& model, const Metadata& metadata) {
    const Reach reach = reachIn(metadata);
    return reach == Reach::Always || flavourOf(model.format).isWholeProgram ? reach : Reach::Always;
}

/// The call that gives all the graph's outputs, if the graph computes nothing for it but sizes.
NodeId wrappedCall(const Model& model, const Inference& inference, const Graph& graph) {
    NodeId call;
    for (const ValueId output : graph.outputs) {
        const NodeId maker = model.values[beforeCopies(model, output)].producer;
        if (!maker || !model.nodes[maker].function || (call && maker != call)) return {};
        call = maker;
    }
    const auto isOnlyHandedOn = [&](ValueId input) {
        if (!input || !inference.types[input].fromData) return true;
        const Value& source = model.values[beforeCopies(model, input)];
        return !source.producer || model.nodes[source.producer].inputs.empty();
    };
    return call && std::ranges::all_of(model.nodes[call].inputs, isOnlyHandedOn) ? call : NodeId();
}

} // namespace

Reach reachOf(const Model& model, NodeId id) {
    const Node& node = model.nodes[id];
    return std::max(markedReach(model, node.metadata), markedReach(model, model.graphs[node.graph].metadata));
}

bool isNeverReached(const Model& model, ValueId id) {
    const Value& value = model.values[id];
    if (value.producer) return reachOf(model, value.producer) == Reach::Never;
    return markedReach(model, model.graphs[value.graph].metadata) == Reach::Never;
}

GraphId workingGraphOf(const Model& model, const Inference& inference, GraphId entry) {
    constexpr int kMostWrappers = 8;
    GraphId graph = entry;
    for (int depth = 0; depth < kMostWrappers && flavourOf(model.format).isWholeProgram; ++depth) {
        const NodeId call = wrappedCall(model, inference, model.graphs[graph]);
        if (!call || model.graphs[model.nodes[call].function].owner != call) break;
        graph = model.nodes[call].function;
    }
    return graph;
}

ValueId beforeCopies(const Model& model, ValueId id) {
    constexpr int kMostCopies = 16;
    for (int step = 0; step < kMostCopies && model.values[id].producer; ++step) {
        const Node& maker = model.nodes[model.values[id].producer];
        const auto position = static_cast<std::size_t>(std::ranges::find(maker.outputs, id) - maker.outputs.begin());
        const bool isCopy = hasTrait(findOperator(model.format, maker), Trait::Forwards) &&
                            position < maker.inputs.size() && maker.inputs[position];
        if (!isCopy || model.values[maker.inputs[position]].graph != maker.graph) break;
        id = maker.inputs[position];
    }
    return id;
}

} // namespace shapescope
