#include "core/edit/onnx/settle.h"

#include <fmt/format.h>
#include <algorithm>
#include <set>
#include <utility>

#include "core/edit/onnx/new_records.h"

namespace shapescope::onnx {
namespace {

bool isStandardOp(const Node& node, std::string_view op) {
    return node.op == op && node.domain->empty() && !node.function;
}

/// Nothing unless every element is a known number.
std::optional<StoredTensor> settledTensor(const TensorType& type) {
    const bool isPlain = isFloat(type.dtype) || isInteger(type.dtype) || type.dtype == DType::Bool;
    if (!isPlain || !type.contents || type.smallCount() != type.contents->size()) return std::nullopt;
    std::vector<Int> integers;
    std::vector<double> reals;
    for (const Element& element : *type.contents) {
        const MaybeInt number = element.value.constant();
        if (isFloat(type.dtype) && element.real) {
            reals.push_back(*element.real);
        } else if (!number || *number == -kMaxInt) { // inference has that for the least int64 too
            return std::nullopt;
        } else if (isFloat(type.dtype)) {
            reals.push_back(static_cast<double>(*number) / static_cast<double>(element.denominator));
        } else {
            integers.push_back(*number);
        }
    }
    StoredTensor tensor{type.dtype, constantsOf(*type.shape).value_or(std::vector<Int>()), std::move(integers)};
    if (isFloat(type.dtype)) tensor.elements = std::move(reals);
    return tensor;
}

/// The values that are computed from a size. Arithmetic on constants alone is the model's own, and stays.
IdVector<ValueId, bool> valuesFromSizes(const Model& model) {
    IdVector<ValueId, bool> marked(model.values.size(), false);
    std::vector<NodeId> pending;
    IdVector<NodeId, bool> isSeen(model.nodes.size(), false);
    IdVector<GraphId, std::vector<NodeId>> holders(model.graphs.size());
    for (const NodeId id : model.nodes.ids()) {
        for (const auto& [role, body] : model.nodes[id].bodies()) holders[body].push_back(id);
        if (isStandardOp(model.nodes[id], "Shape") || isStandardOp(model.nodes[id], "Size")) pending.push_back(id);
    }
    while (!pending.empty()) {
        const NodeId id = pending.back();
        pending.pop_back();
        if (isSeen[id]) continue;
        isSeen[id] = true;
        for (const ValueId output : model.nodes[id].outputs) {
            if (!output) continue;
            marked[output] = true;
            pending.insert(pending.end(), model.values[output].consumers.begin(), model.values[output].consumers.end());
        }
        // The nodes whose body or function this is in may hand the size on.
        for (const NodeId holder : std::exchange(holders[model.nodes[id].graph], {})) pending.push_back(holder);
    }
    return marked;
}

/// Where inference gave up on a call, the types inside functions are not those of all their calls.
bool followsEveryCall(const Model& model, const Inference& inference) {
    return std::ranges::none_of(inference.gaps, [&](const Gap& gap) {
        return gap.node && model.nodes[gap.node].function &&
               std::ranges::any_of(model.nodes[gap.node].outputs, [&](ValueId output) {
                   const GapId own = output ? inference.types[output].gap : GapId();
                   return own && inference.gaps[own].node == gap.node;
               });
    });
}

class Settler {
public:
    explicit Settler(Draft& draft)
        : draft_(draft),
          model_(draft.model()),
          inference_(draft.inference()),
          isFromSizes_(valuesFromSizes(model_)),
          deadBranches_(inference_.deadBranches.begin(), inference_.deadBranches.end()),
          trustsFunctions_(followsEveryCall(model_, inference_)) {
        for (const Value& value : model_.values) ++definitions_[value.name];
    }

    void run() {
        const std::vector<Draft::LinkedGraph> graphs = draft_.linkedGraphs();
        for (const Draft::LinkedGraph& linked : graphs) records_[linked.id] = linked.graph;
        // Bodies first, so that a branch is settled before it moves out.
        for (const Draft::LinkedGraph& linked : graphs | std::views::reverse) {
            if (!trustsFunctions_ && isInFunction(linked.id)) continue;
            linked.graph.record->rewrite(linked.graph.nodeField(), [&](Records& nodes) { settleGraph(linked, nodes); });
        }
        if (constants_ > 0)
            draft_.note(fmt::format("Replaced the shape arithmetic of {} by constants.", counted(constants_, "node")));
        if (!conditionals_.empty()) {
            draft_.note(fmt::format("Kept only the branch that runs of {}.", listed(conditionals_, 5)));
        }
        draft_.changed();
    }

private:
    /// One graph, while its nodes are replaced.
    struct Rebuilt {
        Draft::LinkedGraph linked;
        Records nodes = {};
        UniqueNames nodeNames = {};

        void add(Record node) { nodes.push_back(std::make_unique<Record>(std::move(node))); }
    };

    bool isInFunction(GraphId graph) const {
        while (model_.graphs[graph].parent) graph = model_.graphs[graph].parent;
        return model_.graphs[graph].kind == GraphKind::Function;
    }

    void settleGraph(const Draft::LinkedGraph& linked, Records& nodes) {
        Rebuilt rebuilt{linked};
        for (const auto& node : nodes) rebuilt.nodeNames.take(std::string(node->text(node_field::Name)));
        for (std::size_t i = 0; i < nodes.size(); ++i) {
            const Node& node = model_.nodes[model_.graphs[linked.id].nodes[i]];
            if (replaceByConstants(node, rebuilt) || replaceByBranch(node, rebuilt)) continue;
            rebuilt.nodes.push_back(std::move(nodes[i]));
        }
        nodes = std::move(rebuilt.nodes);
    }

