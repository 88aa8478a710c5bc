#include "core/analysis/marks.h"

#include <algorithm>

namespace shapescope {

Marks reachable(const Model& model, NodeId node, ValueId value, Flow flow) {
    Marks marks(model);
    std::vector<NodeId> pending;
    const auto visitNode = [&](NodeId id) {
        if (!id || marks.nodes[id]) return;
        marks.nodes[id] = true;
        pending.push_back(id);
    };
    const auto visitValue = [&](ValueId id) {
        if (!id || marks.values[id]) return;
        marks.values[id] = true;
        if (flow == Flow::Upstream) return visitNode(model.values[id].producer);
        std::ranges::for_each(model.values[id].consumers, visitNode);
    };
    visitNode(node);
    visitValue(value);
    while (!pending.empty()) {
        const Node& next = model.nodes[pending.back()];
        pending.pop_back();
        if (flow == Flow::Upstream) {
            next.forEachOperand(visitValue);
        } else {
            std::ranges::for_each(next.outputs, visitValue);
        }
    }
    return marks;
}

Marks carrying(const Model& model, const Inference& inference, SymbolId symbol) {
    Marks marks(model);
    const auto mentions = [&](const Dim& dim) {
        return dim.size.isSymbolic() && std::ranges::count(dim.size.polynomial()->symbols, symbol) > 0;
    };
    for (const ValueId id : model.values.ids()) {
        const std::optional<Shape>& shape = inference.types[id].shape;
        if (!shape || std::ranges::none_of(*shape, mentions)) continue;
        marks.values[id] = true;
        if (const NodeId producer = model.values[id].producer) marks.nodes[producer] = true;
    }
    return marks;
}

} // namespace shapescope
