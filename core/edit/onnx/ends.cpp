#include "core/edit/onnx/ends.h"

#include <fmt/format.h>
#include <algorithm>
#include <unordered_set>

#include "core/base/error.h"
#include "core/edit/onnx/declarations.h"

namespace shapescope::onnx {
namespace {

using RecordOfName = std::unordered_map<std::string, Record>;

std::unordered_map<std::string_view, ValueId> mainValuesByName(const Model& model) {
    std::unordered_map<std::string_view, ValueId> values;
    for (const ValueId id : model.mainGraph().values) values.emplace(model.values[id].name, id);
    return values;
}

[[noreturn]] void refuseValueName(const Model& model, const std::string& name) {
    const auto value = std::ranges::find(model.values, name, &Value::name);
    if (value != model.values.end()) {
        const Graph& graph = model.graphs[value->graph];
        throw Error(fmt::format("{} is inside the {} {}; only a value of the main graph can be an input or an output",
                                name, kindName(graph.kind), graph.name));
    }
    const auto node = std::ranges::find(model.nodes, name, &Node::name);
    if (node != model.nodes.end() && !node->outputs.empty() && node->outputs[0]) {
        throw Error(fmt::format("\"{}\" is a node; name a value, such as its result {}", name,
                                model.values[node->outputs[0]].name));
    }
    throw Error(fmt::format("there is no value \"{}\"", name));
}

/// Takes the descriptions of these values out of a list, so that they can move to another with all that they hold.
void takeDescriptions(Record& graph, Record::Number list, const std::vector<std::string>& names, RecordOfName& taken) {
    const std::unordered_set<std::string_view> wanted(names.begin(), names.end());
    graph.removeIf(list, [&](Record& info) {
        const std::string name(info.text(info_field::Name));
        if (!wanted.contains(name)) return false;
        taken.try_emplace(name, std::move(info));
        return true;
    });
}

Record& addDescription(Record& graph, Record::Number list, const std::string& name, RecordOfName& taken) {
    Record& info = graph.addMessage(list, std::move(taken[name]));
    info.set(info_field::Name, name);
    return info;
}

/// A node that made one of them may still be needed for its other results.
void removeDefinitions(Draft& draft, const std::vector<std::string>& names) {
    NewNames unused;
    for (const std::string& name : names) unused.emplace(name, draft.newName(name + "_unused"));
    Record& graph = *draft.main().record;
    graph.removeIf(graph_field::Initializer,
                   [&](Record& each) { return unused.contains(each.text(tensor_field::Name)); });
    graph.removeIf(graph_field::Sparse, [&](Record& each) { return unused.contains(nameOfSparse(each)); });
    for (Record* node : draft.main().nodes()) {
        node->replaceTexts(node_field::Output, [&](std::string_view name) {
            const auto found = unused.find(name);
            return found == unused.end() ? nullptr : &found->second;
        });
    }
}

} // namespace

void requireMainValues(const Model& model, const std::vector<std::string>& names) {
    if (names.empty()) return;
    const auto values = mainValuesByName(model);
    for (const std::string& name : names) {
        if (!values.contains(name)) refuseValueName(model, name);
    }
}

std::vector<std::string> innerValues(const Model& model) {
    std::vector<std::string> names;
    for (const ValueId id : model.mainGraph().values) {
        const Value& value = model.values[id];
        if (value.producer && !value.constant && value.kind != ValueKind::Output) names.push_back(value.name);
    }
    return names;
}

void makeOutputs(Draft& draft, const std::vector<std::string>& names, bool replaces) {
    requireMainValues(draft.model(), names);
    const auto values = mainValuesByName(draft.model());
    TypeDeclarer declarer(draft);
    Record& graph = *draft.main().record;
    RecordOfName taken;
    if (replaces) {
        takeDescriptions(graph, graph_field::Output, names, taken);
        graph.remove(graph_field::Output);
    }
    takeDescriptions(graph, graph_field::ValueInfo, names, taken);
    const std::vector<std::string_view> old = draft.main().outputNames();
    std::unordered_set<std::string_view> outputs(old.begin(), old.end());
    for (const std::string& name : names) {
        if (outputs.insert(name).second)
            declarer.declare(addDescription(graph, graph_field::Output, name, taken), values.at(name));
    }
    declarer.nameInputAxes();
    draft.changed();
}

void makeInputs(Draft& draft, const std::vector<std::string>& names) {
    const Model& model = draft.model();
    requireMainValues(model, names);
    const auto values = mainValuesByName(model);
    std::vector<std::string> added;
    std::unordered_set<std::string_view> seen;
    for (const std::string& name : names) {
        if (!model.isEntryInput(values.at(name)) && seen.insert(name).second) added.push_back(name);
    }
    TypeDeclarer declarer(draft);
    Record& graph = *draft.main().record;
    RecordOfName taken;
    takeDescriptions(graph, graph_field::Input, added, taken); // old files list their weights there
    takeDescriptions(graph, graph_field::ValueInfo, added, taken);
    for (const std::string& name : added) {
        if (!declarer.declare(addDescription(graph, graph_field::Input, name, taken), values.at(name)))
            throw Error(fmt::format("{} cannot be an input, because its dtype is unknown", name));
    }
    declarer.nameInputAxes();
    removeDefinitions(draft, added);
    draft.changed();
}

} // namespace shapescope::onnx
