#include "core/model/model.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>

namespace shapescope {

std::string_view kindName(ValueKind kind) {
    static constexpr std::array<std::string_view, 4> kNames{"input", "weight", "intermediate", "output"};
    return kNames.at(static_cast<std::size_t>(kind));
}

std::string_view kindName(GraphKind kind) {
    static constexpr std::array<std::string_view, 4> kNames{"main", "body", "function", "method"};
    return kNames.at(static_cast<std::size_t>(kind));
}

TensorPtr asTensor(const Attribute::Data& data) {
    const auto make = []<typename Item>(DType dtype, std::vector<Item> items, bool scalar) {
        StoredTensor tensor{dtype, scalar ? std::vector<Int>() : std::vector<Int>{std::ssize(items)}};
        if (tensor.wantsElements()) tensor.elements = std::move(items);
        return std::make_shared<StoredTensor>(std::move(tensor));
    };
    if (const auto* tensor = std::get_if<TensorPtr>(&data)) return *tensor;
    if (const auto* number = std::get_if<Int>(&data)) return make(DType::Int64, std::vector{*number}, true);
    if (const auto* real = std::get_if<double>(&data)) return make(DType::Float32, std::vector{*real}, true);
    if (const auto* text = std::get_if<std::string>(&data)) return make(DType::String, std::vector{*text}, true);
    if (const auto* numbers = std::get_if<std::vector<Int>>(&data)) return make(DType::Int64, *numbers, false);
    if (const auto* reals = std::get_if<std::vector<double>>(&data)) return make(DType::Float32, *reals, false);
    if (const auto* texts = std::get_if<std::vector<std::string>>(&data)) return make(DType::String, *texts, false);
    return nullptr;
}

const Attribute* Node::attribute(std::string_view attributeName) const {
    const auto found = std::ranges::find(attributes, attributeName, &Attribute::name);
    return found == attributes.end() ? nullptr : &*found;
}

std::string_view Value::label() const {
    const std::string_view stated = lookUp(metadata, "name");
    return stated.empty() ? std::string_view(name) : stated;
}

std::string_view lookUp(const Metadata& metadata, std::string_view key) {
    const auto found = std::ranges::find(metadata, key, &Metadata::value_type::first);
    return found == metadata.end() ? std::string_view() : found->second;
}

std::vector<std::pair<std::string, GraphId>> Node::bodies() const {
    std::vector<std::pair<std::string, GraphId>> found;
    for (const Attribute& each : attributes) {
        if (const auto* body = std::get_if<GraphId>(&each.data)) found.emplace_back(each.name, *body);
        if (const auto* several = std::get_if<std::vector<GraphId>>(&each.data)) {
            for (std::size_t i = 0; i < several->size(); ++i) {
                found.emplace_back(fmt::format("{}[{}]", each.name, i), (*several)[i]);
            }
        }
    }
    std::sort(found.begin(), found.end(), [](const auto& a, const auto& b) { // then before else
        return std::pair(a.first != "then_branch", a.second) < std::pair(b.first != "then_branch", b.second);
    });
    if (function) found.emplace_back("function", function);
    return found;
}

void Model::describeLanguage(LanguageModel described) {
    if (described.generates && !described.layers.empty()) {
        symbols.push_back({LanguageModel::kBatch});
        symbols.push_back({LanguageModel::kContext});
    }
    language = std::make_shared<const LanguageModel>(std::move(described));
}

GraphId Model::entryOf(GraphId graph) const {
    for (std::size_t steps = 0; steps < graphs.size() && !graphs[graph].isEntry() && graphs[graph].owner; ++steps)
        graph = nodes[graphs[graph].owner].graph;
    return graphs[graph].isEntry() ? graph : kMainGraph;
}

std::vector<ValueId> Model::entryInputs() const {
    std::vector<ValueId> inputs;
    for (const Graph& graph : graphs) {
        if (graph.isEntry()) inputs.insert(inputs.end(), graph.inputs.begin(), graph.inputs.end());
    }
    return inputs;
}

std::string Model::inputKey(ValueId input) const {
    const Value& value = values[input];
    return value.graph == kMainGraph ? value.name : graphs[value.graph].name + "/" + value.name;
}

GraphId Model::findGraph(std::string_view name) const {
    const auto found = std::ranges::find(graphs, name, &Graph::name);
    return found == graphs.end() ? GraphId() : GraphId(static_cast<std::size_t>(found - graphs.begin()));
}

std::string Model::scopePath(ScopeId scope) const {
    if (!scope) return {};
    const Scope& step = scopes[scope];
    return step.parent ? scopePath(step.parent) + "/" + step.name : step.name;
}

} // namespace shapescope
