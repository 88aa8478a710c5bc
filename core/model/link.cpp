#include "core/model/link.h"

#include <fmt/format.h>
#include <algorithm>
#include <future>

#include "core/base/id_table.h"
#include "core/base/text.h"
#include "core/model/remarks.h"

namespace shapescope {
namespace {

void nameNodes(Model& model, const Graph& graph) {
    IdTable<NodeId> taken;
    taken.reserve(graph.nodes.size());
    const auto take = [&](NodeId id) {
        const std::string& name = model.nodes[id].name;
        NodeId& holder =
            taken.place(std::hash<std::string>()(name), [&](NodeId other) { return model.nodes[other].name == name; });
        holder = holder ? holder : id;
        return holder == id;
    };
    std::vector<std::size_t> unnamed;
    for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
        if (model.nodes[graph.nodes[i]].name.empty() || !take(graph.nodes[i])) unnamed.push_back(i);
    }
    for (const std::size_t position : unnamed) {
        Node& node = model.nodes[graph.nodes[position]];
        node.name = fmt::format("{}_{}", node.name.empty() ? node.op : node.name, position);
        while (!take(graph.nodes[position])) node.name += '_';
    }
}

void resolveVersions(Model& model, const Graph& graph) {
    const Graph* outermost = &graph;
    while (outermost->parent) outermost = &model.graphs[outermost->parent];
    for (const NodeId id : graph.nodes) {
        Node& node = model.nodes[id];
        for (const auto* opsets : {&model.mainGraph().opsets, &outermost->opsets}) {
            if (const auto found = opsets->find(*node.domain); found != opsets->end()) node.version = found->second;
        }
    }
}

/// Makes every node between `user` and the value's own graph wait for the value.
void capture(Model& model, GraphId user, ValueId value) {
    while (user != model.values[value].graph && model.graphs[user].kind == GraphKind::Body) {
        const NodeId owner = model.graphs[user].owner;
        if (!owner) return;
        model.nodes[owner].captures.edit().push_back(value);
        user = model.graphs[user].parent;
    }
}

void connectBodies(Model& model) {
    for (const NodeId id : model.nodes.ids()) {
        for (const auto& [role, body] : model.nodes[id].bodies()) {
            if (!model.graphs[body].owner) model.graphs[body].owner = id;
        }
    }
    for (const GraphId id : model.graphs.ids()) {
        for (const ValueId output : model.graphs[id].outputs) capture(model, id, output);
    }
    for (const Node& node : model.nodes) {
        for (const ValueId input : node.inputs) {
            if (input) capture(model, node.graph, input);
        }
    }
}

void findConsumers(Model& model) {
    for (const NodeId id : model.nodes.ids()) {
        std::vector<ValueId> captures = *model.nodes[id].captures;
        std::sort(captures.begin(), captures.end());
        captures.erase(std::unique(captures.begin(), captures.end()), captures.end());
        model.nodes[id].captures = std::move(captures);
        model.nodes[id].forEachOperand([&](ValueId operand) {
            std::vector<NodeId>& consumers = model.values[operand].consumers;
            if (consumers.empty() || consumers.back() != id) consumers.push_back(id);
        });
    }
}

/// Depth first from each node in the file's order, so that a file that is already sorted keeps its order.
class Sorter {
public:
    explicit Sorter(Model& model) : model_(model), marks_(model.nodes.size(), Mark::New) {}

    void sort(Graph& graph) {
        NodeId onCycle;
        graph.order.reserve(graph.nodes.size());
        for (const NodeId start : graph.nodes) {
            if (marks_[start] == Mark::New) enter(start);
            while (!stack_.empty()) {
                const auto [id, next] = stack_.back();
                const Node& node = model_.nodes[id];
                if (next == node.inputs.size() + node.captures->size()) {
                    marks_[id] = Mark::Done;
                    graph.order.push_back(id);
                    stack_.pop_back();
                    continue;
                }
                ++stack_.back().second;
                const ValueId operand =
                    next < node.inputs.size() ? node.inputs[next] : (*node.captures)[next - node.inputs.size()];
                const NodeId producer = operand ? model_.values[operand].producer : NodeId();
                if (!producer || model_.nodes[producer].graph != node.graph) continue;
                if (marks_[producer] == Mark::Open && !onCycle) onCycle = producer;
                if (marks_[producer] == Mark::New) enter(producer);
            }
        }
        if (!onCycle) return;
        model_.structureNotices.push_back(
            {Severity::Error, RuleId::Cycle,
             fmt::format("The graph has a cycle: {} depends on its own result.", model_.nodes[onCycle].name), onCycle});
    }

private:
    enum class Mark : std::uint8_t { New, Open, Done };

    void enter(NodeId id) {
        marks_[id] = Mark::Open;
        stack_.emplace_back(id, 0);
    }

    Model& model_;
    IdVector<NodeId, Mark> marks_;
    std::vector<std::pair<NodeId, std::size_t>> stack_;
};

void noticeUndefinedValues(Model& model, const Graph& graph) {
    std::vector<std::string> names;
    NodeId firstUser;
    for (const ValueId id : graph.values) {
        const Value& value = model.values[id];
        if (value.producer || value.kind == ValueKind::Input || value.kind == ValueKind::Weight) continue;
        if (isLoneView(value)) continue;
        names.push_back(value.name);
        if (!firstUser && !value.consumers.empty()) firstUser = value.consumers.front();
    }
    if (names.empty()) return;
    model.structureNotices.push_back(
        {Severity::Error, RuleId::UndefinedValue, fmt::format("Nothing produces {}.", listed(names, 5)), firstUser});
}

} // namespace

void linkModel(Model& model) {
    if (model.graphs.size() > 1) connectBodies(model);
    // These two touch different members of a node, and each waits mostly for memory.
    auto consumers = std::async(std::launch::async, findConsumers, std::ref(model));
    for (const Graph& graph : model.graphs) {
        nameNodes(model, graph);
        resolveVersions(model, graph);
    }
    consumers.get();
    Sorter sorter(model);
    for (Graph& graph : model.graphs) {
        sorter.sort(graph);
        noticeUndefinedValues(model, graph);
    }
}

} // namespace shapescope
