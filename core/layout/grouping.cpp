#include "core/layout/grouping.h"

#include <algorithm>
#include <cctype>

#include "core/base/text.h"
#include "core/layout/blocks.h"
#include "core/layout/structure.h"

namespace shapescope {
namespace {

std::size_t signatureOf(const Model& model, const Inference& inference, const Unit& unit) {
    if (!unit.node) return 0;
    const Node& node = model.nodes[unit.node];
    std::size_t hash = std::hash<std::string>()(node.op);
    for (const ValueId input : node.inputs) {
        if (!input || inference.types[input].fromData || !inference.types[input].shape) continue;
        for (const Dim& dim : *inference.types[input].shape) hash = mixHash(hash, dim.size.hash());
    }
    return hash;
}

IdVector<ScopeId, Int> countNodes(const FoldedGraph& folded, const Grouping& grouping) {
    IdVector<ScopeId, Int> counts(grouping.scopes.size(), 0);
    for (const UnitId id : folded.units.ids()) {
        if (!folded.units[id].node) continue;
        for (ScopeId scope = grouping.scopeOf[id]; scope; scope = grouping.scopes[scope].parent) ++counts[scope];
    }
    return counts;
}

class ScopeAssigner {
public:
    ScopeAssigner(const FoldedGraph& folded, Grouping& grouping) : folded_(folded), grouping_(grouping) {}

    /// Converters slip unnamed nodes in between named ones; they join the module that surrounds them.
    void adoptUnscopedNodes() {
        const auto isOrphan = [&](UnitId id) { return folded_.units[id].node && !grouping_.scopeOf[id]; };
        IdVector<UnitId, std::optional<ScopeId>> before(folded_.units.size());
        IdVector<UnitId, std::optional<ScopeId>> after(folded_.units.size());
        const auto pass = [&](auto& known, UnitId to, UnitId from) {
            if (isOrphan(to)) merge(known[to], isOrphan(from) ? known[from] : grouping_.scopeOf[from]);
        };
        for (const UnitId id : folded_.units.ids()) {
            for (const ValueId wire : folded_.units[id].wires) pass(before, id, folded_.sourceOf[wire]);
        }
        for (const UnitId id : folded_.units.ids() | std::views::reverse) {
            for (const ValueId wire : folded_.units[id].wires) pass(after, folded_.sourceOf[wire], id);
        }
        for (const UnitId id : folded_.units.ids()) {
            merge(before[id], after[id]);
            if (isOrphan(id)) grouping_.scopeOf[id] = before[id].value_or(ScopeId());
        }
    }

    void turnLoneModulesIntoCaptions() {
        const IdVector<ScopeId, Int> counts = countNodes(folded_, grouping_);
        for (const UnitId id : folded_.units.ids()) {
            ScopeId& scope = grouping_.scopeOf[id];
            if (scope && counts[scope] == 1) grouping_.captions[id] = grouping_.scopes[scope].name;
            while (scope && counts[scope] == 1) scope = grouping_.scopes[scope].parent;
        }
    }

    /// Between its modules, a large model often has a tangle of nodes that belong to none, such as those that prepare
    /// an attention mask. Each connected tangle becomes a module, named after the input that it works on.
    /// Those that no input's data reaches, such as positions, are too slight for a box each, and share one.
    void wrapTangles(const Model& model, const Inference& inference) {
        constexpr std::size_t kSmallestTangle = 10;
        const IdVector<ScopeId, bool> wrappers = findWrappers(folded_, grouping_);
        const auto isLoose = [&](UnitId id) {
            return folded_.units[id].node && (!grouping_.scopeOf[id] || wrappers[grouping_.scopeOf[id]]);
        };
        IdVector<UnitId, UnitId> leader;
        const auto find = [&](UnitId id) {
            while (leader[id] != id) id = leader[id] = leader[leader[id]];
            return id;
        };
        for (const UnitId id : folded_.units.ids()) {
            leader.add(id);
            for (const ValueId wire : folded_.units[id].wires) {
                if (isLoose(id) && isLoose(folded_.sourceOf[wire])) leader[find(id)] = find(folded_.sourceOf[wire]);
            }
        }
        std::map<UnitId, std::vector<UnitId>> tangles;
        for (const UnitId id : folded_.units.ids()) {
            if (isLoose(id)) tangles[find(id)].push_back(id);
        }
        UniqueNames names;
        const auto isSelfContained = [&](UnitId id) {
            const auto isFromData = [&](ValueId value) { return value && inference.types[value].fromData; };
            const auto isFromModule = [&](ValueId wire) { return !isLoose(folded_.sourceOf[wire]); };
            const Unit& unit = folded_.units[id];
            return std::ranges::none_of(model.nodes[unit.node].outputs, isFromData) &&
                   std::ranges::none_of(unit.wires, isFromModule);
        };
        std::vector<UnitId> slight;
        for (const auto& [first, units] : tangles) {
            if (units.size() < kSmallestTangle && std::ranges::all_of(units, isSelfContained))
                slight.insert(slight.end(), units.begin(), units.end());
            if (units.size() < kSmallestTangle || units.size() * 2 > folded_.units.size()) continue;
            std::string name = "other nodes";
            for (const UnitId id : units | std::views::reverse) {
                for (const ValueId wire : folded_.units[id].wires) {
                    if (!model.values[wire].producer) name = "from " + model.values[wire].name;
                }
            }
            const ScopeId scope = grouping_.scopes.add({names.make(name)});
            if (!name.starts_with("from ")) grouping_.nameless.insert(scope);
            for (const UnitId id : units) grouping_.scopeOf[id] = scope;
        }
        std::erase_if(slight, [&](UnitId id) { return !grouping_.captions[id]->empty(); });
        if (std::ssize(slight) <= kSmallBlock || grouping_.fileScopeCount == 0) return;
        const ScopeId scope = grouping_.scopes.add({"(positions)"});
        grouping_.nameless.insert(scope);
        for (const UnitId id : slight) grouping_.scopeOf[id] = scope;
    }