    /// An output needs a node to make it, and only the main graph is sure to take initializers.
    void addConstant(Record tensor, bool isOutput, Rebuilt& rebuilt) {
        if (rebuilt.linked.id == Model::kMainGraph && !isOutput) return addInitializer(draft_, std::move(tensor));
        const std::string name(tensor.text(tensor_field::Name));
        rebuilt.add(constantNode(name, std::move(tensor)));
    }

    bool replaceByConstants(const Node& node, Rebuilt& rebuilt) {
        std::vector<std::pair<ValueId, StoredTensor>> results;
        for (const ValueId output : node.outputs) {
            if (!output) continue;
            std::optional<StoredTensor> tensor;
            if (isFromSizes_[output]) tensor = settledTensor(inference_.types[output]);
            if (!tensor) return false;
            results.emplace_back(output, std::move(*tensor));
        }
        for (const auto& [id, tensor] : results) {
            const Value& value = model_.values[id];
            addConstant(tensorRecord(value.name, tensor), value.kind == ValueKind::Output, rebuilt);
        }
        constants_ += results.empty() ? 0 : 1;
        return !results.empty();
    }

    GraphId onlyBranch(const Node& node) const {
        const auto branch = [&](std::string_view name) {
            const Attribute* attribute = node.attribute(name);
            const auto* body = attribute ? std::get_if<GraphId>(&attribute->data) : nullptr;
            return body ? *body : GraphId();
        };
        if (!isStandardOp(node, "If") || node.inputs.size() != 1 || !node.inputs[0]) return {};
        const GraphId then = branch("then_branch");
        const GraphId otherwise = branch("else_branch");
        const Boxed<Contents>& condition = inference_.types[node.inputs[0]].contents;
        if (condition && condition->size() == 1 && condition->front().value.constant())
            return condition->front().value.is(0) ? otherwise : then;
        // In a loop, a branch may be dead in only some of the passes that inference makes.
        if (node.graph != Model::kMainGraph || deadBranches_.contains(then) == deadBranches_.contains(otherwise))
            return {};
        return deadBranches_.contains(then) ? otherwise : then;
    }

    bool replaceByBranch(const Node& node, Rebuilt& rebuilt) {
        const GraphId taken = onlyBranch(node);
        if (!taken) return false;
        const GraphRecord body = records_.at(taken);
        const bool fits = body.outputNames().size() == node.outputs.size() && !body.record->has(graph_field::Input);
        if (!fits || body.record->has(graph_field::Sparse)) return false;

        body.rename(namesOutside(node, body));
        std::set<std::string_view> results;
        for (const ValueId output : node.outputs) {
            if (output) results.insert(model_.values[output].name);
        }
        for (const auto& tensor : body.record->take(graph_field::Initializer)) {
            const bool isResult = results.contains(tensor->text(tensor_field::Name));
            addConstant(std::move(*tensor), isResult, rebuilt);
        }
        for (auto& inner : body.record->take(graph_field::Node)) {
            const std::string name(inner->text(node_field::Name));
            if (!name.empty()) inner->set(node_field::Name, rebuilt.nodeNames.make(name));
            rebuilt.nodes.push_back(std::move(inner));
        }
        const std::vector<std::string_view> returned = body.outputNames();
        for (std::size_t i = 0; i < returned.size(); ++i) {
            if (!node.outputs[i] || model_.values[node.outputs[i]].name == returned[i]) continue;
            rebuilt.add(nodeRecord({}, "Identity", {std::string(returned[i])}, model_.values[node.outputs[i]].name));
        }
        const GraphRecord& outer = rebuilt.linked.graph;
        for (const auto& info : body.record->take(graph_field::ValueInfo)) {
            const std::string_view name = info->text(info_field::Name);
            if (moved_.contains(name) && !outer.isFunction)
                outer.record->addMessage(outer.infoField(), std::move(*info));
        }
        conditionals_.push_back(node.name);
        return true;
    }

    /// A branch's results take the names of the conditional's. Its other values keep theirs, unless those are taken.
    NewNames namesOutside(const Node& node, const GraphRecord& body) {
        const std::vector<std::string_view> defined = body.definedNames();
        moved_ = {defined.begin(), defined.end()};
        NewNames names;
        const std::vector<std::string_view> returned = body.outputNames();
        for (std::size_t i = 0; i < returned.size(); ++i) {
            if (!node.outputs[i]) continue;
            const std::string& result = model_.values[node.outputs[i]].name;
            const bool mayBeHidden = result != returned[i] && definitions_.at(result) > 1;
            if (!mayBeHidden && moved_.erase(std::string(returned[i])) > 0) names.emplace(returned[i], result);
        }
        for (const std::string_view name : defined) {
            const auto count = definitions_.find(name);
            if (names.contains(name) || count == definitions_.end() || count->second == 1) continue;
            moved_.erase(std::string(name));
            moved_.insert(names.emplace(name, draft_.newName(std::string(name))).first->second);
        }
        return names;
    }

    Draft& draft_;
    const Model& model_;
    const Inference& inference_;
    IdVector<ValueId, bool> isFromSizes_;
    std::set<GraphId> deadBranches_;
    bool trustsFunctions_;
    std::unordered_map<std::string_view, int> definitions_; ///< in how many graphs each name is a value's
    std::map<GraphId, GraphRecord> records_;
    std::set<std::string, std::less<>> moved_; ///< the inner values of the branch that is moving out
    Int constants_ = 0;
    std::vector<std::string> conditionals_;
};

} // namespace

void settleArithmetic(Draft& draft) {
    Settler(draft).run();
}

} // namespace shapescope::onnx
