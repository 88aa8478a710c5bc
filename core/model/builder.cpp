#include "core/model/builder.h"

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/model/link.h"

namespace shapescope {

namespace {

std::size_t hashWithin(std::size_t owner, std::string_view name) {
    return mixHash(owner, std::hash<std::string_view>()(name));
}

auto isValue(const Model& model, GraphId graph, std::string_view name) {
    return
        [&model, graph, name](ValueId id) { return model.values[id].graph == graph && model.values[id].name == name; };
}

} // namespace

ModelBuilder::ModelBuilder(std::string format) {
    model_.format = std::move(format);
}

void ModelBuilder::reserve(std::size_t nodes, std::size_t values) {
    model_.nodes.reserve(nodes);
    model_.values.reserve(values);
    values_.reserve(values);
}

ValueId& ModelBuilder::placeOfValue(GraphId graph, std::string_view name) {
    return values_.place(hashWithin(graph.index(), name), isValue(model_, graph, name));
}

GraphId ModelBuilder::addGraph(std::string_view name, GraphKind kind, GraphId parent) {
    int depth = 0;
    for (GraphId outer = parent; outer; outer = model_.graphs[outer].parent) ++depth;
    if (depth > kMaxGraphNesting) throw Error(fmt::format("graphs are nested more than {} deep", kMaxGraphNesting));
    return model_.graphs.add({graphNames_.make(std::string(name.empty() ? kindName(kind) : name)), kind, parent});
}

ValueId ModelBuilder::newValue(GraphId graph, std::string name) {
    const ValueId id = model_.values.add({std::move(name), graph});
    model_.graphs[graph].values.push_back(id);
    return id;
}

ValueId ModelBuilder::value(GraphId graph, std::string_view name) {
    ValueId& id = placeOfValue(graph, name);
    if (!id) id = newValue(graph, std::string(name));
    return id;
}

ValueId ModelBuilder::findOwnValue(GraphId graph, std::string_view name) const {
    return values_.find(hashWithin(graph.index(), name), isValue(model_, graph, name));
}

ValueId ModelBuilder::findVisibleValue(GraphId graph, std::string_view name) const {
    for (; graph; graph = model_.graphs[graph].parent) {
        if (const ValueId found = findOwnValue(graph, name)) return found;
    }
    return {};
}

NodeId ModelBuilder::addNode(Node node, std::span<const std::string_view> inputs,
                             std::span<const std::string_view> outputs) {
    const NodeId id(model_.nodes.size());
    node.inputs.reserve(inputs.size());
    for (const std::string_view name : inputs) {
        const ValueId input = name.empty() ? ValueId() : findVisibleValue(node.graph, name);
        if (!input && !name.empty()) lateInputs_.push_back({id, node.inputs.size(), name});
        node.inputs.push_back(input);
    }
    for (const std::string_view name : outputs) {
        ValueId output = name.empty() ? ValueId() : value(node.graph, name);
        if (output) {
            const Value& existing = model_.values[output];
            if (existing.producer || existing.kind == ValueKind::Input || existing.kind == ValueKind::Weight) {
                output = placeOfValue(node.graph, name) = newValue(node.graph, std::string(name));
                redefined_.push_back(output);
            }
            model_.values[output].producer = id;
        }
        node.outputs.push_back(output);
    }
    model_.graphs[node.graph].nodes.push_back(id);
    return model_.nodes.add(std::move(node));
}

ValueId ModelBuilder::addOutput(GraphId graph, std::string_view name) {
    ValueId id = findVisibleValue(graph, name);
    if (!id) id = value(graph, name);
    addOutput(graph, id);
    return id;
}

NodeId ModelBuilder::addNode(Node node) {
    const NodeId id(model_.nodes.size());
    for (const ValueId output : node.outputs) {
        if (output) model_.values[output].producer = id;
    }
    model_.graphs[node.graph].nodes.push_back(id);
    return model_.nodes.add(std::move(node));
}

void ModelBuilder::checkRank(std::size_t rank) {
    if (rank > kMaxRank) throw Error(fmt::format("a tensor has more than {} axes", kMaxRank));
}

void ModelBuilder::addWeight(ValueId id, StoredTensor tensor) {
    Value& value = model_.values[id];
    checkRank(tensor.dims.size());
    if (std::ranges::any_of(tensor.dims, [](Int dim) { return dim < 0; }))
        throw Error(fmt::format("the tensor \"{}\" has a negative size", value.name));
    value.kind = ValueKind::Weight;
    if (tensor.quantisation) value.quantisation = tensor.quantisation;
    value.constant = std::make_shared<StoredTensor>(std::move(tensor));
}

void ModelBuilder::addInput(ValueId value) {
    model_.values[value].kind = ValueKind::Input;
    model_.graphs[model_.values[value].graph].inputs.push_back(value);
}

void ModelBuilder::addOutput(GraphId graph, ValueId id) {
    Value& output = model_.values[id];
    if (output.graph == graph && output.kind == ValueKind::Intermediate) output.kind = ValueKind::Output;
    model_.graphs[graph].outputs.push_back(id);
}

ScopeId ModelBuilder::scope(std::span<const std::string_view> path) {
    constexpr std::size_t kMaxScopeDepth = 24;
    ScopeId current;
    for (const std::string_view step : path.first(std::min(path.size(), kMaxScopeDepth))) {
        if (step.empty()) continue;
        ScopeId& child = scopes_.place(hashWithin(current.index(), step), [&](ScopeId id) {
            return model_.scopes[id].parent == current && model_.scopes[id].name == step;
        });
        if (!child) child = model_.scopes.add({std::string(step), current});
        current = child;
    }
    return current;
}

void ModelBuilder::notice(Severity severity, RuleName rule, std::string message) {
    model_.readerNotices.push_back({severity, std::move(rule), std::move(message)});
}

void ModelBuilder::renameRedefinedValues() {
    if (redefined_.empty()) return;
    UniqueNames names;
    for (const Value& each : model_.values) names.take(each.name);
    std::vector<std::string> repeated;
    for (const ValueId id : redefined_) {
        repeated.push_back(model_.values[id].name);
        model_.values[id].name = names.make(repeated.back());
    }
    notice(Severity::Warning, RuleId::DuplicateValue,
           fmt::format("These names are defined more than once, so the later ones get a number: {}.",
                       listed(repeated, 5)));
}

Model ModelBuilder::finish() {
    for (const LateInput& late : lateInputs_) {
        const GraphId graph = model_.nodes[late.node].graph;
        const ValueId found = findVisibleValue(graph, late.name);
        model_.nodes[late.node].inputs[late.position] = found ? found : value(graph, late.name);
    }
    renameRedefinedValues();
    linkModel(model_);
    return std::move(model_);
}

} // namespace shapescope