    /// A cache has an input and an output for every layer; those go into their layer.
    void placeEnds(Unit::Kind kind, ValueId keptOutside) {
        constexpr Int kFew = 4;
        constexpr Int kMostOutside = 12;
        const Int count = std::ranges::count(folded_.units, kind, &Unit::kind);
        if (count <= kFew) return;
        IdVector<UnitId, std::optional<ScopeId>> neighbours(folded_.units.size());
        for (const UnitId id : folded_.units.ids()) {
            for (const ValueId wire : folded_.units[id].wires) {
                const UnitId source = folded_.sourceOf[wire];
                merge(neighbours[kind == Unit::Kind::Input ? source : id],
                      grouping_.scopeOf[kind == Unit::Kind::Input ? id : source]);
            }
        }
        Int outside = 0;
        for (const UnitId id : folded_.units.ids()) {
            if (folded_.units[id].kind != kind || folded_.units[id].value == keptOutside) continue;
            const ScopeId scope = neighbours[id].value_or(ScopeId());
            if (isInNumberedModule(scope) || ++outside > kMostOutside) grouping_.scopeOf[id] = scope;
        }
    }

private:
    bool isInNumberedModule(ScopeId scope) const {
        for (; scope; scope = grouping_.scopes[scope].parent) {
            if (std::isdigit(static_cast<unsigned char>(grouping_.scopes[scope].name.back())) != 0) return true;
        }
        return false;
    }

    /// Widens `scope` to the innermost one that also holds `other`.
    void merge(std::optional<ScopeId>& scope, std::optional<ScopeId> other) const {
        if (!scope || !other) {
            scope = scope ? scope : other;
            return;
        }
        ScopeId a = *scope;
        ScopeId b = *other;
        while (a && b && a != b) { // a scope comes after its parent
            ScopeId& deeper = a > b ? a : b;
            deeper = grouping_.scopes[deeper].parent;
        }
        scope = a == b ? a : ScopeId();
    }

    const FoldedGraph& folded_;
    Grouping& grouping_;
};

} // namespace

IdVector<ScopeId, bool> findWrappers(const FoldedGraph& folded, const Grouping& grouping) {
    const Int total = std::ranges::count(folded.units, Unit::Kind::Node, &Unit::kind);
    IdVector<ScopeId, bool> wrappers;
    for (const Int count : countNodes(folded, grouping))
        wrappers.add(wrappers.size() < grouping.fileScopeCount && count > 0 && count * 10 >= total * 7);
    return wrappers;
}

Grouping ungrouped(std::size_t units) {
    return {.scopes = {},
            .scopeOf = IdVector<UnitId, ScopeId>(units),
            .captions = IdVector<UnitId, Rare<std::string>>(units),
            .signatures = IdVector<UnitId, std::size_t>(units)};
}

Grouping group(const Model& model, const Inference& inference, const FoldedGraph& folded, bool byNames) {
    Grouping grouping = ungrouped(folded.units.size());
    grouping.scopes = model.scopes;
    grouping.fileScopeCount = model.scopes.size();
    for (const UnitId id : folded.units.ids()) {
        const Unit& unit = folded.units[id];
        if (unit.node) grouping.scopeOf[id] = model.nodes[unit.node].scope;
        grouping.signatures[id] = signatureOf(model, inference, unit);
    }
    ScopeAssigner assigner(folded, grouping);
    assigner.adoptUnscopedNodes();
    assigner.turnLoneModulesIntoCaptions();
    if (!byNames) grouping.scopeOf = IdVector<UnitId, ScopeId>(folded.units.size());

    // Stretches that no named module interrupts.
    std::vector<std::vector<UnitId>> runs;
    for (const UnitId id : folded.units.ids()) {
        if (!folded.units[id].node) continue;
        if (runs.empty() || grouping.scopeOf[runs.back().back()] != grouping.scopeOf[id]) runs.emplace_back();
        runs.back().push_back(id);
    }
    for (const std::vector<UnitId>& run : runs) {
        if (run.size() > kSmallGraph) findStructure(inference, folded, run, grouping.scopeOf[run.front()], grouping);
    }
    if (folded.units.size() > kSmallGraph) assigner.wrapTangles(model, inference);
    const Graph& graph = model.graphs[folded.graph];
    assigner.placeEnds(Unit::Kind::Input, graph.inputs.empty() ? ValueId() : graph.inputs.front());
    assigner.placeEnds(Unit::Kind::Output, graph.outputs.empty() ? ValueId() : graph.outputs.front());
    return grouping;
}

} // namespace shapescope
