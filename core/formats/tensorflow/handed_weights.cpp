#include "core/formats/tensorflow/handed_weights.h"

#include <algorithm>
#include <set>

#include "core/model/reach.h"
#include "core/model/remarks.h"

namespace shapescope::tensorflow {
namespace {

class WeightHander {
public:
    explicit WeightHander(Model& model) : model_(model), callers_(model.graphs.size()) {
        for (const NodeId id : model.nodes.ids()) {
            if (!isReached(model.nodes[id])) continue;
            for (const auto& [role, graph] : model.nodes[id].bodies()) callers_[graph].push_back(id);
        }
        for (const Graph& graph : model.graphs) {
            for (std::size_t position = 0; const ValueId input : graph.inputs) positions_[input] = position++;
        }
    }

    void run() {
        std::set<ValueId> written;
        for (const Node& node : model_.nodes) {
            const bool writes = node.op.starts_with("Assign") || node.op.starts_with("ResourceScatter");
            if (writes && isReached(node) && !node.inputs.empty()) written.insert(originOf(node.inputs[0], 0));
        }
        written.erase(ValueId());
        for (const ValueId id : written) markState(model_.values[id]);
        std::vector<std::pair<ValueId, ValueId>> handed;
        for (const auto& [input, position] : positions_) {
            if (const ValueId origin = originOf(input, 0); origin && origin != input)
                handed.emplace_back(input, origin);
        }
        for (const auto& [input, origin] : handed) hand(model_.values[origin], model_.values[input]);
    }

private:
    bool isReached(const Node& node) const {
        return reachIn(node.metadata) != Reach::Never && reachIn(model_.graphs[node.graph].metadata) != Reach::Never;
    }

    ValueId beforeIdentities(ValueId id) const {
        constexpr int kMostCopies = 8;
        for (int step = 0; id && model_.values[id].producer && step < kMostCopies; ++step) {
            const Node& maker = model_.nodes[model_.values[id].producer];
            if (maker.op != "Identity" || maker.inputs.size() != 1) break;
            id = maker.inputs[0];
        }
        return id;
    }

    /// What the caller gives a graph at this position, unless it is a loop that changes that value.
    ValueId operandFor(const Node& caller, const Graph& graph, std::size_t position) const {
        if (caller.inputs.size() < graph.inputs.size()) return {};
        const Attribute* loop = caller.attribute("body");
        if (const auto* id = loop ? std::get_if<GraphId>(&loop->data) : nullptr) {
            const Graph& body = model_.graphs[*id];
            if (position >= std::min(body.inputs.size(), body.outputs.size())) return {};
            if (beforeIdentities(body.outputs[position]) != body.inputs[position]) return {};
        }
        return caller.inputs[caller.inputs.size() - graph.inputs.size() + position];
    }

    ValueId originOf(ValueId value, int depth) {
        constexpr int kDeepestCall = 96;
        const ValueId id = beforeIdentities(value);
        if (!id || model_.values[id].constant) return id;
        if (!positions_.contains(id) || depth > kDeepestCall) return {};
        if (const auto [known, isNew] = origins_.try_emplace(id); !isNew) return known->second;
        const GraphId graph = model_.values[id].graph;
        std::set<ValueId> origins;
        for (const NodeId caller : callers_[graph])
            origins.insert(originOf(operandFor(model_.nodes[caller], model_.graphs[graph], positions_[id]), depth + 1));
        return origins_[id] = origins.size() == 1 ? *origins.begin() : ValueId();
    }

    void hand(Value& origin, Value& input) const {
        input.constant = origin.constant;
        input.metadata.edit().emplace_back("name", origin.label());
        const auto readsIt = [&](NodeId user) {
            return model_.nodes[user].bodies().empty() && model_.nodes[user].op != "Identity";
        };
        if (origin.isState()) return markState(input);
        const bool takesOver = origin.tiedTo().empty() && std::ranges::any_of(input.consumers, readsIt);
        if (takesOver) markTied(origin, input.name);
        if (!takesOver) markTied(input, origin.name);
    }

    Model& model_;
    IdVector<GraphId, std::vector<NodeId>> callers_;
    std::map<ValueId, std::size_t> positions_; ///< of each graph's inputs
    std::map<ValueId, ValueId> origins_;
};

} // namespace

void handWeightsToFunctions(Model& model) {
    WeightHander(model).run();
}

} // namespace shapescope::tensorflow
