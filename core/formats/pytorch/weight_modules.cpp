#include "core/formats/pytorch/weight_modules.h"

#include <algorithm>
#include <set>

#include "core/model/module_path.h"

// Module paths survive only in the weights' names. A node with weights takes their module. The nodes between two such
// nodes belong to what both have in common, with three exceptions that keep repeated layers whole:
//  - a node that joins a branch to its start, as a residual sum does, belongs with the modules on that branch;
//  - an activation stays with what it follows;
//  - nodes that only prepare the input of the next module, as a norm that is written out does, belong to that.

namespace shapescope::pytorch {
namespace {

struct MangledName {
    std::string module; ///< dotted
    std::string rest;
    bool isCertain = false; ///< a marker shows where the module ends
};

MangledName unmangle(std::string_view name) {
    constexpr std::string_view kModule = "_modules_";
    if (name.ends_with('_')) name.remove_suffix(1);
    name.remove_prefix(std::min(name.size(), name.find('_', 2)));
    MangledName result;
    std::size_t end = name.size();
    for (const std::string_view marker : {"_parameters_", "_buffers_"}) {
        const std::size_t at = name.rfind(marker);
        if (at == std::string_view::npos || at > end) continue;
        end = at;
        result = {{}, std::string(name.substr(at + marker.size())), true};
    }
    name = name.substr(0, end);
    for (std::size_t at = 0; at < name.size();) {
        const bool isStep = name.substr(at).starts_with(kModule);
        if (!result.module.empty() || (!isStep && at > 0)) result.module += isStep ? '.' : name[at];
        at += isStep ? kModule.size() : 1;
        if (isStep && result.module.empty() && at < name.size()) result.module += name[at++];
    }
    return result;
}

class ModuleFinder {
public:
    ModuleFinder(ModelBuilder& builder, GraphId graph)
        : builder_(builder), model_(builder.model()), graph_(model_.graphs[graph]) {}

    void run() {
        nameWeights();
        for (const NodeId id : graph_.nodes) {
            Node& node = model_.nodes[id];
            std::optional<ScopeId> own;
            for (const ValueId input : node.inputs) {
                lastUse_[input] = id;
                if (const auto found = moduleOf_.find(input); found != moduleOf_.end())
                    own = common(own.value_or(found->second), found->second);
            }
            if (!own) continue;
            node.scope = *own;
            anchors_.push_back(id);
        }
        for (std::size_t next = 1; next <= anchors_.size(); ++next) fillGap(next);
    }

private:
    void nameWeights() {
        std::vector<std::pair<ValueId, MangledName>> weights;
        std::set<std::string, std::less<>> modules;
        for (const ValueId id : graph_.values) {
            if (model_.values[id].kind != ValueKind::Weight) continue;
            if (const std::string_view known = lookUp(model_.values[id].metadata, "name"); !known.empty()) {
                moduleOf_[id] = builder_.scope(
                    dottedSteps(known.substr(0, known.find('.') == std::string_view::npos ? 0 : known.rfind('.'))));
                continue;
            }
            const MangledName& name = weights.emplace_back(id, unmangle(model_.values[id].name)).second;
            if (name.isCertain) modules.insert(name.module);
        }
        for (auto& [id, name] : weights) {
            if (!name.isCertain) splitAttribute(name, modules);
            Metadata& metadata = model_.values[id].metadata.edit();
            metadata.emplace(metadata.begin(), "name", name.module.empty() ? name.rest : name.module + "." + name.rest);
            moduleOf_[id] = builder_.scope(dottedSteps(name.module));
        }
    }

