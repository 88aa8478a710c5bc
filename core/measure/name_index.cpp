#include "core/measure/name_index.h"

namespace shapescope {

NameIndex::NameIndex(const Model& model) : model_(model) {
    for (const Graph& graph : model.graphs) {
        for (const NodeId id : graph.nodes) nodes_[model.nodes[id].name].push_back(id);
        for (const ValueId id : graph.values) values_.emplace(model.values[id].name, id);
    }
    for (const ValueId id : model.values.ids()) values_.emplace(model.values[id].label(), id);
}

std::span<const NodeId> NameIndex::nodes(std::string_view name) const {
    const auto found = nodes_.find(name);
    return found == nodes_.end() ? std::span<const NodeId>() : found->second;
}

ValueId NameIndex::value(std::string_view name) const {
    const auto found = values_.find(name);
    return found == values_.end() ? ValueId() : found->second;
}

NodeId NameIndex::nodeOrProducer(std::string_view name) const {
    if (const std::span<const NodeId> named = nodes(name); !named.empty()) return named.front();
    return value(name) ? model_.values[value(name)].producer : NodeId();
}

} // namespace shapescope
