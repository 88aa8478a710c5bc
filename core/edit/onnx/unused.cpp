#include "core/edit/onnx/unused.h"

#include <array>
#include <set>
#include <unordered_set>

namespace shapescope::onnx {
namespace {

using NameSet = std::unordered_set<std::string>;

/// Removes what is unused from one graph and its bodies.
class Pruner {
public:
    Pruner(GraphRecord graph, Removed& removed) : graph_(graph), removed_(removed) {}

    /// Returns the names that it takes from outside.
    NameSet prune(const std::vector<std::string>& kept, bool removesInputs) {
        findNeeded(kept);
        removed_.nodes +=
            graph_.record->removeIf(graph_.nodeField(), [&](Record& node) { return !live_.contains(&node); });
        if (!graph_.isFunction) removeWeightsAndInputs(removesInputs);
        for (const Record* node : live_) {
            for (const std::string_view output : node->texts(node_field::Output)) needed_.emplace(output);
        }
        const std::vector<std::string_view> defined = graph_.definedNames();
        NameSet captured = needed_;
        for (const std::string_view name : defined) {
            captured.erase(std::string(name));
            needed_.emplace(name);
        }
        removeUnneeded(graph_.infoField(), info_field::Name);
        if (!graph_.isFunction) removeUnneeded(graph_field::Quantisation, annotation_field::Tensor);
        captured.erase("");
        return captured;
    }

private:
    bool isNeeded(std::string_view name) const { return needed_.contains(std::string(name)); }

    void need(std::string_view name) {
        if (!name.empty() && needed_.emplace(name).second) pending_.emplace_back(name);
    }

    void findNeeded(const std::vector<std::string>& kept) {
        std::unordered_map<std::string_view, Record*> producers;
        for (Record* node : graph_.nodes()) {
            for (const std::string_view output : node->texts(node_field::Output)) producers.emplace(output, node);
        }
        std::unordered_multimap<std::string_view, std::string_view> scales;
        for (Record* annotation : graph_.messagesOfGraph(graph_field::Quantisation)) {
            for (const Record* entry : annotation->messages(annotation_field::Parameters))
                scales.emplace(annotation->text(annotation_field::Tensor), entry->text(entry_field::Value));
        }
        for (const std::string& name : kept) need(name);
        for (const std::string_view name : graph_.outputNames()) need(name);
        while (!pending_.empty()) {
            const std::string name = std::move(pending_.back());
            pending_.pop_back();
            const auto [first, last] = scales.equal_range(name);
            for (auto scale = first; scale != last; ++scale) need(scale->second);
            if (const auto producer = producers.find(name); producer != producers.end()) keep(*producer->second);
        }
    }

    void keep(Record& node) {
        if (!live_.insert(&node).second) return;
        for (const std::string_view input : node.texts(node_field::Input)) need(input);
        for (const GraphRecord& body : bodiesOf(node)) {
            for (const std::string& name : Pruner(body, removed_).prune({}, false)) need(name);
        }
    }

    Int removeUnneeded(Record::Number list, Record::Number name) {
        return graph_.record->removeIf(list, [&](Record& each) { return !isNeeded(each.text(name)); });
    }

    void removeWeightsAndInputs(bool removesInputs) {
        const std::vector<std::string_view> names = graph_.weightNames();
        const std::unordered_set<std::string_view> weights(names.begin(), names.end());
        graph_.record->removeIf(graph_field::Input, [&](Record& input) {
            const std::string_view name = input.text(info_field::Name);
            if (isNeeded(name)) return false;
            if (weights.contains(name)) return true;
            if (removesInputs) removed_.inputs.emplace_back(name);
            return removesInputs;
        });
        removed_.weights += removeUnneeded(graph_field::Initializer, tensor_field::Name);
        removed_.weights += graph_.record->removeIf(graph_field::Sparse,
                                                    [&](Record& sparse) { return !isNeeded(nameOfSparse(sparse)); });
    }

    GraphRecord graph_;
    Removed& removed_;
    NameSet needed_;
    std::vector<std::string> pending_;
    std::unordered_set<const Record*> live_;
};

using CalleeKey = std::array<std::string_view, 3>;

CalleeKey calleeKey(std::string_view domain, std::string_view name, std::string_view overload) {
    return {domain == "ai.onnx" ? std::string_view() : domain, name, overload};
}

void pruneFunctions(Draft& draft, Removed& removed) {
    std::multimap<CalleeKey, Record*> uncalled;
    for (Record* function : draft.file().messages(model_field::Function)) {
        using namespace function_field;
        uncalled.emplace(calleeKey(function->text(Domain), function->text(Name), function->text(Overload)), function);
    }
    std::set<const Record*> called;
    std::vector<GraphRecord> pending{draft.main()};
    while (!pending.empty() && !uncalled.empty()) {
        const GraphRecord graph = pending.back();
        pending.pop_back();
        for (Record* node : graph.nodes()) {
            using namespace node_field;
            const CalleeKey key = calleeKey(node->text(Domain), node->text(Op), node->text(Overload));
            while (const auto function = uncalled.extract(key)) {
                called.insert(function.mapped());
                pending.push_back({function.mapped(), true});
                Pruner(pending.back(), removed).prune({}, false);
                for (Record* attribute : function.mapped()->messages(function_field::Default)) {
                    for (Record* body : attribute->messages(attribute_field::Graph)) pending.push_back({body});
                }
            }
            for (const GraphRecord& body : bodiesOf(*node)) pending.push_back(body);
        }
    }
    removed.functions +=
        draft.file().removeIf(model_field::Function, [&](Record& function) { return !called.contains(&function); });
}

} // namespace

void removeUnused(Draft& draft, const std::vector<std::string>& kept, bool removesInputs, Removed& removed) {
    Pruner(draft.main(), removed).prune(kept, removesInputs);
    pruneFunctions(draft, removed);
    draft.changed();
}

} // namespace shapescope::onnx