    /// In "bn1_momentum", the module is the longest start that other names know, else the module before it.
    static void splitAttribute(MangledName& name, const std::set<std::string, std::less<>>& modules) {
        const std::string whole = std::move(name.module);
        const std::size_t dot = whole.rfind('.');
        std::size_t cut = whole.rfind('_');
        const auto isKnown = [&](const std::string& start) {
            const auto inside = modules.lower_bound(start + ".");
            return modules.contains(start) || (inside != modules.end() && inside->starts_with(start + "."));
        };
        while (cut != std::string::npos && cut > 0 && (dot == std::string::npos || cut > dot) &&
               !isKnown(whole.substr(0, cut)))
            cut = whole.rfind('_', cut - 1);
        if (cut == std::string::npos || cut == 0 || (dot != std::string::npos && cut < dot)) cut = dot;
        name.module = cut == std::string::npos ? "" : whole.substr(0, cut);
        name.rest = whole.substr(cut + 1);
    }

    ScopeId common(ScopeId a, ScopeId b) const {
        while (a && b && a != b) { // a scope comes after its parent
            ScopeId& deeper = a > b ? a : b;
            deeper = model_.scopes[deeper].parent;
        }
        return a == b ? a : ScopeId();
    }

    ScopeId parent(ScopeId scope) const { return scope ? model_.scopes[scope].parent : scope; }
    bool isInside(ScopeId inner, ScopeId outer) const { return inner != outer && common(inner, outer) == outer; }

    /// What the modules have in common that ran since the node's oldest operand was made.
    ScopeId spannedBy(const Node& node, std::size_t next) const {
        constexpr std::size_t kLongestBranch = 512;
        NodeId oldest;
        for (const ValueId input : node.inputs) oldest = std::min(oldest, model_.values[input].producer);
        if (node.inputs.size() < 2 || oldest >= anchors_[next - 1]) return {};
        ScopeId scope = parent(model_.nodes[anchors_[next - 1]].scope);
        for (std::size_t i = next; i-- > 0 && anchors_[i] > oldest && scope;)
            scope = next - i > kLongestBranch ? ScopeId() : common(scope, model_.nodes[anchors_[i]].scope);
        return scope;
    }

    static bool isActivation(const Node& node) {
        static constexpr auto kEndings = std::to_array<std::string_view>(
            {"elu", "elu_", "relu6", "silu", "mish", "swish", "tanh", "sigmoid", "dropout"});
        return std::ranges::any_of(kEndings, [&](std::string_view ending) { return node.op.ends_with(ending); });
    }

    void fillGap(std::size_t next) {
        const NodeId before = anchors_[next - 1];
        const bool isLast = next == anchors_.size();
        const std::size_t end = isLast ? graph_.nodes.back().index() + 1 : anchors_[next].index();
        const ScopeId shared =
            isLast ? ScopeId() : common(model_.nodes[before].scope, model_.nodes[anchors_[next]].scope);
        std::size_t open = before.index() + 1;
        ScopeId behind = parent(model_.nodes[before].scope);
        for (std::size_t at = open; at < end; ++at) {
            Node& node = model_.nodes[NodeId(at)];
            node.scope = shared;
            const ScopeId scope = at == open && isActivation(node) ? behind : spannedBy(node, next);
            if (!isInside(scope, shared)) continue;
            for (behind = scope; open <= at; ++open) model_.nodes[NodeId(open)].scope = scope;
        }
        if (isLast) return;
        const Node& anchor = model_.nodes[anchors_[next]];
        const ScopeId ahead = anchor.op.starts_with("operator.") ? anchor.scope : parent(anchor.scope);
        for (std::size_t at = end; at-- > open && isInside(ahead, shared);) {
            const auto last = lastUse_.find(model_.nodes[NodeId(at)].outputs[0]);
            if (last == lastUse_.end() || last->second.index() > end) break;
            model_.nodes[NodeId(at)].scope = ahead;
        }
    }

    ModelBuilder& builder_;
    Model& model_;
    const Graph& graph_;
    std::unordered_map<ValueId, ScopeId> moduleOf_;
    std::unordered_map<ValueId, NodeId> lastUse_;
    std::vector<NodeId> anchors_; ///< the nodes that have weights
};

} // namespace

void recoverModules(ModelBuilder& builder, GraphId graph) {
    ModuleFinder(builder, graph).run();
}

} // namespace shapescope::pytorch
